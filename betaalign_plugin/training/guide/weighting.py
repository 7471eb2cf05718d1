"""A reference as training data: its columns, its weighted rows, and imagined relatives of those."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from betaalign_plugin.alignment.reference import DASH, Reference
from betaalign_plugin.alphabet import Codes
from betaalign_plugin.engines.substitution import Substitution
from betaalign_plugin.guiding.batch import UNKNOWN, Singles, plain_codes
from betaalign_plugin.guiding.guide_model import evolution
from betaalign_plugin.guiding.profile import smoothed
from betaalign_plugin.guiding.relatives import Relatives
from betaalign_plugin.guiding.sizes import modelled_columns

_MOST_ROWS = 4096  # that the VAE learns from
_MOST_RELATIVES = 256
_SAME = {"protein": 0.7, "nucleotide": 0.9}  # rows this identical share one unit of weight
_MOST_REDRAWN = 0.8
_DISTANCE, _PSEUDOCOUNT = 1.0, 5.0  # of the profile that residues are redrawn from


class Family:
    def __init__(self, reference: Reference, substitution: Substitution) -> None:
        alphabet = substitution.alphabet
        self.substitution, self.states = substitution, len(alphabet.states)
        self.columns = modelled_columns(reference)
        filled = np.flatnonzero((reference.letters != DASH)[:, self.columns].any(axis=1))
        residues = reference.letters[filled[_draw(np.ones(len(filled), np.float32), _MOST_ROWS)]][:, self.columns]
        codes = alphabet.encode(residues.tobytes().decode("ascii")).reshape(residues.shape)
        self.rows = np.where(residues == DASH, np.uint8(self.states), plain_codes(codes, alphabet))
        self.weights = sequence_weights(self.rows, self.states, _SAME[alphabet.name])
        self.relatives = self.rows[_draw(self.weights, _MOST_RELATIVES)]
        self.relative_weights = sequence_weights(self.relatives, self.states, _SAME[alphabet.name])

        counts = Relatives(self.relatives, self.relative_weights, self.states).overall
        residues = smoothed(counts.residues, counts.rows, evolution(substitution, _DISTANCE), _PSEUDOCOUNT)[0]
        self.background = torch.tensor(substitution.frequencies, dtype=torch.float32)
        profile = torch.tensor(residues) + 0.01 * self.background[:, None]
        self.profile = profile / profile.sum(dim=0)  # states by columns
        self.gaps = torch.tensor(counts.gaps[0]).clamp(0, 1)
        self._redrawn = torch.multinomial(self.profile.T, 512, replacement=True).T

    @property
    def width(self) -> int:
        return len(self.columns)

    def draw(self, count: int) -> Tensor:
        """Rows, by their weights."""
        return torch.from_numpy(self.rows)[torch.multinomial(torch.from_numpy(self.weights), count, True)].long()

    def mutated(self, rows: Tensor) -> tuple[Tensor, Tensor]:
        """Rows with residues redrawn from their columns' profiles, and the chance that each residue had of that."""
        rates = torch.where(rows == UNKNOWN, 1, _MOST_REDRAWN * torch.rand(len(rows), 1)) * (rows != self.states)
        redrawn = self._redrawn.gather(0, torch.randint(len(self._redrawn), rows.shape))
        return torch.where(torch.rand(rows.shape) < rates, redrawn, rows), rates

    def random_residues(self, *shape: int) -> Tensor:
        return torch.searchsorted(self.background.cumsum(dim=0)[:-1], torch.rand(shape))


def sequence_weights(rows: Codes, states: int, same: float) -> Singles:
    """DeepSequence's weights: one over the number of rows that are nearly the same."""
    matches = np.zeros((len(rows), len(rows)), np.float32)
    for state in range(states):
        has = (rows == state).astype(np.float32)
        matches += has @ has.T
    return (1 / (matches >= same * matches.diagonal()[:, None]).sum(axis=1)).astype(np.float32)  # type: ignore[no-any-return]


def _draw(weights: Singles, most: int) -> NDArray[np.int64]:
    if len(weights) <= most:
        return np.arange(len(weights))
    return np.sort(torch.multinomial(torch.from_numpy(weights), most).numpy())
