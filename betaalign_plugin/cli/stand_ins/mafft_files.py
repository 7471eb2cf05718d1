"""MAFFT's side files: the table of --merge, and the maps of --mapout and --compactmapout."""

from collections.abc import Iterator
from itertools import groupby, islice
from pathlib import Path
from typing import TextIO

import numpy as np

from betaalign_plugin.alignment import Record
from betaalign_plugin.cli.stand_ins.letters import Restored
from betaalign_plugin.cli.stand_ins.operations import Parts
from betaalign_plugin.errors import InputError, located, quoted
from betaalign_plugin.formats.text import input_name, joined, read_chunks
from betaalign_plugin.prepare.intake import LIMITS


def read_merge_table(path: Path, rows: int) -> Parts:
    """Each line numbers the records of one alignment, from 1."""
    with located(input_name(path)):
        lines = joined(read_chunks(path, LIMITS), LIMITS).splitlines()
    parts = {}
    free = {str(row + 1): row for row in range(rows)}
    for number, line in enumerate(lines, 1):
        place, part = f"line {number} of {input_name(path)}", []
        for word in line.partition("#")[0].split():
            if (row := free.pop(word.lstrip("0"), None)) is None:
                raise InputError(f"{place}: {quoted(word)} is repeated, or is not a number from 1 to {rows:,}")
            part.append(row)
        if part:
            parts[place] = part
    return parts


def write_map(stream: TextIO, alignment: Restored, given_rows: int) -> None:
    for record, columns in _added(alignment, given_rows):
        stream.write(f">{record.header}\n")
        stream.write("# letter, position in the original sequence, position in the reference alignment\n")
        places = enumerate(zip(record.letters, columns, strict=True), 1)
        stream.writelines(f"{letter}, {position}, {column or '-'}\n" for position, (letter, column) in places)


def write_compact_map(stream: TextIO, alignment: Restored, given_rows: int) -> None:
    stream.write("# Insertion in added sequence > Position in reference\n")
    for record, columns in _added(alignment, given_rows):
        if not all(columns):
            stream.write(f">{record.header}\n")
        stop = 0
        for is_kept, run in groupby(columns, bool):
            start, stop = stop, stop + len(list(run))
            if not is_kept:
                first, last = f"{start + 1}{record.letters[start]}", f"{stop}{record.letters[stop - 1]}"
                after = columns[start - 1] if start else max(next(filter(None, columns), 0) - 1, 0)
                stream.write(f"{first} - {last} > {after}v{after + 1}\n")


def _added(alignment: Restored, given_rows: int) -> Iterator[tuple[Record, list[int]]]:
    """Each added record, and its residues' columns from 1; 0 for those that were left out."""
    for record, kept in islice(zip(alignment.records, alignment.residue_scores(), strict=True), given_rows, None):
        assert kept
        columns = np.zeros(len(record.letters), np.intp)
        columns[kept.positions] = kept.columns + 1
        yield record, columns.tolist()
