"""Sequences laid end to end, so that no step loops over them in Python."""

from collections.abc import Sequence
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from betaalign_plugin.alphabet import Alphabet, Codes
from betaalign_plugin.immutable import immutable

UNKNOWN = 255  # an ambiguous residue, or none. The code of a gap is the number of states.
Singles = NDArray[np.float32]
Slots = NDArray[np.int32]  # for each residue: 2j + 1 in column j, or 2j if it is inserted before column j


@immutable
class Batch:
    codes: Codes
    lengths: NDArray[np.int32]

    @classmethod
    def of(cls, sequences: Sequence[str], alphabet: Alphabet) -> Self:
        lengths = np.fromiter(map(len, sequences), np.int32, len(sequences))
        return cls(plain_codes(alphabet.encode("".join(sequences)), alphabet), lengths)

    @cached_property
    def owners(self) -> NDArray[np.intp]:
        """Each residue's sequence."""
        return np.repeat(np.arange(len(self.lengths)), self.lengths)

    def padded(self, margin: int = 0) -> Codes:
        """One sequence to a row, with at least `margin` UNKNOWN codes on either side."""
        longest = max(self.lengths.max(), 1)
        rows = np.full((len(self.lengths), longest + 2 * margin), UNKNOWN, np.uint8)
        rows[:, margin : margin + longest][np.arange(longest) < self.lengths[:, None]] = self.codes
        return rows

    def stretched(self, width: int) -> Codes:
        """Each sequence spread evenly over the columns, as the identity warp would have it."""
        positions = np.arange(1, 2 * width, 2) * self.lengths[:, None] // (2 * width)
        return np.take_along_axis(self.padded(), positions, axis=1)

    def aligned(self, slots: Slots, width: int, gap: int) -> Codes:
        """Sequences by columns, without the insertions."""
        rows = np.full((len(self.lengths), 2 * width + 1), gap, np.uint8)
        rows[self.owners, slots] = self.codes
        return rows[:, 1::2]


def plain_codes(codes: Codes, alphabet: Alphabet) -> Codes:
    return np.where(codes < len(alphabet.states), codes, np.uint8(UNKNOWN))
