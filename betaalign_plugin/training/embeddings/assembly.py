"""From a trained encoder to a model: fit its confidence model, validate both, and put them beside a decoder."""

from collections.abc import Mapping, Sequence
from concurrent.futures import Executor
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from betaalign_plugin.alignment import Alignment, Layout, Record, index_of
from betaalign_plugin.alphabet import PROTEIN
from betaalign_plugin.engines.confidence import ConfidenceModel
from betaalign_plugin.engines.embeddings.encoder import Encoder
from betaalign_plugin.engines.embeddings.evidence import EVIDENCE, evidence_of
from betaalign_plugin.engines.embeddings.scorer import fit_with_embeddings
from betaalign_plugin.engines.model import Model
from betaalign_plugin.engines.pairwise import Fit
from betaalign_plugin.scoring import score
from betaalign_plugin.scoring.calibration import auroc, calibration_error
from betaalign_plugin.training.confidence import Cases, fit_confidence_model, new_confidence_model
from betaalign_plugin.training.data import Truth
from betaalign_plugin.training.embeddings.lessons import Lesson
from betaalign_plugin.training.embeddings.network import Network

_FEW_DRAWS = 300  # the confidence model would learn so few by heart, were its weights not held down
_LOOP_WEIGHT = 0.5  # structures say little of which letters belong together near a gap


def assemble(
    decoder: Model,
    network: Network,
    for_confidence: Sequence[Lesson],
    held_out: Sequence[Lesson],
    notes: Mapping[str, Any],
    pool: Executor,
) -> Model:
    encoder = Encoder(network.tensors())

    def tried(lesson: Lesson) -> tuple[Cases, float]:
        """The columns of its alignment, and its share of right pairs."""
        embeddings = list(map(encoder, lesson.by_row(lesson.features.float().numpy())))
        fit = fit_with_embeddings(lesson.family, embeddings)
        right = Truth(fit.sequences, lesson.present).holds(index_of(fit.progressive.T).T)
        return Cases(evidence_of(fit)[0], right, _weights(lesson, fit)), _right_pairs(lesson, fit)

    torch.manual_seed(0)
    confidence_model, decay = new_confidence_model(EVIDENCE), 3 if len(for_confidence) < _FEW_DRAWS else 0.1
    fit_confidence_model(
        confidence_model,
        [cases for cases, _ in pool.map(tried, for_confidence)],
        0.005,
        np.random.default_rng(0),
        decay,
    )
    confidence_tensors = {name: tensor.numpy() for name, tensor in confidence_model.state_dict().items()}

    cases, pairs = zip(*pool.map(tried, held_out), strict=True)
    evidence, right, _ = map(np.concatenate, zip(*cases, strict=True))
    confidence = ConfidenceModel(confidence_tensors)(evidence)
    figures: dict[str, Any] = {
        "sp": np.mean(pairs),
        "sp_without": np.mean([_right_pairs(lesson, lesson.family.fit()) for lesson in held_out]),
        "calibration_error": calibration_error(confidence, right),
        "auroc": auroc(confidence, right),
    }
    validation = {"draws": len(held_out)} | {name: round(float(figure), 4) for name, figure in figures.items()}
    tensors = dict(decoder.without_embeddings().tensors)
    tensors |= {f"context.encoder.{name}": tensor for name, tensor in network.tensors().items()}
    tensors |= {f"context.judge.{name}": tensor for name, tensor in confidence_tensors.items()}
    return Model(decoder.alphabet, tensors, {**decoder.notes, "context": {**notes, "validation": validation}})


def _weights(lesson: Lesson, fit: Fit) -> NDArray[np.float32]:
    """For proteins, a column counts in full if all its letters lie in the true alignment's gap-free blocks."""
    outside = np.zeros(len(fit.progressive), bool)
    if fit.substitution.alphabet is PROTEIN:
        near_a_gap = np.convolve(~lesson.present.all(axis=0), np.ones(5))[2:-2] > 0
        for true, found in zip(lesson.present, fit.progressive.T, strict=True):
            outside[found] |= near_a_gap[true]
    return np.where(outside, _LOOP_WEIGHT, 1).astype(np.float32)


def _right_pairs(lesson: Lesson, fit: Fit) -> float:
    records = [Record(str(row), "X" * length) for row, length in enumerate(lesson.lengths)]
    return score(Alignment(records, Layout.of(fit.progressive.T)), Alignment(records, Layout.of(lesson.present))).sp
