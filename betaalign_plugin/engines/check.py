"""Place each row of a backbone again, against the others, and compare that with where it stands."""

from typing import NamedTuple

import numpy as np

from betaalign_plugin.engines.draft import Draft
from betaalign_plugin.engines.placement import Placer
from betaalign_plugin.engines.substitution import Ints

_FAR = 12  # full columns; nearer alternatives are the business of the backbone's own confidence
_SURE, _MISPLACED = 0.9, 12  # so many residues that surely belong far off make a row misplaced
_NOISE = 0.05


class Checked(NamedTuple):
    draft: Draft  # with the doubt about cuts and repeats in its confidence
    misplaced: Ints
    bits: dict[int, float]


def check(draft: Draft, placer: Placer) -> Checked:
    positions = draft.depth().cumsum() / len(draft.columns)
    doubt, misplaced, bits = np.zeros(draft.width), [], {}
    for found in placer.place(draft, np.fromiter(draft.columns, np.intp)):
        own, bits[found.row] = draft.columns[found.row], found.bits
        far = np.abs(positions[found.places] - positions[own[found.residues]]) > _FAR
        if not far.any():
            continue
        elsewhere = np.bincount(found.residues[far], found.probabilities[far], len(own))
        if (found.probabilities[far] > _SURE).sum() >= _MISPLACED and not placer.plan.embeds:
            misplaced.append(found.row)
        else:
            doubt[own] = np.maximum(doubt[own], elsewhere)
            np.maximum.at(doubt, found.places[far], found.probabilities[far])
    if len(misplaced) == len(draft.columns):  # one has to stay, for the others to be placed on
        misplaced.remove(max(misplaced, key=lambda row: len(draft.columns[row])))
    confidence = np.where(doubt > _NOISE, np.minimum(draft.confidence, np.maximum(1 - doubt, 0)), draft.confidence)
    return Checked(Draft(draft.columns, confidence), np.array(misplaced, np.intp), bits)
