"""An alignment is the untouched input records plus the column of each of their letters."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol, Self

import numpy as np
from numpy.typing import NDArray

from betaalign_plugin.alignment.confidence import ColumnScores, ResidueScores, Singles, Tally, certainty_from
from betaalign_plugin.alignment.markup import Markup
from betaalign_plugin.immutable import immutable

GAP = -1
Index = NDArray[np.int32]  # rows by columns: the position of the residue in its record, or GAP
_DASH = ord("-")
_MOST_CELLS, _MOST_WIDENING = 100_000_000, 3


@dataclass(frozen=True)
class Record:
    header: str  # the whole FASTA title, without its ">"
    letters: str  # ASCII, without gaps


@immutable
class Layout:
    """Its size follows the letters, where an index matrix would follow rows times columns."""

    columns: Sequence[NDArray[np.int32]]  # per row, rising
    width: int

    @classmethod
    def of(cls, present: NDArray[np.bool_]) -> Self:
        """From a rows-by-columns table that is true where a row has a residue."""
        numbers = np.arange(present.shape[1], dtype=np.int32)
        return cls([numbers[row] for row in present], len(numbers))

    @classmethod
    def gapless(cls, rows: int, width: int) -> Self:
        return cls.of(np.ones((rows, width), bool))

    def present(self) -> NDArray[np.bool_]:
        table = np.zeros((len(self.columns), self.width), bool)
        for row, columns in zip(table, self.columns, strict=True):
            row[columns] = True
        return table


class AlignedRows(Protocol):
    """What is written. The rows can be read again and again, and need not be in memory together."""

    @property
    def width(self) -> int: ...
    @property
    def markup(self) -> Sequence[Markup]: ...
    @property
    def confidence(self) -> NDArray[np.float64] | None: ...
    @property
    def scores(self) -> ColumnScores | None: ...
    def headers(self) -> Iterable[str]: ...
    def rows(self, start: int = 0, stop: int | None = None) -> Iterator[str]:
        """Each row with its gaps, whole or in a range of columns."""

    def residue_scores(self) -> Iterator[ResidueScores | None]:
        """For each row, unless it was taken as given."""


@immutable
class View:
    """An alignment as it is, for subclasses to change one thing about."""

    whole: AlignedRows

    @property
    def width(self) -> int:
        return self.whole.width

    @property
    def markup(self) -> Sequence[Markup]:
        return self.whole.markup

    @property
    def confidence(self) -> NDArray[np.float64] | None:
        return self.whole.confidence

    @property
    def scores(self) -> ColumnScores | None:
        return self.whole.scores

    def headers(self) -> Iterable[str]:
        return self.whole.headers()

    def rows(self, start: int = 0, stop: int | None = None) -> Iterator[str]:
        return self.whole.rows(start, stop)

    def residue_scores(self) -> Iterator[ResidueScores | None]:
        return self.whole.residue_scores()


@immutable
class Alignment:
    records: Sequence[Record]
    layout: Layout
    confidence: NDArray[np.float64] | None = None  # per column, the probability that it is exactly right
    certainty: Sequence[Singles] | None = None  # per residue of each row; it comes with the confidence
    markup: Sequence[Markup] = ()

    @classmethod
    def from_rows(cls, headers: Sequence[str], rows: Sequence[str]) -> Self:
        """From rows of one length with "-" for a gap. Columns without a residue are dropped."""
        return cls.from_pairs(zip(headers, rows, strict=True))

    @classmethod
    def from_pairs(cls, pairs: Iterable[tuple[str, str]], with_empty_columns: bool = False) -> Self:
        """`from_rows` for pairs of a header and its row, which are not held."""
        records: list[Record] = []
        columns, used = [], np.zeros(0, bool)
        for header, row in pairs:
            present = as_bytes(row) != _DASH
            used = used | present if records else present
            records.append(Record(header, without_gaps(row)))
            columns.append(np.flatnonzero(present).astype(np.int32))
        used |= with_empty_columns
        numbers = used.cumsum(dtype=np.int32) - 1
        for own in columns:
            own[:] = numbers[own]
        return cls(records, Layout(columns, int(used.sum())))

    @cached_property
    def index(self) -> Index:
        return index_of(self.layout.present())

    @property
    def width(self) -> int:
        return self.layout.width

    @cached_property
    def _tally(self) -> Tally:
        assert self.confidence is not None and self.certainty is not None
        tally = Tally(self.confidence)
        tally.add_rows(self.layout.columns, self.certainty)
        return tally

    @property
    def scores(self) -> ColumnScores | None:
        return None if self.certainty is None else self._tally.of_columns(len(self.records))

    def residue_confidence(self, row: int) -> Singles:
        assert self.certainty is not None
        return self._tally.of_residues(self.layout.columns[row], self.certainty[row])

    def residue_scores(self) -> Iterator[ResidueScores | None]:
        for row, own in enumerate(self.layout.columns):
            yield (
                None
                if self.certainty is None
                else ResidueScores(np.arange(len(own)), own, self.residue_confidence(row))
            )

    def headers(self) -> list[str]:
        return [record.header for record in self.records]

    def rows(self, start: int = 0, stop: int | None = None) -> Iterator[str]:
        stop = self.layout.width if stop is None else min(stop, self.layout.width)
        bounds, gaps = np.array([start, stop], np.int32), np.full(stop - start, _DASH, np.uint8)
        for record, columns in zip(self.records, self.layout.columns, strict=True):
            first, last = columns.searchsorted(bounds).tolist()
            row = gaps.copy()
            row.put(columns[first:last] - start, as_bytes(record.letters[first:last]))
            yield row.tobytes().decode("ascii")


def named_rows(alignment: AlignedRows) -> Iterator[tuple[str, str]]:
    return zip(alignment.headers(), alignment.rows(), strict=True)


def as_bytes(row: str) -> NDArray[np.uint8]:
    return np.frombuffer(row.encode("ascii"), np.uint8)


def without_gaps(row: str) -> str:
    return row.encode("ascii").translate(None, b"-").decode("ascii")  # str.replace is slow where most are gaps


def index_of(present: NDArray[np.bool_]) -> Index:
    """The index matrix of a rows-by-columns table that is true where a row has a residue."""
    return np.where(present, present.cumsum(axis=1, dtype=np.int32) - 1, np.int32(GAP))


def most_columns(rows: int, longest: int) -> int:
    """Past this width, insertions are packed."""
    return max(_MOST_CELLS // rows, _MOST_WIDENING * longest)


def held(rows: AlignedRows) -> Alignment:
    """In memory, with all its columns. A residue's certainty is then only about what it was."""
    if isinstance(rows, Alignment):
        return rows
    records, columns, confidence = [], [], []
    for (header, row), scores in zip(named_rows(rows), rows.residue_scores(), strict=True):
        records.append(Record(header, without_gaps(row)))
        columns.append(np.flatnonzero(as_bytes(row) != _DASH).astype(np.int32))
        confidence.append(scores.confidence if scores else np.ones(len(columns[-1]), np.float32))
    certainty = certainty_from(confidence, columns, rows.width)
    return Alignment(records, Layout(columns, rows.width), rows.confidence, certainty, rows.markup)
