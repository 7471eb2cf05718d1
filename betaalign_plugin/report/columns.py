"""What each column holds."""

from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from betaalign_plugin.alignment import Alignment
from betaalign_plugin.alignment.confidence import Floats
from betaalign_plugin.alphabet import Alphabet, Codes
from betaalign_plugin.immutable import immutable

_BARS = "▁▂▃▄▅▆▇█"


@immutable
class Census:
    alphabet: Alphabet
    rows: int
    counts: NDArray[np.int32]  # states by columns, and a last row for all ambiguous letters

    @classmethod
    def of(cls, alignment: Alignment, alphabet: Alphabet) -> Self:
        counts = np.zeros((len(alphabet.states) + 1, alignment.layout.width), np.int32)
        census = cls(alphabet, len(alignment.records), counts)
        for record, columns in zip(alignment.records, alignment.layout.columns, strict=True):
            counts[census.states(record.letters), columns] += 1
        return census

    def states(self, letters: str) -> Codes:
        """For each letter, its row of `counts`."""
        return np.minimum(self.alphabet.encode(letters), len(self.alphabet.states))

    @cached_property
    def depth(self) -> NDArray[np.int32]:
        return np.asarray(self.counts.sum(axis=0, dtype=np.int32))

    @property
    def occupancy(self) -> Floats:
        return self.depth / self.rows

    @property
    def conservation(self) -> Floats:
        """The share of rows that have the column's commonest letter."""
        return np.asarray(self.counts[:-1].max(axis=0) / self.rows)

    def pooled(self, pairs: Floats, columns: slice = slice(None)) -> float | None:
        """The expected share of right pairs in these columns together. None if they hold no pair."""
        weights = self.depth[columns] * (self.depth[columns] - 1.0)
        return float(np.average(np.nan_to_num(pairs[columns]), weights=weights)) if weights.any() else None


def bars(values: Floats, most: int) -> str:
    """Values from 0 to 1 as a line of text, averaged in runs if there are more than `most`. A dot stands for NaN."""
    runs = (run[~np.isnan(run)] for run in np.array_split(values, min(most, len(values))))
    return "".join(_BARS[min(int(run.mean() * len(_BARS)), len(_BARS) - 1)] if len(run) else "·" for run in runs)
