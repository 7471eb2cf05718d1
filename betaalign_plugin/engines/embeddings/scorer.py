"""Decide whether contexts would help a family, and if so align its pairs with them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from betaalign_plugin.alphabet import NUCLEOTIDE, Alphabet, Codes, Profile
from betaalign_plugin.engines.confidence import ConfidenceModel
from betaalign_plugin.engines.embeddings.encoder import LETTER_WEIGHT, NATURAL, Encoder, Table
from betaalign_plugin.engines.embeddings.evidence import EVIDENCE
from betaalign_plugin.engines.embeddings.pairing import FEATURES, is_structured, pairing_features
from betaalign_plugin.engines.pairwise import Estimate, Fit
from betaalign_plugin.parallel import Work

if TYPE_CHECKING:
    from betaalign_plugin.engines.embeddings.language_model import LanguageModel

# In closer families the letters leave little in doubt but the order of indels, which takes the decoder and its trees.
_LEAST_RNA_DISTANCE, _LEAST_PROTEIN_DISTANCE = 0.2, 0.7
_PROOF, _PROOF_LETTERS = 1.1, 30
_NOISE, _NOISE_CHANNELS = 0.45, 16  # so that a column recurs in samples about as often as it is right


@dataclass(frozen=True, eq=False)
class ContextModel:
    alphabet: Alphabet
    encoder: Encoder
    judge: ConfidenceModel
    language_model: "LanguageModel | None" = None

    def __post_init__(self) -> None:
        if self.alphabet is NUCLEOTIDE:
            features = FEATURES
        else:
            features = self.language_model.width if self.language_model else len(self.alphabet.states)
        channels = self.encoder(np.zeros((2, features), np.float32)).shape[1]
        if channels % 4 or not NATURAL < channels <= 256 or not self.judge.reads(EVIDENCE):
            raise ValueError("a layer has the wrong shape")

    def fit(self, family: Estimate, threads: int) -> tuple[Fit, list[Table]]:
        """The family's fit, and the contexts in it; none where they do not apply."""
        if self.alphabet is NUCLEOTIDE:
            plain = family.fit(threads)
            if family.mean_distance < _LEAST_RNA_DISTANCE or not is_structured(plain):
                return plain, []
            contexts = list(map(self.encoder, pairing_features(plain)))
        elif not (contexts := self.of_remote_proteins(family, Work(threads))):
            return family.fit(threads), []
        return fit_in_context(family, contexts, threads), contexts

    def of_remote_proteins(self, family: Estimate, work: Work, lenience: float = 0) -> list[Table]:
        """The rows' contexts; none if the rows are close, or look like random letters."""
        if family.mean_distance < _LEAST_PROTEIN_DISTANCE:
            return []
        contexts = self.read_proteins(family.sequences, family.profiles, work)
        natural = np.concatenate([context[:, NATURAL] for context in contexts])
        # Short random rows can look natural by chance, while the farther apart rows are, the more contexts can gain.
        least = _PROOF + _PROOF_LETTERS * len(contexts) / len(natural) - min(family.mean_distance, 2)
        return contexts if natural.mean() >= least - lenience else []

    def read_proteins(self, sequences: Sequence[Codes], profiles: Sequence[Profile], work: Work) -> list[Table]:
        if self.language_model:
            return self.language_model.read(sequences, self.encoder, work)
        return list(work.map(lambda profile, _: self.encoder(profile), profiles))


def fit_in_context(family: Estimate, contexts: Sequence[Table], threads: int = 1) -> Fit:
    return family.fit(threads, family.hmms.in_context(contexts, LETTER_WEIGHT))


def perturbed(contexts: Sequence[Table], seed: Sequence[int]) -> list[Table]:
    """With random channels added, so that each match's score is off by chance, and doubtful ones may lose."""
    rng = np.random.default_rng(seed)
    return [np.hstack([own, rng.normal(0, _NOISE, (len(own), _NOISE_CHANNELS))], dtype=np.float32) for own in contexts]
