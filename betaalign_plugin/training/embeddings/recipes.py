"""The sizes, data and schedules of the three shipped encoders."""

import math
from collections.abc import Sequence
from concurrent.futures import Executor
from copy import deepcopy
from pathlib import Path

import numpy as np
import torch
from torch import nn

from betaalign_plugin.alphabet import PROTEIN, Codes
from betaalign_plugin.engines.embeddings import pairing
from betaalign_plugin.engines.embeddings.esm_files import ESM2
from betaalign_plugin.engines.model import Model
from betaalign_plugin.training.data import Data
from betaalign_plugin.training.embeddings.assembly import assemble
from betaalign_plugin.training.embeddings.distillation import Corpus
from betaalign_plugin.training.embeddings.families import Split
from betaalign_plugin.training.embeddings.fitting import alignment_loss, descend, some
from betaalign_plugin.training.embeddings.lessons import Lesson, Source, through
from betaalign_plugin.training.embeddings.network import Network

_PROTEIN_EMBEDDING, _RNA_EMBEDDING = 64, 32
_LONGEST_RNA = 400  # columns; the few longer families would take most of the time


class Recipe:
    """`scale` shrinks every count of draws and steps. Pieces of the `natural` proteins make the families untidy."""

    def __init__(self, decoder: Model, data: Data, natural: Sequence[Codes], pool: Executor, scale: float = 1) -> None:
        self._decoder, self._pool, self._scale = decoder, pool, scale
        self._split, self._source = Split.of(data), Source(decoder.substitution, natural, pool)
        self._rng = np.random.default_rng(0)
        torch.manual_seed(0)

    def rna(self) -> Model:
        short = [alignment for alignment in self._split.encoder if alignment.layout.width <= _LONGEST_RNA]
        lessons = _apart(self._source.lessons(short, self._count(7000), range(2, 7), 0), 0.15)
        network = Network(pairing.FEATURES, 96, 6, _RNA_EMBEDDING, dropout=0.1)
        descend(network, lambda: self._loss(network, lessons), self._count(3000), rate=4e-3, decay=0.1)
        for_confidence, held_out = (_apart(drawn, 0.15) for drawn in self._unseen(900, 300))
        return assemble(self._decoder, network, for_confidence, held_out, {}, self._pool)

    def on_language_model(self, size: str, cache: Path) -> tuple[Model, Corpus]:
        """The model, and what its encoder says of the proteins that it learned from."""
        from betaalign_plugin.engines.embeddings.language_model import LanguageModel

        language_model = LanguageModel(ESM2[size].locate(), "cpu", torch.bfloat16)
        drawn = self._source.lessons(self._split.encoder, self._count(1200), range(2, 4), 0)
        lessons, for_confidence, held_out = (
            through(language_model, one, cache) for one in (drawn, *self._unseen(160, 60))
        )
        network = Network(language_model.width, 128, 1, _PROTEIN_EMBEDDING, dropout=0.25)
        descend(network, lambda: self._loss(network, lessons), self._count(500), rate=1.5e-3, decay=0.3)
        with torch.no_grad():
            embeddings = torch.cat([network(lesson.features, lesson.lengths).half() for lesson in lessons])
        notes = {"language_model": size}
        model = assemble(self._decoder, network, for_confidence, held_out, notes, self._pool)
        return model, Corpus([codes for lesson in lessons for codes in lesson.family.sequences], embeddings)

    def distilled(self, corpus: Corpus) -> Model:
        """The student first copies the teacher. Then it learns to align, while a second head goes on copying."""
        student, rng = Network(len(PROTEIN.states), 96, 7, _PROTEIN_EMBEDDING, dropout=0.05), self._rng
        descend(student, lambda: corpus.loss(student, student.last, 16, rng), self._count(1500), rate=4e-3, decay=0.05)
        lessons = self._source.lessons(self._split.encoder, self._count(2500), range(2, 5), 3)
        head = deepcopy(student.last)

        def loss() -> torch.Tensor:
            return self._loss(student, lessons) + 0.1 * corpus.loss(student, head, 8, rng)

        descend(nn.ModuleList([student, head]), loss, self._count(600), rate=1.2e-3, decay=0.05)
        return assemble(self._decoder, student, *self._unseen(500, 200), {}, self._pool)

    def _count(self, full: int) -> int:
        return math.ceil(full * self._scale)

    def _loss(self, network: Network, lessons: Sequence[Lesson]) -> torch.Tensor:
        return alignment_loss(network, some(lessons, self._rng), self._pool)

    def _unseen(self, for_confidence: int, held_out: int) -> tuple[list[Lesson], list[Lesson]]:
        return (
            self._source.lessons(self._split.for_confidence, self._count(for_confidence), range(2, 17), 1),
            self._source.lessons(self._split.validation, self._count(held_out), range(2, 13), 2),
        )


def _apart(lessons: Sequence[Lesson], distance: float) -> list[Lesson]:
    return [lesson for lesson in lessons if lesson.family.mean_distance > distance]
