"""Graphs whose nodes are cursors, one per row, and whose edges are columns. Every path through one is an alignment."""

from collections.abc import Sequence
from functools import cached_property
from hashlib import shake_128
from typing import Self

import numpy as np
from numpy.typing import NDArray

from betaalign_plugin import _kernel
from betaalign_plugin.alignment import GAP, Index
from betaalign_plugin.engines.parameters import DECODER_ROWS
from betaalign_plugin.engines.substitution import Floats, Ints
from betaalign_plugin.immutable import immutable

_MIXERS = np.frombuffer(shake_128(b"betaalign").digest(8 * DECODER_ROWS), "<i8") | 1


@immutable
class Graph:
    """An edge comes after all the edges that lead to it."""

    before: NDArray[np.int32]  # edges by rows: the cursors
    present: NDArray[np.bool_]  # edges by rows: the rows that the column has a residue of

    @classmethod
    def of_path(cls, present: NDArray[np.bool_]) -> Self:
        return cls(present.cumsum(axis=0, dtype=np.int32) - present, present)

    @classmethod
    def joined(cls, graphs: Sequence[Self]) -> tuple[Self, Ints]:
        """One graph with the edges of all, and where each of its edges stood when they were listed in turn."""
        before = np.concatenate([graph.before for graph in graphs])
        order = before.sum(axis=1).argsort(kind="stable")
        return cls(before[order], np.concatenate([graph.present for graph in graphs])[order]), order

    def among(self, rows: Sequence[bool]) -> Self:
        """The same edges, of which some may now be empty."""
        return self if all(rows) else type(self)(self.before[:, rows], self.present[:, rows])

    @cached_property
    def places(self) -> Index:
        """Edges by rows: the position of the residue, or GAP."""
        return np.where(self.present, self.before, np.int32(GAP))

    @cached_property
    def columns(self) -> tuple[Ints, Ints]:
        """An edge for each distinct column, and the column of each edge. Cursors of gapped rows do not count."""
        return _distinct(_hashes(self.places))

    def heaviest_path(self, weights: Floats) -> NDArray[np.int32]:
        starts = _hashes(self.before)
        _, nodes = _distinct(np.concatenate([starts, starts + _hashes(self.present)]))
        return _kernel.heaviest_path(nodes[: len(starts)], nodes[len(starts) :], weights)


def _hashes(table: NDArray[np.int32] | NDArray[np.bool_]) -> NDArray[np.int64]:
    return np.asarray(table @ _MIXERS[: table.shape[1]])


def _distinct(values: NDArray[np.int64]) -> tuple[Ints, Ints]:
    return np.unique(values, return_index=True, return_inverse=True)[1:]
