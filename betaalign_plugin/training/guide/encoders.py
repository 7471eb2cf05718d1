"""The warp's variational encoders: from a sequence to a latent, and from the latent to a CPAB field."""

import torch
from torch import Tensor, nn

from betaalign_plugin.guiding.batch import UNKNOWN
from betaalign_plugin.training.guide.layers import Gaussian, one_hot, perceptron
from betaalign_plugin.training.guide.sequences import Sequences
from betaalign_plugin.training.guide.weighting import Family

_HIDDEN, _LATENT = 64, 16
_MOTIF = 11  # residues that the attention's convolution sees
_PLACE_GAIN = 20.0


class Flattened(nn.Module):
    """The features of the basic model: the sequence's residues, stretched to the reference's width."""

    def __init__(self, family: Family) -> None:
        super().__init__()
        self.states, self.width, self.size = family.states, family.width, _HIDDEN
        self.layer = nn.Linear(family.states * family.width, _HIDDEN)

    def forward(self, sequences: Sequences, _predicted: Tensor | None) -> Tensor:
        residues = one_hot(sequences.stretched(self.width), self.states).flatten(1)
        return torch.relu(self.layer(residues / self.width**0.5))


class LightAttention(nn.Module):
    """The feature Psi: a convolution of the sequence attends to one of the VAE's prediction.

    The values also carry their place, and the filters start as motifs of the reference. So from the first step, Psi
    says where in the sequence each motif lies.
    """

    def __init__(self, family: Family) -> None:
        super().__init__()
        channels = 8 if family.width < 64 else 32
        self.size = 2 * channels + 1
        filled = 1 - family.gaps
        core = torch.nonzero(filled >= filled.max().clamp(max=0.5))[:, 0]
        centres = ((torch.arange(channels) + 0.5) / channels * len(core)).long()
        scores = nn.functional.pad((family.profile / family.background[:, None]).log()[:, core], (_MOTIF // 2,) * 2)
        self.motifs = nn.Parameter(scores[:, centres + torch.arange(_MOTIF)[:, None]].transpose(0, 1).contiguous())
        self.values = nn.Linear(family.states + 1, channels)
        self.values.weight.data *= 0.1
        self.place = nn.Parameter(torch.full((channels,), _PLACE_GAIN))
        self.offset = nn.Parameter(-_PLACE_GAIN * (filled.cumsum(dim=0)[core[centres]] - 0.5) / filled.sum())
        self.register_buffer("length", filled.sum().clamp(min=1))

    def forward(self, sequences: Sequences, predicted: Tensor) -> Tensor:
        width, states = predicted.shape[2], self.motifs.shape[1]
        residues = one_hot(nn.functional.pad(sequences.codes, (_MOTIF // 2,) * 2, value=UNKNOWN), states)
        attention = nn.functional.conv1d(residues, self.motifs.permute(2, 1, 0))
        attention = attention.masked_fill(~sequences.present[:, None], -1e4).softmax(dim=2)

        # Padding repeats the last residue's column, so that it cannot change the maximum.
        positions = torch.arange(sequences.codes.shape[1]).minimum(sequences.lengths - 1)
        columns = (2 * positions + 1) * width // (2 * sequences.lengths)
        values = self.values.weight @ predicted.gather(2, columns[:, None].expand(-1, states + 1, -1))
        values = values + self.values.bias[:, None]
        pooled = (attention * (values + sequences.places[:, None] * self.place[:, None])).sum(dim=2) + self.offset
        stretch = (sequences.lengths / self.get_buffer("length")).log()
        return torch.tanh(torch.cat([pooled, values.amax(dim=2), 5 * stretch], dim=1) / 4) * 4


class WarpEncoder(nn.Module):
    def __init__(self, features: Flattened | LightAttention, cells: int) -> None:
        super().__init__()
        self.features = features
        self.posterior = perceptron(features.size, _HIDDEN, 2 * _LATENT)
        self.field = perceptron(_LATENT, _HIDDEN, cells + 1)
        for name in ("weight", "bias"):  # start from the identity
            self.get_parameter(f"field.2.{name}").data.zero_()
        self.register_buffer("speed", torch.tensor(0.05))

    def encode(self, sequences: Sequences, predicted: Tensor | None = None) -> Gaussian:
        return Gaussian.of(self.posterior(self.features(sequences, predicted)))

    def velocities(self, latent: Tensor) -> Tensor:
        return self.field(latent) * self.get_buffer("speed")  # type: ignore[no-any-return]
