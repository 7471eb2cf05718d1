"""Fit an encoder so that the pair HMMs, given its embeddings, make true alignments probable."""

from collections.abc import Callable, Sequence
from concurrent.futures import Executor

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from tqdm import trange

from betaalign_plugin.engines.embeddings.encoder import LETTER_WEIGHT
from betaalign_plugin.training.embeddings.lessons import Lesson
from betaalign_plugin.training.embeddings.network import Network

_LESSONS_PER_STEP = 8


def alignment_loss(network: Network, lessons: Sequence[Lesson], pool: Executor) -> Tensor:
    """Minus the log probability of a pair's true alignment, per letter. The kernel supplies the gradient."""
    features = torch.cat([lesson.features for lesson in lessons])
    embeddings = network(features, [length for lesson in lessons for length in lesson.lengths])
    tables = embeddings.detach().split([len(lesson.features) for lesson in lessons])

    def graded(lesson: Lesson, table: Tensor) -> tuple[float, NDArray[np.float32]]:
        rows = lesson.by_row(table.numpy())
        loss, gradient = lesson.family.hmms.with_embeddings(rows, LETTER_WEIGHT).embedding_loss(lesson.present)
        return loss / (len(rows) - 1), gradient / np.float32(len(rows) - 1)

    losses, gradients = zip(*pool.map(graded, lessons, tables), strict=True)
    slope = (embeddings * torch.from_numpy(np.concatenate(gradients))).sum()
    return (sum(losses) + slope - slope.detach()) / len(embeddings)  # type: ignore[no-any-return]


def some(lessons: Sequence[Lesson], rng: np.random.Generator) -> list[Lesson]:
    return [lessons[number] for number in rng.integers(len(lessons), size=_LESSONS_PER_STEP)]


def descend(network: nn.Module, loss: Callable[[], Tensor], steps: int, rate: float, decay: float) -> None:
    """AdamW with a rate that rises briefly and falls to nothing."""
    optimiser = torch.optim.AdamW(network.parameters(), betas=(0.9, 0.98), weight_decay=decay)
    network.train()
    for step in trange(steps, mininterval=10):
        optimiser.param_groups[0]["lr"] = rate * min((step + 1) / (0.03 * steps + 1), 1 - step / steps)
        optimiser.zero_grad()
        loss().backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1)
        optimiser.step()
    network.eval()
