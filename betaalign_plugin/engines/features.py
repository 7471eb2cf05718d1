"""Named features, as the tables that the networks read."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray


def table_of(features: Sequence[ArrayLike], *shape: int) -> NDArray[np.float32]:
    """Each is broadcast to the shape, and they lie along a last axis. Stored models depend on their order."""
    table = np.empty((*shape, len(features)), np.float32, order="F")
    for place, values in enumerate(features):
        table[..., place] = values
    return table
