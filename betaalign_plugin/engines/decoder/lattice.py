"""Alignments sampled from the network, and their probabilities once trees have had their say."""

import numpy as np
from numpy.typing import NDArray

from betaalign_plugin import _kernel
from betaalign_plugin.engines.decoder.graph import Graph
from betaalign_plugin.engines.pairwise import Fit
from betaalign_plugin.engines.substitution import DISTANCES, Floats
from betaalign_plugin.immutable import immutable

_LEAST_DOUBT = 0.05  # below it a column repeats the last one's gaps, without a call of the network
_NETWORK_TRUST, _TREE_TRUST = 0.45, 0.55
_END_GAP_RATE = 1e-3


@immutable
class Lattice:
    graph: Graph
    sources: NDArray[np.int32]  # nodes here also remember the length of each open gap
    targets: NDArray[np.int32]
    shares: Floats  # of the samples, per edge
    posteriors: Floats

    def draw(self, count: int, seed: int) -> list[NDArray[np.int32]]:
        """The edges of some paths, at random by their posteriors."""
        rng = np.random.default_rng(seed)
        # A node's edges stand together, so each node owns a stretch of the running total.
        total = np.append(0, self.posteriors.cumsum())
        starts = np.flatnonzero(np.diff(self.sources, prepend=-1))
        stops = np.append(starts[1:], len(self.sources))

        def path() -> NDArray[np.int32]:
            """Each node draws an edge, and only one path keeps to those."""
            drawn = total.searchsorted(rng.uniform(total[starts], total[stops]), "right") - 1
            weights = np.full(len(self.sources), -1.0)
            weights[drawn.clip(starts, stops - 1)] = 0
            return _kernel.heaviest_path(self.sources, self.targets, weights)

        return [path() for _ in range(count)]


def sample_lattice(fit: Fit, network: _kernel.Network, samples: int, seed: int) -> Lattice:
    cursors, sources, targets, counts, log_probabilities = fit.pairwise.sample(network, samples, seed, _LEAST_DOUBT)
    before = cursors[sources]
    graph = Graph(before, cursors[targets] > before)
    shares = counts / samples
    scores = _NETWORK_TRUST * log_probabilities + _TREE_TRUST * _tree_scores(fit, graph, sources, targets, shares, seed)
    per_tree, log_totals = zip(*(_kernel.edge_posteriors(sources, targets, row) for row in scores), strict=True)
    trust = np.exp(np.array(log_totals) - max(log_totals))
    return Lattice(graph, sources, targets, shares, trust / trust.sum() @ np.array(per_tree))


def _tree_scores(
    fit: Fit, graph: Graph, sources: NDArray[np.int32], targets: NDArray[np.int32], shares: Floats, seed: int
) -> Floats:
    substitution, lengths = fit.substitution, np.array([len(sequence) for sequence in fit.sequences])
    membership = substitution.alphabet.membership
    examples, column_of = graph.columns
    best = column_of[_kernel.heaviest_path(sources, targets, np.bincount(column_of, shares)[column_of] - 0.1)]
    residues = np.concatenate(fit.sequences)
    places = graph.places[examples]
    codes = np.where(places >= 0, residues[places + (lengths.cumsum() - lengths)], len(membership)).T
    at_an_end = ((graph.before == 0) | (graph.before == lengths)) @ (1 << np.arange(len(lengths)))
    # Few columns leave the tree in doubt, and three rows have only one.
    trees = 1 if len(lengths) < 4 else min(4, 1 + 450 // len(best))
    indel_rates = *fit.indel_rates, _END_GAP_RATE
    evolution = _kernel.Evolution(
        membership, substitution.frequencies, substitution.spectrum, substitution.odds, DISTANCES, indel_rates
    )
    return evolution.tree_scores((sources, targets, column_of, at_an_end), codes, best, trees, seed)
