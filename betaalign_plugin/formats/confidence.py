"""The tables of confidences, and the map of the columns that masking keeps."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import TextIO

import numpy as np

from betaalign_plugin.alignment import AlignedRows, named_rows
from betaalign_plugin.alignment.confidence import Floats
from betaalign_plugin.errors import InputError, located
from betaalign_plugin.formats.limits import GENEROUS
from betaalign_plugin.formats.names import name_in_table
from betaalign_plugin.formats.text import read_chunks

_COLUMN_MAP_TITLE = "column\toriginal\n"


def write_confidence(stream: TextIO, alignment: AlignedRows) -> None:
    assert alignment.scores
    stream.write("column\tconfidence\tpairs\toccupancy\n")
    for column, values in enumerate(np.nan_to_num(np.transpose(alignment.scores)).tolist(), 1):
        stream.write("{}\t{:.4f}\t{:.4f}\t{:.4f}\n".format(column, *values))


def read_confidence(path: Path, width: int) -> dict[str, Floats]:
    """The column `pairs`, if the table has it, and then `confidence`."""
    fault = InputError(f"not the confidence table of an alignment of {width:,} columns")
    with located(path):
        lines = (line.split("\t") for chunk in read_chunks(path, GENEROUS) for line in chunk.splitlines())
        if (titles := next(lines, [])[:3]) not in (["column", "confidence"], ["column", "confidence", "pairs"]):
            raise fault
        try:
            table = np.array([(line[0], line[1], line[len(titles) - 1]) for line in lines], float)
            numbers, confidence, pairs = table.T
        except (ValueError, IndexError):
            raise fault from None
        are_shares = np.all((table[:, 1:] >= 0) & (table[:, 1:] <= 1))
        if not are_shares or not np.array_equal(numbers, np.arange(1, width + 1)):
            raise fault
    return ({"pairs": pairs} if "pairs" in titles else {}) | {"confidence": confidence}


def write_residue_confidence(stream: TextIO, alignment: AlignedRows) -> None:
    stream.write("name\tposition\tresidue\tcolumn\tconfidence\n")
    for (header, row), scores in zip(named_rows(alignment), alignment.residue_scores(), strict=True):
        if scores:
            name, lines = name_in_table(header), zip(*(values.tolist() for values in scores), strict=True)
            stream.write(
                "".join(
                    [f"{name}\t{at + 1}\t{row[column]}\t{column + 1}\t{value:.4f}\n" for at, column, value in lines]
                )
            )


def write_column_map(stream: TextIO, originals: Iterable[int]) -> None:
    """`originals` count from 0."""
    stream.write(_COLUMN_MAP_TITLE)
    stream.writelines(f"{column}\t{original + 1}\n" for column, original in enumerate(originals, 1))


def is_column_map(path: Path) -> bool:
    with suppress(OSError):
        if path.is_file():
            with path.open(errors="replace") as stream:
                return stream.read(len(_COLUMN_MAP_TITLE)) == _COLUMN_MAP_TITLE
    return False
