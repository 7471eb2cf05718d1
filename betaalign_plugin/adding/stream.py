"""Run chunks of sequences through an engine, and hold the result in bounded memory."""

import pickle
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain, islice
from tempfile import SpooledTemporaryFile
from typing import IO, Protocol

import numpy as np
from numpy.typing import NDArray

from betaalign_plugin.adding.chunks import Chunk
from betaalign_plugin.adding.insertions import common_slots, side_by_side, slide_insertions
from betaalign_plugin.alignment import Layout, most_columns
from betaalign_plugin.alignment.blocks import Block, Census, Kind, Room
from betaalign_plugin.alignment.extended import Extended
from betaalign_plugin.alignment.reference import Reference
from betaalign_plugin.alphabet import Alphabet
from betaalign_plugin.errors import Warn, ignore
from betaalign_plugin.parallel import Work, threaded_map

_HELD_BYTES = 32 << 20  # of results, before they go to a temporary file


class Placing(Protocol):
    """An engine that is ready to add to one reference."""

    reference: Reference
    alphabet: Alphabet
    route: str
    turns: bool = False  # the sequences that run against the reference
    given: NDArray[np.bool_]  # which columns of its frame are the reference's
    align_insertions: Callable[[list[str]], Layout] | None  # without it, they are packed

    def place(self, chunk: Chunk, draws: int, work: Work) -> Block: ...


@contextmanager
def extended_by(
    engine: Placing,
    chunks: Iterable[Chunk],
    *,
    keep_length: bool = False,
    draws: int = 0,
    threads: int = 1,
    warn: Warn = ignore,
) -> Iterator[Extended]:
    """The result lives in a temporary file until the block ends."""
    censuses = [Census(engine.given, path) for path in range(1 + draws)]
    first = list(islice(chunks := iter(chunks), threads))
    share = Work(threads // max(len(first), 1))
    with SpooledTemporaryFile(_HELD_BYTES) as file:
        spool = _Spool(file)
        for block in threaded_map(
            lambda chunk: engine.place(chunk, draws, share), chain(first, chunks), len(first), threads
        ):
            spool.append(block)
            for census in censuses:
                census.add(block)
        if engine.align_insertions:
            spool.moves = common_slots(censuses[0], len(engine.alphabet.states))
        if spool.moves:
            censuses[0] = Census(engine.given, 0)
            for block in spool:
                censuses[0].add(block)
        rooms = [census.without_insertions() if keep_length else _room(census, engine, warn) for census in censuses]
        yield Extended(engine.reference, engine.alphabet, spool, list(zip(censuses, rooms, strict=True)))


def _room(census: Census, engine: Placing, warn: Warn) -> Room:
    packed = census.packed()
    if not engine.align_insertions:
        return packed
    most = max(most_columns(census.rows + len(engine.reference.headers), census.longest_row), 2 * packed.sizes.sum())
    arrange = partial(side_by_side, states=len(engine.alphabet.states), align=engine.align_insertions)
    if (room := census.arranged(arrange, most)) is None and not census.path:
        warn(
            "there are too many different insertions to give each its own columns, so those at one place share "
            "columns, related or not; those have a confidence of 0"
        )
    return room or packed


@dataclass
class _Spool:
    """Blocks in a file that has no name, so only this process's own pickles are ever read."""

    file: IO[bytes]
    offsets: list[int] = field(default_factory=list)
    moves: dict[Kind, int] = field(default_factory=dict)  # of insertions, which are made as the blocks are read

    def append(self, block: Block) -> None:
        self.offsets.append(self.file.seek(0, 2))
        pickle.dump(block.headers, self.file, pickle.HIGHEST_PROTOCOL)
        pickle.dump(replace(block, headers=()), self.file, pickle.HIGHEST_PROTOCOL)

    def __iter__(self) -> Iterator[Block]:
        for headers in self.headers():
            block = replace(pickle.load(self.file), headers=headers)
            if self.moves:
                slide_insertions(block, self.moves)
            yield block

    def headers(self) -> Iterator[Sequence[str]]:
        for offset in self.offsets:
            self.file.seek(offset)
            yield pickle.load(self.file)
