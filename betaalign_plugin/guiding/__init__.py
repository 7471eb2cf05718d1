"""Add sequences to a reference alignment: fit a model to it once, then stream any number of rows through that."""

import pickle
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import IO

import numpy as np

from betaalign_plugin.alignment.extended import RELATED_BITS, Block, Extended
from betaalign_plugin.alignment.reference import Reference
from betaalign_plugin.alphabet import FOREIGN, NUCLEOTIDE, Alphabet
from betaalign_plugin.errors import InputError, LimitError, Warn, ignore, quoted, record_label, require_extra
from betaalign_plugin.formats import Limits, check_letters, infer_alphabet
from betaalign_plugin.formats.letters import Row
from betaalign_plugin.formats.reading import rows_in
from betaalign_plugin.formats.text import read_chunks
from betaalign_plugin.guiding.batch import Batch
from betaalign_plugin.guiding.guide_model import GuideModel
from betaalign_plugin.guiding.placement import place
from betaalign_plugin.guiding.settings import SETTINGS
from betaalign_plugin.guiding.sizes import MAX_LENGTH, longest_sequence, modelled_columns
from betaalign_plugin.parallel import threaded_map

_ANY_NUMBER = Limits(rows=10**15, length=MAX_LENGTH, letters=10**18)
_BATCH_CELLS = 8192  # rows times columns, so that a batch's profiles stay in the cache
_FEWEST_ROWS = 16
_BATCH_LETTERS = 1 << 17
_HELD_BYTES = 32 << 20  # of results, before they go to a temporary file
_SHOWN_NAMES = 5


@dataclass(frozen=True)
class Chunk:
    headers: Sequence[str]
    sequences: Sequence[str]


def alphabet_of(reference: Reference, stated: Alphabet | None = None) -> Alphabet:
    if stated:
        check_letters(reference.records, stated)
    return stated or infer_alphabet(reference.records)


def fit_guide(reference: Reference, alphabet: Alphabet | None = None, seed: int = 0) -> GuideModel:
    require_extra("train", "torch")
    from betaalign_plugin.training.guide.fitting import fit

    return fit(reference, alphabet or alphabet_of(reference), seed)


def stream_rows(path: Path, warn: Warn = ignore) -> Iterator[Row]:
    with closing(read_chunks(path, _ANY_NUMBER)) as text:
        yield from rows_in(text, _ANY_NUMBER, warn)


def checked_chunks(
    rows: Iterable[Row], reference: Reference, alphabet: Alphabet, guess: bool = True
) -> Iterator[Chunk]:
    """Batches of sequences that fit the reference. The first is checked at once, so that no fit is wasted.

    With `guess`, sequences that look like nucleotides are refused for a protein reference.
    """
    chunks = _chunks(rows, len(modelled_columns(reference)), alphabet)
    if not (first := next(chunks, None)):
        raise InputError("there are no sequences to add")
    letters = "".join(first.sequences).upper()
    if guess and alphabet is not NUCLEOTIDE and sum(map(letters.count, "ACGTUN")) >= max(0.95 * len(letters), 12):
        raise InputError("the sequences are nucleotide, but the reference is protein; if not, use --alphabet protein")
    return chain([first], chunks)


@contextmanager
def extend(
    model: GuideModel,
    chunks: Iterable[Chunk],
    *,
    keep_length: bool = False,
    draws: int = 0,
    seed: int = 0,
    threads: int = 1,
) -> Iterator[Extended]:
    """The result lives in a temporary file until the block ends."""

    def placed(number: int, chunk: Chunk) -> Block:
        batch = Batch.of(chunk.sequences, model.alphabet)
        found = place(model, batch, SETTINGS[model.alphabet.name], draws, seed << 32 | number)
        letters = np.frombuffer("".join(chunk.sequences).encode("ascii"), np.uint8)
        slots = np.vstack([found.slots, found.samples])
        return Block(list(chunk.headers), batch.lengths, letters, slots, found.certainty, found.bits)

    # Once glibc has freed a block this large, it keeps its heap between batches, and need not page it in anew for each.
    np.empty(16 << 20, np.uint8)
    longest = np.zeros((1 + draws, model.reference.width + 1), np.intp)
    with SpooledTemporaryFile(_HELD_BYTES) as file:
        spool = _Spool(file)
        for block in threaded_map(lambda job: placed(*job), enumerate(chunks), threads, threads):
            spool.append(block)
            block.make_room(longest)
        yield Extended(model.reference, model.alphabet, spool, longest, keep_length)


def unrelated_note(extended: Extended) -> str | None:
    chosen = _tally(extended, lambda block: block.bits < RELATED_BITS)
    return chosen and f"under {RELATED_BITS:.0f} bits, so unrelated to the reference or too short to tell: {chosen}"


def left_out_note(extended: Extended) -> str | None:
    if not extended.keep_length:
        return None
    residues = sum(int(block.insertions()[1].sum()) for block in extended.blocks)
    chosen = _tally(extended, lambda block: np.bincount(block.owners[block.insertions()[0]]))
    return chosen and f"--keep-length left out {residues:,} inserted residues, which --scores lists, from {chosen}"


def _tally(extended: Extended, choose: Callable[[Block], np.ndarray]) -> str | None:
    count, names = 0, list[str]()
    for block in extended.blocks:
        rows = np.flatnonzero(choose(block))
        count += len(rows)
        names += [quoted(block.headers[row]) for row in rows[: _SHOWN_NAMES - len(names)]]
    more = f", and {count - len(names):,} more" if count > len(names) else ""
    return ", ".join(names) + more if count else None


def _chunks(rows: Iterable[Row], width: int, alphabet: Alphabet) -> Iterator[Chunk]:
    most_rows, limit = max(_BATCH_CELLS // width, _FEWEST_ROWS), longest_sequence(width)
    headers, sequences, longest, done = list[str](), list[str](), 0, 0
    for header, row in rows:
        letters = row.replace("-", "")
        if len(letters) > longest:
            longest = len(letters)
            if longest > limit:
                label = record_label(done + len(headers), header)
                raise LimitError(f"{label}: more than {limit:,} letters, which is the limit for this reference")
        if headers and (len(headers) == most_rows or len(headers) * longest > _BATCH_LETTERS):
            yield _checked(Chunk(headers, sequences), alphabet, done)
            headers, sequences, longest, done = [], [], len(letters), done + len(headers)
        headers.append(header)
        sequences.append(letters)
    if headers:
        yield _checked(Chunk(headers, sequences), alphabet, done)


def _checked(chunk: Chunk, alphabet: Alphabet, before: int) -> Chunk:
    if FOREIGN in alphabet.encode("".join(chunk.sequences)):
        for position, (header, letters) in enumerate(zip(chunk.headers, chunk.sequences, strict=True), before):
            if (place := alphabet.encode(letters).tobytes().find(FOREIGN)) >= 0:
                raise InputError(
                    f"{record_label(position, header)}: {quoted(letters[place])} at position {place + 1:,} "
                    f"is not a {alphabet.name} letter, and the reference is {alphabet.name}"
                )
    return chunk


@dataclass
class _Spool:
    """Blocks in a file that has no name, so only this process's own pickles are ever read."""

    file: IO[bytes]
    offsets: list[int] = field(default_factory=list)

    def append(self, block: Block) -> None:
        self.offsets.append(self.file.seek(0, 2))
        pickle.dump(block, self.file, pickle.HIGHEST_PROTOCOL)

    def __iter__(self) -> Iterator[Block]:
        for offset in self.offsets:
            self.file.seek(offset)
            yield pickle.load(self.file)
