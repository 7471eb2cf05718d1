"""New sequences, read and checked a few at a time."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from betaalign_plugin.alignment.reference import Reference
from betaalign_plugin.alphabet import FOREIGN, NUCLEOTIDE, Alphabet
from betaalign_plugin.errors import InputError, LimitError, quoted, record_label
from betaalign_plugin.formats import check_letters, infer_alphabet
from betaalign_plugin.formats.letters import Row


class Chunk(NamedTuple):
    first: int  # the number of the rows before it
    headers: Sequence[str]
    sequences: Sequence[str]


class ChunkSize(NamedTuple):
    rows: int
    letters: int  # if each row were as long as the longest
    length: int  # of any sequence
    advice: str = ""  # for a longer one


def alphabet_of(reference: Reference, stated: Alphabet | None = None) -> Alphabet:
    if stated:
        check_letters(reference.records, stated)
    return stated or infer_alphabet(reference.records)


def chunks_of(rows: Iterable[Row], size: ChunkSize, alphabet: Alphabet, guess: bool) -> Iterator[Chunk]:
    """The first is checked at once, so that no work on the reference is wasted.

    With `guess`, sequences that look like nucleotides are refused for a protein reference.
    """
    # Once glibc has freed a block this large, it keeps its heap between chunks, and need not page it in anew for each.
    bytes(30 << 20)
    chunks = (_checked(chunk, alphabet) for chunk in _chunks(rows, size))
    if not (first := next(chunks, None)):
        raise InputError("there are no sequences to add")
    letters = "".join(first.sequences).upper()
    if guess and alphabet is not NUCLEOTIDE and sum(map(letters.count, "ACGTUN")) >= max(0.95 * len(letters), 12):
        raise InputError("the sequences are nucleotide, but the reference is protein; if not, use `alphabet` protein")
    return chain([first], chunks)


def _chunks(rows: Iterable[Row], size: ChunkSize) -> Iterator[Chunk]:
    headers, sequences, longest, done = list[str](), list[str](), 0, 0
    for header, row in rows:
        letters = row.replace("-", "")
        if len(letters) > longest:
            longest = len(letters)
            if longest > size.length:
                label = record_label(done + len(headers), header)
                raise LimitError(f"{label}: more than {size.length:,} letters, which is the limit{size.advice}")
        if headers and (len(headers) == size.rows or len(headers) * longest > size.letters):
            yield Chunk(done, headers, sequences)
            headers, sequences, longest, done = [], [], len(letters), done + len(headers)
        headers.append(header)
        sequences.append(letters)
    if headers:
        yield Chunk(done, headers, sequences)


def _checked(chunk: Chunk, alphabet: Alphabet) -> Chunk:
    if FOREIGN in alphabet.encode("".join(chunk.sequences)):
        for position, (header, letters) in enumerate(zip(chunk.headers, chunk.sequences, strict=True), chunk.first):
            if (place := alphabet.encode(letters).tobytes().find(FOREIGN)) >= 0:
                raise InputError(
                    f"{record_label(position, header)}: {quoted(letters[place])} at position {place + 1:,} "
                    f"is not a {alphabet.name} letter, and the reference is {alphabet.name}"
                    + "; if both are proteins, use `alphabet` protein"
                    * (alphabet is NUCLEOTIDE)
                )
    return chunk
