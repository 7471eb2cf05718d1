"""Add placed sequences to an alignment, in rounds, so that each can use the columns that earlier ones brought."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from betaalign_plugin.alignment.blocks import LONG
from betaalign_plugin.engines.arrivals import Arrivals, with_arrivals
from betaalign_plugin.engines.draft import Draft
from betaalign_plugin.engines.placement import PROFILE_ROWS, Placements, Placer
from betaalign_plugin.engines.relatedness import is_telling, outvoted_among, shows_homology
from betaalign_plugin.engines.substitution import Ints

_FIRST_ROUND = 8
_HUGE = 300  # residues of an insertion
_NEARBY, _USUAL = 8, 0.5  # columns, of those that this share of the rows has
_SPARSE, _FAR, _MUCH_CLOSER = 64, 0.1, 0.7  # rows of an alignment; substitutions per site; and a share of those
_MOST_HOSTS = 256  # strangers that short pieces are compared with
_TURNS = 3  # that a sequence waits for its rivals


def with_placed(
    draft: Draft, misplaced: Ints, others: Ints, placer: Placer, seed: int = 0
) -> tuple[Draft, dict[int, float]]:
    """Without those that show no homology, unless they are too short to show it, or were in the backbone."""
    if len(misplaced):
        draft, _ = draft.only(row for row in draft.columns if row not in misplaced)
    waiting, states = [*misplaced.tolist(), *others.tolist()], placer.similarity.states
    # Among many rows one will pass by chance, and lead its relatives astray, so the clear ones go first.
    draft, bits = grow(draft, waiting, placer, partial(shows_homology, placer.plan, True), seed)
    waiting = [row for row in waiting if row not in draft.columns]
    outvoted = outvoted_among(waiting, bits, placer)
    hopeful = [row for row in waiting if row not in outvoted]
    draft, later = grow(draft, hopeful, placer, partial(shows_homology, placer.plan, False), seed)
    bits |= outvoted | later
    waiting = [row for row in waiting if row not in draft.columns]
    strangers = {row for row in waiting if not seed and row not in misplaced and is_telling(placer.rows[row], states)}
    unproven = [row for row in waiting if row not in strangers]
    if strangers and unproven:  # a short piece of a stranger goes with that
        strength = placer.similarity(np.array(unproven), np.array(sorted(strangers)[:_MOST_HOSTS])).strength
        unproven = list(compress(unproven, (strength.max(axis=1) < 1) | np.isin(unproven, misplaced)))
    return grow(draft, unproven, placer, lambda found: np.ones_like(found.related), seed)[0], bits


def grow(
    draft: Draft, waiting: list[int], placer: Placer, fits: Callable[[Placements], NDArray[np.bool_]], seed: int = 0
) -> tuple[Draft, dict[int, float]]:
    """The draft with those rows that fit, and the bits of all."""
    bits: dict[int, float] = {}
    turns, unfit, extenders, queue = Counter[int](), list[int](), list[int](), waiting
    while queue:
        can_grow = len(draft.columns) < PROFILE_ROWS
        size = max(len(draft.columns), _FIRST_ROUND) if can_grow else len(queue)
        batch, arrivals, left_out = np.array(queue[:size]), list[Arrivals](), set[int]()
        follows = _followers(batch, draft, placer)
        batch, queue = batch[~follows], batch[follows].tolist() + queue[size:]
        for found in placer.in_batches(draft, batch, seed):
            bits.update(zip(found.rows.tolist(), found.bits.tolist(), strict=True))
            unfit += (strangers := found.rows[~fits(found)].tolist())
            left_out.update(strangers)
            arrivals.append(Arrivals.of(found, placer.rows, draft.width))

        claimed, rivals, latecomers = np.zeros(draft.width + 1, bool), list[int](), set[int]()
        for row, insertions in _long_insertions(arrivals, left_out, draft.occupancy(placer.rows) >= _USUAL):
            if claimed[[site for site, _ in insertions]].any():
                if can_grow and turns[row] < _TURNS:
                    rivals.append(row)
                    continue
                latecomers.add(row)
            extenders.append(row)
            for site, length in insertions:
                # The same insertion may be found a little way off, and an overhang of another length much farther.
                reach = length if length >= _HUGE else _NEARBY
                claimed[max(site - reach, 0) : site + reach + 1] = True
        turns.update(rivals)
        draft, queue = with_arrivals(draft, arrivals, placer.rows, left_out.union(rivals), latecomers), rivals + queue
        if not queue and unfit and extenders and can_grow:  # the alignment may now reach some that it did not
            reached = placer.similarity(np.array(unfit), np.array(extenders)).strength.max(axis=1) >= 1
            queue, unfit, extenders = list(compress(unfit, reached)), list(compress(unfit, ~reached)), []
    return draft, bits


def _followers(batch: Ints, draft: Draft, placer: Placer) -> NDArray[np.bool_]:
    """Those that are much closer to an earlier one than to any row so far. Apart, the two would err differently."""
    follows, members = np.zeros(len(batch), bool), np.fromiter(draft.columns, np.intp)
    if len(members) > _SPARSE or placer.embedder:
        return follows
    nearest = placer.similarity(batch, members).distances.min(axis=1)
    if len(far := np.flatnonzero(nearest > _FAR)) > 1:
        _, distances, strength = placer.similarity(batch[far], batch[far])
        leads = (distances < _MUCH_CLOSER * nearest[far, None]) & (strength >= 1)
        for number in range(len(far)):
            follows[far[number]] = (leads[number, :number] & ~follows[far[:number]]).any()
    return follows


def _long_insertions(
    arrivals: Sequence[Arrivals], left_out: set[int], usual: NDArray[np.bool_]
) -> list[tuple[int, list[tuple[int, int]]]]:
    """The rows that have some, from the most inserted, each with their sites and lengths.

    A site counts only the usual columns before it, so that other insertions between two do not part them.
    """
    sites, by_row = np.append(0, usual.cumsum()), defaultdict(list)
    for each in arrivals:
        owners, _, lengths, slots = each.insertions[each.insertions[:, 2] >= LONG].T
        for owner, site, length in zip(owners.tolist(), sites[slots // 2].tolist(), lengths.tolist(), strict=True):
            if (row := each.batch.rows[owner]) not in left_out:
                by_row[row].append((site, length))
    return sorted(by_row.items(), key=lambda own: -sum(length for _, length in own[1]))
