"""What can be told of a family before it is aligned: which sequences are whole, and which belong together."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from betaalign_plugin import _kernel
from betaalign_plugin.alphabet import Codes
from betaalign_plugin.engines.rows import Row
from betaalign_plugin.engines.similarity import SAMPLE, STRONG, Similarity
from betaalign_plugin.engines.substitution import Ints
from betaalign_plugin.immutable import immutable

COVERS = 0.6  # of the full length
ONE_INDEL = 40  # residues that a short sequence may have lost at once, without being a fragment
_SCATTERED = 0.7  # short sequences share at most this much with each other, of what they share with longer ones
_SHORTEST_TOLD = 40  # residues, under which even an exact piece may not be significant
_DWARFED = 10  # times as long; short sequences that are not alike are then taken for pieces, even with no sign of it
_STAGGER, _STAGGER_PAIRS = 0.3, 24  # the share of a sequence that sticks out, and the pairs that are looked at
_DOVETAILS = 1 / 3  # of the pairs that overlap, if nearly all do; in whole sequences next to none is one
_FAMILY_SHARE = 1 / 3  # of the sequences, for a group to be the family that others are measured against
FEWEST_IN_FAMILY = 3
_GROUPED, _TIGHT = 0.8, 0.6  # a share of the sequences, and substitutions per site


@immutable
class Survey:
    similarity: Similarity
    full_length: int
    covers: NDArray[np.bool_]  # the sequences that are no fragments
    unbroken: NDArray[np.bool_]  # those without a run of unknown residues
    is_staggered: bool  # then none covers the family, which has to grow from the longest
    groups: Ints  # each sequence's, of those that are alike; 0 is the largest, and -1 stands for a fragment
    family: Ints  # the largest group, if it is large enough or one of several families

    @classmethod
    def of(cls, rows: Sequence[Row], similarity: Similarity) -> Self:
        lengths, (full_length, strangers) = similarity.lengths, _full_length(similarity)
        covers = lengths >= least_length(full_length)
        covers[strangers] = False
        if is_staggered := _are_staggered(np.flatnonzero(covers), similarity):
            covers = np.arange(len(rows)) == lengths.argmax()
        groups = np.full(len(rows), -1)
        groups[covers] = similarity.groups(np.flatnonzero(covers))
        family = np.flatnonzero(groups == 0)
        is_small = len(family) < max(_FAMILY_SHARE * covers.sum(), min(2, covers.sum()))
        grouped = np.bincount(groups[covers])[groups[covers]] >= FEWEST_IN_FAMILY
        if is_small and not (grouped.mean() >= _GROUPED and are_tight(np.flatnonzero(covers), similarity)):
            family = family[:0]
        unbroken = np.array([not row.breaks for row in rows])
        return cls(similarity, full_length, covers, unbroken, is_staggered, groups, family)


def least_length(full_length: int | Ints) -> Any:
    return np.minimum(COVERS * full_length, np.maximum(full_length - ONE_INDEL, 0.34 * full_length))


def _full_length(similarity: Similarity) -> tuple[int, Ints]:
    """The median, unless sequences of about that length are scattered pieces of longer ones.

    Also, the longer ones that none of those pieces is from.
    """
    lengths = similarity.lengths
    rows = np.arange(len(lengths))
    strangers = rows[:0]
    while True:
        median = int(np.sort(lengths[rows])[len(rows) // 2])
        longer = rows[least_length(lengths[rows]) > median]
        if not len(longer):
            return median, strangers
        pieces = np.setdiff1d(rows[lengths[rows] >= COVERS * median], longer)
        if not are_scattered(pieces, longer, similarity):
            return median, strangers
        rows = longer
        if len(longer) <= SAMPLE:  # among more, a few strangers cannot set the median
            hosts = similarity(similarity.shuffled(pieces)[:SAMPLE], longer).strength.max(axis=0) >= 1
            if hosts.any():
                rows, strangers = longer[hosts], np.union1d(strangers, longer[~hosts])


def are_scattered(short: Ints, longer: Ints, similarity: Similarity) -> bool:
    """Whether short sequences are pieces from all over the longer ones, and so share less with each other."""
    if not len(short):
        return False
    short, lengths = similarity.shuffled(short)[:SAMPLE], similarity.lengths
    with_longer, with_short = similarity(short, similarity.shuffled(longer)[:SAMPLE]), similarity(short, short)
    others, usual = ~np.eye(len(short), dtype=bool), np.median(lengths[short])
    contained = with_longer.strength.max(axis=1) >= 1
    if contained.mean() < 0.5 and usual >= _SHORTEST_TOLD:
        are_alike = (with_short.strength[others] >= 1).sum() > 0.1 * others.sum()
        return bool(lengths[longer].max() > _DWARFED * usual and not are_alike)
    hosts = with_longer.strength.max(axis=0) >= 1
    typical = np.median(with_longer.shared[:, hosts] if hosts.any() else with_longer.shared, axis=1)
    return bool(with_short.shared[others].sum() / max(len(short) - 1, 1) <= _SCATTERED * typical.sum())


def are_tight(rows: Ints, similarity: Similarity) -> bool:
    """Whether those that are alike at all are mostly close. In one remote family, likeness fades by degrees."""
    sample = similarity.shuffled(rows)[:SAMPLE]
    _, distances, strength = similarity(sample, sample)
    alike = np.triu(strength >= 1, 1)
    return bool(alike.any() and np.median(distances[alike]) <= _TIGHT and np.median(strength[alike]) >= STRONG)


def _are_staggered(rows: Ints, similarity: Similarity) -> bool:
    """Whether sequences of about one length are like reads: some do not overlap, and others only at their ends."""
    sample = similarity.shuffled(rows)[:SAMPLE]
    alike = similarity(sample, sample).strength >= 1
    pairs = sample[np.argwhere(np.triu(alike, 1))]
    if alike.all() or not len(pairs):
        return False
    sequences, step = similarity.sequences, 1 + len(pairs) // _STAGGER_PAIRS
    tried = [_dovetail(sequences[first], sequences[second], similarity.states) for first, second in pairs[::step]]
    return bool(np.mean(tried) > _DOVETAILS * alike.mean())


def _dovetail(a: Codes, b: Codes, states: int) -> bool:
    """Whether each sticks out at an end of the other, and anchors run through nearly all of their overlap."""
    anchors = _kernel.anchors(a, b, states)
    if not len(anchors):
        return False
    before, after = anchors[0, :2], np.array([len(a), len(b)]) - anchors[-1, :2] - anchors[-1, 2]
    anchored = len(a) - before[0] - after[0]
    sticks_out = min(np.ptp(before), np.ptp(after)) > _STAGGER * min(len(a), len(b))
    return bool(sticks_out and before.argmin() != after.argmin() and before.min() + after.min() < anchored / 2)
