"""The paper's four ways to write sequences and alignments as sentences (its sections 1 and A.1.8)."""

from collections.abc import Container, Sequence
from enum import StrEnum
from itertools import chain, product, zip_longest
from string import ascii_letters

from betaalign_plugin.alphabet import Alphabet

DASH = "-"
PIPE = "|"
Sentence = Sequence[str]


class Source(StrEnum):
    """A language of unaligned sequences."""

    CONCAT = "concat"
    CRISSCROSS = "crisscross"

    def write(self, sequences: Sequence[str]) -> list[str]:
        if self is Source.CONCAT:
            return list(PIPE.join(sequences))
        return list(chain.from_iterable(zip_longest(*sequences, fillvalue=DASH)))

    def read(self, sentence: Sentence, rows: int) -> list[str]:
        if self is Source.CONCAT:
            return "".join(sentence).split(PIPE)
        return ["".join(sentence[row::rows]).rstrip(DASH) for row in range(rows)]


class Target(StrEnum):
    """A language of alignments. Both spell the cells column by column: one to a token, or two."""

    SPACES = "spaces"
    PAIRS = "pairs"

    @property
    def cells(self) -> int:
        return 2 if self is Target.PAIRS else 1

    def write(self, rows: Sequence[str]) -> list[str]:
        columns = zip(*rows, strict=True)
        return list(map("".join, columns) if self is Target.PAIRS else chain.from_iterable(columns))

    def read(self, sentence: Sentence, rows: int) -> list[str]:
        """The rows differ in length if the sentence stops inside a column."""
        cells = "".join(sentence)
        return [cells[row::rows] for row in range(rows)]


def dictionaries(source: Source, target: Target, letters: str) -> tuple[list[str], list[str]]:
    """The tokens of both sides. With Spaces they are the same, so that one embedding serves both."""
    mark = PIPE if source is Source.CONCAT else DASH
    if target is Target.PAIRS:
        pairs = [first + second for first, second in product(letters + DASH, repeat=2)]
        return [*letters, mark], [pair for pair in pairs if pair != 2 * DASH]
    joint = list(dict.fromkeys([*letters, DASH, mark]))
    return joint, joint


def spelling(alphabet: Alphabet, tokens: Container[str]) -> dict[int, str]:
    """For `str.translate`: capitals, with a synonym (T for U) in place of a letter that is no token."""
    capitals = {letter: letter.upper() for letter in [*ascii_letters, *alphabet.synonyms]}
    return {ord(key): big if big in tokens else alphabet.synonyms.get(big, big) for key, big in capitals.items()}


def is_valid(rows: Sequence[str], sequences: Sequence[str]) -> bool:
    """The paper's two rules (A.1.10): the rows are equally long, and without their gaps they are the input."""
    return len({len(row) for row in rows}) == 1 and [row.replace(DASH, "") for row in rows] == list(sequences)
