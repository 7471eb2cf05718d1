"""Teach the small protein encoder what the encoder on top of ESM-2 says of natural proteins."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from betaalign_plugin.alphabet import PROTEIN, Codes
from betaalign_plugin.engines.embeddings.encoder import NATURAL
from betaalign_plugin.training.embeddings.network import Network

_RANDOM_SHARE = 4  # one sequence in so many is shuffled
_NATURAL_WEIGHT = 0.3


class Corpus:
    """Proteins with the teacher's embedding for each letter."""

    def __init__(self, proteins: Sequence[Codes], embeddings: Tensor) -> None:
        self._embeddings = embeddings
        self._codes = torch.from_numpy(np.concatenate(proteins))
        self._shares = torch.from_numpy(PROTEIN.shares)
        self._lengths = np.array([len(codes) for codes in proteins])
        self._starts = self._lengths.cumsum() - self._lengths

    def loss(self, student: Network, head: nn.Module, count: int, rng: np.random.Generator) -> Tensor:
        """How far `head` is from the teacher on some proteins, and how ill `student` tells them from shuffled ones."""
        chosen = rng.integers(len(self._lengths), size=count)
        lengths, shuffled = self._lengths[chosen], max(count // _RANDOM_SHARE, 1)
        places = [start + np.arange(length) for start, length in zip(self._starts[chosen], lengths, strict=True)]
        # Half of the shuffled ones also lose their composition, as simulated sequences do.
        places[:shuffled] = [
            rng.permutation(own) if number % 2 else rng.integers(len(self._codes), size=len(own))
            for number, own in enumerate(places[:shuffled])
        ]
        letters, first = torch.from_numpy(np.concatenate(places)), lengths[:shuffled].sum()
        trunk = student.trunk(self._shares[self._codes[letters].long()], lengths).float()
        natural, said = student.last(trunk)[:, NATURAL], head(trunk[first:])
        errors = (said - self._embeddings[letters[first:]]).square().mean(dim=0)
        confusion = nn.functional.softplus(natural[:first]).mean() + nn.functional.softplus(-natural[first:]).mean()
        return errors.sum() - errors[NATURAL] + _NATURAL_WEIGHT * confusion  # type: ignore[no-any-return]
