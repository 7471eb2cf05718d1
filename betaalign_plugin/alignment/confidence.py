"""How far the columns and residues of an alignment can be trusted.

Engines give each residue a certainty: the chance that it belongs with the rest of its column. Its confidence is that
times the mean certainty of its partners.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Singles = NDArray[np.float32]
Places = NDArray[np.integer]
_LENIENCE = 0.7  # a residue's confidence counts the partners that it lacks too, and `pairs` only the wrong ones
_BATCH_RESIDUES = 1 << 16  # so that their arrays stay in the cache


class ColumnScores(NamedTuple):
    confidence: Floats  # the probability that the column is exactly right
    pairs: Floats  # the expected share of its pairs of residues that are right; NaN if it has none
    occupancy: Floats  # the share of the rows that have a residue


class ResidueScores(NamedTuple):
    """Of the residues of one row that are written."""

    positions: Places  # in the sequence
    columns: Places
    confidence: Singles  # of its partners here or in the true alignment, the expected share that it has in both


class Tally:
    """The certainties of each column's residues, summed."""

    def __init__(self, confidence: Floats) -> None:
        self.confidence = confidence
        self.depth, self._sums, self._squares = np.zeros((3, len(confidence)))

    def add(self, columns: Places, certainty: Singles) -> None:
        for total, weights in ((self.depth, None), (self._sums, certainty), (self._squares, certainty**2)):
            total += np.bincount(columns, weights, len(total))

    def add_sure(self, columns: Places, counts: Places) -> None:
        for total in (self.depth, self._sums, self._squares):
            total[columns] += counts

    def add_rows(self, columns: Sequence[Places], certainty: Sequence[Singles]) -> None:
        for rows in batches_of(columns, len(self.depth)):
            self.add(np.concatenate(columns[rows]), np.concatenate(certainty[rows]))

    def of_columns(self, rows: int) -> ColumnScores:
        pairs = (self._sums**2 - self._squares) / np.where(self.depth > 1, self.depth * (self.depth - 1), np.nan)
        pairs = np.clip(np.maximum(pairs, 0) ** _LENIENCE, self.confidence, 1)
        return ColumnScores(self.confidence, pairs, self.depth / rows)

    def of_residues(self, columns: Places, certainty: Singles) -> Singles:
        others = self.depth.take(columns) - 1
        partners = np.where(others, (self._sums.take(columns) - certainty) / np.maximum(others, 1), 1)
        return np.minimum(np.maximum(certainty * partners, self.confidence.take(columns)), 1, dtype=np.float32)


def certainty_from(confidence: Sequence[Singles], columns: Sequence[Places], width: int) -> list[Singles]:
    """The certainties that give the residues of each row about this confidence."""
    tally = Tally(np.zeros(width))
    tally.add_rows(columns, confidence)
    typical = np.where(tally.depth > 1, np.sqrt(tally._sums / np.maximum(tally.depth, 1)), 1)
    scale = np.float32(1 / np.maximum(typical, 1e-3))
    return [np.minimum(own * scale.take(places), 1) for own, places in zip(confidence, columns, strict=True)]


def batches_of(rows: Sequence[Places], width: int) -> Iterator[slice]:
    """A batch has at least as many residues as the alignment has columns, so that a pass over those costs no more."""
    step = 1 + max(_BATCH_RESIDUES, width) * len(rows) // (1 + sum(map(len, rows)))
    return (slice(start, start + step) for start in range(0, len(rows), step))
