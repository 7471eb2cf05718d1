"""Read a reference alignment with what other readers drop: empty columns, A2M's insertions, Stockholm's markup."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from betaalign_plugin.alignment import as_bytes
from betaalign_plugin.alignment.markup import Markup
from betaalign_plugin.alignment.reference import DASH, Letters, Reference, is_lower, is_upper
from betaalign_plugin.errors import InputError, LimitError, Warn, ignore, located, quoted, record_label
from betaalign_plugin.formats.detection import detect
from betaalign_plugin.formats.limits import Limits
from betaalign_plugin.formats.names import split_header
from betaalign_plugin.formats.reading import rows_in
from betaalign_plugin.formats.text import input_name, read_chunks

MAX_REFERENCE_CELLS = 500_000_000
_LIMITS = Limits(rows=1_000_000, length=10_000_000, letters=MAX_REFERENCE_CELLS)
_MARKUP = re.compile(r"#=(?:(G[SR])\s+(\S+)|(G[FC]))\s+(\S+)\s*(.*)")


def read_reference(path: Path, warn: Warn = ignore, limits: Limits = _LIMITS) -> Reference:
    with located(input_name(path)):
        chunks = list(read_chunks(path, _LIMITS))
        headers, rows = zip(*rows_in(iter(chunks), limits, warn), strict=True)
        format_name, start = detect(chunks[0])
        letters = letter_table(headers, rows, format_name == "FASTA", warn)
        markup = _markup("".join(chunks)[start:], headers, letters.shape[1]) if format_name == "Stockholm" else []
        phases = None
        if format_name in ("GenBank", "EMBL"):
            from betaalign_plugin.formats.parsers.features import features_in, phases_of

            phases = phases_of(features_in("".join(chunks)[start:], format_name), letters[0], warn)
    return Reference(headers, letters, markup, phases)


def letter_table(headers: Sequence[str], texts: Sequence[str], may_be_a2m: bool, warn: Warn) -> Letters:
    rows = _with_blanks_fitted([as_bytes(text) for text in texts], may_be_a2m)
    odd = next((position for position, row in enumerate(rows) if len(row) != len(rows[0])), None)
    if may_be_a2m and _is_a2m_without_dots(rows):
        if odd is None:
            warn("read as A2M without dots, so its lower-case letters are insertions; if not, put it in one case")
        return _with_dots(rows)
    if odd is not None:
        raise InputError(
            f"not an alignment: {record_label(odd, headers[odd])} has {len(rows[odd]):,} columns, "
            f"and the first record has {len(rows[0]):,}"
        )
    _check_size(len(rows), len(rows[0]))
    return np.array(rows)


def _with_blanks_fitted(rows: list[Letters], may_be_a2m: bool) -> list[Letters]:
    """A row of only gaps, as stands for a placeholder, takes the width of the others."""
    is_blank = [len(row) > 0 and bool((row == DASH).all()) for row in rows]
    if not any(is_blank):
        return rows
    others = [row for row, blank in zip(rows, is_blank, strict=True) if not blank]
    insertions = is_lower(others[0]).sum() if may_be_a2m and _is_a2m_without_dots(others) else 0
    gaps = np.full(len(others[0]) - insertions, DASH, np.uint8)
    return [gaps if blank else row for row, blank in zip(rows, is_blank, strict=True)]


def _is_a2m_without_dots(rows: Sequence[Letters]) -> bool:
    """The rows agree in width once their lower case is left out, and that is not because it fills whole columns."""
    lower = [is_lower(row) for row in rows]
    return (
        len({len(row) - int(row.sum()) for row in lower}) == 1
        and any(is_upper(row).any() for row in rows)
        and (len(set(map(len, rows))) > 1 or bool((np.any(lower, axis=0) & is_upper(np.array(rows))).any()))
    )


def _with_dots(rows: Sequence[Letters]) -> Letters:
    matches = [np.flatnonzero(~is_lower(row)) for row in rows]
    widths = np.zeros(len(matches[0]) + 1, np.int64)
    for row, places in zip(rows, matches, strict=True):
        np.maximum(widths, np.diff(places, prepend=-1, append=len(row)) - 1, out=widths)
    columns = (widths + 1).cumsum() - 1
    _check_size(len(rows), columns[-1])
    table = np.full((len(rows), columns[-1]), DASH, np.uint8)
    for target, row, places in zip(table, rows, matches, strict=True):
        # An insertion moves with the match before it.
        shifts = np.append(0, columns[:-1] - places)[(~is_lower(row)).cumsum()]
        target[np.arange(len(row)) + shifts] = row
    return table


def _check_size(rows: int, columns: int) -> None:
    if rows * columns > MAX_REFERENCE_CELLS:
        raise LimitError(f"{rows:,} rows of {columns:,} columns, and the limit is {MAX_REFERENCE_CELLS:,} cells")


def _markup(text: str, headers: Sequence[str], width: int) -> list[Markup]:
    rows = {split_header(header)[0]: row for row, header in enumerate(headers)}
    notes: list[Markup] = []
    pieces: dict[tuple[str, int | None, str], list[str]] = {}
    for line in re.findall(r"\n(#.*)", text):
        if not (match := _MARKUP.fullmatch(line.rstrip())):
            notes.append(Markup("", None, "", line))
            continue
        kind, name, tag, value = match[1] or match[3], match[2], match[4], match[5]
        if name and name not in rows:
            raise InputError(f"a #={kind} line annotates {quoted(name)}, which is not a row")
        if kind in ("GR", "GC"):
            pieces.setdefault((kind, rows.get(name), tag), []).append(value)
        else:
            notes.append(Markup(kind, rows.get(name), tag, value))
    tracks = [Markup(*key, "".join(parts)) for key, parts in pieces.items()]
    for track in tracks:
        if len(track.text) != width:
            raise InputError(
                f"the #={track.kind} {quoted(track.tag)} line has {len(track.text):,} columns, not {width:,}"
            )
    return notes + tracks
