"""Write Stockholm, with an alignment's annotation and its confidence."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import TextIO

import numpy as np
from numpy.typing import NDArray

from betaalign_plugin.alignment import AlignedRows
from betaalign_plugin.alignment.markup import BLANK, Markup
from betaalign_plugin.errors import Warn
from betaalign_plugin.formats.names import STOCKHOLM_NAMES, split_header

_TENTHS = np.frombuffer(f"0123456789*{BLANK}".encode(), np.uint8)


def write_stockholm(stream: TextIO, alignment: AlignedRows, warn: Warn) -> None:
    headers, markup, scores = list(alignment.headers()), alignment.markup, alignment.scores
    names = STOCKHOLM_NAMES.names([split_header(header)[0] for header in headers], warn)
    tracks: dict[int | None, dict[str, str]] = defaultdict(dict)
    for line in markup:
        if line.is_track:
            tracks[line.row][line.tag] = line.text
    if scores:
        tracks[None]["PP_cons"] = _tenths(scores.pairs)
    longest_tag = max(len(tag) for tag in ("PP", *(tag for own in tracks.values() for tag in own)))
    margin = max(map(len, names)) + len("#=GR  ") + longest_tag + 1

    stream.write("# STOCKHOLM 1.0\n")
    stream.writelines(_notes(markup, names, headers))
    for row, (name, letters, residues) in enumerate(
        zip(names, alignment.rows(), alignment.residue_scores(), strict=True)
    ):
        own = tracks.pop(row, {})
        if residues:
            confidence = np.full(alignment.width, np.nan)
            confidence[residues.columns] = residues.confidence
            own["PP"] = _tenths(confidence)
        stream.write(f"{name:{margin}}{letters}\n")
        stream.writelines(f"{f'#=GR {name} {tag}':{margin}}{text}\n" for tag, text in own.items())
    stream.writelines(f"{f'#=GC {tag}':{margin}}{text}\n" for tag, text in tracks[None].items())
    stream.write("//\n")


def _tenths(probabilities: NDArray[np.floating]) -> str:
    return str(_TENTHS[np.nan_to_num(probabilities * 10 + 0.5, nan=-1).astype(int)].tobytes().decode())


def _notes(markup: Sequence[Markup], names: Sequence[str], headers: Sequence[str]) -> Iterator[str]:
    """The lines above the rows."""
    for kind, row, tag, text in markup:
        if kind == "GF":
            yield f"#=GF {tag} {len(names) if tag == 'SQ' else text}\n"
        elif kind == "GS" and row is not None:
            yield f"#=GS {names[row]} {tag} {text}\n"
        elif not kind:
            yield f"{text}\n"
    weighed, described = ({line.row for line in markup if (line.kind, line.tag) == ("GS", tag)} for tag in ("WT", "DE"))
    if weighed:  # HMMER wants weights for all rows, or for none
        yield from (f"#=GS {name} WT 1.00\n" for row, name in enumerate(names) if row not in weighed)
    for row, (name, header) in enumerate(zip(names, headers, strict=True)):
        if row not in described and (text := split_header(header)[1]):
            yield f"#=GS {name} DE {text}\n"
