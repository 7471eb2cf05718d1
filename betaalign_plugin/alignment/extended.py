"""A reference with rows added to it. The rows come in blocks, so that they need not be in memory together."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from betaalign_plugin.alignment.reference import DASH, Letters, Reference
from betaalign_plugin.alphabet import Alphabet

RELATED_BITS = 10.0
_CELLS = 1 << 22  # laid out at a time
Ints = NDArray[np.intp]


@dataclass(frozen=True, eq=False)
class Block:
    """Added rows. An array with a value for each residue holds the rows end to end."""

    headers: list[str]
    lengths: NDArray[np.int32]
    letters: Letters
    # Paths by residues: 2j + 1 in column j, or 2j if inserted before it. Path 0 is the answer; the rest are samples.
    slots: NDArray[np.int32]
    certainty: NDArray[np.float32]  # the posterior of each residue's slot in the answer
    bits: NDArray[np.float64]  # each row's log-odds of belonging to the family

    @property
    def owners(self) -> Ints:
        return np.repeat(np.arange(len(self.lengths)), self.lengths)

    def insertions(self, path: int = 0) -> tuple[Ints, Ints]:
        """The first residue and the length of each."""
        residues = np.flatnonzero(self.slots[path] & 1 == 0)
        slots, owners = self.slots[path, residues], self.lengths.cumsum().searchsorted(residues, "right")
        firsts = np.flatnonzero(np.diff(slots, prepend=-1) | np.diff(owners, prepend=-1))
        return residues[firsts], np.diff(firsts, append=len(residues))

    def make_room(self, longest: Ints) -> None:
        """Raise a table of the longest insertions, paths by gaps between columns, to cover these rows."""
        for path, slots in enumerate(self.slots):
            firsts, lengths = self.insertions(path)
            np.maximum.at(longest[path], slots[firsts] // 2, lengths)


@dataclass(frozen=True, eq=False)
class Extended:
    reference: Reference
    alphabet: Alphabet
    blocks: Iterable[Block]  # can be read again and again
    longest: Ints  # paths by gaps between columns: the longest insertion there
    keep_length: bool = False  # leave the insertions out

    def layout(self, path: int = 0) -> "Layout":
        return Layout(self.longest[path] * (not self.keep_length), path)

    def confidence(self) -> NDArray[np.float64]:
        """For each column, the mean posterior of its added residues; 1 if it has none."""
        layout = self.layout()
        sums, counts = np.zeros((2, layout.width + 1))
        for block in self.blocks:
            columns = layout.columns(block)
            np.add.at(sums, columns, block.certainty)
            np.add.at(counts, columns, 1)
        return np.where(counts, sums / np.maximum(counts, 1), 1)[:-1]


@dataclass(frozen=True, eq=False)
class Layout:
    """Where the reference's columns and the added residues stand, once insertions have their room."""

    room: Ints  # new columns before each of the reference's, and after its last
    path: int

    @cached_property
    def _starts(self) -> Ints:
        sizes = np.ones(2 * len(self.room) - 1, np.intp)
        sizes[::2] = self.room
        return np.append(0, sizes[:-1].cumsum())

    @property
    def kept(self) -> Ints:
        """The reference's columns."""
        return self._starts[1::2]

    @property
    def width(self) -> int:
        return int(self._starts[-1] + self.room[-1])

    def columns(self, block: Block) -> Ints:
        """Each residue's; `width` if it has no room. Insertions follow their column, or lead up to the first."""
        slots = block.slots[self.path]
        columns: Ints = self._starts[slots]
        firsts, lengths = block.insertions(self.path)
        ranks = np.arange(lengths.sum()) - np.repeat(lengths.cumsum() - lengths, lengths)
        inserted = np.repeat(firsts, lengths) + ranks
        ranks += np.repeat((slots[firsts] == 0) * (self.room[0] - lengths), lengths)
        columns[inserted] = np.where(self.room[slots[inserted] // 2], columns[inserted] + ranks, self.width)
        return columns

    def reference_rows(self, reference: Reference) -> Iterator[Letters]:
        """Tables of a bounded size."""
        for start in range(0, len(reference.letters), self._step):
            rows = reference.letters[start : start + self._step]
            table = np.full((len(rows), self.width), DASH, np.uint8)
            table[:, self.kept] = rows
            yield table

    def added_rows(self, block: Block, marks: Letters, gap: int = DASH) -> Iterator[Letters]:
        """Tables of a bounded size, given a mark for each residue."""
        columns, owners = self.columns(block), block.owners
        for start in range(0, len(block.lengths), self._step):
            residues = slice(*owners.searchsorted([start, start + self._step]))
            table = np.full((min(self._step, len(block.lengths) - start), self.width + 1), gap, np.uint8)
            table[owners[residues] - start, columns[residues]] = marks[residues]
            yield table[:, :-1]

    @property
    def _step(self) -> int:
        return max(_CELLS // self.width, 1)
