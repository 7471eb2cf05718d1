"""From a trained encoder to a model: fit its confidence model, validate both, and put them beside a decoder."""

from collections.abc import Mapping, Sequence
from concurrent.futures import Executor
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from betaalign_plugin.alignment import index_of
from betaalign_plugin.alphabet import PROTEIN
from betaalign_plugin.engines.confidence import ConfidenceModel
from betaalign_plugin.engines.embeddings.encoder import encoder_of
from betaalign_plugin.engines.embeddings.evidence import EVIDENCE, evidence_of
from betaalign_plugin.engines.model import Model
from betaalign_plugin.engines.pairwise import Fit, fit_family
from betaalign_plugin.scoring.calibration import auroc, calibration_error
from betaalign_plugin.training.confidence import Cases, fit_confidence_model, new_confidence_model
from betaalign_plugin.training.data import Truth
from betaalign_plugin.training.embeddings.network import Network
from betaalign_plugin.training.embeddings.trials import Trial

_LOOP_WEIGHT = 0.5  # structures say little of which residues belong together near a gap


def assemble(
    decoder: Model,
    networks: Mapping[str, Network],
    for_confidence: Sequence[Trial],
    held_out: Sequence[Trial],
    notes: Mapping[str, Any],
    pool: Executor,
) -> Model:
    """The networks are named as in a model's file, and as the arguments of `Trial.fit`."""
    encoders = {name: encoder_of(network.tensors()) for name, network in networks.items()}

    def tried(trial: Trial) -> tuple[Cases, float]:
        """The columns of its alignment, and its share of right pairs."""
        fit = trial.fit(**encoders)
        right = Truth(fit.sequences, trial.present).holds(index_of(fit.progressive.T).T)
        return Cases(evidence_of(fit)[0], right, _weights(trial, fit)), trial.right_pairs(fit.progressive.T)

    def without_encoder(trial: Trial) -> float:
        fit = fit_family(trial.family.sequences, decoder.substitution)
        return trial.right_pairs(fit.progressive.T[fit.order.argsort()])

    torch.manual_seed(0)
    confidence_model, cases = new_confidence_model(EVIDENCE), [own for own, _ in pool.map(tried, for_confidence)]
    fit_confidence_model(confidence_model, cases, 0.005, np.random.default_rng(0), decay=0.1)
    confidence_tensors = {name: tensor.numpy() for name, tensor in confidence_model.state_dict().items()}

    unseen, pairs = zip(*pool.map(tried, held_out), strict=True)
    evidence, right, _ = map(np.concatenate, zip(*unseen, strict=True))
    confidence = ConfidenceModel(confidence_tensors)(evidence)
    figures: dict[str, Any] = {
        "sp": np.mean(pairs),
        "sp_without": np.mean(list(pool.map(without_encoder, held_out))),
        "calibration_error": calibration_error(confidence, right),
        "auroc": auroc(confidence, right),
    }
    validation = {"draws": len(held_out)} | {name: round(float(figure), 4) for name, figure in figures.items()}
    tensors = dict(decoder.without_embeddings().tensors)
    for role, network in networks.items():
        tensors |= {f"context.{role}.{name}": tensor for name, tensor in network.tensors().items()}
    tensors |= {f"context.judge.{name}": tensor for name, tensor in confidence_tensors.items()}
    return Model(decoder.alphabet, tensors, {**decoder.notes, "context": {**notes, "validation": validation}})


def _weights(trial: Trial, fit: Fit) -> NDArray[np.float32]:
    """For proteins, a column counts in full if all its residues lie in the true alignment's gap-free blocks."""
    outside = np.zeros(len(fit.progressive), bool)
    if fit.substitution.alphabet is PROTEIN:
        near_a_gap = np.convolve(~trial.present.all(axis=0), np.ones(5))[2:-2] > 0
        for true, found in zip(trial.present, fit.progressive.T, strict=True):
            outside[found] |= near_a_gap[true]
    return np.where(outside, _LOOP_WEIGHT, 1).astype(np.float32)
