"""Which sequences show homology to the rest of their family."""

import math
from collections.abc import Sequence
from typing import Self

import numpy as np
from numpy.typing import NDArray

from betaalign_plugin.engines.draft import Draft
from betaalign_plugin.engines.placement import RELATED_BITS, Placements, Placer
from betaalign_plugin.engines.plan import Plan
from betaalign_plugin.engines.rows import Row
from betaalign_plugin.engines.substitution import Floats, Ints
from betaalign_plugin.immutable import immutable

_TELLING_BITS = 150  # that an exact copy would score; a shorter sequence may be related and not show it
_CLEAR_BITS = 20
_WITNESSES = 4  # of a group


@immutable
class Relatedness:
    """Per sequence."""

    bits: Floats  # NaN where there is nothing to compare
    related: NDArray[np.bool_]
    telling: NDArray[np.bool_]  # whether it is long enough for "not related" to mean something
    groups: Ints  # those that are not related to the family, but to each other, have the same number

    def at(self, places: Sequence[int]) -> Self:
        """A place of -1 stands for an empty sequence."""
        blanks = np.nan, False, False, -1
        return type(self)(
            *(np.append(own, blank)[places] for own, blank in zip(vars(self).values(), blanks, strict=True))
        )


def shows_homology(plan: Plan, is_strict: bool, found: Placements) -> NDArray[np.bool_]:
    """Which sequences may be added where they were placed. A remote protein gets the benefit of the doubt."""
    shown = found.bits >= _CLEAR_BITS if is_strict else found.related
    return np.asarray(shown | (plan.groups[found.rows] == 0) | (plan.embeds or not len(plan.family)))


def relatedness_of(draft: Draft, scores: dict[int, float], placer: Placer) -> Relatedness:
    """`scores` are against all other rows, which lets those of a second family vouch for each other."""
    plan, count = placer.plan, len(placer.rows)
    bits, groups = np.full(count, np.nan), np.full(count, -1)
    bits[list(scores)] = list(scores.values())
    groups[: len(plan.groups)] = plan.groups
    related = bits >= RELATED_BITS
    related[plan.vouched_for] = True
    related[plan.backbone] |= len(plan.backbone) == 1  # it is what the others are compared with
    if len(plan.family) and groups.max() > 0:
        members = [row for row in draft.columns if groups[row] == 0]
        sizes = np.bincount(np.maximum(groups, 0))
        others = np.flatnonzero((groups > 0) & (sizes[groups] > 1))
        others = others[groups[others].argsort(kind="stable")]
        witnesses = others[np.arange(len(others)) - groups[others].searchsorted(groups[others]) < _WITNESSES]
        if members and len(witnesses):
            family, best = draft.among(members), np.full(len(sizes), -np.inf)
            np.maximum.at(best, groups[witnesses], [found.bits for found in placer.place(family, witnesses)])
            bits[others] = np.minimum(bits[others], best[groups[others]])
            related[others] = best[groups[others]] >= RELATED_BITS
    groups[related] = 0
    if len(strays := np.flatnonzero(~related & ~np.isnan(bits))):
        groups[strays] = 1 + placer.similarity.groups(strays)
    telling = np.array([is_telling(row, placer.similarity.states) for row in placer.rows])
    return Relatedness(bits, related, telling & ~np.isnan(bits), groups)


def without_other_families(draft: Draft, relatedness: Relatedness, plan: Plan) -> Draft:
    """Those that were placed after one of them passed by chance."""
    rows = plan.placed[plan.groups[plan.placed] > 0]
    has_company = np.bincount(plan.groups[rows])[plan.groups[rows]] > 1
    others = set(rows[has_company & ~relatedness.related[rows] & relatedness.telling[rows]].tolist())
    return draft.only(row for row in draft.columns if row not in others)[0] if others & draft.columns.keys() else draft


def is_telling(row: Row, states: int) -> bool:
    return len(row) * math.log2(states) >= _TELLING_BITS
