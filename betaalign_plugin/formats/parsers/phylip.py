# mypy: allow-untyped-calls
"""PHYLIP and PAML's kin of it, whose dialects only the declared size can tell apart."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import chain, product
from types import SimpleNamespace

from Bio.AlignIO.PhylipIO import PhylipIterator, SequentialPhylipIterator

from betaalign_plugin.errors import InputError, Warn
from betaalign_plugin.formats.letters import Row, skip
from betaalign_plugin.formats.limits import Limits
from betaalign_plugin.formats.parsers.blocks import SEVERAL_ALIGNMENTS
from betaalign_plugin.formats.parsers.nexus import like_the_first

# A name ends at a space, at two as in PAML, or after ten characters.
_NAMES = [re.compile(f"({name})(.*)") for name in (r" *+\S*+", r" *+(?:\S++ ?)*+", r".{0,10}")]
_MARGIN = 1000  # to which names are padded, since Biopython takes names of one width
_SIZE = re.compile(r"(?m)^ *+[0-9]++ ++[0-9]++[ CGIS]*+$(?!\s*+G ?[0-9])")  # unless it heads spare options
_TELLING_LETTERS = 20


def read_phylip(text: str, limits: Limits, warn: Warn) -> list[Row]:
    first_line, _, body = text.replace("\t", " ").partition("\n")
    (count, width), options = map(int, first_line.split()[:2]), "".join(first_line.upper().split()[2:])
    limits.check_rows(count)
    several = _SIZE.search(body)
    if "G" in options and "C" not in options:  # PAML's lines on the gene of each site
        body = re.sub(r"\A\s*+G[ 0-9]*+\n(?:[ 0-9]*+\n)*+", "", body)
    body = re.sub(r"(?m)^>|(?<=[^ 0-9\n])  ++[0-9]++ *+$" + ("|^[ 0-9]++$" if "I" in options else ""), "", body)
    readings = list(_readings(body, count, width))
    readings = [(rows, notes) for rows, notes in readings if not notes] or readings
    indented = set(re.findall(r"\n ++(\S++)", body))  # such lines go on with a row, unless nothing else fits
    readings = [(rows, notes) for rows, notes in readings if indented.isdisjoint(dict(rows))] or readings
    if several and (not readings or _SIZE.match(readings[0][1])):
        raise InputError(SEVERAL_ALIGNMENTS)
    if not readings:
        raise InputError(
            f"the PHYLIP text does not hold the {count:,} rows of {width:,} columns that it declares; "
            "if it holds more, which PAML would drop, correct its first line"
        )
    if len({tuple(row for _, row in rows) for rows, _ in readings}) > 1:
        raise InputError("the PHYLIP text fits both the interleaved and the sequential layout; convert it to FASTA")
    # Readings that agree on the letters differ in whether a number belongs to a name. It does.
    rows, notes = max(readings, key=lambda reading: sum(len(name) for name, _ in reading[0]))
    skip(notes, "below the last record", warn)
    return list(zip((name for name, _ in rows), _without_dots([row for _, row in rows], options), strict=True))


def _readings(body: str, count: int, width: int) -> Iterator[tuple[list[Row], str]]:
    """The rows of each dialect that fits, and the notes that may follow them after a blank line."""
    # Biopython refuses dots, so they pass through it as a character that no text file has.
    lines = [line for line in body.replace(".", "\0").split("\n") if line.strip()]
    for name, layout in product(_NAMES, (PhylipIterator, SequentialPhylipIterator)):
        padded = (start.ljust(_MARGIN) + rest for line in lines for start, rest in name.findall(line)[:1])
        reader = layout(SimpleNamespace(readline=partial(next, chain([f"{count} {width}"], padded), "")))
        reader.id_width = _MARGIN
        with suppress(ValueError):
            rows = [(record.id.replace("\0", "."), str(record.seq).replace("\0", ".")) for record in next(reader)]
            # Biopython checks neither the width nor whether lines are left over.
            used = sum(len("".join(f"{name}{row}".split())) for name, row in rows)
            rows = [(name, re.sub("[0-9]+", "", row)) for name, row in rows]
            fits = all(len(row) == width for _, row in rows)
            if fits and (rest := re.match(rf"(?:\s*+\S){{{used}}}+ *+(?:\s*+\Z|\n *+\n\s*+)", body)):
                yield rows, body[rest.end() :]


def _without_dots(rows: list[str], paml_options: str) -> list[str]:
    """Dots are gaps if the first row has one. They repeat its letters if no other row ever spells one of them out."""
    if "." in rows[0] or not any("." in row for row in rows):
        return rows
    spelled = [own == first for row in rows[1:] for own, first in zip(row, rows[0], strict=True) if own.isalpha()]
    if any(spelled) or (len(spelled) < _TELLING_LETTERS and not paml_options):
        raise InputError("in PHYLIP a '.' may be a gap or the first row's letter; write '-' or the letter")
    return like_the_first(rows, ".")
