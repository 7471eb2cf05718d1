"""Join the copies of an insertion or an overhang that stand in different columns.

They may never have met: clades are merged without their insertions, and consistency runs through only a few rows.
"""

from collections.abc import Container, Iterator, Sequence
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from betaalign_plugin import _kernel
from betaalign_plugin.alignment.blocks import LIKELY_SHARED, runs_of
from betaalign_plugin.alignment.confidence import Singles
from betaalign_plugin.alphabet import Codes
from betaalign_plugin.engines.draft import Columns, Draft
from betaalign_plugin.engines.pairwise import usual_gap_weights
from betaalign_plugin.engines.rows import Row
from betaalign_plugin.engines.substitution import DISTANCES, Ints, Substitution

_RARE = 0.5  # of the rows
_REACH = 24  # columns that a guest and its host share between their copies; longer slides are left to `repeats.py`
_SEARCHES = (14, _REACH), (32, np.inf)  # the bits of a k-mer, and the common columns within which it must recur
_KMERS = 4  # that a long insertion shares with its host
_FLANK = 8  # columns that two rows share, which hold them in place on either side
_TABLE = DISTANCES.searchsorted([0.3])  # copies are taken to be so many substitutions per site apart
_LEAST_BITS, _GAP_BITS = 8, 6  # with fewer, independent insertions in simulations begin to be joined
_BITS_PER_RESIDUE = 0.5  # more than an alignment wrings from unrelated ones
_LIKELY, _SURE = 0.501, 0.9
_ROUNDS = 6  # a host may itself have moved

Keys = NDArray[np.int64]  # a column times the stride; plus 1 and its old column, for a residue that needs a new one


def with_shared_insertions(draft: Draft, rows: Sequence[Row], substitution: Substitution) -> Draft:
    changed: Container[int] = draft.columns
    for _ in range(_ROUNDS):
        moves = _Moves(draft, rows, substitution)
        for guest, host, span in chain.from_iterable(moves.candidates(*search) for search in _SEARCHES):
            if guest in changed or host in changed:
                moves.consider(guest, host, span)
        if not (changed := moves.keys):
            break
        draft = moves.done()
    return draft


class _Moves:
    """Of guests, which have an insertion, to the columns in which more rows have the same: their hosts."""

    def __init__(self, draft: Draft, rows: Sequence[Row], substitution: Substitution) -> None:
        self._draft, self._rows, self._substitution = draft, rows, substitution
        counts = draft.counts(rows, len(substitution.shares))
        self._depth, self._consensus = counts.sum(axis=1), counts.argmax(axis=1).astype(np.uint8)
        self._stride = np.int64(draft.width + 1)
        self._certainty: dict[int, Singles] = {}
        self.keys: dict[int, Keys] = {}

    def candidates(self, kmer_bits: int, reach: float) -> Iterator[tuple[int, int, list[int]]]:
        """Guests and hosts that share k-mers, each pair with the two columns of one."""
        draft, bits = self._draft, np.log2(len(self._substitution.frequencies))
        kmers, owners = self._kmers(int(np.ceil(kmer_bits / bits)))
        rare = self._depth < _RARE * len(draft.columns)
        deepest = _deepest_alike(kmers, self._depth, (~rare).cumsum(), reach)
        is_copy = rare & (deepest != np.arange(draft.width))
        for batch in draft.batches():
            firsts, lengths = runs_of(rare[batch.columns], batch.starts)
            copies = np.flatnonzero(is_copy[batch.columns])
            runs = firsts.searchsorted(copies, "right") - 1
            copies, runs = (values[lengths[runs] * bits >= _LEAST_BITS] for values in (copies, runs))
            pairs = runs * len(self._rows) + owners[deepest[batch.columns[copies]]]
            _, examples, votes = np.unique(pairs, return_index=True, return_counts=True)
            enough = votes >= np.minimum(lengths[runs[examples]] // 3, _KMERS)
            copies = copies[examples[enough][np.argsort(-votes[enough], kind="stable")]]
            for guest, column in zip(batch.owners(copies).tolist(), batch.columns[copies].tolist(), strict=True):
                yield batch.rows[guest], int(owners[deepest[column]]), sorted((column, deepest[column]))

    def _kmers(self, k: int) -> tuple[Ints, Ints]:
        """For each column, the consensus around it along a row that has it; and that row."""
        kmers, owners = np.zeros((2, self._draft.width), np.intp)
        for batch in self._draft.batches():
            residues = np.full(self._draft.width, -1)
            residues[batch.columns] = np.arange(len(batch.columns))
            residues = residues[held := residues >= 0]
            around = batch.columns.take(residues[:, None] + np.arange(k) - k // 2, mode="clip")
            kmers[held] = self._consensus[around] @ len(self._substitution.shares) ** np.arange(k)
            owners[held] = np.array(batch.rows)[batch.owners(residues)]
        return kmers, owners

    def consider(self, guest: int, host: int, span: Sequence[int]) -> None:
        own, theirs = self._draft.columns[guest], self._draft.columns[host]
        shared = own[theirs.take(theirs.searchsorted(own), mode="clip") == own]
        before, after = shared.searchsorted(span[0]) - _FLANK, shared.searchsorted(span[1]) + _FLANK
        if after - before > _REACH + 2 * _FLANK:
            return
        bounds = np.array(
            [shared[before] if before >= 0 else 0, shared[after] if after < len(shared) else self._stride]
        )
        mine, yours = slice(*own.searchsorted(bounds)), slice(*theirs.searchsorted(bounds))
        old, target = own[mine], theirs[yours]
        if guest in self.keys and (self.keys[guest][mine] != old * self._stride).any():
            return
        codes = self._rows[guest].codes[mine], self._consensus[target]
        given, (found, is_sure) = np.where(np.isin(old, target), target.searchsorted(old), -1), self._aligned(codes)
        moving = (found >= 0) & (found != given)
        is_deeper = self._depth[target[found[moving]]] >= self._depth[old[moving]]
        if 2 * is_deeper.sum() > len(is_deeper) and self._is_better(codes, found, given):
            self._depth[old[moving]] -= 1
            self._depth[target[found[moving]]] += 1
            self.keys.setdefault(guest, own * self._stride)[mine] = _keys(old, found, target, self._stride)
            certainty = self._certainty.setdefault(guest, self._draft.certainty[guest].copy())
            certainty[mine] = np.minimum(certainty[mine], np.where(is_sure, 1, LIKELY_SHARED))

    def _aligned(self, codes: tuple[Codes, Codes]) -> tuple[Ints, NDArray[np.bool_]]:
        """Each of the guest's residues' partner in the host, or -1; and whether that is sure."""
        odds, profiles = self._substitution.odds[_TABLE], [self._substitution.shares[each] for each in codes]
        hmm = _kernel.PairHmms(codes, profiles, odds, [0], usual_gap_weights(DISTANCES[_TABLE]))
        likely, sure = (hmm.guides_through(1, least, 1)[0] for least in (_LIKELY, _SURE))
        return likely.astype(np.intp), sure >= 0

    def _is_better(self, codes: tuple[Codes, Codes], found: Ints, given: Ints) -> bool:
        def bits_and_gaps(partners: Ints) -> tuple[float, int]:
            mine = np.flatnonzero(partners >= 0)
            odds = self._substitution.odds[_TABLE, codes[0][mine], codes[1][partners[mine]]]
            return np.log2(odds).sum(), (np.diff([mine, partners[mine]]) > 1).sum()

        (bits, gaps), (given_bits, given_gaps) = bits_and_gaps(found), bits_and_gaps(given)
        # That the two gaps of the copies close is no evidence: unrelated insertions of one length would gain as much.
        gain = bits - given_bits - _GAP_BITS * max(gaps - max(given_gaps - 2, 0), 0)
        return bool(gain >= max(_LEAST_BITS, _BITS_PER_RESIDUE * (found != given).sum()))

    def done(self) -> Draft:
        stood = np.arange(self._draft.width) * self._stride
        keys = np.union1d(stood, np.concatenate(list(self.keys.values())))
        places, confidence = keys.searchsorted(stood).astype(np.int32), np.ones(len(keys))
        confidence[places] = self._draft.confidence
        columns = {row: places[own] for row, own in self._draft.columns.items()}
        for row, own in self.keys.items():
            old, columns[row] = columns[row], keys.searchsorted(own).astype(np.int32)
            touched = np.array([old, columns[row]])[:, old != columns[row]]
            confidence[touched] = np.minimum(confidence[touched], LIKELY_SHARED)
        return Draft(columns, confidence, self._draft.certainty | self._certainty).only(columns)[0]


def _deepest_alike(kmers: Ints, depth: Ints, positions: Ints, reach: float) -> Ints:
    """For each column, the deepest nearby one with the same k-mer, which may be itself."""
    order = kmers.argsort(kind="stable")
    begins = (np.diff(kmers[order], prepend=-1) != 0) | (np.diff(positions[order], prepend=0) > reach)
    best = np.maximum.reduceat(depth[order] * len(order) + order, np.flatnonzero(begins)) % len(order)
    deepest = np.empty_like(order)
    deepest[order] = best[begins.cumsum() - 1]
    return deepest


def _keys(old: Columns, partners: Ints, target: Columns, stride: np.int64) -> Keys:
    """A residue without a partner keeps its column, if that still lies between those of its neighbours."""
    new = target[partners].astype(np.int64)
    lower = np.maximum.accumulate(np.where(partners >= 0, new, -1))
    upper = np.minimum.accumulate(np.where(partners >= 0, new, stride)[::-1])[::-1]
    displaced = np.where(old <= lower, lower, upper - 1) * stride + 1 + old
    return np.select([partners >= 0, (lower < old) & (old < upper)], [new * stride, old * stride], displaced)
