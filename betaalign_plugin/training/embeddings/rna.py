"""The size, data and schedule of the shipped RNA encoder."""

import math
from collections.abc import Callable
from concurrent.futures import Executor
from pathlib import Path

import numpy as np
import torch

from betaalign_plugin.alphabet import NUCLEOTIDE
from betaalign_plugin.engines.embeddings import pairing
from betaalign_plugin.engines.model import Model
from betaalign_plugin.simulation import load_scenario
from betaalign_plugin.training.data import Data, Truth
from betaalign_plugin.training.embeddings.assembly import assemble
from betaalign_plugin.training.embeddings.families import Split, draw_rows
from betaalign_plugin.training.embeddings.fitting import alignment_loss, confusion, descend
from betaalign_plugin.training.embeddings.lessons import Lesson
from betaalign_plugin.training.embeddings.network import Network
from betaalign_plugin.training.embeddings.trials import Trial

_EMBEDDING = 32
_LONGEST = 400  # columns; the few longer families would take most of the time
_LEAST_DISTANCE = 0.15
_FAMILIES, _SIMULATED = 6, 2  # in a step
_NATURAL_WEIGHT = 0.02


def train_rna(decoder: Model, split: Split, cache: Path, pool: Executor, scale: float = 1) -> Model:
    """The encoder learns to align Rfam's families, and to tell them from simulated ones. `scale` shrinks the run."""

    def trials(draw: Callable[[np.random.Generator], Truth], count: int, stream: int) -> list[Trial]:
        def trial(number: int) -> Trial:
            return Trial.of(draw(np.random.default_rng((stream, number))), decoder.substitution)

        drawn = pool.map(trial, range(math.ceil(count * scale)))
        return [one for one in drawn if one.family.mean_distance > _LEAST_DISTANCE]

    short = [alignment for alignment in split.encoder if alignment.layout.width <= _LONGEST]
    simulations = Data(load_scenario("nucleotide"), None)
    real = trials(lambda rng: draw_rows(short, NUCLEOTIDE, range(2, 10), rng), 12_000, 0)
    simulated = trials(lambda rng: simulations.draw([int(rng.integers(2**32))], int(rng.integers(2, 10))), 4000, 3)
    torch.manual_seed(0)
    network = Network(pairing.FEATURES, 96, 6, _EMBEDDING, dropout=0.1)

    def loss(_: int, rng: np.random.Generator) -> torch.Tensor:
        lessons = [Lesson.of_trial(real[number], rng) for number in rng.integers(len(real), size=_FAMILIES)]
        natural = [row.features for lesson in lessons for row in lesson.rows]
        random = [simulated[number].features[0][:150] for number in rng.integers(len(simulated), size=_SIMULATED)]
        aligned, others = network(natural + random).tensor_split([sum(map(len, natural))])
        return alignment_loss(aligned, lessons, pool) + _NATURAL_WEIGHT * confusion(aligned, others)

    descend(network, loss, math.ceil(4000 * scale), rate=3e-3, decay=0.1, checkpoint=cache / "rna.checkpoint")
    for_confidence = trials(lambda rng: draw_rows(split.for_confidence, NUCLEOTIDE, range(2, 17), rng), 900, 1)
    held_out = trials(lambda rng: draw_rows(split.validation, NUCLEOTIDE, range(2, 13), rng), 300, 2)
    return assemble(decoder, {"encoder": network}, for_confidence, held_out, {}, pool)
