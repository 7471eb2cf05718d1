"""Which sequences show homology to the rest of their family."""

import math
from collections.abc import Iterable, Sequence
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
_CLEAR_BITS, _QUORUM = 30, 0.25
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


def outvoted_among(rows: Sequence[int], bits: dict[int, float], placer: Placer) -> dict[int, float]:
    """The rows of each group in which too few show homology, with no more bits than those that fail."""
    if not rows:
        return {}
    outvoted: dict[int, float] = {}
    for group in split_by(np.array(rows), placer.similarity.groups(np.array(rows))):
        if len(group) > 1 and (vote := vote_of([bits[row] for row in group])) < RELATED_BITS:
            outvoted |= {row: min(bits[row], vote) for row in group}
    return outvoted


def vote_of(bits: Sequence[float]) -> float:
    """For a group: the bits that a quorum of it reaches, unless one leaves no doubt."""
    return max(bits) if max(bits) >= _CLEAR_BITS else sorted(bits)[-math.ceil(_QUORUM * len(bits))]


def split_by(rows: Ints, labels: Ints) -> Iterable[list[int]]:
    groups: dict[int, list[int]] = {}
    for row, label in zip(rows.tolist(), labels.tolist(), strict=True):
        groups.setdefault(label, []).append(row)
    return groups.values()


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
    related[[row for row in plan.placed.tolist() if row not in draft.columns]] = False
    groups[related] = 0
    if len(strays := np.flatnonzero(~related & ~np.isnan(bits))):
        groups[strays] = 1 + placer.similarity.groups(strays)
    telling = np.array([is_telling(row, placer.similarity.states) for row in placer.rows])
    return Relatedness(bits, related, telling & ~np.isnan(bits), groups)


def is_telling(row: Row, states: int) -> bool:
    return len(row) * math.log2(states) >= _TELLING_BITS
