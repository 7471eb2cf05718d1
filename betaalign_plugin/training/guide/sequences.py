"""Unaligned sequences for the warp to learn from."""

from typing import Self

import torch
from torch import Tensor

from betaalign_plugin.guiding.batch import UNKNOWN, Batch
from betaalign_plugin.immutable import immutable
from betaalign_plugin.training.guide.vae import LATENT, Vae
from betaalign_plugin.training.guide.weighting import Family

_SAMPLED_SHARE, _FRAGMENT_SHARE = 0.25, 0.05


@immutable
class Sequences:
    """Sequences of at least one residue."""

    codes: Tensor  # sequences by positions, padded with UNKNOWN
    lengths: Tensor  # sequences by 1

    @classmethod
    def of(cls, batch: Batch) -> Self:
        return cls(torch.from_numpy(batch.padded()).long(), torch.from_numpy(batch.lengths).long()[:, None])

    def __getitem__(self, rows: Tensor) -> Self:
        return type(self)(self.codes[rows, : int(self.lengths[rows].max())], self.lengths[rows])

    @property
    def present(self) -> Tensor:
        return torch.arange(self.codes.shape[1]) < self.lengths

    @property
    def places(self) -> Tensor:
        """Each sequence's residues, spread evenly over [0, 1]. The padding lies beyond."""
        return (torch.arange(self.codes.shape[1]) + 0.5) / self.lengths

    def stretched(self, width: int) -> Tensor:
        return self.codes.gather(1, torch.arange(1, 2 * width, 2) * self.lengths // (2 * width))


def examples(family: Family, vae: Vae, count: int) -> tuple[Sequences, Tensor]:
    """Mutated rows and samples of the VAE without their gaps, and each residue's true column."""
    rows, _ = family.mutated(family.draw(count))
    chances = vae.decode(torch.randn(int(_SAMPLED_SHARE * count), LATENT)).exp()
    sampled = (chances.cumsum(dim=1)[:, :-1] < torch.rand(len(chances), 1, family.width)).sum(dim=1)
    rows[: len(sampled)] = sampled

    columns, ends = torch.arange(family.width), torch.rand(2, count, 1) * family.width / 2
    outside = (columns < ends[0]) | (columns >= family.width - ends[1])
    present = (rows != family.states) & ~(outside & (torch.rand(count, 1) < _FRAGMENT_SHARE))
    present[:, 0] |= ~present.any(dim=1)
    lengths = present.sum(dim=1, keepdim=True)
    truth = present.sort(dim=1, descending=True, stable=True).indices[:, : int(lengths.max())]
    codes = rows.gather(1, truth)
    return Sequences(torch.where(present.gather(1, truth) & (codes < family.states), codes, UNKNOWN), lengths), truth
