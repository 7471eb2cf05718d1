"""Add placed sequences to an alignment, in rounds, so that each can use the columns that earlier ones brought."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from betaalign_plugin.alignment.blocks import LIKELY_SHARED, LONG
from betaalign_plugin.engines.draft import INSERTED, Draft
from betaalign_plugin.engines.placement import PROFILE_ROWS, Placement, Placer
from betaalign_plugin.engines.rows import Row
from betaalign_plugin.engines.substitution import Ints

_FIRST_ROUND = 8
_HUGE = 300  # residues of an insertion
_NEARBY, _USUAL = 8, 0.5  # columns, of those that this share of the rows has
_TURNS = 3  # that a sequence waits for its rivals


class Insertion(NamedTuple):
    start: int
    stop: int
    slot: int  # as `Draft.widened` takes it

    @property
    def length(self) -> int:
        return self.stop - self.start


def grow(
    draft: Draft, waiting: Ints, placer: Placer, fits: Callable[[Placement], bool], seed: int = 0
) -> tuple[Draft, dict[int, float]]:
    """The draft with those rows that fit, and the bits of all."""
    bits: dict[int, float] = {}
    turns, unfit, extenders, queue = defaultdict[int, int](int), list[int](), list[int](), waiting.tolist()
    while queue:
        can_grow = len(draft.columns) < PROFILE_ROWS
        size = max(len(draft.columns), _FIRST_ROUND) if can_grow else len(queue)
        batch, queue = np.array(queue[:size]), queue[size:]
        found = []
        for placement in placer.place(draft, batch, seed):
            bits[placement.row] = placement.bits
            if fits(placement):
                found.append(_Arrival.of(placement, placer.rows[placement.row], draft))
            else:
                unfit.append(placement.row)
        claimed, accepted, rivals = np.zeros(draft.width + 1, bool), [], []
        # Other insertions between two places do not part them.
        sites = np.append(0, (draft.occupancy(placer.rows) >= _USUAL).cumsum())
        for arrival in sorted(found, key=lambda arrival: -sum(each.length for each in arrival.long)):
            slots = [sites[insertion.slot // 2] for insertion in arrival.long]
            if can_grow and claimed[slots].any() and turns[arrival.row] < _TURNS:
                turns[arrival.row] += 1
                rivals.append(arrival.row)
                continue
            accepted.append(arrival._replace(has_rival=bool(claimed[slots].any())))
            extenders += [arrival.row] * bool(slots)
            for slot, insertion in zip(slots, arrival.long, strict=True):
                # The same insertion may be found a little way off, and an overhang of another length much farther.
                reach = insertion.length if insertion.length >= _HUGE else _NEARBY
                claimed[max(slot - reach, 0) : slot + reach + 1] = True
        draft, queue = _with_arrivals(draft, accepted, placer.rows), rivals + queue
        if not queue and unfit and extenders and can_grow:  # the alignment may now reach some that it did not
            reached = placer.similarity(np.array(unfit), np.array(extenders)).strength.max(axis=1) >= 1
            queue, unfit, extenders = list(compress(unfit, reached)), list(compress(unfit, ~reached)), []
    return draft, bits


class _Arrival(NamedTuple):
    """What is kept of a placement until its round ends."""

    row: int
    columns: np.ndarray
    relative: int
    insertions: list[Insertion]
    doubted: np.ndarray
    right: np.ndarray
    unmatched: np.ndarray  # for the inserted residues
    certainty: np.ndarray
    has_rival: bool = False

    @classmethod
    def of(cls, placement: Placement, row: Row, draft: Draft) -> "_Arrival":
        columns = placement.columns
        insertions = list(_insertions(columns, row, draft.width))
        kept = *placement.doubts(), placement.posterior[columns == INSERTED], placement.certainty
        return cls(placement.row, columns, placement.relative, insertions, *kept)

    @property
    def long(self) -> list[Insertion]:
        return [insertion for insertion in self.insertions if insertion.length >= LONG]


def _insertions(columns: np.ndarray, row: Row, width: int) -> Iterator[Insertion]:
    """Inserted residues stay beside the matched ones that they adjoin."""
    edges = np.flatnonzero(np.diff(columns == INSERTED, prepend=False, append=False)).tolist()
    for start, stop in zip(edges[::2], edges[1::2], strict=True):
        cut = stop
        if stop < len(row):
            cut = max((cursor for cursor in (0, *row.breaks) if start <= cursor <= stop), default=stop)
        if start < cut:
            after = int(columns[start - 1]) + 1 if start else width if stop == len(row) else int(columns[stop])
            yield Insertion(start, cut, 2 * after)
        if cut < stop:
            yield Insertion(cut, stop, 2 * int(columns[stop]) + 1)


def _with_arrivals(draft: Draft, arrivals: Sequence[_Arrival], rows: Sequence[Row]) -> Draft:
    """Insertions of one length at one place share columns if they read the same, or come from close relatives."""
    stretches: list[Insertion] = []
    known: dict[tuple[int, int, bytes | int], int] = {}
    numbers = []
    for arrival in arrivals:
        for insertion in arrival.insertions:
            signs: list[bytes | int] = [rows[arrival.row].codes[insertion.start : insertion.stop].tobytes()]
            signs += [arrival.relative] * (insertion.length < LONG)
            keys = [(insertion.slot, insertion.length, sign) for sign in signs]
            number = next((known[key] for key in keys if key in known), len(stretches))
            stretches += [insertion] * (number == len(stretches))
            known |= dict.fromkeys(keys, number)
            numbers.append(number)
    slots = np.array([stretch.slot for stretch in stretches], np.intp)
    wide, moved, starts = draft.widened(slots, np.array([stretch.length for stretch in stretches], np.intp))
    crowded = np.bincount(slots[numbers] // 2, minlength=draft.width + 1)[slots // 2] > 1
    moved, own_numbers = np.append(moved, np.int32(INSERTED)), iter(numbers)
    for arrival in arrivals:
        wide.columns[arrival.row] = columns = moved[arrival.columns]
        wide.certainty[arrival.row] = certainty = arrival.certainty
        for (start, stop, _), number in zip(arrival.insertions, own_numbers, strict=False):
            columns[start:stop] = new = starts[number] + np.arange(stop - start)
            if crowded[number] or arrival.has_rival:
                wide.confidence[new] = np.minimum(wide.confidence[new], LIKELY_SHARED)
                certainty[start:stop] *= LIKELY_SHARED**0.5
        np.multiply.at(wide.confidence, moved[arrival.doubted], arrival.right)
        wide.confidence[columns[arrival.columns == INSERTED]] *= arrival.unmatched
    return wide
