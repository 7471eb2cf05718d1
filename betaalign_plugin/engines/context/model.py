"""Decide whether contexts would help a family, and if so align its pairs with them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from betaalign_plugin.alphabet import NUCLEOTIDE, Alphabet
from betaalign_plugin.engines.context.encoder import LETTER_WEIGHT, NATURAL, Encoder, Table
from betaalign_plugin.engines.context.evidence import EVIDENCE
from betaalign_plugin.engines.context.pairing import FEATURES, is_structured, pairing_features
from betaalign_plugin.engines.family import Estimate, Fit
from betaalign_plugin.engines.judge import Judge
from betaalign_plugin.engines.work import Work

if TYPE_CHECKING:
    from betaalign_plugin.engines.context.language_model import LanguageModel

# In closer families the letters leave little in doubt but the order of indels, which takes the decoder and its trees.
_LEAST_DISTANCE = {"nucleotide": 0.2, "protein": 0.7}


@dataclass(frozen=True, eq=False)
class ContextModel:
    alphabet: Alphabet
    encoder: Encoder
    judge: Judge
    language_model: "LanguageModel | None" = None

    def __post_init__(self) -> None:
        if self.alphabet is NUCLEOTIDE:
            features = FEATURES
        else:
            features = self.language_model.width if self.language_model else len(self.alphabet.states)
        channels = self.encoder(np.zeros((2, features), np.float32)).shape[1]
        if channels % 4 or not NATURAL < channels <= 512 or not self.judge.reads(EVIDENCE):
            raise ValueError("a layer has the wrong shape")

    def fit(self, family: Estimate, known: Sequence[Table | None], threads: int) -> tuple[Fit, list[Table] | None]:
        """The family's fit, and the contexts in it if they apply. `known` has those of rows that were read before."""
        if family.mean_distance < _LEAST_DISTANCE[self.alphabet.name]:
            return family.fit(threads), None
        if self.alphabet is NUCLEOTIDE:
            if not is_structured(plain := family.fit(threads)):
                return plain, None
            contexts = list(map(self.encoder, pairing_features(plain)))
        else:
            unread = [row for row, context in enumerate(known) if context is None]
            read = self._read(family, unread, Work(threads))
            contexts = [read[row] if context is None else context for row, context in enumerate(known)]
            if np.concatenate([context[:, NATURAL] for context in contexts]).mean() < 0:
                return family.fit(threads), None
        return family.fit(threads, family.hmms.in_context(contexts, LETTER_WEIGHT)), contexts

    def _read(self, family: Estimate, rows: list[int], work: Work) -> dict[int, Table]:
        if self.language_model:
            features = self.language_model.features([family.sequences[row] for row in rows], work)
        else:
            features = [family.profiles[row] for row in rows]
        return dict(zip(rows, work.map(lambda table, _: self.encoder(table), features), strict=True))
