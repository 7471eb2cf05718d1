"""Close relatives of one length mostly need no gap, and then no HMM."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from betaalign_plugin.engines.rows import Row

_SHORTEST = 80  # residues; shorter ones are too often of one length by chance
_SHIFTS = range(1, 7)
_TWO_GAPS_IN_DNA, _TWO_GAPS = 4, 2  # mismatches that a stretch must shed by shifting, to pay for a gap at either end
_MATCH, _DENSE = 0.6, 5  # against a mismatch's 1; a stretch that sums to the second may hide a longer shift


def is_gapless(rows: Sequence[Row], of_bases: bool) -> bool:
    if len(rows[0]) < _SHORTEST or any(len(row) != len(rows[0]) for row in rows):
        return False
    table = np.array([row.codes for row in rows])
    median, price = np.sort(table, axis=0)[len(rows) // 2], _TWO_GAPS_IN_DNA if of_bases else _TWO_GAPS
    consensus = np.where(2 * (table == median).sum(axis=0) > len(rows), median, table[0])
    differs = (table != consensus).view(np.int8)
    if _greatest_sum(differs * np.float32(1 + _MATCH) - np.float32(_MATCH)) >= _DENSE:
        return False
    table, differs = (values[differs.sum(axis=1) >= price] for values in (table, differs))
    for shift in _SHIFTS:
        for mine, yours in ((np.s_[shift:], np.s_[:-shift]), (np.s_[:-shift], np.s_[shift:])):
            gains = differs[:, mine] - (table[:, mine] != consensus[yours])
            hopeful = (gains > 0).sum(axis=1, dtype=np.int32) >= price
            if hopeful.any() and _greatest_sum(gains[hopeful]) >= price:
                return False
    return True


def _greatest_sum(gains: NDArray[np.number]) -> float:
    """The greatest sum of any stretch of any row."""
    sums = gains.cumsum(axis=1, dtype=np.float32)
    return float((sums - np.minimum.accumulate(np.minimum(sums, 0), axis=1)).max(initial=0))


def best_stretches(scores: NDArray[np.floating]) -> NDArray[np.bool_]:
    """Of each row, the one with the greatest sum, as in a local alignment."""
    sums, places = np.pad(scores.cumsum(axis=1), ((0, 0), (1, 0))), np.arange(scores.shape[1] + 1)
    stops = (sums - np.minimum.accumulate(sums, axis=1)).argmax(axis=1, keepdims=True)
    starts = np.where(places <= stops, sums, np.inf).argmin(axis=1, keepdims=True)
    return np.asarray((starts <= places[:-1]) & (places[:-1] < stops))
