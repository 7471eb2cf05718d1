"""Two blocks of columns may stand in the wrong order, where no row of a clade had both."""

import numpy as np
from numpy.typing import NDArray

from betaalign_plugin import _kernel
from betaalign_plugin.engines.draft import Columns, Draft, Keys
from betaalign_plugin.engines.substitution import Ints

BLOCK = 24  # residues; a row may have fewer in the other block by chance


def swapped(draft: Draft, left: Columns, right: Columns) -> Draft | None:
    """With the right block and what else its rows have there before the left one.

    None if no row has much of the right block, or one has much of both.
    """
    in_left, in_right = (np.bincount(block, minlength=draft.width) > 0 for block in (left, right))
    movers = [row for row, own in draft.columns.items() if in_right[own].sum() > BLOCK] if len(right) > BLOCK else []
    if not movers or any(in_left[draft.columns[row]].sum() > BLOCK for row in movers):
        return None
    span = np.arange(left.min(), right.max() + 1)
    stays = (draft.among(movers).depth() == 0) | in_left
    places = np.arange(draft.width, dtype=np.int32)
    places[span[stays[span].argsort(kind="stable")]] = span

    columns = {row: places.take(own) for row, own in draft.columns.items()}
    crossed = (row for row, own in columns.items() if (own[1:] < own[:-1]).any())
    keys = {
        row: keys_of(draft, draft.columns[row], rising(columns[row], np.ones_like(columns[row]))) for row in crossed
    }
    confidence = np.empty(draft.width)
    confidence[places] = draft.confidence
    return Draft(columns, confidence, draft.certainty).with_keys(keys)


def rising(wanted: NDArray[np.integer], weights: NDArray[np.integer]) -> Ints:
    """The heaviest of a row's columns that are in order, and -1 for the others."""
    residues, columns = _kernel.heaviest_chain(np.arange(len(wanted)), wanted, weights).T
    kept = np.full(len(wanted), -1)
    kept[residues] = columns
    return kept


def keys_of(draft: Draft, old: Columns, new: Ints) -> Keys:
    """A residue without a new column gets one after its neighbour's, which it shares with its old partners."""
    before = np.maximum.accumulate(np.append(new[new >= 0][0] - 1, new))[1:]
    return draft.keys(before, np.where(new >= 0, -1, old))
