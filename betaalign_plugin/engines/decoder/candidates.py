"""The columns that one model proposes for a family, and the evidence for each."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from betaalign_plugin import _kernel
from betaalign_plugin.alignment import GAP, Index
from betaalign_plugin.engines.decoder.graph import Graph
from betaalign_plugin.engines.decoder.lattice import Lattice, sample_lattice
from betaalign_plugin.engines.pairwise import Fit
from betaalign_plugin.engines.substitution import Floats, Ints

EVIDENCE = 23


@dataclass(frozen=True, eq=False)
class Candidates:
    lattice: Lattice
    graph: Graph
    evidence: NDArray[np.float32]  # the graph's distinct columns by EVIDENCE
    pairs: Floats  # per column, its expected right pairs as a share of a full column's


def propose(fit: Fit, network: _kernel.Network, samples: int | None, seed: int, effort: float = 1) -> Candidates:
    """The samples' columns, and those of a progressive alignment, which holds up where samples scatter."""
    rows, sharpness = len(fit.sequences), fit.pairwise.sharpness
    samples = samples or math.ceil(effort * _useful_samples(fit))
    lattice = sample_lattice(fit, network, samples, seed)
    graph, origins = Graph.joined([lattice.graph, Graph.of_path(fit.progressive)])
    examples, column_of = graph.columns
    columns = np.empty_like(column_of)
    columns[origins] = column_of
    sampled, built = columns[: len(lattice.shares)], columns[len(lattice.shares) :]

    depth, together, support = support_of(fit, graph.places[examples])
    evidence = np.empty((EVIDENCE, len(examples)), np.float32)
    evidence[0] = np.bincount(sampled, lattice.shares, len(examples))
    evidence[1] = np.bincount(sampled, lattice.posteriors, len(examples))
    evidence[2:4] = support[:2]
    evidence[4:8] = np.log((evidence[:4] + 0.002) / np.maximum(1.002 - evidence[:4], 0.002)) / 4
    evidence[8:10] = support[2:]
    evidence[10] = np.bincount(built, minlength=len(examples))
    evidence[11:14] = depth / rows, depth == rows, depth == 1
    # The samples are less to be trusted where they disagree with the pairs, as in families unlike any simulation.
    evidence[14:].T[:] = (
        math.log(rows) - 2,
        4 * sharpness - 3,
        math.log(samples) / 2 - 2,
        math.log(fit.distances.mean()),
        *np.log(fit.indel_rates) + 4.5,
        4 * evidence[1, built].mean() - 3,
        math.log(1.002 - min((evidence[1] @ together + 1) / (together[built].sum() + 1), 1)) / 2 + 1.5,
        math.log(np.abs(evidence[0] - evidence[1]).sum() / len(built) + 0.002) / 2 + 1.5,
    )
    return Candidates(lattice, graph, evidence.T, pair_shares(fit, together))


def support_of(fit: Fit, places: Index) -> tuple[Ints, NDArray[np.float32], Floats]:
    """For some columns: their letters, their expected right pairs, and four rows of pair posteriors.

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
    return float(64 * min(1, 12 / len(fit.order)) / 8 ** remoteness(fit))
