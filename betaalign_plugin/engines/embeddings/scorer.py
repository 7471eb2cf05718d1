"""A model's encoders, and pairs that are aligned with their embeddings."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from betaalign_plugin import _kernel
from betaalign_plugin.alphabet import NUCLEOTIDE, Alphabet, Codes
from betaalign_plugin.engines.confidence import ConfidenceModel
from betaalign_plugin.engines.embeddings import pairing, profiles
from betaalign_plugin.engines.embeddings.encoder import NATURAL, SUBSTITUTION_WEIGHT, Table, protein_hmms
from betaalign_plugin.engines.embeddings.evidence import EVIDENCE
from betaalign_plugin.engines.pairwise import Estimate, Fit, assume_family
from betaalign_plugin.engines.similarity import Similarity
from betaalign_plugin.engines.substitution import Substitution
from betaalign_plugin.immutable import immutable
from betaalign_plugin.parallel import Work

if TYPE_CHECKING:
    from betaalign_plugin.engines.embeddings.language_model import LanguageModel

_LEAST_RNA_DISTANCE = 0.2  # closer families stay with the decoder
# A short RNA may fold too little to tell by. The encoder's log odds average 3.4 in Rfam, and rarely pass 1 by chance.
_SHORT_RNA, _SOME_STRUCTURE, _RNA_PROOF = 300, 0.35, 1.3
_LANGUAGE_WEIGHT, _PROFILE_WEIGHT = 0.85, 0.45  # of the two encoders' scores, where both read
_CHANNELS = range(_kernel.EMBEDDING, 244, 4)
_NOISE, _NOISE_CHANNELS = 0.45, 16  # so that a column recurs in samples about as often as it is right


@immutable
class EmbeddingModel:
    alphabet: Alphabet
    encoder: _kernel.Encoder
    confidence_model: ConfidenceModel
    language_model: "LanguageModel | None" = None
    profile_encoder: _kernel.Encoder | None = None  # beside one that reads a language model

    def __post_init__(self) -> None:
        if self.alphabet is NUCLEOTIDE:
            features = [pairing.FEATURES]
        else:  # the encoders of version 0.2.0 read the profile alone
            features = [self.language_model.width] if self.language_model else [profiles.STATES, profiles.FEATURES]
        fits = self.encoder.features in features and self.confidence_model.reads(EVIDENCE)
        if beside := self.profile_encoder:
            fits &= beside.features == profiles.FEATURES and beside.channels in _CHANNELS
        if self.encoder.channels not in _CHANNELS or not fits:
            raise ValueError("a layer has the wrong shape")

    def is_remote_rna(self, fit: Fit) -> bool:
        """Whether a family is remote, and looks like natural RNA."""
        if fit.mean_distance < _LEAST_RNA_DISTANCE:
            return False
        structure = pairing.structure_in(pairing.AlignedRna.of(fit))
        if len(fit.progressive) <= _SHORT_RNA and _SOME_STRUCTURE <= structure < 1:
            return naturalness(self._read_rna(fit, 1)) >= _RNA_PROOF
        return structure >= 1

    def fit_rna(self, family: Estimate, threads: int) -> tuple[Fit, list[Table]]:
        """The family's fit, and the embeddings in it; none unless it is remote RNA."""
        fit, embeddings = family.fit(threads), list[Table]()
        if self.is_remote_rna(fit):
            for _ in range(1 + (len(fit.progressive) <= _SHORT_RNA)):  # a better alignment tells a better structure
                embeddings = self._read_rna(fit, threads)
                fit = fit_with_embeddings(family, embeddings, threads)
        return fit, embeddings

    def _read_rna(self, fit: Fit, threads: int) -> list[Table]:
        return self.encoder(pairing.pairing_features(pairing.AlignedRna.of(fit), work=Work(threads)), threads)

    def read_proteins(
        self, sequences: Sequence[Codes], features: Sequence[Table], thorough: bool, work: Work
    ) -> list[Table]:
        """Without features, each is read alone. Only a thorough reading asks the language model, if it has a choice."""
        if self.language_model and not self.profile_encoder:
            return self.language_model.read(sequences, self.encoder, work)
        encoder, tables = self.profile_encoder or self.encoder, features or map(profiles.features_alone, sequences)
        quick = encoder([table[:, : encoder.features] for table in tables], work.threads)
        if not self.language_model:
            return quick
        if not thorough:
            return [np.pad(own, ((0, 0), (0, self.encoder.channels - _kernel.EMBEDDING))) for own in quick]
        return list(map(both_readings, quick, self.language_model.read(sequences, self.encoder, work)))


def both_readings(by_profile: Table, by_language: Table) -> Table:
    """Side by side, so that their dot products add up. Biases and gap weights are averaged."""
    start, share = _kernel.EMBEDDING, _LANGUAGE_WEIGHT / (_LANGUAGE_WEIGHT + _PROFILE_WEIGHT)
    both = np.hstack([_PROFILE_WEIGHT**0.5 * by_profile, _LANGUAGE_WEIGHT**0.5 * by_language[:, start:]])
    both[:, :start] = (1 - share) * by_profile[:, :start] + share * by_language[:, :start]
    both[:, NATURAL] = by_profile[:, NATURAL]
    return both


def naturalness(embeddings: Sequence[Table]) -> float:
    return float(np.concatenate([embedding[:, NATURAL] for embedding in embeddings]).mean())


def remote_proteins(sequences: Sequence[Codes], substitution: Substitution, threads: int = 1) -> Estimate:
    """Under the one pair HMM that embeddings are trained with."""
    rows = np.arange(len(sequences))
    distances = Similarity(sequences, substitution, Work(threads))(rows, rows).distances.astype(float)
    hmms = protein_hmms(sequences, [substitution.shares[codes] for codes in sequences], substitution)
    return assume_family(sequences, substitution, distances, hmms)


def fit_with_embeddings(family: Estimate, embeddings: Sequence[Table], threads: int = 1) -> Fit:
    return family.fit(threads, family.hmms.with_embeddings(embeddings, SUBSTITUTION_WEIGHT))


def perturbed(embeddings: Sequence[Table], seed: Sequence[int]) -> list[Table]:
    """With random channels added, so that each match's score is off by chance, and doubtful ones may lose."""
    rng = np.random.default_rng(seed)
    return [
        np.hstack([own, rng.normal(0, _NOISE, (len(own), _NOISE_CHANNELS))], dtype=np.float32) for own in embeddings
    ]
