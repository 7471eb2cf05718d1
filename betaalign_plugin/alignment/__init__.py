"""An alignment is the untouched input records plus the column of each of their letters."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

GAP = -1
Index = NDArray[np.int32]  # rows by columns: the position of the residue in its record, or GAP
_DASH = ord("-")


@dataclass(frozen=True)
class Record:
    header: str  # the whole FASTA title, without its ">"
    letters: str  # ASCII, without gaps


@dataclass(frozen=True, eq=False)
class Layout:
    """Its size follows the letters, where an index matrix would follow rows times columns."""

    columns: Sequence[NDArray[np.int32]]  # per row, rising
    width: int

    @classmethod
    def of(cls, present: NDArray[np.bool_]) -> Self:
        """From a rows-by-columns table that is true where a row has a residue."""
        numbers = np.arange(present.shape[1], dtype=np.int32)
        return cls([numbers[row] for row in present], len(numbers))

    def present(self) -> NDArray[np.bool_]:
        table = np.zeros((len(self.columns), self.width), bool)
        for row, columns in zip(table, self.columns, strict=True):
            row[columns] = True
        return table


@dataclass(frozen=True, eq=False)
class Alignment:
    records: Sequence[Record]
    layout: Layout
    confidence: NDArray[np.float64] | None = None  # per column, the probability that it is exactly right

    @classmethod
    def from_rows(cls, headers: Sequence[str], rows: Sequence[str]) -> Self:
        """From rows of one length with "-" for a gap. Columns without a residue are dropped."""
        return cls.from_pairs(zip(headers, rows, strict=True))

    @classmethod
    def from_pairs(cls, pairs: Iterable[tuple[str, str]]) -> Self:
        """`from_rows` for pairs of a header and its row, which are not held."""
        records: list[Record] = []
        columns, used = [], np.zeros(0, bool)
        for header, row in pairs:
            present = np.frombuffer(row.encode("ascii"), np.uint8) != _DASH
            used = used | present if records else present
            records.append(Record(header, without_gaps(row)))
            columns.append(np.flatnonzero(present).astype(np.int32))
        numbers = used.cumsum(dtype=np.int32) - 1
        for own in columns:
            own[:] = numbers[own]
        return cls(records, Layout(columns, int(used.sum())))

    @cached_property
    def index(self) -> Index:
        return index_of(self.layout.present())

    def rows(self, start: int = 0, stop: int | None = None) -> Iterator[str]:
        """Each row with its gaps, whole or in a range of columns."""
        stop = self.layout.width if stop is None else min(stop, self.layout.width)
        bounds = np.array([start, stop], np.int32)
        for record, columns in zip(self.records, self.layout.columns, strict=True):
            first, last = columns.searchsorted(bounds)
            row = np.full(stop - start, _DASH, np.uint8)
            row[columns[first:last] - start] = np.frombuffer(record.letters[first:last].encode("ascii"), np.uint8)
            yield row.tobytes().decode("ascii")


def without_gaps(row: str) -> str:
    return row.encode("ascii").translate(None, b"-").decode("ascii")  # str.replace is slow where most are gaps


def index_of(present: NDArray[np.bool_]) -> Index:
    """The index matrix of a rows-by-columns table that is true where a row has a residue."""
    return np.where(present, present.cumsum(axis=1, dtype=np.int32) - 1, np.int32(GAP))
