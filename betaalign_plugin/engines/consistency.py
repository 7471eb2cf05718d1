"""Align the representatives of a large, remote protein family by consistency, as in T-Coffee and ProbCons.

Each is aligned with a few of them, the intermediates, and two columns belong together as far as their residues match
the same residues of those. A first alignment tells each representative's profile among its relatives, and the encoder
reads those profiles for the second.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from betaalign_plugin.alignment import Layout
from betaalign_plugin.alphabet import Profile
from betaalign_plugin.engines.draft import Columns, Draft
from betaalign_plugin.engines.embeddings.embedder import Embedder
from betaalign_plugin.engines.embeddings.encoder import LETTER_WEIGHT, Table, protein_hmms
from betaalign_plugin.engines.embeddings.profiles import STATES
from betaalign_plugin.engines.embeddings.scorer import perturbed
from betaalign_plugin.engines.enrichment import enriched
from betaalign_plugin.engines.guide_tree import GuideTree
from betaalign_plugin.engines.placement import Placer
from betaalign_plugin.engines.residues import confidence_by_consistency
from betaalign_plugin.engines.rows import Decoded
from betaalign_plugin.engines.similarity import medoids

# Chosen on `benchmarks/validation.py`'s sets.
_FIRST_INTERMEDIATES, _INTERMEDIATES = 6, 24
_GUIDING = 0.7  # the confidence from which a residue of the first alignment bands the second
_DOUBT = 0.85  # fitted to the held-out HOMSTRAD families of six or more rows


def align_representatives(placer: Placer, embedder: Embedder, tree: GuideTree, draws: int, seed: int) -> Decoded:
    rows = placer.plan.backbone
    profiles = [placer.substitution.shares[placer.rows[row].codes] for row in rows]
    first = _by_consistency(placer, tree, profiles, embedder.of_rows(rows), _FIRST_INTERMEDIATES)
    features = enriched(placer, Draft.of(rows.tolist(), first))
    profiles, embeddings = [table[:, :STATES] for table in features], embedder.of_profiles(rows, features)
    guides = [
        np.where(sure > _GUIDING, own, -1) for own, sure in zip(first.layout.columns, first.residues, strict=True)
    ]

    def samples() -> Iterator[Layout]:
        for draw in range(draws):
            yield _by_consistency(
                placer, tree, profiles, perturbed(embeddings, (seed, draw)), _FIRST_INTERMEDIATES, guides
            ).layout

    best = _by_consistency(placer, tree, profiles, embeddings, _INTERMEDIATES, guides)
    return replace(best, ensemble=samples())


def _by_consistency(
    placer: Placer,
    tree: GuideTree,
    profiles: Sequence[Profile],
    embeddings: Sequence[Table],
    size: int,
    guides: Sequence[Columns] = (),
) -> Decoded:
    rows, similarity = placer.plan.backbone, placer.similarity
    distances = similarity(rows, rows).distances
    intermediates = medoids(distances, size, np.minimum(similarity.lengths[rows] / placer.plan.full_length, 1) ** 2)
    pairs = [(row, member) for member in intermediates for row in range(len(rows)) if row != member]
    pairs += tree.closest_pairs(distances).tolist()

    hmms = protein_hmms([placer.rows[row].codes for row in rows], profiles, placer.substitution, pairs)
    hmms = hmms.with_breaks([placer.breaks(row) for row in rows])
    hmms = hmms.guided(guides) if guides else hmms
    weights = 1 / np.exp(-2 * distances).sum(axis=1)
    columns, doubts, agreement = hmms.with_embeddings(embeddings, LETTER_WEIGHT).align_by_consistency(
        weights, placer.work.threads
    )
    return Decoded(
        Layout(columns, len(doubts)),
        np.exp(-_DOUBT * np.sqrt(doubts, dtype=float)),
        confidence_by_consistency(agreement),
    )
