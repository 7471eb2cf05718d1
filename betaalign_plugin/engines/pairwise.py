"""Fit the pair HMMs to one family, and compute the pairwise posteriors with them."""

from collections.abc import Sequence
from functools import cache
from itertools import zip_longest
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from betaalign_plugin import _kernel
from betaalign_plugin.alphabet import Codes, Profile
from betaalign_plugin.engines.features import table_of
from betaalign_plugin.engines.substitution import DISTANCES, Floats, Ints, Substitution, distance_at
from betaalign_plugin.immutable import immutable

# Gaps come in four kinds: short, long, huge, and huge at an end. A rate is the chance of one in a given row at a site.
_SHORT, _LONG, _HUGE, _END = range(4)
_CLOSING = 1 - np.array([*_kernel.EXTENSION, _kernel.EXTENSION[-1]])
_FIRST_GAP_RATES = np.array([0.009, 0.005, 0.0001, 0.05])
_USUAL_INDEL_RATES = np.array([0.05, 0.02])  # of short and long gaps, per substitution
_USUAL_END_RATE = 0.02

# The shipped networks were trained on features made with these, so a change needs new models.
_INDEL_PSEUDOCOUNTS, _PSEUDO_EXPOSURE = np.array([1.4, 0.8]), 100  # the family's prior: so many gaps in so many changes
_PAIR_PSEUDOCOUNT = 8  # gaps, at the rate that the family predicts for a pair
_END_PSEUDOCOUNT, _PSEUDO_ENDS = 0.03, 10  # so many huge gaps at so many ends
_HIGHEST_GAP_RATE = 0.04
_HUGE_PER_LONG, _LEAST_HUGE_RATE = 0.02, 2e-5
_LEAST_GAP_WEIGHT = 1e-7
_REDUNDANCY = 2  # rows share their weight, less by e to this power for each mean distance between them
# A star alignment bands the pairs of rows from this length on, around the residues that it is this sure of.
_SHORTEST_GUIDED, _GUIDING = 70, 0.95
LIKELY = 0.501  # the least posterior at which two matches cannot conflict


class Traits(NamedTuple):
    """What the network reads of a pair at any cursors. Offsets and scales only bring each near the range of -1 to 1."""

    log_distance: ArrayLike
    is_in_tree: ArrayLike  # whether the spanning tree joins the two
    log_gap_rate: ArrayLike
    coverage: ArrayLike  # the share of the first row that is matched
    log_weight: ArrayLike  # of the second row
    log_end_gap_rate: ArrayLike
    log_long_per_short: ArrayLike  # of the family's indel rates
    log_rows: ArrayLike


TRAITS = len(Traits._fields)
FEATURES = _kernel.CURSOR_FEATURES + TRAITS


@immutable
class _Prior:
    first_distance: float  # assumed for every pair until it is measured
    composition: float  # pseudocounts
    exchange: float


_PRIORS = {
    "nucleotide": _Prior(first_distance=0.4, composition=25, exchange=2),
    "protein": _Prior(first_distance=1.1, composition=300, exchange=8),
}


@immutable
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
        """Align all pairs again. Given HMMs of the same rows, it leaves out what only the decoder reads."""
        traits = self.traits[..., :0] if hmms else self.traits
        pairwise = _kernel.PairwisePosteriors(hmms or self.hmms, self.weights, traits, threads)
        progressive = pairwise.progressive(self.kinship)[:, None] >> np.arange(len(self.order)) & 1 > 0
        return Fit(**vars(self), pairwise=pairwise, progressive=progressive)


@immutable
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

    # Relatives repeat each other's residues, so the family counts as two sequences.
    residues = np.bincount(np.concatenate(sequences), minlength=states)[:states] * 2 / rows
    frequencies = residues + prior.composition * general.frequencies
    substitution = Substitution(general.alphabet, frequencies / frequencies.sum(), general.exchange)

    filled = [substitution.shares[codes] if own is None else own for codes, own in zip_longest(sequences, profiles)]
    tables = np.full(len(first), np.searchsorted(DISTANCES, prior.first_distance))
    family = _family(sequences, filled, substitution, tables, np.tile(_FIRST_GAP_RATES, (len(first), 1)))
    guides = []
    if lengths.min() >= _SHORTEST_GUIDED:
        guides = family.guides_through(int(lengths.argsort(kind="stable")[rows // 2]), _GUIDING, threads)
        family = family.guided(guides)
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
    weights = _row_weights(square, distances.mean())

    named = Traits(
        log_distance=np.log(distances)[pair_at] / 2 + 0.5,
        is_in_tree=np.bincount(tree, minlength=len(first))[pair_at],
        log_gap_rate=np.log(gap_rates[:, _SHORT] + gap_rates[:, _LONG])[pair_at] / 2 + 2,
        coverage=sites[pair_at] / lengths[order, None] * 2 - 1,
        log_weight=np.log(weights * rows),
        log_end_gap_rate=np.log(gap_rates[:, _END])[pair_at] / 2 + 2,
        log_long_per_short=np.log(indel_rates[_LONG] / indel_rates[_SHORT]),
        log_rows=np.log(rows) - 2,
    )
    traits = table_of(named, rows, rows)

    filled = [filled[row] for row in order]
    hmms = _family(ordered, filled, substitution, np.rint(places[reordered]).astype(np.intp), gap_rates[reordered])
    hmms = hmms.guided([guides[row] for row in order]) if guides else hmms
    return Estimate(order, ordered, filled, substitution, square, indel_rates, weights, traits, hmms, square)


def assume_family(
    sequences: Sequence[Codes], general: Substitution, distances: Floats, hmms: _kernel.PairHmms
) -> Estimate:
    """With nothing fitted, for HMMs that suit any family."""
    rows, distances = len(sequences), np.where(np.eye(len(sequences)), 0, np.maximum(distances, DISTANCES[0]))
    profiles, traits = [general.shares[codes] for codes in sequences], np.zeros((rows, rows, 0), np.float32)
    weights = _row_weights(distances, distances[_pairs(rows)].mean())
    return Estimate(
        np.arange(rows),
        list(sequences),
        profiles,
        general,
        distances,
        _USUAL_INDEL_RATES,
        weights,
        traits,
        hmms,
        distances,
    )


def _row_weights(distances: Floats, mean_distance: float) -> Floats:
    weights = 1 / np.exp(-_REDUNDANCY * distances / mean_distance).sum(axis=1)
    return np.asarray(weights / weights.sum())


def usual_gap_weights(distances: NDArray[np.floating]) -> Floats:
    """Pairs by four, for a family whose own rates are not known."""
    rates = np.minimum(np.outer(distances, _USUAL_INDEL_RATES), _HIGHEST_GAP_RATE)
    return np.asarray(np.column_stack([rates, _huge_rates(rates), np.full(len(rates), _USUAL_END_RATE)]) * _CLOSING)


def sure_partners(pair: Sequence[Codes], general: Substitution, distance: float, least: float = LIKELY) -> Ints:
    """For each residue of the first, its partner in the second if that is so probable, or -1. Nothing is fitted."""
    table, profiles = DISTANCES.searchsorted([distance]), [general.shares[codes] for codes in pair]
    hmm = _kernel.PairHmms(pair, profiles, general.odds[table], [0], usual_gap_weights(DISTANCES[table]))
    return hmm.guides_through(1, least, 1)[0].astype(np.intp)


def _gap_rates(gaps: NDArray[np.float32], sites: Floats, distances: Floats, tree: Ints) -> tuple[Floats, Floats]:
    """The family's indel rates, and each pair's gap rates: its own counts, drawn towards what the family predicts."""
    exposure = 2 * sites[tree] @ distances[tree]
    seen = gaps[tree].sum(axis=0)
    indel_rates = (seen[:_HUGE] + _INDEL_PSEUDOCOUNTS) / (exposure + _PSEUDO_EXPOSURE)
    predicted = np.minimum(np.outer(distances, indel_rates), _HIGHEST_GAP_RATE)
    rates = np.empty((len(gaps), 4))
    rates[:, :_HUGE] = (gaps[:, :_HUGE] + _PAIR_PSEUDOCOUNT) / (2 * sites[:, None] + _PAIR_PSEUDOCOUNT / predicted)
    rates[:, _HUGE] = _huge_rates(rates)
    rates[:, _END] = rates[:, _LONG] + (seen[_END] + gaps[:, _END] + _END_PSEUDOCOUNT) / (4 * len(tree) + _PSEUDO_ENDS)
    return indel_rates, rates


def _huge_rates(rates: NDArray[np.floating]) -> NDArray[np.floating]:
    return _HUGE_PER_LONG * rates[:, _LONG] + _LEAST_HUGE_RATE


def _family(
    sequences: Sequence[Codes],
    profiles: Sequence[Profile],
    substitution: Substitution,
    tables: Ints,
    gap_rates: Floats,
) -> _kernel.PairHmms:
    gap_weights = np.clip(gap_rates * _CLOSING, _LEAST_GAP_WEIGHT, 1)
    return _kernel.PairHmms(sequences, profiles, substitution.odds, tables, gap_weights)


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
