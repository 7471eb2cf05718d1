"""The prior over aligned rows: a VAE in the style of DeepSequence."""

import torch
from torch import Tensor, nn

from betaalign_plugin.training.guide.layers import Gaussian, minimise, one_hot, perceptron
from betaalign_plugin.training.guide.weighting import Family

_HIDDEN, LATENT = 32, 16
_BATCH, _RATE = 32, 6e-3
_DAMAGED_SHARE = 0.3


class Vae(nn.Module):
    def __init__(self, family: Family) -> None:
        super().__init__()
        self.symbols, self.width = family.states + 1, family.width
        self.encoder = perceptron(self.symbols * self.width, _HIDDEN, _HIDDEN, 2 * LATENT)
        self.decoder = perceptron(LATENT, _HIDDEN, _HIDDEN, self.symbols * self.width)
        gaps = 0.005 + 0.99 * family.gaps
        self.register_buffer("usual", torch.cat([family.profile * (1 - gaps), gaps[None]]).flatten())
        self.get_parameter("decoder.4.bias").data = self.get_buffer("usual").log()
        self.get_parameter("decoder.4.weight").data *= 0.1
        # Each input is a step from the family's mean. Scaled so, wide and narrow families learn at one rate.
        self.gain = 3 / self.width**0.5

    def encode(self, rows: Tensor) -> Gaussian:
        """From rows by symbols by columns."""
        return Gaussian.of(self.encoder((rows.flatten(1) - self.get_buffer("usual")) * self.gain))

    def decode(self, latent: Tensor) -> Tensor:
        """Log-probabilities: rows by symbols by columns."""
        logits: Tensor = self.decoder(latent)
        return logits.view(len(latent), self.symbols, self.width).log_softmax(dim=1)

    def exported(self) -> dict[str, Tensor]:
        """The weights, with the scaling of the input folded into the first layer."""
        tensors = dict(self.state_dict())
        tensors["encoder.0.weight"] = tensors["encoder.0.weight"] * self.gain
        tensors["encoder.0.bias"] = tensors["encoder.0.bias"] - tensors["encoder.0.weight"] @ tensors.pop("usual")
        return tensors


def train_vae(family: Family, steps: int) -> Vae:
    """Maximise the ELBO on mutated rows, so that a few rows stand for their relatives too. The result is frozen."""
    vae = Vae(family)
    profile = nn.functional.pad(family.profile, (0, 0, 0, 1))

    def negative_elbo() -> Tensor:
        rows = family.draw(_BATCH)
        mutated, rates = family.mutated(rows)
        posterior = vae.encode(one_hot(_damaged(mutated, family), vae.symbols))
        # The mean of the mutated rows gives the same gradient as one of them, with less noise.
        expected = torch.lerp(one_hot(rows, vae.symbols), profile, rates[:, None])
        return (posterior.divergence().sum() - (expected * vae.decode(posterior.sample())).sum()) / _BATCH

    minimise(vae.parameters(), negative_elbo, steps, _RATE)
    return vae.requires_grad_(False)


def _damaged(rows: Tensor, family: Family) -> Tensor:
    """Some rows get a stretch of gaps or of random residues, as fragments and misaligned rows have."""
    ends = (torch.rand(2, len(rows), 1) * 3 - 1).sort(dim=0).values * family.width
    columns, kind = torch.arange(family.width), torch.rand(len(rows), 1)
    damage = torch.where(kind < _DAMAGED_SHARE / 3, family.states, family.random_residues(*rows.shape))
    return torch.where((kind < _DAMAGED_SHARE) & (columns >= ends[0]) & (columns < ends[1]), damage, rows)
