"""Align a small family with the cursor decoder."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple, Self

import numpy as np

from betaalign_plugin.alignment import Layout, index_of
from betaalign_plugin.alphabet import NUCLEOTIDE, Alphabet
from betaalign_plugin.engines.decoder.candidates import propose, remoteness
from betaalign_plugin.engines.decoder.graph import Graph
from betaalign_plugin.engines.embeddings.encoder import Table
from betaalign_plugin.engines.embeddings.evidence import evidence_of
from betaalign_plugin.engines.embeddings.scorer import fit_with_embeddings, perturbed, remote_proteins
from betaalign_plugin.engines.guide_tree import GuideTree
from betaalign_plugin.engines.model import Model
from betaalign_plugin.engines.pairwise import Fit, estimate_family
from betaalign_plugin.engines.residues import confidence_by_posteriors
from betaalign_plugin.engines.rows import Decoded, Row
from betaalign_plugin.engines.substitution import Floats
from betaalign_plugin.immutable import immutable

_COLUMN_TOLL = 0.1  # without it, a path could gain by splitting columns into many doubtful ones
_PAIR_WEIGHT = 0.5
_REMOTE_PAIR_WEIGHT = 20  # in a remote family few columns are whole, and right pairs are what can be had


class _Proposal(NamedTuple):
    """What one model says, with the rows in their given order."""

    graph: Graph
    verdicts: Floats  # per edge; a column's probability stands at one of its edges
    bonuses: Floats
    ensemble: list[Layout]
    by_embeddings: bool
    fit: Fit


@immutable
class Decoder:
    models: Sequence[Model]
    samples: int | None = None  # per model; by default as many as the family rewards
    seed: int = 0
    tree: GuideTree | None = None  # whose leaves the rows name; by default each call finds its own

    @property
    def alphabet(self) -> Alphabet:
        return self.models[0].alphabet

    def adapted(self, family: Sequence[Row]) -> Self:
        """With the family's composition and exchange rates as the starting point of each model."""
        codes = [row.codes for row in family]
        models = [
            model.with_substitution(estimate_family(codes, model.substitution).substitution) for model in self.models
        ]
        return replace(self, models=models)

    def rough(self, first: Row, second: Row) -> Layout:
        """The alignment of two rows by their pair HMM alone."""
        estimate = estimate_family([first.codes, second.codes], self.models[0].substitution)
        fit = estimate.fit(1, estimate.hmms)
        return Layout.of(fit.progressive.T[fit.order.argsort()])

    def __call__(
        self, family: Sequence[Row], draws: int = 0, threads: int = 1, embeddings: Sequence[Sequence[Table]] = ()
    ) -> Decoded:
        """The path of the most probable columns, for 2 to DECODER_ROWS rows that are not empty.

        Proteins are aligned by consistency instead if each model's `embeddings` of them are given.
        """
        proposals = []
        for number, model in enumerate(self.models):
            share = len(range(number, draws, len(self.models)))
            own = embeddings[number] if embeddings else []
            proposals.append(self._propose(model, family, own, self.seed + number, share, threads))
        graph, origins = Graph.joined([proposal.graph for proposal in proposals])
        ingroup = graph.among([not row.is_outgroup for row in family])
        _, column_of = ingroup.columns
        verdicts = np.concatenate([proposal.verdicts for proposal in proposals])[origins] / len(proposals)
        bonuses = np.concatenate([proposal.bonuses for proposal in proposals])[origins]
        probability = np.minimum(np.bincount(column_of, verdicts), 1.0)[column_of]
        path = graph.heaviest_path((probability - _COLUMN_TOLL) * ingroup.present.any(axis=1) + bonuses)
        ensemble = [layout for proposal in proposals for layout in proposal.ensemble]
        by_embeddings = any(proposal.by_embeddings for proposal in proposals)
        present, confidence, fit = graph.present[path].T, probability[path], proposals[0].fit
        agreement = fit.pairwise.agreement(index_of(present[fit.order]).T).T[fit.order.argsort()]
        residues = confidence_by_posteriors(present, agreement, confidence, by_embeddings)
        return Decoded(Layout.of(present), confidence, residues, ensemble, by_embeddings)

    def _propose(
        self, model: Model, family: Sequence[Row], embeddings: Sequence[Table], seed: int, draws: int, threads: int
    ) -> _Proposal:
        codes, profiles = [row.codes for row in family], [row.profile for row in family]
        if embeddings:
            estimate = remote_proteins(codes, model.substitution, threads)
        else:
            estimate = estimate_family(codes, model.substitution, threads, profiles)
        rows = estimate.order.argsort()
        if self.tree:
            leaves = np.array([family[row].leaf for row in estimate.order])
            estimate = replace(estimate, kinship=self.tree.kinship[leaves[:, None], leaves])
        if embeddings:
            fit = fit_with_embeddings(estimate, embeddings, threads)
        elif model.embedding_model and model.alphabet is NUCLEOTIDE:
            fit, embeddings = model.embedding_model.fit_rna(estimate, threads)
        else:
            fit = estimate.fit(threads)
        if model.embedding_model and embeddings:
            graph = Graph.of_path(fit.progressive)
            evidence, pairs = evidence_of(fit)
            verdicts = model.embedding_model.confidence_model(evidence)
            drawn = [
                fit_with_embeddings(estimate, perturbed(embeddings, (seed, k)), threads).progressive
                for k in range(draws)
            ]
        else:
            candidates = propose(fit, model.network, self.samples, seed)
            graph, lattice, (examples, column_of) = candidates.graph, candidates.lattice, candidates.graph.columns
            verdicts, pairs = np.zeros(len(column_of)), candidates.pairs[column_of]
            verdicts[examples] = model.confidence_model(candidates.evidence)
            drawn = [lattice.graph.present[path] for path in lattice.draw(draws, seed)] if draws else []
        return _Proposal(
            Graph(graph.before[:, rows], graph.present[:, rows]),
            verdicts,
            (_PAIR_WEIGHT + _REMOTE_PAIR_WEIGHT * remoteness(fit) ** 2) * pairs,
            [Layout.of(present[:, rows].T) for present in drawn],
            bool(embeddings),
            fit,
        )
