"""Small families, aligned with an encoder as `align` would."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from betaalign_plugin import _kernel
from betaalign_plugin.alignment import Alignment, Layout, Record
from betaalign_plugin.alphabet import PROTEIN
from betaalign_plugin.engines.embeddings.pairing import AlignedRna, pairing_features
from betaalign_plugin.engines.embeddings.profiles import features_alone
from betaalign_plugin.engines.embeddings.scorer import both_readings, fit_with_embeddings, remote_proteins
from betaalign_plugin.engines.pairwise import Estimate, Fit, estimate_family
from betaalign_plugin.engines.substitution import Substitution
from betaalign_plugin.scoring import score
from betaalign_plugin.training.data import Truth


class Trial(NamedTuple):
    """With the rows in the family's order."""

    family: Estimate
    present: NDArray[np.bool_]  # the true alignment, as rows by columns
    features: Sequence[NDArray[Any]]

    @classmethod
    def of(cls, truth: Truth, substitution: Substitution) -> Self:
        if substitution.alphabet is PROTEIN:
            family = remote_proteins(truth.sequences, substitution)
            return cls(family, truth.present, list(map(features_alone, truth.sequences)))
        family = estimate_family(truth.sequences, substitution)
        features = pairing_features(AlignedRna.of(family.fit(1, family.hmms)))
        return cls(family, truth.present[family.order], [own.astype(np.float16) for own in features])

    def fit(self, encoder: _kernel.Encoder, profile_encoder: _kernel.Encoder | None = None) -> Fit:
        embeddings = encoder([own[:, : encoder.features] for own in self.features], 1)
        if profile_encoder:
            beside = profile_encoder(list(map(features_alone, self.family.sequences)), 1)
            embeddings = list(map(both_readings, beside, embeddings))
        return fit_with_embeddings(self.family, embeddings)

    def right_pairs(self, present: NDArray[np.bool_]) -> float:
        records = [Record(str(row), "X" * len(codes)) for row, codes in enumerate(self.family.sequences)]
        return score(Alignment(records, Layout.of(present)), Alignment(records, Layout.of(self.present))).sp
