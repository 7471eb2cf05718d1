"""The network that turns a sequence's features into residue embeddings. `native/hmm/row.hpp` lists the channels."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from betaalign_plugin import _kernel
from betaalign_plugin.alphabet import Codes, Profile
from betaalign_plugin.engines.substitution import DISTANCES, Substitution

Table = NDArray[np.float32]
DILATIONS = (1, 2, 4, 8, 1, 3, 16, 1, 2, 5)  # of the blocks in turn
NATURAL = _kernel.EMBEDDING - 1  # the channel of the log odds that a residue's surroundings are not random
SUBSTITUTION_WEIGHT = 0.6  # the power to which the family's substitution odds are raised beside the embeddings
# The pair HMM that protein embeddings adjust: its distance, and the weights of short, long, huge and terminal gaps.
EMBEDDED_DISTANCE, EMBEDDED_GAPS = 1.3, np.array([1.26e-2, 1.1e-3, 1.4e-7, 1.4e-4])


def encoder_of(tensors: Mapping[str, NDArray[Any]]) -> _kernel.Encoder:
    return _kernel.Encoder(tensors, DILATIONS)


def protein_hmms(
    sequences: Sequence[Codes], profiles: Sequence[Profile], substitution: Substitution, pairs: ArrayLike | None = None
) -> _kernel.PairHmms:
    """For these pairs, or else for all, ready to be given embeddings."""
    count = math.comb(len(sequences), 2) if pairs is None else np.shape(pairs)[0]
    odds = substitution.odds[[np.searchsorted(DISTANCES, EMBEDDED_DISTANCE)]]
    family = sequences, profiles, odds, np.zeros(count, int), np.tile(EMBEDDED_GAPS, (count, 1))
    return _kernel.PairHmms(*family) if pairs is None else _kernel.PairHmms(*family, pairs)
