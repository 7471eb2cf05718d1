"""Align the representatives of a large, remote protein family by consistency, as in T-Coffee and ProbCons.

Each is aligned with a few of them, the intermediates, and two columns belong together as far as their residues match
the same residues of those. A first alignment tells each representative's profile among its relatives, and the encoder
reads those profiles for the second.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from betaalign_plugin import _kernel
from betaalign_plugin.alignment import Layout
from betaalign_plugin.alphabet import Profile
from betaalign_plugin.engines.draft import INSERTED, Columns, Draft
from betaalign_plugin.engines.embeddings.encoder import LETTER_WEIGHT, Table
from betaalign_plugin.engines.embeddings.scorer import EMBEDDED_DISTANCE, EMBEDDED_GAPS, Embedder, perturbed
from betaalign_plugin.engines.guide_tree import GuideTree
from betaalign_plugin.engines.placement import Placer
from betaalign_plugin.engines.polishing import polished
from betaalign_plugin.engines.residues import confidence_by_consistency
from betaalign_plugin.engines.rows import Decoded
from betaalign_plugin.engines.similarity import medoids
from betaalign_plugin.engines.substitution import DISTANCES

# Chosen on `benchmarks/validation.py`'s sets.
_FIRST_INTERMEDIATES, _INTERMEDIATES = 6, 24
_KINSHIP = 3.0  # a relative's weight in a profile falls by e to this power for each substitution per site
_OWN_SHARE = 0.15
_GUIDING = 0.7  # the confidence from which a residue of the first alignment bands the second
_DOUBT = 0.6  # fitted to the HOMSTRAD families of ten or more rows


def align_representatives(placer: Placer, embedder: Embedder, tree: GuideTree, draws: int, seed: int) -> Decoded:
    rows = placer.plan.backbone
    profiles = [placer.substitution.shares[placer.rows[row].codes] for row in rows]
    first = _by_consistency(placer, tree, profiles, embedder.of_rows(rows), _FIRST_INTERMEDIATES)
    profiles = _among_relatives(placer, Draft.of(rows.tolist(), first))
    embeddings = embedder.of_profiles(rows, profiles)
    guides = [
        np.where(sure > _GUIDING, own, -1) for own, sure in zip(first.layout.columns, first.residues, strict=True)
    ]

    def samples() -> Iterator[Layout]:
        for draw in range(draws):
            yield _by_consistency(
                placer, tree, profiles, perturbed(embeddings, (seed, draw)), _FIRST_INTERMEDIATES, guides
            ).layout

    best = polished(placer, _by_consistency(placer, tree, profiles, embeddings, _INTERMEDIATES, guides), tree)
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
    leaves, links = [[row] for row in range(tree.rows)], []
    for left, right in tree.joins:
        between = distances[np.ix_(leaves[left], leaves[right])]
        first, second = np.unravel_index(between.argmin(), between.shape)
        links.append((leaves[left][first], leaves[right][second]))
        leaves.append(leaves[left] + leaves[right])
    intermediates = medoids(distances, size, np.minimum(similarity.lengths[rows] / placer.plan.full_length, 1) ** 2)
    pairs = [(row, member) for member in intermediates for row in range(len(rows)) if row != member] + links

    odds = placer.substitution.odds[[np.searchsorted(DISTANCES, EMBEDDED_DISTANCE)]]
    codes, gaps = [placer.rows[row].codes for row in rows], np.tile(EMBEDDED_GAPS, (len(pairs), 1))
    hmms = _kernel.PairHmms(codes, profiles, odds, np.zeros(len(pairs), int), gaps, np.array(pairs))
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


def _among_relatives(placer: Placer, draft: Draft) -> list[Profile]:
    """Each representative's profile: its own residues, and those of the pool in the same columns."""
    rows, pool, shares = placer.plan.backbone, placer.plan.pool, placer.substitution.shares
    columns = dict(draft.columns)
    if len(others := np.setdiff1d(pool, rows)):
        columns |= {found.row: found.columns for found in placer.place(draft, others)}
    table = np.full((len(pool), draft.width), len(shares), np.uint8)
    for line, row in zip(table, pool.tolist(), strict=True):
        matched = columns[row] != INSERTED
        line[columns[row][matched]] = placer.rows[row].codes[matched]
    weights = np.exp(-_KINSHIP * placer.similarity(rows, pool).distances)
    weights /= np.exp(-3 * placer.similarity(pool, pool).distances).sum(axis=1)  # near copies share one vote
    weights *= (1 - _OWN_SHARE) / weights.sum(axis=1, keepdims=True)
    profiles = [_OWN_SHARE * shares[placer.rows[row].codes] for row in rows]
    for state in range(shares.shape[1]):
        counts = weights @ (table == state).astype(np.float32)
        for profile, row, own in zip(profiles, rows.tolist(), counts, strict=True):
            profile[:, state] += own[draft.columns[row]]
    return [profile / profile.sum(axis=1, keepdims=True) for profile in profiles]
