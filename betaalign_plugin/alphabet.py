"""The two alphabets, and the integer codes that engines see in place of letters."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from betaalign_plugin.immutable import immutable

Codes = NDArray[np.uint8]
Profile = NDArray[np.float32]  # columns by states, each column summing to 1
FOREIGN = 255


@immutable
class Alphabet:
    name: str
    states: str
    sets: dict[str, str]  # an ambiguity code, and the states that it stands for
    synonyms: dict[str, str]  # a letter, and the state or set that it is scored as

    @cached_property
    def membership(self) -> NDArray[np.float64]:
        """A codes-by-states table: 1 where the code can stand for the state."""
        return np.array(
            [[state in members for state in self.states] for members in [*self.states, *self.sets.values()]], float
        )

    @cached_property
    def shares(self) -> Profile:
        """Each code's even split among its states."""
        return np.asarray(self.membership / self.membership.sum(axis=1, keepdims=True), np.float32)

    def consensus(self, profile: Profile) -> Codes:
        """For each column, the code that points most nearly the same way."""
        directions = self.membership / np.sqrt(self.membership.sum(axis=1, keepdims=True))
        if self.name == PROTEIN.name:  # its sets would blur every varied column
            directions[len(self.states) :] *= 0.5
            directions[-1] *= 0.5
        return np.asarray((profile @ directions.T).argmax(axis=1), np.uint8)

    @cached_property
    def _table(self) -> bytes:
        codes = {letter: code for code, letter in enumerate([*self.states, *self.sets])}
        codes |= {letter: codes[meaning] for letter, meaning in self.synonyms.items()}
        return bytes(codes.get(chr(byte).upper(), FOREIGN) if byte < 128 else FOREIGN for byte in range(256))

    def encode(self, letters: str) -> Codes:
        """One code per letter, in either case; FOREIGN for a letter outside the alphabet."""
        return np.frombuffer(letters.encode("ascii", "replace").translate(self._table), np.uint8)


_AMINO_ACIDS = "ARNDCQEGHILKMFPSTWYV"

NUCLEOTIDE = Alphabet(
    "nucleotide",
    "ACGT",
    {"R": "AG", "Y": "CT", "S": "CG", "W": "AT", "K": "GT", "M": "AC"}
    | {"B": "CGT", "D": "AGT", "H": "ACT", "V": "ACG", "N": "ACGT"},
    {"U": "T", "I": "N", "X": "N", "?": "N"},
)
PROTEIN = Alphabet(
    "protein",
    _AMINO_ACIDS,
    {"B": "DN", "Z": "EQ", "J": "IL", "X": _AMINO_ACIDS},
    {"U": "C", "O": "K", "?": "X", "*": "X"},
)
ALPHABETS = {alphabet.name: alphabet for alphabet in (NUCLEOTIDE, PROTEIN)}
