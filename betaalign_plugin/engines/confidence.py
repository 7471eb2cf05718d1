"""A tiny network that turns the evidence for each column into its probability of being exactly right."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from betaalign_plugin.engines.substitution import Floats
from betaalign_plugin.immutable import immutable


@immutable
class ConfidenceModel:
    tensors: Mapping[str, NDArray[Any]]

    def __call__(self, evidence: NDArray[np.float32]) -> Floats:
        values = evidence
        for layer in ("0", "2"):
            values = np.maximum(values @ self.tensors[f"{layer}.weight"].T + self.tensors[f"{layer}.bias"], 0)
        logits = values @ self.tensors["4.weight"][0] + self.tensors["4.bias"]
        return 0.5 + 0.5 * np.tanh(logits / 2, dtype=np.float64)  # type: ignore[no-any-return]

    def reads(self, count: int) -> bool:
        return self(np.zeros((2, count), np.float32)).shape == (2,)
