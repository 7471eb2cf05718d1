"""In a tandem repeat a gap could stand anywhere. Slide it to where the other rows have theirs."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from betaalign_plugin.alphabet import Codes
from betaalign_plugin.engines.draft import Draft
from betaalign_plugin.engines.rows import Row
from betaalign_plugin.engines.substitution import Ints

_SHORTEST = 24  # columns of a gap, and residues that it slides over
_REACH, _ISLAND = 2000, 500  # residues; the second between a gap and a run of unknown ones
_IDENTICAL = 0.9  # of the pairs that the residues make in their new columns
_SHARED = 0.2  # of the rows; columns with fewer are insertions, which a gap does not count
_COIN_TOSS = 0.5


def with_nested_gaps(draft: Draft, rows: Sequence[Row], codes: int) -> Draft:
    """Residues cross a long gap of their row where that gives more identical pairs."""
    depth = draft.depth()
    shared = depth >= max(2, _SHARED * len(draft.columns))
    passed = shared.cumsum(dtype=np.int32)
    gapped = [row for row, own in draft.columns.items() if (np.diff(passed.take(own)) > _SHORTEST).any()]
    if not gapped:
        return draft
    counts, columns, confidence = draft.counts(rows, codes), dict(draft.columns), draft.confidence.copy()
    certainty = dict(draft.certainty)
    for row in gapped:
        own, sequence = columns[row], rows[row].codes
        counts[own, sequence] -= 1
        usable = shared.copy()
        usable[own] = True
        lanes = np.flatnonzero(usable)
        places, table = lanes.searchsorted(own), counts[lanes]
        breaks = rows[row].breaks
        for cursor in np.setdiff1d(np.flatnonzero(np.diff(places) > _SHORTEST) + 1, breaks).tolist():
            _slide(places, cursor, sequence, table)
        for start, stop in pairwise(sorted({*(np.flatnonzero(np.diff(lanes[places]) > _SHORTEST) + 1), *breaks})):
            if (start in breaks) != (stop in breaks) and _SHORTEST <= stop - start <= _ISLAND:
                _shift(places, start, stop, sequence, table)
        columns[row] = new = lanes[places].astype(np.int32)
        touched = np.union1d(own[own != new], new[own != new])
        confidence[touched] = np.minimum(confidence[touched], _COIN_TOSS)
        certainty[row] = np.where(own != new, np.minimum(certainty[row], _COIN_TOSS), certainty[row])
        counts[new, sequence] += 1
    return Draft(columns, confidence, certainty).only(columns)[0]


def _slide(places: Ints, cursor: int, sequence: Codes, counts: NDArray[np.integer]) -> None:
    gap, best, moved, by = places[cursor] - places[cursor - 1] - 1, 0, places[:0], 0
    ahead, behind = np.arange(cursor, min(cursor + _REACH, len(places))), np.arange(max(cursor - _REACH, 0), cursor)
    for residues, shift in ((ahead, -gap), (behind[::-1], gap)):
        before, after = (counts[places[residues] + step, sequence[residues]].cumsum() for step in (0, shift))
        gains = (after - before) * (after >= _IDENTICAL * counts[places[residues] + shift].sum(axis=1).cumsum())
        if (count := gains.argmax() + 1) >= _SHORTEST and gains[count - 1] > best:
            best, moved, by = gains[count - 1], residues[:count], shift
    places[moved] += by


def _shift(places: Ints, start: int, stop: int, sequence: Codes, counts: NDArray[np.integer]) -> None:
    """Nothing holds the residues between a gap and unknown ones in place, so they take the fullest copy that fits."""
    own = places[start:stop]
    first, last = (places[start - 1] + 1 if start else 0), (places[stop] if stop < len(places) else len(counts)) - 1
    shifts = np.arange(max(first - own[0], -_REACH), min(last - own[-1], _REACH) + 1)
    tried = own + shifts[np.abs(shifts).argsort(kind="stable"), None]
    identical = counts[tried, sequence[start:stop]].sum(axis=1)
    best = identical.argmax()
    if identical[best] >= _IDENTICAL * counts[tried[best]].sum():
        own[:] = tried[best]
