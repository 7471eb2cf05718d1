"""Coding sequences: read as codons, aligned as residues, and written as codons again."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Self

import numpy as np
from numpy.typing import NDArray

from betaalign_plugin.alignment import Alignment, Layout, Record
from betaalign_plugin.alphabet import NUCLEOTIDE
from betaalign_plugin.errors import InputError, record_label, some

Codons = NDArray[np.uint16]  # each a number made of three nucleotide codes, which may be ambiguous
_CODES = len(NUCLEOTIDE.membership)
_STOP = "*"


def genetic_code_numbers() -> list[int]:
    from Bio.Data.CodonTable import unambiguous_dna_by_id

    return list(unambiguous_dna_by_id)


@dataclass(frozen=True, eq=False)
class GeneticCode:
    number: int
    meanings: str  # of AAA, AAC, AAG and so on
    ends: NDArray[np.bool_]  # which of those may end a gene: in a few codes, some that have a meaning inside it

    @classmethod
    def numbered(cls, number: int) -> Self:
        """By its number at the NCBI."""
        from Bio.Data.CodonTable import unambiguous_dna_by_id as tables

        table, codons = tables[number], ["".join(bases) for bases in product(NUCLEOTIDE.states, repeat=3)]
        meanings = "".join(table.forward_table.get(codon, _STOP) for codon in codons)
        return cls(number, meanings, np.isin(codons, table.stop_codons))

    @cached_property
    def readings(self) -> NDArray[np.bool_]:
        """For each of `Codons`, which of the 64 plain codons it may stand for."""
        bases = NUCLEOTIDE.membership > 0
        return np.kron(np.kron(bases, bases), bases).astype(bool)

    @cached_property
    def letters(self) -> NDArray[np.uint8]:
        """For each of `Codons`, the meaning that all its readings have, or X."""
        meanings = np.frombuffer(self.meanings.encode(), np.uint8)
        first = meanings[self.readings.argmax(axis=1)]
        return np.where((self.readings & (meanings != first[:, None])).any(axis=1), np.uint8(ord("X")), first)

    def is_end(self, codon: int) -> bool:
        return bool(self.ends[self.readings[codon]].all())

    def inner_stops(self, codons: Codons) -> NDArray[np.intp]:
        return np.flatnonzero(self.letters[codons[:-1]] == ord(_STOP))


@dataclass(frozen=True, eq=False)
class Genes:
    records: Sequence[Record]
    code: GeneticCode
    codons: list[Codons]  # per record, without a final stop

    @classmethod
    def read(cls, records: Sequence[Record], code: GeneticCode) -> Self:
        """Raises InputError, naming the records, unless each is a run of whole codons with no stop but at its end."""
        genes = [codons_of(record.letters) for record in records]
        if faults := [
            f"{record_label(row, record.header)} {_fault(record.letters, codons, code)}"
            for row, (record, codons) in enumerate(zip(records, genes, strict=True))
            if len(record.letters) % 3 or len(code.inner_stops(codons))
        ]:
            raise InputError(f"not whole codons of genetic code {code.number}: {some(faults, '; ')}")
        genes = [gene[:-1] if len(gene) and code.is_end(gene[-1]) else gene for gene in genes]
        if not any(map(len, genes)):
            raise InputError("no record has any codon but a stop")
        return cls(records, code, genes)

    @cached_property
    def proteins(self) -> list[Record]:
        return [
            Record(record.header, self.code.letters[codons].tobytes().decode())
            for record, codons in zip(self.records, self.codons, strict=True)
        ]

    def spread(self, layout: Layout, confidence: NDArray[np.float64] | None = None) -> Alignment:
        """From an alignment of the proteins: three columns for each of its own, and three more for any final stops."""
        stopped = [len(record.letters) > 3 * len(own) for record, own in zip(self.records, self.codons, strict=True)]
        columns = [
            (3 * np.append(own, np.full(int(stop), layout.width))[:, None] + np.arange(3)).astype(np.int32).ravel()
            for own, stop in zip(layout.columns, stopped, strict=True)
        ]
        width = layout.width + any(stopped)
        if confidence is not None:  # the stops are as sure as the column before them
            confidence = np.append(confidence, confidence[-1])[:width].repeat(3)
        return Alignment(self.records, Layout(columns, 3 * width), confidence)


def codons_of(letters: str) -> Codons:
    bases = NUCLEOTIDE.encode(letters[: len(letters) // 3 * 3]).reshape(-1, 3)
    return np.asarray(bases @ np.array([_CODES**2, _CODES, 1], np.uint16))


def _fault(letters: str, codons: Codons, code: GeneticCode) -> str:
    stops = 3 * code.inner_stops(codons)
    stop = f"an inner stop, {letters[stops[0] : stops[0] + 3]} at position {stops[0] + 1:,}" if len(stops) else ""
    if len(letters) % 3:
        return f"has a frameshift or a partial codon ({len(letters):,} letters)" + (stop and f" and {stop}")
    return f"has {stop}" + (f", the first of {len(stops):,}" if len(stops) > 1 else "")
