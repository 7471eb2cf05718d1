"""Place rows of a backbone again, against the others, and compare that with where it stands."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from betaalign_plugin.alphabet import Codes
from betaalign_plugin.engines.draft import INSERTED, Columns, Draft
from betaalign_plugin.engines.placement import Placement, Placer
from betaalign_plugin.engines.substitution import Floats, Ints

_FAR = 12  # full columns; nearer alternatives are the business of the backbone's own confidence
_SURE, _MISPLACED = 0.9, 12  # so many residues that surely belong far off make a row misplaced
_GAIN = 3  # that a move must bring, as `_gain` counts
_HALF = 0.5
_NOISE = 0.05


class Checked(NamedTuple):
    draft: Draft  # with the doubt about cuts and repeats in its confidence
    misplaced: Ints
    bits: dict[int, float]


def check(draft: Draft, rows: Ints, placer: Placer) -> Checked:
    depth = draft.depth()
    shares = depth / len(draft.columns)
    positions = shares.cumsum()
    counts = draft.counts(placer.rows, len(placer.substitution.shares))
    usual = counts > _HALF * depth[:, None]
    smooth = [
        row
        for row in np.intersect1d(rows, placer.plan.vouched_for).tolist()
        if _is_smooth(draft.columns[row], placer.rows[row].codes, usual, shares, positions)
    ]
    doubt, misplaced, bits = np.zeros(draft.width), [], dict[int, float]()
    certainty = dict(draft.certainty)

    def are_far(stands: Columns, places: Columns) -> NDArray[np.bool_]:
        return np.asarray(np.abs(positions[places] - positions[stands]) > _FAR)

    def suspects() -> Iterator[Placement]:
        for found in placer.in_batches(draft, np.setdiff1d(rows, smooth)):
            bits.update(zip(found.rows.tolist(), found.bits.tolist(), strict=True))
            residues, places, _ = found.matches()
            far = are_far(found.batch.gathered(draft.columns)[residues], places)
            yield from found.of(np.flatnonzero(np.bincount(found.batch.owners(residues[far]))).tolist())

    for found in suspects():
        own, (residues, places, probabilities) = draft.columns[found.row], found.matches()
        far = are_far(own[residues], places)
        objects = (probabilities[far] > _SURE).sum() >= _MISPLACED
        if objects and not placer.plan.embeds and _gain(found, own, placer.rows[found.row].codes, counts) >= _GAIN:
            misplaced.append(found.row)
        else:
            masses = np.bincount(residues[far], probabilities[far], len(own))
            doubt[own] = np.maximum(doubt[own], masses)
            np.maximum.at(doubt, places[far], probabilities[far])
            certainty[found.row] = np.minimum(certainty[found.row], np.maximum(1 - masses, 0), dtype=np.float32)
    if len(misplaced) == len(draft.columns):  # one has to stay, for the others to be placed on
        misplaced.remove(max(misplaced, key=lambda row: len(draft.columns[row])))
    confidence = np.where(doubt > _NOISE, np.minimum(draft.confidence, np.maximum(1 - doubt, 0)), draft.confidence)
    return Checked(Draft(draft.columns, confidence, certainty), np.array(misplaced, np.intp), bits)


def _is_smooth(own: Columns, residues: Codes, usual: NDArray[np.bool_], shares: Floats, positions: Floats) -> bool:
    """Whether a row has no long gap, and no stretch that differs from its columns, so that it cannot be misplaced."""
    oddness = np.where(shares[own] <= _HALF, 2, ~usual[own, residues]).cumsum()
    in_windows = oddness[2 * _FAR :] - oddness[: -2 * _FAR]
    return len(own) > 2 * _FAR and in_windows.max() < _FAR and np.diff(positions[own]).max() <= _FAR


def _gain(found: Placement, own: Columns, codes: Codes, counts: NDArray[np.int32]) -> float:
    """In residues that equal their columns. A move from one copy of a repeat to another brings none."""
    others, moves = counts.copy(), found.columns != own
    others[own, codes] -= 1

    def identities(columns: Columns, residues: NDArray[np.bool_]) -> float:
        columns = columns[residues]
        return float((others[columns, codes[residues]] / np.maximum(others[columns].sum(axis=1), 1)).sum())

    return identities(found.columns, moves & (found.columns != INSERTED)) - identities(own, moves)
