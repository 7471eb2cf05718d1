"""Let the decoder see synonymous differences, which tell where a gap belongs in a run of like amino acids.

The four codons that share their first two bases make two states: their two amino acids, or else those that end in a
pyrimidine and those that end in a purine. The network reads odds, not residues, so a protein model takes these as well.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, cached_property

import numpy as np
from numpy.typing import NDArray

from betaalign_plugin.alphabet import PROTEIN, Alphabet, Codes
from betaalign_plugin.engines.decoder.search import Decoder
from betaalign_plugin.engines.model import Model
from betaalign_plugin.engines.routes import Job
from betaalign_plugin.engines.rows import Row
from betaalign_plugin.engines.segments import Segmenter
from betaalign_plugin.immutable import immutable
from betaalign_plugin.parallel import Work
from betaalign_plugin.prepare.codons import Codons, Genes, GeneticCode

_STATES = "".join(map(chr, range(ord("0"), ord("0") + 32)))  # never shown
_ALPHABET = Alphabet(PROTEIN.name, _STATES, {"X": _STATES}, {})
# Rates, against a synonymous transversion, from which each family's own are fitted.
_TRANSITION, _REPLACEMENT, _FURTHER_BASE = 2.5, 0.3, 0.1
_CHEMISTRY = 0.6  # the power to which the protein model's exchange rates count
_TRIED_PAIRS, _TRIED_CODONS = 4, 400
_LEAST_IDENTITY, _LEAST_AGREEMENT = 0.25, 0.15


@immutable
class CodonStates:
    code: GeneticCode

    def encode(self, codons: Codons) -> Codes:
        return self._codes[codons]

    def decoder(self, protein: Decoder) -> Decoder:
        return replace(protein, models=[self._model(model) for model in protein.models])

    def are_telling(self, genes: Sequence[Codons], protein: Decoder) -> bool:
        """Whether like amino acids have like codons, in a few pairs. In remote genes, that is left to chance."""
        distinct = sorted({self.encode(gene).tobytes() for gene in genes} - {b""}, key=lambda gene: gene[::-1])
        if len(distinct) < 2:
            return False
        ring = [np.frombuffer(gene, np.uint8)[:_TRIED_CODONS] for gene in distinct[:: 1 + len(distinct) // 8]]
        matched = []
        for first, second in list(zip(ring, ring[len(ring) // 2 :], strict=False))[:_TRIED_PAIRS]:
            present = protein.rough(Row(self._residues[first]), Row(self._residues[second])).present()
            matched.append([first[present[1, present[0]]], second[present[0, present[1]]]])
        states = np.concatenate(matched, axis=1)
        alike = states[:, self._residues[states[0]] == self._residues[states[1]]]
        counts = np.bincount(alike.ravel(), minlength=len(self._residues))
        by_chance = (counts**2 / np.maximum(np.bincount(self._residues, counts)[self._residues], 1)).sum() / 2
        agreeing, total = (alike[0] == alike[1]).sum(), alike.shape[1]
        return bool(
            total > _LEAST_IDENTITY * states.shape[1] and agreeing - by_chance > _LEAST_AGREEMENT * (total - by_chance)
        )

    @cached_property
    def _amino_acids(self) -> Codes:
        """Of each plain codon; a stop is X."""
        return PROTEIN.encode(self.code.meanings)

    @cached_property
    def _states(self) -> NDArray[np.intp]:
        """Of each plain codon."""
        boxes = self._amino_acids.reshape(16, 4)
        halves = [box != box[3] if len({*box[box < 20]}) == 2 else [1, 0, 1, 0] for box in boxes]
        return np.asarray(2 * np.arange(16)[:, None] + halves).ravel()

    @cached_property
    def _codes(self) -> Codes:
        """Of each of `Codons`: the state of its first reading, if its amino acid is known."""
        first = self._states[self.code.readings.argmax(axis=1)]
        return np.where(self.code.letters == ord("X"), len(_STATES), first).astype(np.uint8)

    @cached_property
    def _residues(self) -> Codes:
        """The amino acid of each code."""
        residues = PROTEIN.encode("X" * (len(_STATES) + 1)).copy()
        np.minimum.at(residues, self._states, self._amino_acids)
        return residues

    def _model(self, protein: Model) -> Model:
        sense = np.flatnonzero(self._amino_acids < len(PROTEIN.states))
        amino_acids, bases = self._amino_acids[sense], sense[:, None] >> np.array([4, 2, 0]) & 3
        changes = bases[:, None] ^ bases  # 2 for a transition
        frequencies, exchange = protein.substitution.frequencies, protein.substitution.exchange
        chemistry = exchange / (frequencies @ (exchange - np.diag(exchange.diagonal())) @ frequencies)
        rates = _TRANSITION ** (changes == 2).sum(axis=2) * _FURTHER_BASE ** ((changes > 0).sum(axis=2) - 1.0)
        replacements = _REPLACEMENT * chemistry[np.ix_(amino_acids, amino_acids)] ** _CHEMISTRY
        rates *= np.where(amino_acids[:, None] == amino_acids, 1, replacements)
        members = np.eye(len(_STATES))[self._states[sense]]
        sizes = members.sum(axis=0) + 1e-3  # a state of stops has none
        tensors = {
            "substitution.frequencies": sizes / sizes.sum(),
            "substitution.exchange": members.T @ rates @ members / np.outer(sizes, sizes) + 1e-4,
        }
        return replace(protein, alphabet=_ALPHABET, tensors={**protein.without_embeddings().tensors, **tensors})


_states_of = cache(CodonStates)


def are_states_telling(genes: Genes, protein: Decoder) -> bool:
    """Whether to align these genes as codon states. ESM-2 knows only amino acids."""
    return not any(model.weights for model in protein.models) and _states_of(genes.code).are_telling(
        genes.codons, protein
    )


def job_of_states(genes: Genes, protein: Segmenter, work: Work) -> Job:
    states = _states_of(genes.code)
    return Job(list(map(states.encode, genes.codons)), replace(protein, decoder=states.decoder(protein.decoder)), work)
