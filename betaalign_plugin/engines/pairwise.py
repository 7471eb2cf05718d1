"""Fit the pair HMMs to one family, and compute the pairwise posteriors with them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import zip_longest
from typing import Any

import numpy as np
from numpy.typing import NDArray

from betaalign_plugin import _kernel
from betaalign_plugin.alphabet import Codes, Profile
from betaalign_plugin.engines.substitution import DISTANCES, Floats, Ints, Substitution, distance_at

# Gaps come in four kinds: short, long, huge, and huge at an end. A rate is the chance of one in a given row at a site.
_CLOSING = 1 - np.array([*_kernel.EXTENSION, _kernel.EXTENSION[-1]])
_FIRST_GAP_RATES = np.array([0.009, 0.005, 0.0001, 0.05])
_USUAL_INDEL_RATES = np.array([0.05, 0.02])  # of short and long gaps, per substitution
TRAITS = 8
FEATURES = _kernel.CURSOR_FEATURES + TRAITS


@dataclass(frozen=True)
class _Prior:
    first_distance: float  # assumed for every pair until it is measured
    composition: float  # pseudocounts
    exchange: float


_PRIORS = {"nucleotide": _Prior(0.4, 25, 2), "protein": _Prior(1.1, 300, 8)}


@dataclass(frozen=True, eq=False)
class Estimate:
    """A family with its rows in decoding order: each row is the closest to those before it."""

    order: Ints
    sequences: list[Codes]
    profiles: list[Profile]
    substitution: Substitution
    distances: Floats  # rows by rows
    indel_rates: Floats  # of short and long gaps, per unit of distance
    weights: Floats  # of the rows, summing to 1
    traits: NDArray[np.float32]  # rows by rows by TRAITS
    hmms: _kernel.PairHmms
    kinship: Floats  # rows by rows: distances whose average linkage is the guide tree

    @property
    def mean_distance(self) -> float:
        return float(self.distances.sum() / (len(self.order) * (len(self.order) - 1)))

    def fit(self, threads: int = 1, hmms: _kernel.PairHmms | None = None) -> "Fit":
        """Align all pairs again, with the family's own parameters or with other HMMs of the same rows."""
        pairwise = _kernel.PairwisePosteriors(hmms or self.hmms, self.weights, self.traits, threads)
        progressive = pairwise.progressive(self.kinship)[:, None] >> np.arange(len(self.order)) & 1 > 0
        return Fit(**vars(self), pairwise=pairwise, progressive=progressive)


@dataclass(frozen=True, eq=False)
class Fit(Estimate):
    pairwise: _kernel.PairwisePosteriors
    progressive: NDArray[np.bool_]  # columns by rows: the alignment with about the most expected pairs


def fit_family(sequences: Sequence[Codes], general: Substitution) -> Fit:
    return estimate_family(sequences, general).fit()


def estimate_family(
    sequences: Sequence[Codes], general: Substitution, threads: int = 1, profiles: Sequence[Profile | None] = ()
) -> Estimate:
    """Align all pairs under general parameters, and estimate the family's own."""
    rows, prior = len(sequences), _PRIORS[general.alphabet.name]
    states = len(general.frequencies)
    lengths = np.array([len(sequence) for sequence in sequences])
    first, second = _pairs(rows)

    # Relatives repeat each other's letters, so the family counts as two sequences.
    letters = np.bincount(np.concatenate(sequences), minlength=states)[:states] * 2 / rows
    frequencies = letters + prior.composition * general.frequencies
    substitution = Substitution(general.alphabet, frequencies / frequencies.sum(), general.exchange)

    filled = [substitution.shares[codes] if own is None else own for codes, own in zip_longest(sequences, profiles)]
    tables = np.full(len(first), np.searchsorted(DISTANCES, prior.first_distance))
    family = _family(sequences, filled, substitution, tables, np.tile(_FIRST_GAP_RATES, (len(first), 1)))
    coded_matches, gaps, _ = family.expected_events(threads)
    matches = coded_matches[:, :states, :states].astype(np.float64)
    sites = coded_matches.sum(axis=(1, 2), dtype=np.float64)

    # The pairs of a spanning tree see each event about once, and are the easiest to align.
    places = substitution.grid_places(matches)
    pair_at = _square(np.arange(len(first)), rows)
    order, parents = _spanning_order(_square(places, rows))
    tree = pair_at[order[1:], parents[1:]]
    substitution = substitution.adapted(matches[tree], places[tree], prior.exchange)
    places = substitution.grid_places(matches)
    distances = distance_at(places)
    indel_rates, gap_rates = _gap_rates(gaps, sites, distances, tree)

    pair_at = pair_at[np.ix_(order, order)]
    reordered, ordered = pair_at[first, second], [sequences[row] for row in order]
    square = _square(distances[reordered], rows)
    weights = 1 / np.exp(-2 * square / distances.mean()).sum(axis=1)
    weights /= weights.sum()

    traits = np.empty((rows, rows, TRAITS), np.float32)
    traits[..., 0] = np.log(distances)[pair_at] / 2 + 0.5
    traits[..., 1] = np.bincount(tree, minlength=len(first))[pair_at]
    traits[..., 2] = np.log(gap_rates[:, 0] + gap_rates[:, 1])[pair_at] / 2 + 2
    traits[..., 3] = sites[pair_at] / lengths[order, None] * 2 - 1
    traits[..., 4] = np.log(weights * rows)
    traits[..., 5] = np.log(gap_rates[:, 3])[pair_at] / 2 + 2
    traits[..., 6] = np.log(indel_rates[1] / indel_rates[0])
    traits[..., 7] = np.log(rows) - 2

    filled = [filled[row] for row in order]
    hmms = _family(ordered, filled, substitution, np.rint(places[reordered]).astype(np.intp), gap_rates[reordered])
    return Estimate(order, ordered, filled, substitution, square, indel_rates, weights, traits, hmms, square)


def usual_gap_weights(distances: NDArray[np.floating]) -> Floats:
    """Pairs by four, for a family whose own rates are not known."""
    rates = np.minimum(np.outer(distances, _USUAL_INDEL_RATES), 0.04)
    return np.asarray(np.column_stack([rates, 0.02 * rates[:, 1] + 2e-5, np.full(len(rates), 0.02)]) * _CLOSING)


def _gap_rates(gaps: NDArray[np.float32], sites: Floats, distances: Floats, tree: Ints) -> tuple[Floats, Floats]:
    """The family's indel rates, and each pair's gap rates: its own counts, drawn towards what the family predicts."""
    exposure = 2 * sites[tree] @ distances[tree]
    seen = gaps[tree].sum(axis=0)
    indel_rates = (seen[:2] + np.array([1.4, 0.8])) / (exposure + 100)
    predicted = np.minimum(np.outer(distances, indel_rates), 0.04)
    rates = np.empty((len(gaps), 4))
    rates[:, :2] = (gaps[:, :2] + 8) / (2 * sites[:, None] + 8 / predicted)
    rates[:, 2] = 0.02 * rates[:, 1] + 2e-5
    rates[:, 3] = rates[:, 1] + (seen[3] + gaps[:, 3] + 0.03) / (4 * len(tree) + 10)
    return indel_rates, rates


def _family(
    sequences: Sequence[Codes],
    profiles: Sequence[Profile],
    substitution: Substitution,
    tables: Ints,
    gap_rates: Floats,
) -> _kernel.PairHmms:
    return _kernel.PairHmms(sequences, profiles, substitution.odds, tables, np.clip(gap_rates * _CLOSING, 1e-7, 1))


@cache
def _pairs(rows: int) -> tuple[Ints, ...]:
    return np.triu_indices(rows, 1)


def _square(per_pair: NDArray[Any], rows: int) -> NDArray[Any]:
    table = np.zeros((rows, rows), per_pair.dtype)
    table[_pairs(rows)] = per_pair
    return table + table.T


def _spanning_order(distances: Floats) -> tuple[Ints, Ints]:
    """Prim's algorithm from the most central row: the rows in the order joined, and the row that each was joined to."""
    table = distances.tolist()
    row = int(distances.sum(axis=1).argmin())
    order, parents = [row], [row]
    nearest = {other: (distance, row) for other, distance in enumerate(table[row]) if other != row}
    while nearest:
        row = min(nearest, key=nearest.__getitem__)
        order.append(row)
        parents.append(nearest.pop(row)[1])
        nearest = {other: min(best, (table[row][other], row)) for other, best in nearest.items()}
    return np.array(order), np.array(parents)
