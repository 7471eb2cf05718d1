"""Rows that were added to a reference, in blocks, and the room that they need.

They are placed in a frame, which has the reference's columns and may have more. A residue's slot is 2j + 1 in the
frame's column j, or 2j if it is inserted before that column.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from betaalign_plugin.alignment import Layout
from betaalign_plugin.alignment.confidence import Floats, Singles
from betaalign_plugin.alignment.reference import DASH, Letters
from betaalign_plugin.immutable import immutable

Ints = NDArray[np.intp]
Slots = NDArray[np.int32]
Kind = tuple[int, int | bytes]  # of an insertion: its slot, and its length if it is short, or else its letters
LONG = 10  # residues; shorter insertions of one length at one place are taken to be one event
LIKELY_SHARED = 0.7  # the confidence of a column whose residues were put together, or kept apart, by that rule
_MOST_HELD = 1_000_000  # letters of distinct insertions


@immutable
class Block:
    """An array with a value for each residue holds the rows end to end."""

    headers: Sequence[str]
    lengths: NDArray[np.int32]
    letters: Letters  # with a gap for each base that a codon lacks
    slots: Slots  # paths by residues. Path 0 is the answer, and the rest are samples.
    certainty: Singles
    bits: Floats  # each row's log odds of belonging to the family
    related: NDArray[np.bool_]
    doubts: tuple[Slots, Singles]  # slots where a row has a gap, each with the chance that this is right
    against: Sequence[int] = ()  # the rows that were given on the other strand
    faults: Sequence[str] = ()  # of each row's codons, if it was read as a gene

    @property
    def starts(self) -> Ints:
        return np.append(0, self.lengths.cumsum())

    def residues_before(self, letters: Ints) -> Ints:
        return letters - np.flatnonzero(self.letters == DASH).searchsorted(letters)

    def insertions(self, path: int) -> tuple[Ints, Ints]:
        return runs_of(self.slots[path] & 1 == 0, self.starts, self.slots[path].take)

    def kinds(self, path: int, firsts: Ints, lengths: Ints) -> Iterator[Kind]:
        for slot, first, length in zip(
            self.slots[path, firsts].tolist(), firsts.tolist(), lengths.tolist(), strict=True
        ):
            yield slot, length if length < LONG else self.letters[first : first + length].tobytes().upper()

    def __getstate__(self) -> dict[str, Any]:
        """Along a genome the slots rise evenly, and the certainty is 1."""
        values, repeats = _run_lengths(self.certainty)
        steps = _run_lengths((self.slots - self._ramp(len(self.letters))).ravel())
        return vars(self) | {"slots": (*steps, len(self.slots)), "certainty": (values.astype(np.float16), repeats)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        (steps, spans, paths), (values, repeats), count = state["slots"], state["certainty"], len(state["letters"])
        slots = steps.repeat(spans).reshape(paths, count) + self._ramp(count)
        vars(self).update(state, slots=slots, certainty=values.astype(np.float32).repeat(repeats))

    @staticmethod
    def _ramp(count: int) -> Slots:
        return np.arange(0, 2 * count, 2, dtype=np.int32)


def runs_of(
    chosen: NDArray[np.bool_], starts: NDArray[np.integer], labels: Callable[[Ints], NDArray[Any]] = np.zeros_like
) -> tuple[Ints, Ints]:
    """In rows end to end, the first residue and the length of each run of chosen ones with one row and one label."""
    residues = np.flatnonzero(chosen)
    begins = (np.diff(residues, prepend=-2) > 1) | (starts.take(starts.searchsorted(residues), mode="clip") == residues)
    firsts = np.flatnonzero(begins | (np.diff(labels(residues), prepend=-1) != 0))
    return residues[firsts], np.diff(firsts, append=len(residues))


def _run_lengths(values: NDArray[Any]) -> tuple[NDArray[Any], NDArray[np.int32]]:
    firsts = np.flatnonzero(np.append(len(values) > 0, values[1:] != values[:-1]))
    return values[firsts], np.diff(firsts, append=len(values)).astype(np.int32)


@immutable
class Room:
    """The columns of each slot."""

    sizes: Ints
    trust: Floats  # that what shares them is homologous
    offsets: dict[Kind, Ints] = field(default_factory=dict)  # of each insertion's residues; without, they are packed


class Census:
    """What the rows of one path ask of each slot."""

    def __init__(self, given: NDArray[np.bool_], path: int) -> None:
        self.path, self.given = path, np.zeros(2 * len(given) + 1, bool)
        self.given[1::2] = given
        self.rows = self.longest_row = 0
        self.confidence = np.ones(len(self.given))
        self._longest, self._insertions = self.given.astype(np.intp), np.zeros(len(self.given), np.intp)
        self.kinds = Counter[Kind]()
        self._held = 0

    def add(self, block: Block) -> None:
        slots, (firsts, lengths) = block.slots[self.path], block.insertions(self.path)
        self.rows, self.longest_row = self.rows + len(block.lengths), max(self.longest_row, block.lengths.max())
        np.maximum.at(self._longest, slots[~self.given[slots]], 1)
        np.maximum.at(self._longest, slots[firsts], lengths)
        np.add.at(self._insertions, slots[firsts], 1)
        if self._held <= _MOST_HELD:
            for kind, length in zip(block.kinds(self.path, firsts, lengths), lengths.tolist(), strict=True):
                self._held += length * (kind not in self.kinds)
                self.kinds[kind] += 1
        doubtful = np.flatnonzero((block.certainty < 1) & (slots & 1 == 1))
        for where, right in (block.doubts, (slots[doubtful], block.certainty[doubtful])):
            np.multiply.at(self.confidence, where, right.astype(float))
        if len(firsts):  # an insertion counts once, and not for each of its residues
            sums = np.append(0, block.certainty[slots & 1 == 0].cumsum(dtype=float))[np.append(0, lengths.cumsum())]
            np.multiply.at(self.confidence, slots[firsts], np.clip(np.diff(sums) / lengths, 0, 1))

    def without_insertions(self) -> Room:
        return Room(self.given.astype(np.intp), np.ones(len(self.given)))

    def packed(self) -> Room:
        """The insertions at one place share columns, related or not."""
        return Room(self._longest, np.where(self._insertions > 1, 0.0, 1))

    def arranged(self, align: Callable[[list[str]], Layout], most_columns: int) -> Room | None:
        """With only related insertions sharing columns; None if that takes too many."""
        if self._held > min(_MOST_HELD, 20 * most_columns):
            return None
        sizes, trust = np.where(self._insertions, 0, self._longest), np.where(self._insertions > 1, LIKELY_SHARED, 1)
        offsets, texts = dict[Kind, Ints](), dict[int, list[bytes]]()
        for slot, sign in sorted(self.kinds, key=lambda kind: (kind[0], isinstance(kind[1], bytes), kind[1])):
            if isinstance(sign, bytes):
                texts.setdefault(slot, []).append(sign)
            else:
                offsets[slot, sign] = sizes[slot] + np.arange(sign)
                sizes[slot] += sign
        for slot, own in texts.items():
            layout = align([text.decode() for text in own])
            offsets |= {(slot, text): sizes[slot] + at for text, at in zip(own, layout.columns, strict=True)}
            sizes[slot] += layout.width
            if sizes.sum() > most_columns:
                return None
        return Room(sizes, trust, offsets) if sizes.sum() <= most_columns else None
