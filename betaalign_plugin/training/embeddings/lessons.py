"""Drawn families with their pair HMMs, and with the features that an encoder reads."""

from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors.torch import load_file, save_file
from torch import Tensor

from betaalign_plugin.alignment import Alignment
from betaalign_plugin.alphabet import NUCLEOTIDE, Codes
from betaalign_plugin.engines.embeddings.pairing import pairing_features
from betaalign_plugin.engines.pairwise import Estimate, estimate_family
from betaalign_plugin.engines.substitution import Substitution
from betaalign_plugin.training.embeddings.families import draw

if TYPE_CHECKING:
    from betaalign_plugin.engines.embeddings.language_model import LanguageModel


@dataclass(frozen=True, eq=False)
class Lesson:
    family: Estimate
    present: NDArray[np.bool_]  # the true alignment, as rows by columns in the family's order
    features: Tensor  # the letters of all rows by the encoder's features

    @property
    def lengths(self) -> list[int]:
        return [len(codes) for codes in self.family.sequences]

    def by_row(self, table: NDArray[np.float32]) -> list[NDArray[np.float32]]:
        return np.split(table, np.cumsum(self.lengths)[:-1])


@dataclass(frozen=True)
class Source:
    substitution: Substitution
    foreign: Sequence[Codes]
    pool: Executor

    def lessons(self, alignments: Sequence[Alignment], count: int, rows: range, seed: int) -> list[Lesson]:
        def lesson(number: int) -> Lesson:
            rng, alphabet = np.random.default_rng((seed, number)), self.substitution.alphabet
            truth = draw(alignments, alphabet, int(rng.integers(rows.start, rows.stop)), self.foreign, rng)
            family = estimate_family(truth.sequences, self.substitution)
            features = pairing_features(family.fit()) if alphabet is NUCLEOTIDE else family.profiles
            return Lesson(family, truth.present[family.order], torch.from_numpy(np.concatenate(features)).bfloat16())

        return list(self.pool.map(lesson, range(count)))


def states_of(sequences: Sequence[Codes], language_model: "LanguageModel") -> list[Tensor]:
    found: dict[int, Tensor] = {}
    for batch in language_model.batches([len(codes) for codes in sequences]):
        found |= dict(zip(batch, language_model.states([sequences[number] for number in batch]), strict=True))
    return [found[number] for number in range(len(sequences))]


def through(language_model: "LanguageModel", lessons: Sequence[Lesson], cache: Path) -> list[Lesson]:
    """The lessons with the language model's states as features. Those are slow to get, so they are kept."""
    sequences = [codes for lesson in lessons for codes in lesson.family.sequences]
    path = cache / f"states-{language_model.width}-{sha256(np.concatenate(sequences).data).hexdigest()[:12]}"
    if not path.exists():
        save_file({"states": torch.cat(states_of(sequences, language_model))}, path)
    tables = load_file(path)["states"].split([len(lesson.features) for lesson in lessons])
    return [Lesson(lesson.family, lesson.present, table) for lesson, table in zip(lessons, tables, strict=True)]
