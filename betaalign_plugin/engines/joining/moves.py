"""Align each guest to its host's columns by the pair HMM, and move it where that is clearly better."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from betaalign_plugin.alignment.blocks import LIKELY_SHARED
from betaalign_plugin.alignment.confidence import Singles
from betaalign_plugin.alphabet import Codes
from betaalign_plugin.engines.draft import Columns, Draft, Keys
from betaalign_plugin.engines.gapless import best_stretches
from betaalign_plugin.engines.joining.copies import LEAST_BITS, REACH, Copy
from betaalign_plugin.engines.joining.reordering import BLOCK, keys_of, rising
from betaalign_plugin.engines.pairwise import LIKELY, sure_partners
from betaalign_plugin.engines.rows import Row
from betaalign_plugin.engines.substitution import DISTANCES, Floats, Ints, Substitution

_FLANK = 8  # columns that two rows share, which hold them in place on either side
_DISTANCE = 0.3  # between copies, in substitutions per site
_SURE = 0.9
_GAP_BITS, _BITS_PER_RESIDUE = 6, 0.5  # the second is more than an alignment wrings from unrelated residues
_DISPLACED = 0.2  # pairs that a move may break, for each that it makes

Pair = tuple[Codes, Codes]  # a stretch of a guest, and the consensus along its host


class Moves:
    """Those of one round."""

    def __init__(self, draft: Draft, rows: Sequence[Row], substitution: Substitution) -> None:
        self._draft, self._rows, self._substitution = draft, rows, substitution
        self._bits = np.log2(substitution.odds[DISTANCES.searchsorted(_DISTANCE)])
        counts = draft.counts(rows, len(substitution.shares))
        self.depth, self.consensus = counts.sum(axis=1), counts.argmax(axis=1).astype(np.uint8)
        self.keys: dict[int, Keys] = {}
        self.obstacles: dict[int, list[Columns]] = {}  # two blocks, whose order keeps a guest from moving
        self._confidence, self._certainty = draft.confidence.copy(), dict[int, Singles]()

    def consider(self, copy: Copy) -> None:
        draft, guest = self._draft, copy.guest
        own, theirs = draft.columns[guest], draft.columns[copy.host]
        if not (bounds := _bounds(own, theirs, copy, draft.width)):
            return
        stretch = slice(*own.searchsorted(bounds))
        old, target = own[stretch], theirs[slice(*theirs.searchsorted(bounds))]
        if guest in self.keys and (self.keys[guest][stretch] != draft.keys(old)).any():
            return
        pair = self._rows[guest].codes[stretch], self.consensus[target]
        given, (found, is_sure) = np.where(np.isin(old, target), target.searchsorted(old), -1), self._aligned(pair)
        moving = (found >= 0) & (found != given)
        left, reached = old[moving], target[found[moving]]
        # By logarithms, so that one full column does not outweigh a long copy, and no moves go round in a circle.
        is_deeper = np.log(self.depth[reached] + 1).sum() > np.log(self.depth[left]).sum()
        if not (is_deeper and self._is_better(pair, found, np.where(found >= 0, given, -1))):
            return
        wanted = np.where(found >= 0, target[found], old)
        partners = self.depth[wanted] + moving
        new = rising(wanted, partners)
        if (partners[new < 0] - 1).sum() > _DISPLACED * partners[moving].sum() + BLOCK * np.median(partners[moving]):
            low, high = sorted(map(np.median, (left, reached)))
            if len(in_the_way := old[(found < 0) & (low < old) & (old < high)]):
                self.obstacles[guest] = sorted([in_the_way, reached], key=np.median)
            return
        if not (moving & (new >= 0)).any():
            return
        for columns, change in ((left, -1), (reached, 1)):
            self.depth[columns] += change
            self._confidence[columns] = np.minimum(self._confidence[columns], LIKELY_SHARED)
        self.keys.setdefault(guest, draft.keys(own))[stretch] = keys_of(draft, old, new)
        certainty = self._certainty.setdefault(guest, draft.certainty[guest].copy())
        certainty[stretch] = np.minimum(certainty[stretch], np.where(is_sure, 1, LIKELY_SHARED))

    def done(self) -> Draft:
        return Draft(self._draft.columns, self._confidence, self._draft.certainty | self._certainty).with_keys(
            self.keys
        )

    def _aligned(self, pair: Pair) -> tuple[Ints, NDArray[np.bool_]]:
        """Each of the guest's residues' partner, or -1; and whether that is sure."""
        likely, sure = (sure_partners(pair, self._substitution, _DISTANCE, least) for least in (LIKELY, _SURE))
        bits, gap_costs = self._scores(pair, likely)
        (is_kept,) = best_stretches((bits - gap_costs)[None])  # what lies beyond the copies may be unrelated
        return np.where(is_kept, likely, -1), (sure >= 0) | ~is_kept

    def _is_better(self, pair: Pair, found: Ints, given: Ints) -> bool:
        (bits, gaps), (given_bits, given_gaps) = (self._scores(pair, each).sum(axis=1) for each in (found, given))
        # That the two gaps of the copies close is no evidence: unrelated insertions of one length would gain as much.
        gain = bits - given_bits - max(gaps - max(given_gaps - 2 * _GAP_BITS, 0), 0)
        return bool(gain >= max(LEAST_BITS, _BITS_PER_RESIDUE * (found != given).sum()))

    def _scores(self, pair: Pair, partners: NDArray[np.integer]) -> Floats:
        """For each of the guest's residues, the bits of its match and the cost of the gaps before it."""
        mine, table = np.flatnonzero(partners >= 0), np.zeros((2, len(partners)))
        table[0, mine] = self._bits[pair[0][mine], pair[1][partners[mine]]]
        table[1, mine[1:]] = _GAP_BITS * (np.diff([mine, partners[mine]]) > 1).sum(axis=0)
        return table


def _bounds(own: Columns, theirs: Columns, copy: Copy, width: int) -> list[int] | None:
    """Of the copy's span with its flanks. None if the rows share more inside it, as between the copies of a repeat."""
    shared = own[theirs.take(theirs.searchsorted(own), mode="clip") == own]
    first, last = shared.searchsorted(copy.span).tolist()
    if last - first > max(REACH, copy.length):
        return None
    return [
        shared[first - _FLANK] if first >= _FLANK else 0,
        shared[last + _FLANK] if last + _FLANK < len(shared) else width,
    ]
