"""The columns that one model proposes for a family, and the evidence for each."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from betaalign_plugin import _kernel
from betaalign_plugin.alignment import GAP, Index
from betaalign_plugin.engines.decoder.graph import Graph
from betaalign_plugin.engines.decoder.lattice import Lattice, sample_lattice
from betaalign_plugin.engines.features import table_of
from betaalign_plugin.engines.pairwise import Fit
from betaalign_plugin.engines.substitution import Floats, Ints
from betaalign_plugin.immutable import immutable


class Evidence(NamedTuple):
    """What the confidence model reads of a column. Offsets and scales only bring each near the range of -1 to 1."""

    share: ArrayLike  # of the samples
    posterior: ArrayLike  # after rescoring on trees
    mean_pair: ArrayLike  # of the pairwise posteriors, as in `support_of`
    weakest_pair: ArrayLike
    share_logit: ArrayLike
    posterior_logit: ArrayLike
    mean_pair_logit: ArrayLike
    weakest_pair_logit: ArrayLike
    mean_broken_pair: ArrayLike
    strongest_broken_pair: ArrayLike
    is_progressive: ArrayLike  # whether the progressive alignment has it
    occupancy: ArrayLike
    is_full: ArrayLike
    is_single: ArrayLike
    log_rows: ArrayLike  # from here on, the same for all columns
    sharpness: ArrayLike
    log_samples: ArrayLike
    log_distance: ArrayLike
    log_short_indel_rate: ArrayLike
    log_long_indel_rate: ArrayLike
    progressive_posterior: ArrayLike  # the mean of that alignment's columns
    pair_shortfall: ArrayLike  # of the samples' expected SP score, against that alignment's
    rescoring_shift: ArrayLike  # how far the trees moved the shares


EVIDENCE = len(Evidence._fields)
_MANY_GAP_EDGES = 150  # past it, as in noisy long reads, samples seldom meet again
_INSERTED_CALLS = 20_000  # unrelated flanks may stand in any order, so there each sample costs a call for each column


@immutable
class Candidates:
    lattice: Lattice
    graph: Graph
    evidence: NDArray[np.float32]  # the graph's distinct columns by EVIDENCE
    pairs: Floats  # per column, its expected right pairs as a share of a full column's


def propose(fit: Fit, network: _kernel.Network, samples: int | None, seed: int) -> Candidates:
    """The samples' columns, and those of a progressive alignment, which holds up where samples scatter."""
    rows, sharpness = len(fit.sequences), fit.pairwise.sharpness
    samples = samples or math.ceil(_useful_samples(fit))
    lattice = sample_lattice(fit, network, samples, seed)
    graph, origins = Graph.joined([lattice.graph, Graph.of_path(fit.progressive)])
    examples, column_of = graph.columns
    columns = np.empty_like(column_of)
    columns[origins] = column_of
    sampled, built = columns[: len(lattice.shares)], columns[len(lattice.shares) :]

    depth, together, support = support_of(fit, graph.places[examples])
    weights = [np.bincount(sampled, of_edges, len(examples)) for of_edges in (lattice.shares, lattice.posteriors)]
    chances = np.array([*weights, *support[:2]], np.float32)
    share, posterior = chances[:2]
    logits = np.log((chances + 0.002) / np.maximum(1.002 - chances, 0.002)) / 4
    short_rate, long_rate = np.log(fit.indel_rates) + 4.5
    evidence = Evidence(
        share=share,
        posterior=posterior,
        mean_pair=support[0],
        weakest_pair=support[1],
        share_logit=logits[0],
        posterior_logit=logits[1],
        mean_pair_logit=logits[2],
        weakest_pair_logit=logits[3],
        mean_broken_pair=support[2],
        strongest_broken_pair=support[3],
        is_progressive=np.bincount(built, minlength=len(examples)),
        occupancy=depth / rows,
        is_full=depth == rows,
        is_single=depth == 1,
        log_rows=math.log(rows) - 2,
        sharpness=4 * sharpness - 3,
        log_samples=math.log(samples) / 2 - 2,
        log_distance=math.log(fit.distances.mean()),
        log_short_indel_rate=short_rate,
        log_long_indel_rate=long_rate,
        # The samples are less to be trusted where they disagree with the pairs, as in families unlike any simulation.
        progressive_posterior=4 * posterior[built].mean() - 3,
        pair_shortfall=math.log(1.002 - min((posterior @ together + 1) / (together[built].sum() + 1), 1)) / 2 + 1.5,
        rescoring_shift=math.log(np.abs(share - posterior).sum() / len(built) + 0.002) / 2 + 1.5,
    )
    return Candidates(lattice, graph, table_of(evidence, len(examples)), pair_shares(fit, together))


def support_of(fit: Fit, places: Index) -> tuple[Ints, NDArray[np.float32], Floats]:
    """For some columns: their residues, their expected right pairs, and four rows of pair posteriors.

    Those are the mean and the least of the pairs in a column, then the mean and the most of the pairs that it breaks.
    """
    depth = (places != GAP).sum(axis=1)
    together, weakest, apart, strongest = fit.pairwise.support(places).T
    mean = together / np.maximum(depth * (depth - 1) / 2, 1) + (depth == 1)
    broken = apart / np.maximum(depth * (len(fit.order) - depth), 1)
    return depth, together, np.array([mean, weakest, broken, strongest])


def pair_shares(fit: Fit, together: NDArray[np.float32]) -> Floats:
    return np.asarray(together / math.comb(len(fit.order), 2))


def remoteness(fit: Fit) -> float:
    """From 0 to 1, where the pairs are mostly guessing, or so far apart that no tree explains their gaps."""
    return float(min(max((0.75 - fit.pairwise.sharpness) / 0.2, (fit.mean_distance - 0.9) / 0.5, 0), 1))


def _useful_samples(fit: Fit) -> float:
    """Samples that agree cost little. Scattered ones cost a call each, and add little to the progressive alignment."""
    gap_edges = np.diff(fit.progressive, axis=0).any(axis=1).sum()
    scatter = max(remoteness(fit), min(math.log(max(gap_edges / _MANY_GAP_EDGES, 1), 3), 1))
    inserted = len(fit.progressive) - max(map(len, fit.sequences))
    return float(min(64 * min(1, 12 / len(fit.order)) / 8**scatter, max(_INSERTED_CALLS / max(inserted, 1), 2)))
