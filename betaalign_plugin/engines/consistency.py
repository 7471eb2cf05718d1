"""Align the representatives of a large, remote family by consistency, as in T-Coffee and ProbCons.

Each is aligned with a few of them, the intermediates, and two columns belong together as far as their residues match
the same residues of those. A first alignment tells each protein's profile among its relatives, or the RNAs' consensus
structure, and the encoder reads that for the second.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property, partial

import numpy as np

from betaalign_plugin import _kernel
from betaalign_plugin.alignment import Layout
from betaalign_plugin.engines.draft import Draft
from betaalign_plugin.engines.embeddings.embedder import Embedder
from betaalign_plugin.engines.embeddings.encoder import SUBSTITUTION_WEIGHT, Table, protein_hmms
from betaalign_plugin.engines.embeddings.pairing import AlignedRna, pairing_features
from betaalign_plugin.engines.embeddings.profiles import STATES
from betaalign_plugin.engines.embeddings.scorer import perturbed
from betaalign_plugin.engines.enrichment import enriched
from betaalign_plugin.engines.guide_tree import GuideTree
from betaalign_plugin.engines.pairwise import usual_gap_weights
from betaalign_plugin.engines.placement import Placer
from betaalign_plugin.engines.plan import merits_of
from betaalign_plugin.engines.residues import confidence_by_consistency
from betaalign_plugin.engines.rows import Decoded
from betaalign_plugin.engines.similarity import medoids
from betaalign_plugin.engines.substitution import DISTANCES, Ints
from betaalign_plugin.immutable import immutable

# Chosen on `benchmarks/validation.py`'s sets, and on Rfam families.
_PROTEIN_INTERMEDIATES, _RNA_INTERMEDIATES = (6, 24), (3, 16)  # of a first alignment, and of the second
_GUIDING = 0.7  # the confidence from which a residue of the first alignment bands the second
_RNA_DISTANCES, _RNA_GAPS = (0.2, 1), np.array([0.6, 0.6, 1, 1])  # the second scales the usual weights
_FOLDED = 0.15  # of the rows have a base in each column of the consensus structure
_DOUBT = 0.85  # fitted to the held-out HOMSTRAD families of six or more rows

HmmsFor = Callable[[Ints], _kernel.PairHmms]  # some pairs


def align_proteins(placer: Placer, embedder: Embedder, tree: GuideTree, draws: int, seed: int) -> Decoded:
    rows, family = placer.plan.backbone, _Representatives(placer, tree, *_PROTEIN_INTERMEDIATES)
    sequences, substitution = [placer.rows[row].codes for row in rows], placer.substitution
    alone = partial(protein_hmms, sequences, [substitution.shares[codes] for codes in sequences], substitution)
    first = family.align(alone, family.few, embedder.of_rows(rows))
    features = enriched(placer, Draft.of(rows.tolist(), first))
    by_profiles = partial(protein_hmms, sequences, [table[:, :STATES] for table in features], substitution)
    return family.realign(first, by_profiles, embedder.of_profiles(rows, features), draws, seed)


def align_rna(placer: Placer, encoder: _kernel.Encoder, tree: GuideTree, draws: int, seed: int) -> Decoded:
    family, substitution, work = _Representatives(placer, tree, *_RNA_INTERMEDIATES), placer.substitution, placer.work
    sequences = [placer.rows[row].codes for row in placer.plan.backbone]
    profiles = [substitution.shares[codes] for codes in sequences]

    def hmms_for(pairs: Ints) -> _kernel.PairHmms:
        distances = family.distances[*pairs.T].clip(*_RNA_DISTANCES)
        tables, gap_weights = DISTANCES.searchsorted(distances), _RNA_GAPS * usual_gap_weights(distances)
        return _kernel.PairHmms(sequences, profiles, substitution.odds, tables, gap_weights, pairs)

    first = family.align(hmms_for, family.few)
    aligned = AlignedRna(first.layout.present().T, profiles, family.weights / family.weights.sum())
    embeddings = encoder(pairing_features(aligned, _FOLDED, work), work.threads)
    return family.realign(first, hmms_for, embeddings, draws, seed)


@immutable
class _Representatives:
    placer: Placer
    tree: GuideTree
    few: int  # intermediates, for a first alignment or a sample
    many: int

    @cached_property
    def distances(self) -> Table:
        return self.placer.similarity(self.placer.plan.backbone, self.placer.plan.backbone).distances

    @cached_property
    def weights(self) -> Table:
        return np.asarray(1 / np.exp(-2 * self.distances).sum(axis=1))

    def align(self, hmms_for: HmmsFor, size: int, embeddings: Sequence[Table] = ()) -> Decoded:
        """Through so many intermediates."""
        placer, rows = self.placer, self.placer.plan.backbone
        merits = merits_of(placer.similarity.lengths[rows], placer.plan.full_length)
        intermediates = medoids(self.distances, size, merits)
        pairs = [(row, member) for member in intermediates for row in range(len(rows)) if row != member]
        hmms = hmms_for(np.vstack([pairs, self.tree.closest_pairs(self.distances)]))
        hmms = hmms.with_breaks([placer.breaks(row) for row in rows])
        hmms = hmms.with_embeddings(embeddings, SUBSTITUTION_WEIGHT) if embeddings else hmms
        columns, doubts, agreement = hmms.align_by_consistency(self.weights, placer.work.threads)
        confidence = np.exp(-_DOUBT * np.sqrt(doubts, dtype=float))
        return Decoded(Layout(columns, len(doubts)), confidence, confidence_by_consistency(agreement))

    def realign(self, first: Decoded, hmms_for: HmmsFor, embeddings: Sequence[Table], draws: int, seed: int) -> Decoded:
        """In a band around what a first alignment was sure of."""
        guides = [
            np.where(sure > _GUIDING, own, -1) for own, sure in zip(first.layout.columns, first.residues, strict=True)
        ]

        def guided(pairs: Ints) -> _kernel.PairHmms:
            return hmms_for(pairs).guided(guides)

        samples = (self.align(guided, self.few, perturbed(embeddings, (seed, k))) for k in range(draws))
        return replace(self.align(guided, self.many, embeddings), ensemble=(each.layout for each in samples))
