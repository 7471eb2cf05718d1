"""Train a warp encoder: first on sequences whose true warp is known, then by its ELBO."""

import torch
from torch import Tensor

from betaalign_plugin.training.guide.cpab import warp
from betaalign_plugin.training.guide.elbo import attention_elbo, basic_elbo, first_latent
from betaalign_plugin.training.guide.encoders import Flattened, LightAttention, WarpEncoder
from betaalign_plugin.training.guide.layers import Gaussian, minimise
from betaalign_plugin.training.guide.sequences import Sequences, examples
from betaalign_plugin.training.guide.vae import Vae
from betaalign_plugin.training.guide.weighting import Family

_BATCH, _ELBO_BATCH = 16, 8
_POINTS = 64  # residues of each sequence that pre-training looks at
_ROUND = 16  # steps whose examples are made at once


def new_encoder(family: Family, attention: bool = True, cells: int | None = None) -> WarpEncoder:
    features = LightAttention(family) if attention else Flattened(family)
    return WarpEncoder(features, cells or min(max(family.width // 3, 2), 48))


def pretrain(encoder: WarpEncoder, vae: Vae, family: Family, steps: int) -> None:
    waiting: list[tuple[Sequences, Tensor]] = []

    def loss() -> Tensor:
        if not waiting:
            sequences, truth = examples(family, vae, _ROUND * _BATCH)
            waiting.extend((sequences[rows], truth[rows]) for rows in torch.randperm(len(truth)).split(_BATCH))
        sequences, truth = waiting.pop()
        picked = (torch.rand(_BATCH, _POINTS) * sequences.lengths).long().minimum(sequences.lengths - 1)
        posterior = _posterior(encoder, vae, sequences)
        places = warp(sequences.places.gather(1, picked), encoder.velocities(posterior.sample()))
        misses = places * vae.width - 0.5 - truth.gather(1, picked)
        return (1 + misses**2).log().mean() + 1e-3 * posterior.divergence().mean()

    minimise(encoder.parameters(), loss, steps, 1e-2)


def maximise_elbo(encoder: WarpEncoder, vae: Vae, sequences: Sequences, steps: int, rate: float = 3e-4) -> None:
    elbo = attention_elbo if isinstance(encoder.features, LightAttention) else basic_elbo

    def loss() -> Tensor:
        return -elbo(vae, encoder, sequences[torch.randint(len(sequences.codes), (_ELBO_BATCH,))]).mean()

    minimise(encoder.parameters(), loss, steps, rate)


@torch.no_grad()
def mean_velocities(encoder: WarpEncoder, vae: Vae, sequences: Sequences) -> Tensor:
    return encoder.velocities(_posterior(encoder, vae, sequences).mean)


def warped_columns(encoder: WarpEncoder, vae: Vae, sequences: Sequences) -> Tensor:
    """Each residue's column under the mean warp, as a real number."""
    return warp(sequences.places, mean_velocities(encoder, vae, sequences)) * vae.width - 0.5


def _posterior(encoder: WarpEncoder, vae: Vae, sequences: Sequences) -> Gaussian:
    if isinstance(encoder.features, Flattened):
        return encoder.encode(sequences)
    return encoder.encode(sequences, vae.decode(first_latent(vae, sequences).mean).exp())
