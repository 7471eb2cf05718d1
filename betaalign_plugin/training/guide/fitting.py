"""From a reference to a guide model."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
import torch

from betaalign_plugin.alignment.reference import Reference
from betaalign_plugin.alphabet import Alphabet
from betaalign_plugin.engines.model import load_model
from betaalign_plugin.guiding.guide_model import GuideModel
from betaalign_plugin.training.guide.encoders import WarpEncoder
from betaalign_plugin.training.guide.sequences import examples
from betaalign_plugin.training.guide.vae import Vae, train_vae
from betaalign_plugin.training.guide.warps import maximise_elbo, new_encoder, pretrain, warped_columns
from betaalign_plugin.training.guide.weighting import Family


@dataclass(frozen=True)
class Steps:
    vae: int
    pretraining: int
    elbo: int

    @classmethod
    def of(cls, family: Family) -> "Steps":
        """More for a more diverse family, and never by the clock, so that a fit repeats exactly."""
        rows = float(family.weights.sum())
        return cls(min(int(60 + 12 * rows), 400 + int(rows), 1500), min(int(40 + 10 * rows), 200), 20)


def fit(reference: Reference, alphabet: Alphabet, seed: int = 0) -> GuideModel:
    with repeatable(seed):
        family = Family(reference, load_model(alphabet.name).substitution)
        steps = Steps.of(family)
        vae = train_vae(family, steps.vae)
        return exported(reference, family, vae, train_warp(new_encoder(family), vae, family, steps))


def train_warp(encoder: WarpEncoder, vae: Vae, family: Family, steps: Steps) -> WarpEncoder:
    pretrain(encoder, vae, family, steps.pretraining)
    maximise_elbo(encoder, vae, examples(family, vae, 256)[0], steps.elbo)
    return encoder


def exported(reference: Reference, family: Family, vae: Vae, encoder: WarpEncoder) -> GuideModel:
    sequences, truth = examples(family, vae, 64)
    misses = (warped_columns(encoder, vae, sequences) - truth[:, : sequences.codes.shape[1]])[sequences.present]
    tensors = {
        "columns": family.columns,
        "warp_error": np.float32(0.5 + misses.abs().median().item()),
        "relatives.rows": family.relatives,
        "relatives.weights": family.relative_weights,
        "substitution.frequencies": family.substitution.frequencies,
        "substitution.exchange": family.substitution.exchange,
        **{f"vae.{name}": tensor.numpy() for name, tensor in vae.exported().items()},
        **{f"warp.{name}": tensor.numpy() for name, tensor in encoder.state_dict().items()},
    }
    return GuideModel(reference, family.substitution.alphabet, {name: np.array(t) for name, t in tensors.items()})


@contextmanager
def repeatable(seed: int) -> Iterator[None]:
    """Seed torch and keep it to one thread, and give the caller's state back afterwards."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(seed)
            yield
    finally:
        torch.set_num_threads(threads)
