"""Decide whether embeddings would help a protein family, and read each of its sequences once."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Self

import numpy as np
from numpy.typing import NDArray

from betaalign_plugin.alphabet import PROTEIN
from betaalign_plugin.engines.embeddings.encoder import Table
from betaalign_plugin.engines.embeddings.scorer import naturalness
from betaalign_plugin.engines.rows import Row
from betaalign_plugin.engines.substitution import Ints
from betaalign_plugin.parallel import Work

if TYPE_CHECKING:
    from betaalign_plugin.engines.model import Model

# In closer families the residues leave little in doubt but the order of indels, which takes the decoder and its trees.
_LEAST_DISTANCE = 0.7
_LEAST_ORPHAN_DISTANCE = 1.2  # from its nearest relative, for one protein to call for embeddings
# The encoder's log odds of "natural" average -1.4 in simulated families and 1.5 in HOMSTRAD's, each give or take 0.8.
_PROOF, _PROOF_RESIDUES, _PROOF_PER_DOUBLING = 0.6, 30, 0.04
_LEAST_PROOF = -0.6  # however remote a family is; no held-out natural one is under -0.3
_GLANCE_RESIDUES, _GLANCE_ERROR = 1000, 0.5  # a first look spares reading the rest of what is clearly random
_KEPT_RESIDUES = 500_000  # whose embeddings are held for another use


class Embedder:
    """The embeddings of one family's proteins."""

    SHORTEST = 30  # residues that the encoder can make something of

    def __init__(self, models: Sequence["Model"], rows: Sequence[Row], work: Work, thorough: bool) -> None:
        """A language model reads only a backbone, unless this is thorough."""
        self._models, self._rows, self._work = models, rows, work
        self._kept: dict[int, Table] = {}
        self._room, self._thorough = _KEPT_RESIDUES, thorough

    @classmethod
    def of(cls, models: Sequence["Model"], rows: Sequence[Row], work: Work, thorough: bool = False) -> Self | None:
        """Pooled models all have their say among a few rows. Past that, the first with an encoder reads."""
        return (
            cls(models, rows, work, thorough)
            if any(model.embedding_model and model.alphabet is PROTEIN for model in models)
            else None
        )

    def with_rows(self, rows: Sequence[Row], work: Work) -> Self:
        """For rows that start with these, and for a short while."""
        longer = type(self)(self._models, rows, work, self._thorough)
        longer._kept = dict(self._kept)
        return longer

    def helps(self, sample: Ints, mean_distance: float, farthest_nearest: float, count: int) -> bool:
        """Whether a family of so many proteins is remote, and does not look like random residues."""
        if mean_distance < _LEAST_DISTANCE and farthest_nearest < _LEAST_ORPHAN_DISTANCE:
            return False
        # Short random rows can look natural by chance. The more rows and the farther apart, the more there is to gain.
        length = np.mean([len(self._rows[row]) for row in sample])
        least = (
            _PROOF + _PROOF_RESIDUES / length - _PROOF_PER_DOUBLING * math.log2(min(count, 256)) - min(mean_distance, 2)
        )
        least = max(least, _LEAST_PROOF)
        glance = sample[: math.ceil(_GLANCE_RESIDUES / length)]
        if naturalness(self.of_rows(glance)) < least - _GLANCE_ERROR:
            return False
        return bool(naturalness(self.of_rows(sample)) >= least)

    def knows(self, rows: Ints) -> NDArray[np.bool_]:
        """Which of these it has read already."""
        return np.array([row in self._kept for row in rows.tolist()])

    def of_rows(self, rows: Ints) -> list[Table]:
        missing = [row for row in rows.tolist() if row not in self._kept]
        fresh = dict(zip(missing, self._read(self._first, missing), strict=True))
        self._keep(fresh)
        return [fresh[row] if row in fresh else self._kept[row] for row in rows.tolist()]

    def of_profiles(self, rows: Ints, features: Sequence[Table]) -> list[Table]:
        """These take the place of what it has read of the rows alone."""
        embeddings = self._read(self._first, rows.tolist(), features, thorough=True)
        self._keep(dict(zip(rows.tolist(), embeddings, strict=True)))
        return embeddings

    def by_model(self, rows: Ints) -> list[list[Table]]:
        return [
            self.of_rows(rows)
            if model is self._first and not model.weights
            else self._read(model, rows.tolist(), thorough=True)
            for model in self._models
        ]

    def _keep(self, embeddings: dict[int, Table]) -> None:
        for row, embedding in embeddings.items():
            if (size := len(embedding) * (row not in self._kept)) <= self._room:
                self._kept[row], self._room = embedding, self._room - size

    @property
    def _first(self) -> "Model":
        return next(model for model in self._models if model.embedding_model)

    def _read(
        self, model: "Model", rows: Sequence[int], features: Sequence[Table] = (), thorough: bool = False
    ) -> list[Table]:
        if not (model.embedding_model and rows):
            return []
        sequences = [self._rows[row].codes for row in rows]
        return model.embedding_model.read_proteins(sequences, features, thorough or self._thorough, self._work)
