"""Fit the confidence model, which turns the evidence for a column into its probability of being exactly right."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn

from betaalign_plugin import _kernel
from betaalign_plugin.engines.decoder.candidates import EVIDENCE, Evidence, propose
from betaalign_plugin.engines.pairwise import fit_family
from betaalign_plugin.engines.substitution import Substitution
from betaalign_plugin.training.data import Truth

_WIDTH = 48
_MOST_CASES = 150  # of one family
_BATCH = 1024


class Cases(NamedTuple):
    evidence: NDArray[np.float32]
    right: NDArray[np.bool_]
    weights: NDArray[np.float32]


def new_confidence_model(evidence: int = EVIDENCE) -> nn.Sequential:
    """It starts out trusting a column's posterior, so that a model can align before its confidence model is fitted."""
    first, second, last = nn.Linear(evidence, _WIDTH), nn.Linear(_WIDTH, _WIDTH), nn.Linear(_WIDTH, 1)
    posterior = Evidence._fields.index("posterior")
    with torch.no_grad():
        for layer, source, weight, bias in [(first, posterior, 1, 0), (second, 0, 1, 0), (last, 0, 6, -3)]:
            layer.weight[0], layer.bias[0] = 0, bias
            layer.weight[0, source] = weight
    return nn.Sequential(first, nn.ReLU(), second, nn.ReLU(), last)


def cases_of(truth: Truth, substitution: Substitution, network: _kernel.Network, rng: np.random.Generator) -> Cases:
    """A family's proposed columns. The many that hardly any sample holds are thinned out and reweighted."""
    fit = fit_family(truth.sequences, substitution)
    samples = int(2 ** rng.uniform(0, 6)) if rng.random() < 0.15 else None
    candidates = propose(fit, network, samples, 0)
    places = candidates.graph.places[candidates.graph.columns[0]]
    evidence = Evidence(*candidates.evidence.T)
    interest = np.clip(4 * np.maximum(evidence.share, evidence.posterior) + evidence.is_progressive, 0.1, 1)
    kept = rng.random(len(places)) < interest * min(1, _MOST_CASES / interest.sum())
    right = truth.holds(places[kept][:, fit.order.argsort()])
    return Cases(candidates.evidence[kept], right, 1 / interest[kept])


def fit_confidence_model(
    confidence_model: nn.Sequential,
    families: Sequence[Cases],
    rate: float,
    rng: np.random.Generator,
    decay: float = 0.01,
) -> None:
    evidence, right, weights = (torch.from_numpy(np.concatenate(part)) for part in zip(*families, strict=True))
    steps = 200 + 12 * len(right) // _BATCH
    optimiser = torch.optim.AdamW(confidence_model.parameters(), weight_decay=decay)
    for step in range(steps):
        optimiser.param_groups[0]["lr"] = rate * (1 - step / steps)
        batch = torch.from_numpy(rng.integers(len(right), size=_BATCH))
        logits = confidence_model(evidence[batch]).squeeze(-1)
        optimiser.zero_grad()
        nn.functional.binary_cross_entropy_with_logits(logits, right[batch].float(), weights[batch]).backward()
        optimiser.step()
