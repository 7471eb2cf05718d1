"""A reference with rows added to it. The rows come in blocks, so that they need not be in memory together."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import pairwise, repeat
from typing import NamedTuple, Protocol

import numpy as np

from betaalign_plugin.alignment.blocks import Block, Census, Ints, Room, runs_of
from betaalign_plugin.alignment.confidence import ColumnScores, Floats, ResidueScores, Singles, Tally
from betaalign_plugin.alignment.markup import Markup
from betaalign_plugin.alignment.reference import DASH, Letters, Reference
from betaalign_plugin.alphabet import Alphabet
from betaalign_plugin.immutable import immutable

_CELLS = 1 << 22  # laid out at a time


class Blocks(Protocol):
    """They can be read again and again."""

    def __iter__(self) -> Iterator[Block]: ...
    def headers(self) -> Iterator[Sequence[str]]:
        """Of each, without reading the rest."""


class Insertion(NamedTuple):
    """Residues outside the reference's columns."""

    row: int  # in its block
    start: int  # in the sequence
    after: int  # the reference's columns before it
    letters: str


@immutable
class Extended:
    """`AlignedRows`, of which the reference's come first."""

    reference: Reference
    alphabet: Alphabet
    blocks: Blocks
    paths: Sequence[tuple[Census, Room]]  # this alignment's, and then those of its samples

    def samples(self) -> Iterator["Extended"]:
        return (replace(self, paths=[path]) for path in self.paths[1:])

    @cached_property
    def width(self) -> int:
        return int(self._room.sizes.sum())

    @property
    def markup(self) -> list[Markup]:
        lines = list(self.reference.markup)
        if all((line.kind, line.tag) != ("GC", "RF") for line in lines):
            lines.append(Markup("GC", None, "RF", "".join(np.where(self.reference.consensus, "x", "."))))
        return [line.moved(self._given, self.width) for line in lines]

    @cached_property
    def confidence(self) -> Floats:
        """The reference's own rows are taken to be right."""
        return (self._census.confidence * self._room.trust).repeat(self._room.sizes)

    @property
    def scores(self) -> ColumnScores:
        return self._tally.of_columns(len(self.reference.headers) + self._census.rows)

    def headers(self) -> Iterator[str]:
        yield from self.reference.headers
        for headers in self.blocks.headers():
            yield from headers

    def rows(self, start: int = 0, stop: int | None = None) -> Iterator[str]:
        for table in self._tables():
            part = table[:, : self.width][:, start:stop]
            text, width = part.tobytes().decode("ascii"), part.shape[1]
            yield from [text[first : first + width] for first in range(0, len(text), width)]

    def residue_scores(self) -> Iterator[ResidueScores | None]:
        yield from repeat(None, len(self.reference.headers))
        for block in self.blocks:
            written, columns, certainty = self._written(block)
            confidence, positions = self._tally.of_residues(columns, certainty), block.residues_before(written)
            starts, bounds = block.residues_before(block.starts), written.searchsorted(block.starts)
            for start, (first, last) in zip(starts[:-1], pairwise(bounds), strict=True):
                yield ResidueScores(positions[first:last] - start, columns[first:last], confidence[first:last])

    def insertions(self, block: Block) -> Iterator[Insertion]:
        slots, passed = block.slots[0], self._passed
        firsts, lengths = runs_of(
            ~self._census.given.take(slots), block.starts, lambda residues: passed[slots[residues]]
        )
        rows = block.starts.searchsorted(firsts, "right") - 1
        starts = block.residues_before(firsts) - block.residues_before(block.starts)[rows]
        for row, start, first, length in np.transpose([rows, starts, firsts, lengths]).tolist():
            letters = block.letters[first : first + length].tobytes().decode()
            yield Insertion(row, start, int(passed[slots[first]]), letters.replace("-", ""))

    @cached_property
    def _passed(self) -> Ints:
        return self._census.given.cumsum()

    @property
    def _census(self) -> Census:
        return self.paths[0][0]

    @property
    def _room(self) -> Room:
        return self.paths[0][1]

    @cached_property
    def _starts(self) -> Ints:
        """Each slot's first column; the width if it has no room."""
        return np.where(self._room.sizes, self._room.sizes.cumsum() - self._room.sizes, self.width)

    @property
    def _given(self) -> Ints:
        return self._starts[self._census.given]

    @cached_property
    def _tally(self) -> Tally:
        tally = Tally(self.confidence)
        tally.add_sure(self._given, (self.reference.letters != DASH).sum(axis=0))
        for block in self.blocks:
            tally.add(*self._written(block)[1:])
        return tally

    def _written(self, block: Block) -> tuple[Ints, Ints, Singles]:
        """The residues that have room, with their columns and certainty."""
        columns, trust = self._columns(block), np.sqrt(self._room.trust, dtype=np.float32)
        written = np.flatnonzero((columns < self.width) & (block.letters != DASH))
        return written, columns[written], (block.certainty * trust[block.slots[0]])[written]

    def _columns(self, block: Block) -> Ints:
        """Packed insertions follow their column, or lead up to the first."""
        path, room = self._census.path, self._room
        slots = block.slots[path]
        columns: Ints = self._starts.take(slots)
        if not room.sizes[::2].any():
            return columns
        firsts, lengths = block.insertions(path)
        ranks = np.arange(lengths.sum()) - np.repeat(lengths.cumsum() - lengths, lengths)
        inserted = np.repeat(firsts, lengths) + ranks
        if room.offsets and len(firsts):
            columns[inserted] += np.concatenate([room.offsets[kind] for kind in block.kinds(path, firsts, lengths)])
        else:
            columns[inserted] += ranks + np.repeat((slots[firsts] == 0) * (room.sizes[0] - lengths), lengths)
        return columns

    def _tables(self) -> Iterator[Letters]:
        """Of a bounded size, with a last column for what is left out."""
        step, stride = max(_CELLS // self.width, 1), self.width + 1
        for first in range(0, len(self.reference.letters), step):
            rows = self.reference.letters[first : first + step]
            table = np.full((len(rows), stride), DASH, np.uint8)
            table[:, self._given] = rows
            yield table
        for block in self.blocks:
            columns, starts = self._columns(block), block.starts
            for first in range(0, len(block.lengths), step):
                lengths = block.lengths[first : first + step]
                residues = slice(starts[first], starts[first + len(lengths)])
                cells = np.full(len(lengths) * stride, DASH, np.uint8)
                cells[np.arange(0, len(cells), stride).repeat(lengths) + columns[residues]] = block.letters[residues]
                yield cells.reshape(-1, stride)
