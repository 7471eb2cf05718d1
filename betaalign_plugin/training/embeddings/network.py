"""The encoder in torch. `native/encoder/encoder.hpp` is the one that aligns; a test holds them together."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from betaalign_plugin import _kernel
from betaalign_plugin.engines.embeddings.encoder import DILATIONS, NATURAL

_MASKS = 61


class Network(nn.Module):
    def __init__(self, features: int, width: int, blocks: int, embedding: int, dropout: float = 0) -> None:
        super().__init__()
        self.first = nn.Linear(features, width)
        self.blocks = nn.ModuleList(_Block(width, dilation) for dilation in DILATIONS[:blocks])
        self.last = nn.Linear(width, _kernel.EMBEDDING + embedding)
        self.dropout = dropout
        with torch.no_grad():  # it starts out changing little, and taking every sequence for natural
            self.last.weight *= 0.2
            self.last.weight[: _kernel.EMBEDDING] = self.last.bias[:] = 0
            self.last.bias[NATURAL] = 1

    @classmethod
    def of(cls, tensors: Mapping[str, NDArray[Any]]) -> Self:
        (width, features), blocks = tensors["first.weight"].shape, sum(name.endswith("wide.bias") for name in tensors)
        network = cls(features, width, blocks, len(tensors["last.bias"]) - _kernel.EMBEDDING)
        network.load_state_dict({name: torch.tensor(tensor) for name, tensor in tensors.items()})
        return network

    def trunk(self, sequences: Sequence[NDArray[Any]]) -> Tensor:
        """From each one's features. The residues of all sequences stand in one table."""
        features = torch.from_numpy(np.concatenate(sequences)).float()
        sizes = torch.tensor([len(table) for table in sequences])
        after = sizes.cumsum(0).repeat_interleave(sizes) - 1 - torch.arange(len(features))
        before = sizes.repeat_interleave(sizes) - 1 - after
        values = self.first(self._dropped(features))
        for block in self.blocks:
            values = values + self._dropped(block(values, before[:, None], after[:, None]))
        return _normalised(values)

    def forward(self, sequences: Sequence[NDArray[Any]]) -> Tensor:
        return self.last(self.trunk(sequences))  # type: ignore[no-any-return]

    def _dropped(self, values: Tensor) -> Tensor:
        """Dropout with a few masks that residues take in turn, since a CPU is slow to draw one for each."""
        if not (self.training and self.dropout) or values.shape[1] < 64:
            return values
        masks = nn.functional.dropout(values.new_ones(_MASKS, values.shape[1]), self.dropout)
        return values * masks[torch.arange(len(values)) % _MASKS]

    def tensors(self) -> dict[str, NDArray[np.float16]]:
        return {name: tensor.half().numpy() for name, tensor in self.state_dict().items()}


class _Block(nn.Module):
    def __init__(self, width: int, dilation: int) -> None:
        super().__init__()
        self.dilation = dilation
        self.wide, self.back = nn.Linear(3 * width, width), nn.Linear(width, width)
        with torch.no_grad():
            self.back.weight *= 0.3

    def forward(self, values: Tensor, before: Tensor, after: Tensor) -> Tensor:
        normal, step = _normalised(values), self.dilation
        window = [normal.roll(step, 0) * (before >= step), normal, normal.roll(-step, 0) * (after >= step)]
        return self.back(self.wide(torch.cat(window, dim=1)).relu())  # type: ignore[no-any-return]


def _normalised(values: Tensor) -> Tensor:
    return nn.functional.rms_norm(values, values.shape[-1:], eps=1e-5)
