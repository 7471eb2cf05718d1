"""Summary statistics of alignments. Each is named after the parameter that it mostly answers to."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from betaalign_plugin.alignment import Layout
from betaalign_plugin.engines.substitution import Floats, Substitution
from betaalign_plugin.immutable import immutable
from betaalign_plugin.scoring.gap_features import unique_gaps
from betaalign_plugin.training.data import Truth

LONGEST_INDEL = 50
# Long gaps are too few to be counted length by length.
_LENGTH_BINS = np.digitize(np.arange(1, LONGEST_INDEL + 1), [*range(2, 11), 16, 32])
Numbers = dict[str, Any]  # a float each, but "indels" is insertions and deletions by length
_LEAST_RATE = 2e-4  # keeps the logarithm of a length that was never seen finite
_PSEUDOCOUNT = 8


@immutable
class Summary:
    """Of one family."""

    length: float
    distances: Floats  # from each row to its nearest
    depth: float  # the mean distance over that to the nearest, logged; 0 for three rows or fewer
    indels: Floats
    ragged_ends: float
    fragments: float
    diversity: Floats  # per column, the share of its pairs that differ
    residues: NDArray[np.intp]
    matches: NDArray[np.intp]  # states by states, between each row and its nearest

    @property
    def exposure(self) -> float:
        return float(self.length * self.distances.sum())


def summarise(family: Truth, states: int) -> Summary:
    rows, width = family.present.shape
    table = np.full((rows, width), states)
    table[family.present] = np.minimum(np.concatenate(family.sequences), states)
    known = table < states
    both = known[:, None] & known
    differing = (both & (table[:, None] != table)).sum(axis=2)
    saturation = (differing + 0.5) / (both.sum(axis=2) + 1) * states / (states - 1)
    distances = -np.log(1 - np.minimum(saturation, 0.95))
    partners = np.where(np.eye(rows), np.inf, distances + ~both.any(axis=2) * 10).argmin(axis=1)
    nearest = distances[np.arange(rows), partners]
    matches = np.bincount((table * (states + 1) + table[partners]).ravel(), minlength=(states + 1) ** 2)

    counts = (table[..., None] == np.arange(states)).sum(axis=0)
    full = counts[counts.sum(axis=1) > max(rows / 2, 1)]
    pairs = full.sum(axis=1) * (full.sum(axis=1) - 1)

    # As in SpartaABC, a gap in few rows speaks for a deletion, and one in nearly all for an insertion.
    gaps, few = unique_gaps(Layout.of(family.present)), max(rows // 4, 1)
    inner = (gaps.starts > 0) & (gaps.starts + gaps.lengths < width) & (gaps.lengths <= LONGEST_INDEL)
    sides = gaps.rows >= rows - few, gaps.rows <= few
    lengths = family.present.sum(axis=1)
    return Summary(
        length=float(np.median(lengths)),
        distances=nearest,
        depth=float(np.log(distances[np.triu_indices(rows, 1)].mean() / nearest.mean())) * (rows > 3),
        indels=np.array(
            [np.bincount(gaps.lengths[inner & side] - 1, minlength=LONGEST_INDEL) for side in sides], float
        ),
        ragged_ends=float(1 - family.present[:, [0, -1]].mean()),
        fragments=float(np.mean(lengths < 0.6 * np.quantile(lengths, 0.75))),
        diversity=1 - (full * (full - 1)).sum(axis=1) / pairs,
        residues=counts.sum(axis=0),
        matches=matches.reshape(states + 1, -1)[:states, :states],
    )


def statistics(families: Sequence[Summary]) -> Numbers:
    """On scales where a change of the parameter moves its statistic by about as much."""
    divergences = np.log([family.distances.mean() for family in families])
    exposures = np.array([family.exposure for family in families])
    indels = np.array([family.indels for family in families])
    binned = np.array([np.bincount(_LENGTH_BINS, counts)[_LENGTH_BINS] for counts in indels.sum(axis=0)])
    diversities = [family.diversity for family in families if len(family.diversity)] or [np.zeros(1)]
    compositions = np.array([(family.residues + 0.1) / (family.residues + 0.1).sum() for family in families])
    return {
        "length": np.log(np.mean([family.length for family in families])),
        "divergence": divergences.mean(),
        "divergence_spread": 1.5 * divergences.std(),
        "inner_branches": 2.5 * np.mean([family.depth for family in families]),
        "uneven_branches": 2 * np.mean([family.distances.std() / family.distances.mean() for family in families]),
        "rate_variance": sum(map(np.var, diversities)) / (sum(np.mean(one) ** 2 for one in diversities) + 1e-3),
        "composition_variance": np.mean(compositions.var(axis=0) / compositions.mean(axis=0))
        * compositions.shape[1]
        / 2,
        "indels": np.log(binned / exposures.sum() + _LEAST_RATE),
        "indel_spread": 2 * np.log((indels.sum(axis=(1, 2)) + 1) / exposures).std(),
        "ragged_ends": np.mean([family.ragged_ends for family in families]),
        "fragments": np.mean([family.fragments for family in families]),
    }


def substitution_of(families: Sequence[Summary], general: Substitution) -> Substitution:
    """The families' composition, and the general exchange rates drawn towards the changes seen."""
    residues = sum(family.residues / len(family.distances) for family in families) + 20 * general.frequencies
    frequencies = np.maximum(residues / residues.sum(), 0.002)
    substitution = Substitution(general.alphabet, frequencies / frequencies.sum(), general.exchange)
    matches = np.array([family.matches for family in families], float)
    for _ in range(2):
        substitution = substitution.adapted(matches, substitution.grid_places(matches), _PSEUDOCOUNT)
    return substitution
