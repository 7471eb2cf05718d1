"""Counts from the reference's rows, in which a new sequence's closest relatives count most."""

import numpy as np
from numpy.typing import NDArray

from betaalign_plugin import _kernel
from betaalign_plugin.alphabet import Codes
from betaalign_plugin.guiding.batch import Singles
from betaalign_plugin.immutable import immutable

_NEARBY = np.array([1, 2, 3, 2, 1], np.float32) / 9


@immutable
class Counts:
    """Weighted shares of the rows, for each new sequence or for all alike."""

    residues: Singles  # sequences by states by columns
    gaps: Singles  # sequences by columns
    openings: Singles  # gaps that do not follow a gap
    rows: Singles  # sequences by 1: how many independent rows the shares rest on


class Relatives:
    def __init__(self, rows: Codes, weights: Singles, states: int) -> None:
        self._weights, self._states = weights, states
        residues = rows[:, None, :] == np.arange(states + 1, dtype=np.uint8)[:, None]
        gaps = residues[:, states]
        openings = gaps & ~_before(gaps)
        self._table = np.concatenate([residues, openings[:, None]], axis=1).reshape(len(rows), -1).astype(np.float32)
        self._residues = np.ascontiguousarray(residues[:, :states].T, np.float32)
        self.overall = self._counts(weights[None] / weights.sum())
        edges = self.overall.rows[0] * (weights @ (gaps != _before(gaps))) / weights.sum()
        # From 0 to 1: how many gaps start or end around each column.
        self.loops: Singles = np.convolve(edges / (1 + edges), _NEARBY)[2:-2].astype(np.float32)

    def near(self, rows: Codes, focus: float, share: float) -> Counts:
        """For aligned rows: `share` of the weight goes to relatives, and the rest stays as it was."""
        closeness = _kernel.pick_and_sum(rows, self._residues)
        closeness -= closeness.max(axis=1, keepdims=True)
        closeness *= focus / np.maximum((rows < self._states).sum(axis=1, keepdims=True, dtype=np.float32), 1)
        weights = np.exp(closeness, out=closeness) * self._weights
        weights *= share / weights.sum(axis=1, keepdims=True)
        weights += (1 - share) / self._weights.sum() * self._weights
        return self._counts(weights)

    def _counts(self, weights: Singles) -> Counts:
        shares = (weights @ self._table).reshape(len(weights), self._states + 2, -1)
        rows = np.reciprocal(np.square(weights) @ np.reciprocal(self._weights[:, None]))
        return Counts(shares[:, :-2], shares[:, -2], shares[:, -1], rows)


def _before(gaps: NDArray[np.bool_]) -> NDArray[np.bool_]:
    return np.pad(gaps[:, :-1], ((0, 0), (1, 0)))
