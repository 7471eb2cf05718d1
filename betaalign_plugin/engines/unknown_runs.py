"""Runs of N or X are missing data: they are taken out before aligning, and laid over the columns between after it."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from betaalign_plugin.alignment.confidence import Singles
from betaalign_plugin.alphabet import Alphabet, Codes
from betaalign_plugin.engines.draft import INSERTED, Columns, Draft
from betaalign_plugin.engines.rows import Row

Run = tuple[int, int]  # its start and stop
_SHORTEST = 24  # unknown residues; fewer are aligned as they stand
_ISLAND = 9  # known residues inside a run, which are too few to place


def find_runs(codes: Codes, alphabet: Alphabet) -> list[Run]:
    unknown = len(alphabet.membership) - 1
    if codes.tobytes().count(unknown) < _SHORTEST:
        return []
    places = np.flatnonzero(codes == unknown)
    firsts = np.flatnonzero(np.diff(places, prepend=-2 * _ISLAND) > _ISLAND + 1)
    counts = np.diff(firsts, append=len(places))
    starts, stops = places[firsts], places[firsts + counts - 1] + 1
    chosen = counts >= np.maximum(_SHORTEST, (stops - starts) / 2)
    return list(zip(starts[chosen].tolist(), stops[chosen].tolist(), strict=True))


def without_runs(codes: Codes, runs: Sequence[Run]) -> Row:
    if not runs:
        return Row(codes)
    taken = np.cumsum([stop - start for start, stop in runs]).tolist()
    known = np.concatenate(np.split(codes, np.ravel(runs))[::2])
    return Row(known, breaks=tuple(stop - before for (_, stop), before in zip(runs, taken, strict=True)))


def lay_runs(known: Columns, row: Row, runs: Sequence[Run], rare: NDArray[np.bool_]) -> Columns:
    """The columns of a whole sequence, from those of its known residues. A run takes the fuller columns first."""
    pieces, done, free, matched = [], 0, 0, np.flatnonzero(known != INSERTED)
    for cursor, (start, stop) in zip(row.breaks, runs, strict=True):
        before = matched.searchsorted(cursor)
        first = max(known[matched[before - 1]] + 1 if before else 0, free)  # an earlier run may lie there
        last = known[matched[before]] if before < len(matched) else len(rare)
        is_tied = len(known) > 0 and (known[max(cursor - 1, 0) : cursor + 1] == INSERTED).all()
        leads = cursor == 0 < len(known)
        between = np.arange(first, first if is_tied else last)[:: -1 if leads else 1]
        taken = np.sort(between[rare[between].argsort(kind="stable")[: stop - start]])
        rest = np.full(stop - start - len(taken), INSERTED)
        pieces += [known[done:cursor], *((rest, taken) if leads else (taken, rest))]
        done, free = cursor, taken.max(initial=free - 1) + 1
    return np.concatenate([*pieces, known[done:]], dtype=np.int32)


def with_sure_runs(values: Singles, row: Row, runs: Sequence[Run]) -> Singles:
    """Values for a whole sequence, with 1 in its runs, which claim nothing that could be wrong."""
    return np.insert(values, np.repeat(row.breaks, [stop - start for start, stop in runs]), 1)


def with_runs(draft: Draft, rows: Sequence[Row], runs: Sequence[Sequence[Run]]) -> Draft:
    """What does not fit between a run's neighbours goes in new columns, which all runs there share."""
    rare = draft.occupancy(rows) < 0.5 if draft.columns else np.zeros(0, bool)
    laid, overflows = {}, list[tuple[int, int, int, int]]()
    for row in (row for row, own in enumerate(runs) if own):
        laid[row] = own = lay_runs(draft.columns.get(row, np.zeros(0, np.int32)), rows[row], runs[row], rare)
        for start, stop in runs[row]:
            if rest := int((own[start:stop] == INSERTED).sum()):
                last, leads = own[stop] if stop < len(own) else draft.width, start == 0 and stop < len(own)
                overflows.append((row, start if leads else stop - rest, rest, 0 if leads else 2 * last + 1))
    room: dict[int, int] = {}
    for _, _, length, slot in overflows:
        room[slot] = max(room.get(slot, 0), length)
    wide, moved, starts = draft.widened(np.fromiter(room, np.intp), np.fromiter(room.values(), np.intp))
    moved, start_of = np.append(moved, np.int32(INSERTED)), dict(zip(room, starts.tolist(), strict=True))
    wide.columns.update({row: moved[own] for row, own in laid.items()})
    for row in laid:
        wide.certainty[row] = with_sure_runs(draft.certainty.get(row, np.zeros(0, np.float32)), rows[row], runs[row])
    for row, residue, length, slot in overflows:
        new = start_of[slot] + np.arange(length) + (0 if slot else room[slot] - length)
        wide.columns[row][residue : residue + length], wide.confidence[new] = new, 0
        wide.certainty[row][residue : residue + length] = 0
    return wide
