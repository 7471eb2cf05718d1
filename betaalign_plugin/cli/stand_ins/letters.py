"""Read sequences as MAFFT and MUSCLE do, which is more lenient than BetaAlign, and give odd letters back."""

import string
from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import chain, dropwhile
from pathlib import Path

from betaalign_plugin.alignment import Record, View, as_bytes
from betaalign_plugin.alignment.reference import DASH
from betaalign_plugin.alphabet import FOREIGN, NUCLEOTIDE, PROTEIN, Alphabet
from betaalign_plugin.errors import Warn, located, quoted, some
from betaalign_plugin.formats import Limits
from betaalign_plugin.formats.letters import Row
from betaalign_plugin.formats.reading import rows_in
from betaalign_plugin.formats.text import input_name, read_chunks
from betaalign_plugin.immutable import immutable
from betaalign_plugin.prepare.intake import LIMITS

_BASE_SHARE = 0.75  # above which MAFFT sees nucleotides
_ODD = "".join(letter for letter in f"{string.ascii_letters}*" if FOREIGN in NUCLEOTIDE.encode(letter))
_AS_UNKNOWN = str.maketrans(_ODD, "N" * len(_ODD))


def read_rows(path: Path, warn: Warn, limits: Limits = LIMITS) -> list[Row]:
    """An empty file has none."""
    with located(input_name(path)), closing(read_chunks(path, limits)) as chunks:
        head = next(dropwhile(str.isspace, chunks), None)
        return list(rows_in(chain([head], chunks), limits, warn)) if head else []


def guess_alphabet(rows: Sequence[Row]) -> Alphabet:
    """By the share of bases alone, so that no mixture is refused."""
    letters = others = 0
    for _, row in rows:
        own = row.encode().translate(None, b"-*?")
        letters, others = letters + len(own), others + len(own.translate(None, b"ACGTUNacgtun"))
    return NUCLEOTIDE if letters - others > _BASE_SHARE * letters else PROTEIN


def without_stops(rows: Sequence[Row], warn: Warn, advice: str = "") -> list[Row]:
    """A gap takes each one's place, so that aligned rows stay aligned."""
    if stopped := [quoted(header) for header, row in rows if "*" in row]:
        warn(f"'*' was left out of {some(stopped)}{advice}")
    return [(header, row.replace("*", "-")) for header, row in rows]


def alignable(rows: Sequence[Row], alphabet: Alphabet) -> list[Row]:
    """With N for what is no base. Proteins have a meaning for every letter."""
    return [(header, row.translate(_AS_UNKNOWN) if alphabet is NUCLEOTIDE else row) for header, row in rows]


@immutable
class Restored(View):
    """With these records' headers, and their letters too if others were aligned in their place."""

    records: Sequence[Record]
    has_odd_letters: bool

    def headers(self) -> list[str]:
        return [record.header for record in self.records]

    def rows(self, start: int = 0, stop: int | None = None) -> Iterator[str]:
        if not self.has_odd_letters:
            yield from self.whole.rows(start, stop)
            return
        for record, row, kept in zip(self.records, self.whole.rows(), self.residue_scores(), strict=True):
            cells, letters = as_bytes(row).copy(), as_bytes(record.letters)
            cells[cells != DASH] = letters[kept.positions] if kept else letters
            yield cells[start:stop].tobytes().decode()
