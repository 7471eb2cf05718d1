"""Runs of N or X are missing data: they are taken out before aligning, and laid over the columns between after it."""

import re
from collections.abc import Sequence

import numpy as np

from betaalign_plugin.alphabet import Alphabet, Codes
from betaalign_plugin.engines.draft import INSERTED, Draft
from betaalign_plugin.engines.rows import Row

Run = tuple[int, int]  # its start and stop
_SHORTEST = 24  # unknown residues; fewer are aligned as they stand
_ISLAND = 9  # known residues inside a run, which are too few to place


def find_runs(codes: Codes, alphabet: Alphabet) -> list[Run]:
    unknown, text = len(alphabet.membership) - 1, codes.tobytes()
    if text.count(unknown) < _SHORTEST:
        return []
    letter = re.escape(bytes([unknown]))
    patches = re.finditer(b"%b+(?:[^%b]{1,%d}%b+)*" % (letter, letter, _ISLAND, letter), text)
    return [patch.span() for patch in patches if patch[0].count(unknown) >= max(_SHORTEST, len(patch[0]) / 2)]


def without_runs(codes: Codes, runs: Sequence[Run]) -> Row:
    if not runs:
        return Row(codes)
    taken = np.cumsum([stop - start for start, stop in runs]).tolist()
    known = np.delete(codes, np.concatenate([np.arange(*run) for run in runs]))
    return Row(known, breaks=tuple(stop - before for (_, stop), before in zip(runs, taken, strict=True)))


def with_runs(draft: Draft, rows: Sequence[Row], runs: Sequence[Sequence[Run]]) -> Draft:
    """A run takes the fuller columns first. What does not fit goes in new ones, which all runs there share."""
    rare = draft.occupancy(rows) < 0.5 if draft.columns else np.zeros(0, bool)
    laid, overflows = {}, list[tuple[int, int, int, int]]()
    for row in (row for row, own in enumerate(runs) if own):
        known = draft.columns.get(row, np.zeros(0, np.int32))
        pieces, done = [], 0
        for cursor, (start, stop) in zip(rows[row].breaks, runs[row], strict=True):
            first, last = known[cursor - 1] + 1 if cursor else 0, known[cursor] if cursor < len(known) else draft.width
            leads = cursor == 0 < len(known)
            between = np.arange(first, last)[:: -1 if leads else 1]
            taken = np.sort(between[rare[between].argsort(kind="stable")[: stop - start]])
            rest = np.full(stop - start - len(taken), INSERTED)
            pieces += [known[done:cursor], *((rest, taken) if leads else (taken, rest))]
            if len(rest):
                overflows.append((row, start if leads else stop - len(rest), len(rest), 0 if leads else 2 * last + 1))
            done = cursor
        laid[row] = np.concatenate([*pieces, known[done:]])
    room: dict[int, int] = {}
    for _, _, length, slot in overflows:
        room[slot] = max(room.get(slot, 0), length)
    wide, moved, starts = draft.widened(np.fromiter(room, np.intp), np.fromiter(room.values(), np.intp))
    moved, start_of = np.append(moved, np.int32(INSERTED)), dict(zip(room, starts.tolist(), strict=True))
    wide.columns.update({row: moved[own] for row, own in laid.items()})
    for row, residue, length, slot in overflows:
        new = start_of[slot] + np.arange(length) + (0 if slot else room[slot] - length)
        wide.columns[row][residue : residue + length], wide.confidence[new] = new, 0
    return wide
