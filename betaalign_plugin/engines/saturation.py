"""Align a large nucleotide family whose pairs are nearly as unlike as random, but whose lengths show few indels.

Rates fitted to such pairs would leave them unaligned, so one pair HMM that runs from end to end serves for all. Only an
alignment tells the deep branches, so the guide tree is built again from one, as in SATé and PASTA.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from betaalign_plugin import _kernel
from betaalign_plugin.alignment import Layout, index_of
from betaalign_plugin.engines.embeddings.scorer import perturbed
from betaalign_plugin.engines.guide_tree import Distances, GuideTree, build_tree, distances_in
from betaalign_plugin.engines.progressive import align_along
from betaalign_plugin.engines.residues import confidence_by_posteriors
from betaalign_plugin.engines.rows import Decoded, Row
from betaalign_plugin.engines.substitution import DISTANCES, Ints, Substitution
from betaalign_plugin.parallel import Work

# Chosen on simulations: every pair's distance, and the weights of short, long, huge and terminal gaps.
SATURATED_DISTANCE, SATURATED_GAPS = 1.2, np.array([2e-3, 4e-4, 1e-7, 1e-7])
_REACH = 1.5  # times the root of the length, since few indels shift two rows as in a random walk
_CLADES = 8  # aligned at once


def saturated_tree(
    rows: Sequence[Row], order: Ints, unaligned: Distances, substitution: Substitution, work: Work
) -> GuideTree:
    tree = build_tree(order, unaligned, work, thorough=True)
    layout = align_saturated(rows, tree, substitution, work).layout
    aligned = distances_in(layout, [row.codes for row in rows], len(substitution.frequencies))
    return build_tree(order, aligned, work, thorough=True)


def align_saturated(
    rows: Sequence[Row], tree: GuideTree, substitution: Substitution, work: Work, draws: int = 0, seed: int = 0
) -> Decoded:
    def along_tree(noise: Sequence[int]) -> Decoded:
        return align_along(
            rows, tree, substitution.alphabet, partial(_by_consistency, substitution, noise), work, _CLADES
        )

    best = along_tree(())
    return replace(best, ensemble=(along_tree((seed, draw)).layout for draw in range(draws)))


def _by_consistency(
    substitution: Substitution,
    noise: Sequence[int],
    rows: Sequence[Row],
    tree: GuideTree,
    _outgroup: Row | None,
    work: Work,
) -> Decoded:
    """An outgroup would be too far off to help."""
    count, pairs = len(rows), len(rows) * (len(rows) - 1) // 2
    hmms = _kernel.PairHmms(
        [row.codes for row in rows],
        [substitution.shares[row.codes] if row.profile is None else row.profile for row in rows],
        substitution.odds,
        np.full(pairs, DISTANCES.searchsorted(SATURATED_DISTANCE)),
        np.tile(SATURATED_GAPS, (pairs, 1)),
    ).near_diagonal(int(_REACH * max(map(len, rows)) ** 0.5) + 1)
    if noise:
        blank = [np.zeros((len(row), _kernel.EMBEDDING), np.float32) for row in rows]
        hmms = hmms.with_embeddings(perturbed(blank, noise), 1)
    posteriors = _kernel.PairwisePosteriors(hmms, np.full(count, 1 / count), np.zeros((count, count, 0)), work.threads)
    present = posteriors.progressive(tree.kinship)[:, None] >> np.arange(count) & 1 > 0
    places = index_of(present.T).T
    _, weakest, _, strongest_elsewhere = posteriors.support(places).T
    confidence = np.clip(weakest * (1 - strongest_elsewhere), 0, 1).astype(float)
    residues = confidence_by_posteriors(present.T, posteriors.agreement(places).T, confidence, False)
    # Such weak pairs understate what a clade knows. The root fits simulations.
    return Decoded(Layout.of(present.T), confidence, list(map(np.sqrt, residues)))
