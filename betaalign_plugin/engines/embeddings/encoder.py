"""The network that turns a sequence's features into residue embeddings. `native/hmm/row.hpp` lists the channels."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from betaalign_plugin import _kernel

Table = NDArray[np.float32]
DILATIONS = (1, 2, 4, 8, 1, 3, 16, 1, 2, 5)  # of the blocks in turn
NATURAL = _kernel.EMBEDDING - 1  # the channel of the log odds that a letter's surroundings are not random
LETTER_WEIGHT = 0.6  # the power to which the family's substitution odds are raised beside the embeddings


class Encoder:
    """Residual blocks, each a dilated convolution of three letters and a linear layer."""

    def __init__(self, tensors: Mapping[str, NDArray[Any]]) -> None:
        def layer(name: str) -> tuple[Table, Table]:
            return np.ascontiguousarray(tensors[f"{name}.weight"].T, np.float32), np.float32(tensors[f"{name}.bias"])  # type: ignore[return-value]

        self._first, self._last = layer("first"), layer("last")
        self._blocks = [
            (dilation, layer(f"blocks.{number}.wide"), layer(f"blocks.{number}.back"))
            for number, dilation in enumerate(DILATIONS)
            if f"blocks.{number}.wide.weight" in tensors
        ]

    def __call__(self, features: Table) -> Table:
        return self.of_many([features])[0]

    def of_many(self, sequences: Sequence[Table]) -> list[Table]:
        """End to end, since short ones would leave the time to Python."""
        lengths = np.array([len(features) for features in sequences])
        ends, values = lengths.cumsum(), _dense(np.concatenate(sequences), *self._first)
        before = np.arange(len(values)) - np.repeat(ends - lengths, lengths)
        after, window = (
            np.repeat(lengths, lengths) - before - 1,
            np.empty((len(values), 3, values.shape[1]), np.float32),
        )
        for dilation, wide, back in self._blocks:
            normal = _normalised(values)
            window[dilation:, 0], window[:, 1], window[:-dilation, 2] = normal[:-dilation], normal, normal[dilation:]
            window[before < dilation, 0] = window[after < dilation, 2] = 0
            values += _dense(np.maximum(_dense(window.reshape(len(values), -1), *wide), 0), *back)
        return [own.copy() for own in np.split(_dense(_normalised(values), *self._last), ends[:-1])]


def _dense(values: Table, weight: Table, bias: Table) -> Table:
    result = values @ weight
    result += bias
    return result


def _normalised(values: Table) -> Table:
    return values * (np.vecdot(values, values)[:, None] / values.shape[1] + 1e-5) ** -0.5  # type: ignore[no-any-return]
