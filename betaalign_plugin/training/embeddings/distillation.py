"""The small protein encoder's loss: it aligns, copies the encoder on top of ESM-2, and tells natural from shuffled."""

from collections.abc import Sequence
from concurrent.futures import Executor

import numpy as np
import torch
from torch import Tensor, nn

from betaalign_plugin import _kernel
from betaalign_plugin.engines.embeddings.encoder import NATURAL
from betaalign_plugin.engines.substitution import Substitution
from betaalign_plugin.training.embeddings.corpus import Corpus, random_depth
from betaalign_plugin.training.embeddings.fitting import alignment_loss, confusion
from betaalign_plugin.training.embeddings.lessons import Lesson
from betaalign_plugin.training.embeddings.network import Network
from betaalign_plugin.training.embeddings.references import Reference, draw

_PAIRS, _PIECES, _NATURAL, _SHUFFLED = 6, 5, 2, 2  # in a step
_SAME_DEPTH = 0.7  # the chance that both of a pair have about as many relatives
_NATURAL_WEIGHT = 0.03
_ALIGNING, _COPYING, _COMPONENTS = 0.32, 0.73, 32  # chosen on held-out families and folds


def student_loss(
    student: Network,
    copier: nn.Module,
    copying_weight: float,
    corpus: Corpus,
    references: Sequence[Reference],
    substitution: Substitution,
    pool: Executor,
    rng: np.random.Generator,
) -> Tensor:
    """`copier` is the last layer that should give the teacher's embeddings."""
    lessons = []
    for reference in draw(references, _PAIRS, rng):
        depth = random_depth(rng)
        rows = [
            corpus.domain(codes, columns, depth if rng.random() < _SAME_DEPTH else random_depth(rng), rng)
            for codes, columns in reference.pair(rng)
        ]
        lessons.append(Lesson.of_proteins(rows, substitution))
    groups = [
        [row for lesson in lessons for row in lesson.rows],
        [corpus.piece(random_depth(rng), rng) for _ in range(_PIECES)],
        [corpus.piece(0, rng) for _ in range(_NATURAL)],
        [corpus.shuffled(rng) for _ in range(_SHUFFLED)],
    ]
    rows = [row for group in groups for row in group]
    trunk = student.trunk([row.features for row in rows])
    aligned, _, natural, shuffled = student.last(trunk).split(
        [sum(len(row.codes) for row in group) for group in groups]
    )
    targets = torch.from_numpy(np.concatenate([row.targets for row in rows])).float()
    known = ~targets[:, 0].isnan()
    errors = (copier(trunk)[known] - targets[known]).square().mean(dim=0)
    return (  # type: ignore[no-any-return]
        alignment_loss(aligned, lessons, pool)
        + copying_weight * (errors.sum() - errors[NATURAL])
        + _NATURAL_WEIGHT * confusion(natural, shuffled)
    )


@torch.no_grad()
def blend(student: Network, copier: nn.Linear, corpus: Corpus) -> None:
    """Give the student one last layer that scores as both do together, by their principal components.

    The layer that aligns has learned its few families too well, and the one that copies hedges.
    """
    rng, start = np.random.default_rng(0), _kernel.EMBEDDING
    aligning, copying = (torch.column_stack([layer.weight, layer.bias]) for layer in (student.last, copier))
    both = torch.vstack([_ALIGNING**0.5 * aligning[start:], _COPYING**0.5 * copying[start:]])
    trunk = student.trunk([corpus.piece(random_depth(rng), rng).features for _ in range(100)])
    embeddings = nn.functional.linear(trunk, both[:, :-1], both[:, -1])
    components = torch.linalg.eigh(embeddings.T @ embeddings).eigenvectors[:, -_COMPONENTS:]
    last = torch.vstack([aligning[:start], components.T @ both])
    student.last = nn.Linear(trunk.shape[1], len(last))
    student.last.load_state_dict({"weight": last[:, :-1], "bias": last[:, -1]})
