"""An alignment that rows are still being added to."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import field, replace
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from betaalign_plugin import _kernel
from betaalign_plugin.alignment.blocks import LIKELY_SHARED
from betaalign_plugin.alignment.confidence import Singles, batches_of, certainty_from
from betaalign_plugin.engines.rows import Decoded, Row
from betaalign_plugin.engines.substitution import Floats, Ints
from betaalign_plugin.immutable import immutable

Columns = NDArray[np.int32]
Keys = NDArray[np.int64]
INSERTED = -1  # in place of a column
_MINOR = 0.2  # of the rows that reach a column


class Batch(NamedTuple):
    """Some rows end to end, so that NumPy can take all their residues at once."""

    rows: list[int]
    starts: Ints  # of each row, and the end of the last
    columns: Columns

    def for_residues(self, of_rows: NDArray[Any]) -> NDArray[Any]:
        return of_rows.repeat(np.diff(self.starts))

    def owners(self, residues: NDArray[np.integer]) -> Ints:
        return self.starts.searchsorted(residues, "right") - 1

    def by_row(self, values: NDArray[Any]) -> dict[int, NDArray[Any]]:
        return {row: values[a:b] for row, (a, b) in zip(self.rows, pairwise(self.starts.tolist()), strict=True)}

    def gathered(self, by_row: dict[int, NDArray[Any]]) -> NDArray[Any]:
        return np.concatenate([by_row[row] for row in self.rows])


@immutable
class Draft:
    columns: dict[int, Columns]  # of each row's residues, in the order in which the rows were added
    confidence: Floats
    certainty: dict[int, Singles]  # of each row's residues
    given: Columns = field(default_factory=lambda: np.zeros(0, np.int32))  # the columns of a reference

    @classmethod
    def of(cls, rows: Sequence[int], decoded: Decoded) -> "Draft":
        columns = decoded.layout.columns
        certainty = certainty_from(decoded.residues, columns, decoded.layout.width)
        return cls(dict(zip(rows, columns, strict=True)), decoded.confidence, dict(zip(rows, certainty, strict=True)))

    @property
    def width(self) -> int:
        return len(self.confidence)

    def batches(self) -> Iterator[Batch]:
        rows, columns = list(self.columns), list(self.columns.values())
        for batch in batches_of(columns, self.width):
            yield Batch(rows[batch], np.cumsum([0, *map(len, columns[batch])]), np.concatenate(columns[batch]))

    def depth(self) -> Ints:
        return _kernel.column_counts(list(self.columns.values()), [], self.width, 1)[:, 0].astype(np.intp)

    def counts(self, rows: Sequence[Row], codes: int) -> NDArray[np.int32]:
        """Columns by codes."""
        sequences = [rows[row].codes for row in self.columns]
        return _kernel.column_counts(list(self.columns.values()), sequences, self.width, codes)

    def occupancy(self, rows: Sequence[Row]) -> Floats:
        """Per column, the share that has a residue there, of the rows that are known on both sides of it."""
        starts, stops = [], []
        for row, columns in self.columns.items():
            for first, stop in pairwise(sorted({0, *rows[row].breaks, len(columns)})):
                starts.append(columns.item(first))
                stops.append(columns.item(stop - 1) + 1)
        changes = np.bincount(starts, minlength=self.width + 1) - np.bincount(stops, minlength=self.width + 1)
        return np.asarray(self.depth() / np.maximum(changes.cumsum()[:-1], 1))

    def among(self, rows: Iterable[int]) -> "Draft":
        """These rows, in this order."""
        return replace(self, columns={row: self.columns[row] for row in rows})

    def only(self, rows: Iterable[int]) -> tuple["Draft", Ints]:
        """These rows without the columns that they leave empty, and the columns that are kept."""
        part = self.among(rows)
        used = part.depth() > 0
        numbers = used.cumsum(dtype=np.int32) - 1
        columns = part.columns if used.all() else {row: numbers.take(own) for row, own in part.columns.items()}
        return Draft(columns, self.confidence[used], self.certainty), np.flatnonzero(used)

    def widened(self, slots: Ints, lengths: Ints) -> tuple["Draft", Columns, Ints]:
        """With new columns, of confidence 1. Also, where the old columns went, and where each stretch starts.

        Stretches in slot 2j follow column j - 1, and those in slot 2j + 1 lead up to column j.
        """
        room = np.bincount(slots // 2, lengths, self.width + 1).astype(np.int32)
        moved = (room.cumsum(dtype=np.int32) + np.arange(self.width + 1, dtype=np.int32))[:-1]
        order, starts = slots.argsort(kind="stable"), np.empty(len(slots), np.intp)
        starts[order] = lengths[order].cumsum() - lengths[order] + slots[order] // 2
        confidence = np.ones(self.width + int(lengths.sum()))
        confidence[moved] = self.confidence
        columns = {row: moved.take(own) for row, own in self.columns.items()}
        return Draft(columns, confidence, dict(self.certainty), moved[self.given]), moved, starts

    def keys(self, columns: NDArray[np.integer], labels: NDArray[np.integer] | int = -1) -> Keys:
        """Each names a column; or, with the number of any column as its label, a new one after it."""
        return np.asarray(columns * np.int64(self.width + 1) + labels + 1)

    def with_keys(self, keys: dict[int, Keys]) -> "Draft":
        """With some rows in other columns, and without the columns that are then empty."""
        old = self.keys(np.arange(self.width))
        every = np.unique(np.concatenate([old, *keys.values()]))
        places, confidence = every.searchsorted(old).astype(np.int32), np.full(len(every), LIKELY_SHARED)
        confidence[places] = self.confidence
        columns = {row: places.take(own) for row, own in self.columns.items()}
        columns |= {row: every.searchsorted(own).astype(np.int32) for row, own in keys.items()}
        return Draft(columns, confidence, self.certainty).only(columns)[0]

    def beside(self, others: Iterable["Draft"]) -> "Draft":
        columns, confidences, width = dict(self.columns), [self.confidence], self.width
        certainty = dict(self.certainty)
        for other in others:
            certainty |= other.certainty
            columns |= {row: own + width for row, own in other.columns.items()}
            confidences.append(other.confidence)
            width += other.width
        return Draft(columns, np.concatenate(confidences), certainty)

    def packed(self, rows: Sequence[Row]) -> "Draft":
        """With the insertions at one place sharing columns, whose confidence is 0."""
        major = self.occupancy(rows) >= _MINOR
        slots, room = major.cumsum() - major, np.zeros(major.sum() + 1, np.intp)

        def insertions(batch: Batch) -> tuple[Ints, Ints, Ints]:
            """The residues outside the major columns, each with its slot and its place there."""
            residues = np.flatnonzero(~major[batch.columns])
            own = slots[batch.columns[residues]]
            keys = batch.owners(residues) * len(room) + own
            return residues, own, np.arange(len(keys)) - keys.searchsorted(keys)

        for _, own, ranks in map(insertions, self.batches()):
            np.maximum.at(room, own, ranks + 1)
        core, moved, starts = Draft({}, self.confidence[major], {}).widened(2 * np.arange(len(room)), room)
        packed, places = Draft({}, np.zeros(core.width), {}), np.append(moved, np.int32(0))[slots]
        packed.confidence[moved] = self.confidence[major]
        for batch in self.batches():
            (residues, own, ranks), columns = insertions(batch), places[batch.columns]
            columns[residues] = starts[own] + ranks
            packed.columns.update(batch.by_row(columns))
            packed.certainty.update(batch.by_row(batch.gathered(self.certainty) * major[batch.columns]))
        return packed
