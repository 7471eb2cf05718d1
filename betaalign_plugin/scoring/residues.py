"""Compare two layouts of the same residues, residue by residue. Values come row after row."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from betaalign_plugin.alignment import Layout
from betaalign_plugin.alignment.confidence import Floats


def partners(first: Layout, second: Layout) -> tuple[NDArray[np.intp], ...]:
    """The number that each residue has in both layouts, in the first, and in the second."""
    ours, theirs = np.concatenate(first.columns), np.concatenate(second.columns)
    _, group, sizes = np.unique(ours.astype(np.int64) << 32 | theirs, return_inverse=True, return_counts=True)
    return sizes[group] - 1, np.bincount(ours)[ours] - 1, np.bincount(theirs)[theirs] - 1


def agreement(first: Layout, second: Layout) -> Floats:
    """Of a residue's partners in either layout, the share that it has in both (their Jaccard index)."""
    both, mine, yours = partners(first, second)
    either = mine + yours - both
    return np.where(either > 0, both / np.maximum(either, 1), 1.0)


def by_row(values: NDArray[Any], layout: Layout) -> list[NDArray[Any]]:
    return np.split(values, np.cumsum([len(columns) for columns in layout.columns[:-1]], dtype=int))
