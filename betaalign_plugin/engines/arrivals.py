"""Widen an alignment for placed sequences, and give their insertions columns."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from betaalign_plugin.alignment.blocks import LIKELY_SHARED, LONG, runs_of
from betaalign_plugin.alignment.confidence import Singles
from betaalign_plugin.engines.draft import INSERTED, Batch, Draft
from betaalign_plugin.engines.placement import Matches, Placements
from betaalign_plugin.engines.rows import Row
from betaalign_plugin.engines.substitution import Ints

_SURE = 0.9995


class Arrivals(NamedTuple):
    """What is kept of a batch of placements until their round ends."""

    batch: Batch
    certainty: Singles
    relatives: Ints
    insertions: Ints  # each one's owner in the batch, first residue, length, and slot as `Draft.widened` takes it
    doubts: Matches  # each with the chance that the residue's row is right in that column, or in inserting it

    @classmethod
    def of(cls, found: Placements, rows: Sequence[Row], width: int) -> "Arrivals":
        batch, passed = found.batch, found.passed_over
        doubted = np.flatnonzero(found.posterior < _SURE).astype(np.int32)
        doubts = Matches(
            np.append(doubted, passed.residues),
            np.append(found.columns[doubted], passed.columns),
            np.append(found.posterior[doubted], 1 - passed.probabilities),
        )
        return cls(batch, found.certainty, found.relatives, _insertions(batch, rows, width), doubts)


def _insertions(batch: Batch, rows: Sequence[Row], width: int) -> Ints:
    """Inserted residues stay beside the matched ones that they adjoin, so a break in a row may part them."""
    columns, (starts, lengths) = batch.columns, runs_of(batch.columns == INSERTED, batch.starts)
    stops, owners = starts + lengths, batch.owners(starts)
    is_first, is_last = starts == batch.starts[owners], stops == batch.starts[owners + 1]
    cursors = np.array(
        [start + at for start, row in zip(batch.starts, batch.rows, strict=False) for at in (0, *rows[row].breaks)]
    )
    cuts = cursors[cursors.searchsorted(stops, "right") - 1]
    cuts = np.where(is_last | (cuts < starts), stops, cuts)
    following = np.where(is_last, width, columns.take(stops, mode="clip"))
    after = np.where(is_first, following, columns[starts - 1] + 1)
    parts = np.column_stack([owners, starts, cuts - starts, 2 * after, owners, cuts, stops - cuts, 2 * following + 1])
    return np.asarray((parts := parts.reshape(-1, 4))[parts[:, 2] > 0])


def with_arrivals(
    draft: Draft, arrivals: Sequence[Arrivals], rows: Sequence[Row], left_out: set[int], latecomers: set[int]
) -> Draft:
    """A latecomer has a long insertion where another row brings one."""
    taken = [np.array([row not in left_out for row in each.batch.rows]) for each in arrivals]
    arrivals = [
        each._replace(insertions=each.insertions[own[each.insertions[:, 0]]])
        for each, own in zip(arrivals, taken, strict=True)
    ]
    slots, lengths, numbers = _stretches(arrivals, rows)
    wide, moved, starts = draft.widened(slots, lengths)
    crowded = np.bincount(slots[np.concatenate(numbers)] // 2, minlength=draft.width + 1)[slots // 2] > 1
    moved = np.append(moved, np.int32(INSERTED))
    for (batch, certainty, _, insertions, doubts), is_taken, own in zip(arrivals, taken, numbers, strict=True):
        (owners, firsts, sizes, _), columns = insertions.T, moved[batch.columns]
        steps = np.arange(sizes.sum()) - (sizes.cumsum() - sizes).repeat(sizes)
        inserted = firsts.repeat(sizes) + steps
        columns[inserted] = starts[own].repeat(sizes) + steps
        is_late = np.array([row in latecomers for row in batch.rows])
        guessed = inserted[(crowded[own] | is_late[owners]).repeat(sizes)]
        wide.confidence[columns[guessed]] = np.minimum(wide.confidence[columns[guessed]], LIKELY_SHARED)
        certainty[guessed] *= LIKELY_SHARED**0.5
        doubted = np.where(doubts.columns == INSERTED, columns[doubts.residues], moved[doubts.columns])
        counts = is_taken[batch.owners(doubts.residues)]
        np.multiply.at(wide.confidence, doubted[counts], doubts.probabilities[counts].astype(float))
        for table, values in ((wide.columns, columns), (wide.certainty, certainty)):
            table |= {row: own for row, own in batch.by_row(values).items() if row not in left_out}
    return wide


def _stretches(arrivals: Sequence[Arrivals], rows: Sequence[Row]) -> tuple[Ints, Ints, list[Ints]]:
    """The slot and length of each stretch of new columns, and the stretch of each insertion.

    Insertions of one length at one place share columns if they read the same, or come from close relatives.
    """
    stretches, known, numbers = list[tuple[int, int]](), dict[tuple[int, int, bytes | int], int](), []
    for batch, _, relatives, insertions, _ in arrivals:
        residues, own = np.concatenate([rows[row].codes for row in batch.rows]).tobytes(), []
        for (_, first, length, slot), relative in zip(
            insertions.tolist(), relatives[insertions[:, 0]].tolist(), strict=True
        ):
            keys = [(slot, length, sign) for sign in (residues[first : first + length], *[relative] * (length < LONG))]
            own.append(number := next((known[key] for key in keys if key in known), len(stretches)))
            stretches += [(slot, length)] * (number == len(stretches))
            known |= dict.fromkeys(keys, number)
        numbers.append(np.array(own, np.intp))
    slots, lengths = np.array(stretches, np.intp).reshape(-1, 2).T
    return slots, lengths, numbers
