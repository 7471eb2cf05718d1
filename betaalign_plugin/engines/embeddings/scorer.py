"""Decide whether embeddings would help a family, and if so align its pairs with them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import TYPE_CHECKING, Self

import numpy as np
from numpy.typing import NDArray

from betaalign_plugin.alphabet import NUCLEOTIDE, PROTEIN, Alphabet, Codes, Profile
from betaalign_plugin.engines.confidence import ConfidenceModel
from betaalign_plugin.engines.embeddings.encoder import LETTER_WEIGHT, NATURAL, Encoder, Table
from betaalign_plugin.engines.embeddings.evidence import EVIDENCE
from betaalign_plugin.engines.embeddings.pairing import FEATURES, is_structured, pairing_features
from betaalign_plugin.engines.pairwise import Estimate, Fit
from betaalign_plugin.engines.rows import Row
from betaalign_plugin.engines.substitution import Ints
from betaalign_plugin.parallel import Work

if TYPE_CHECKING:
    from betaalign_plugin.engines.embeddings.language_model import LanguageModel
    from betaalign_plugin.engines.model import Model

# In closer families the letters leave little in doubt but the order of indels, which takes the decoder and its trees.
_LEAST_RNA_DISTANCE, _LEAST_PROTEIN_DISTANCE = 0.2, 0.7
_LEAST_ORPHAN_DISTANCE = 1.2  # from its nearest relative, for one protein to call for embeddings
# The encoder's log odds of "natural" average -1.3 in simulated families and 0.9 in HOMSTRAD's, each give or take 0.8.
_PROOF, _PROOF_LETTERS, _PROOF_PER_DOUBLING = 0.6, 30, 0.04
_GLANCE_LETTERS, _GLANCE_ERROR = 1000, 0.5  # a first look spares reading the rest of what is clearly random
# Where a pair's own are not estimated: its distance, and the weights of short, long, huge and terminal gaps.
EMBEDDED_DISTANCE, EMBEDDED_GAPS = 1.3, np.array([1.26e-2, 1.1e-3, 1.4e-7, 1.4e-4])
_BATCH_LETTERS = 400  # whose activations stay in the cache
_KEPT_LETTERS = 500_000  # whose embeddings are held for another use
_NOISE, _NOISE_CHANNELS = 0.45, 16  # so that a column recurs in samples about as often as it is right


@dataclass(frozen=True, eq=False)
class EmbeddingModel:
    alphabet: Alphabet
    encoder: Encoder
    confidence_model: ConfidenceModel
    language_model: "LanguageModel | None" = None

    def __post_init__(self) -> None:
        if self.alphabet is NUCLEOTIDE:
            features = FEATURES
        else:
            features = self.language_model.width if self.language_model else len(self.alphabet.states)
        channels = self.encoder(np.zeros((2, features), np.float32)).shape[1]
        if channels % 4 or not NATURAL < channels <= 256 or not self.confidence_model.reads(EVIDENCE):
            raise ValueError("a layer has the wrong shape")

    def fit_rna(self, family: Estimate, threads: int) -> tuple[Fit, list[Table]]:
        """The family's fit, and the embeddings in it; none unless it is remote, and folds."""
        plain = family.fit(threads)
        if family.mean_distance < _LEAST_RNA_DISTANCE or not is_structured(plain):
            return plain, []
        embeddings = list(map(self.encoder, pairing_features(plain)))
        return fit_with_embeddings(family, embeddings, threads), embeddings

    def read_proteins(self, sequences: Sequence[Codes], profiles: Sequence[Profile], work: Work) -> list[Table]:
        if self.language_model:
            return self.language_model.read(sequences, self.encoder, work)
        starts = np.flatnonzero(
            np.diff(np.cumsum([len(own) for own in profiles]) // _BATCH_LETTERS, prepend=-1)
        ).tolist()
        batches = [profiles[start:stop] for start, stop in pairwise([*starts, len(profiles)])]
        return list(chain.from_iterable(work.map(lambda batch, _: self.encoder.of_many(batch), batches)))


class Embedder:
    """The embeddings of one family's proteins."""

    SHORTEST = 30  # residues that the encoder can make something of

    def __init__(self, models: Sequence["Model"], rows: Sequence[Row], work: Work) -> None:
        self._models, self._rows, self._work = models, rows, work
        self._kept: dict[int, Table] = {}
        self._room = _KEPT_LETTERS

    @classmethod
    def of(cls, models: Sequence["Model"], rows: Sequence[Row], work: Work) -> Self | None:
        """Pooled models all have their say among a few rows. Past that, the first with an encoder reads."""
        return (
            cls(models, rows, work)
            if any(model.embedding_model and model.alphabet is PROTEIN for model in models)
            else None
        )

    def with_rows(self, rows: Sequence[Row], work: Work) -> Self:
        """For rows that start with these, and for a short while."""
        longer = type(self)(self._models, rows, work)
        longer._kept = dict(self._kept)
        return longer

    def helps(self, sample: Ints, mean_distance: float, farthest_nearest: float, count: int) -> bool:
        """Whether a family of so many proteins is remote, and does not look like random letters."""
        if mean_distance < _LEAST_PROTEIN_DISTANCE and farthest_nearest < _LEAST_ORPHAN_DISTANCE:
            return False
        # Short random rows can look natural by chance. The more rows and the farther apart, the more there is to gain.
        length = np.mean([len(self._rows[row]) for row in sample])
        least = (
            _PROOF + _PROOF_LETTERS / length - _PROOF_PER_DOUBLING * math.log2(min(count, 256)) - min(mean_distance, 2)
        )
        glance = sample[: math.ceil(_GLANCE_LETTERS / length)]
        return bool(self._naturalness(glance) >= least - _GLANCE_ERROR and self._naturalness(sample) >= least)

    def _naturalness(self, rows: Ints) -> float:
        return float(np.concatenate([embedding[:, NATURAL] for embedding in self.of_rows(rows)]).mean())

    def knows(self, rows: Ints) -> NDArray[np.bool_]:
        """Which of these it has read already."""
        return np.array([row in self._kept for row in rows.tolist()])

    def of_rows(self, rows: Ints) -> list[Table]:
        missing = [row for row in rows.tolist() if row not in self._kept]
        fresh = dict(zip(missing, self._read(self._first, missing), strict=True))
        for row, embedding in fresh.items():
            if len(embedding) <= self._room:
                self._kept[row], self._room = embedding, self._room - len(embedding)
        return [fresh[row] if row in fresh else self._kept[row] for row in rows.tolist()]

    def of_profiles(self, rows: Ints, profiles: Sequence[Profile]) -> list[Table]:
        """A language model reads only sequences."""
        return self.of_rows(rows) if self._first.weights else self._read(self._first, rows.tolist(), profiles)

    def by_model(self, rows: Ints) -> list[list[Table]]:
        return [
            self.of_rows(rows) if model is self._first else self._read(model, rows.tolist()) for model in self._models
        ]

    @property
    def _first(self) -> "Model":
        return next(model for model in self._models if model.embedding_model)

    def _read(self, model: "Model", rows: Sequence[int], profiles: Sequence[Profile] = ()) -> list[Table]:
        if not (model.embedding_model and rows):
            return []
        sequences = [self._rows[row].codes for row in rows]
        profiles = profiles or [model.substitution.shares[codes] for codes in sequences]
        return model.embedding_model.read_proteins(sequences, profiles, self._work)


def fit_with_embeddings(family: Estimate, embeddings: Sequence[Table], threads: int = 1) -> Fit:
    return family.fit(threads, family.hmms.with_embeddings(embeddings, LETTER_WEIGHT))


def perturbed(embeddings: Sequence[Table], seed: Sequence[int]) -> list[Table]:
    """With random channels added, so that each match's score is off by chance, and doubtful ones may lose."""
    rng = np.random.default_rng(seed)
    return [
        np.hstack([own, rng.normal(0, _NOISE, (len(own), _NOISE_CHANNELS))], dtype=np.float32) for own in embeddings
    ]
