"""Fit an encoder so that the pair HMMs, given its embeddings, make true alignments probable."""

from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from tqdm import trange

from betaalign_plugin.engines.embeddings.encoder import NATURAL, SUBSTITUTION_WEIGHT
from betaalign_plugin.formats import binary_output
from betaalign_plugin.training.embeddings.lessons import Lesson

_WARM_UP, _COOL_DOWN = 0.02, 0.7  # shares of the steps
_MOMENTUM = 0.95
_QUINTIC = 3.4445, -4.775, 2.0315  # Jordan et al. 2024


def alignment_loss(embeddings: Tensor, lessons: Sequence[Lesson], pool: Executor) -> Tensor:
    """Per residue, for the rows of the lessons end to end. The kernel supplies the gradient."""
    tables = iter(embeddings.detach().split([len(row.codes) for lesson in lessons for row in lesson.rows]))

    def graded(lesson: Lesson, rows: Sequence[NDArray[np.float32]]) -> tuple[float, NDArray[np.float32]]:
        hmms = lesson.hmms.with_embeddings(rows, SUBSTITUTION_WEIGHT)
        loss, gradient = hmms.embedding_loss([row.columns for row in lesson.rows], lesson.tilt)
        return loss / (len(rows) - 1), gradient / np.float32(len(rows) - 1)

    by_lesson = [[next(tables).numpy() for _ in lesson.rows] for lesson in lessons]
    losses, gradients = zip(*pool.map(graded, lessons, by_lesson), strict=True)
    slope = (embeddings * torch.from_numpy(np.concatenate(gradients))).sum()
    return (sum(losses) + slope - slope.detach()) / len(embeddings)


def confusion(natural: Tensor, random: Tensor) -> Tensor:
    """The cross-entropy of telling these embeddings apart by their channel for that."""
    return nn.functional.softplus(random[:, NATURAL]).mean() + nn.functional.softplus(-natural[:, NATURAL]).mean()


def descend(
    network: nn.Module,
    loss: Callable[[int, np.random.Generator], Tensor],
    steps: int,
    rate: float,
    decay: float,
    checkpoint: Path | None = None,
) -> None:
    """Muon for the blocks' matrices and AdamW for the rest, at a rate that rises briefly and falls to nothing."""
    matrices = [tensor for name, tensor in network.named_parameters() if "blocks" in name and tensor.ndim == 2]
    others = [tensor for tensor in network.parameters() if all(tensor is not matrix for matrix in matrices)]
    adam = torch.optim.AdamW(others, betas=(0.9, 0.98), weight_decay=decay)
    momenta, first = [torch.zeros_like(matrix) for matrix in matrices], 0
    if checkpoint and checkpoint.exists():
        first, weights, moments, momenta = torch.load(checkpoint, weights_only=True)
        network.load_state_dict(weights)
        adam.load_state_dict(moments)
    network.train()
    for step in trange(first, steps, mininterval=30, disable=not checkpoint):
        now = adam.param_groups[0]["lr"] = rate * min(
            (step + 1) / (_WARM_UP * steps + 1), 1, (1 - step / steps) / _COOL_DOWN
        )
        torch.manual_seed(step)
        network.zero_grad()
        loss(step, np.random.default_rng(step)).backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1)
        adam.step()
        with torch.no_grad():
            for matrix, momentum in zip(matrices, momenta, strict=True):
                assert matrix.grad is not None
                momentum.lerp_(matrix.grad, 1 - _MOMENTUM)
                direction = _orthogonalised(matrix.grad.lerp(momentum, _MOMENTUM))
                matrix.mul_(1 - now * decay).sub_(direction, alpha=now * 0.2 * max(matrix.shape) ** 0.5)
        if checkpoint and ((step + 1) % 200 == 0 or step + 1 == steps):
            with binary_output(checkpoint) as stream:
                torch.save((step + 1, network.state_dict(), adam.state_dict(), momenta), stream)
    network.eval()


def _orthogonalised(matrix: Tensor) -> Tensor:
    """By Newton-Schulz. `torch.optim.Muon` does it in bfloat16, which without hardware takes longer than the step."""
    a, b, c = _QUINTIC
    matrix = matrix / (matrix.norm() + 1e-7)
    for _ in range(5):
        gram = matrix @ matrix.T
        matrix = torch.addmm(matrix, torch.addmm(gram, gram, gram, beta=b, alpha=c), matrix, beta=a)
    return matrix
