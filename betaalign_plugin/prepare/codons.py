"""Coding sequences: read as codons, aligned as residues, and written as codons again."""

from collections.abc import Sequence
from enum import StrEnum
from functools import cached_property
from itertools import product
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from betaalign_plugin.alignment import Alignment, Layout, Record
from betaalign_plugin.alignment.confidence import Floats, Singles
from betaalign_plugin.alignment.reference import DASH, Letters
from betaalign_plugin.alphabet import NUCLEOTIDE, Codes
from betaalign_plugin.errors import InputError
from betaalign_plugin.immutable import immutable
from betaalign_plugin.prepare.frameshifts import find_phases
from betaalign_plugin.prepare.readings import Phases, in_frame, jumps_of, places_of

Codons = NDArray[np.uint16]  # each a number made of three nucleotide codes, which may be ambiguous
_CODES = len(NUCLEOTIDE.membership)
_DIGITS = np.array([_CODES**2, _CODES, 1], np.uint16)
_STOP = "*"
_FULL_LENGTH = 0.9  # of the median, from which a record's ends are taken for the gene's


def codons_of(bases: Codes) -> Codons:
    return np.asarray(bases.reshape(-1, 3) @ _DIGITS)


def letters_of(codons: Codons) -> str:
    letters = np.frombuffer("".join([*NUCLEOTIDE.states, *NUCLEOTIDE.sets]).encode(), np.uint8)
    return str(letters[codons[:, None] // _DIGITS % _CODES].tobytes().decode())


_ATG, _TNN, _TAN, _NNN = codons_of(NUCLEOTIDE.encode("ATGTNNTANNNN"))


def genetic_code_numbers() -> list[int]:
    from Bio.Data.CodonTable import unambiguous_dna_by_id

    return list(unambiguous_dna_by_id)


@immutable
class GeneticCode:
    number: int
    meanings: str  # of AAA, AAC, AAG and so on
    ends: NDArray[np.bool_]  # which of those may end a gene: in a few codes, some that have a meaning inside it
    starts: Codons
    completes_stops: bool  # whether a poly-A tail makes TAA of a final T or TA, as in mitochondria

    @classmethod
    def numbered(cls, number: int) -> Self:
        """By its number at the NCBI."""
        from Bio.Data.CodonTable import unambiguous_dna_by_id as tables

        table, codons = tables[number], ["".join(bases) for bases in product(NUCLEOTIDE.states, repeat=3)]
        meanings = "".join(table.forward_table.get(codon, _STOP) for codon in codons)
        starts = codons_of(
            NUCLEOTIDE.encode("".join([*table.start_codons, "GTG"]))
        )  # bacteria are often read by code 1
        completes_stops = "Mitochondrial" in table.names[0] and "TAA" in table.stop_codons
        return cls(number, meanings, np.isin(codons, table.stop_codons), starts, completes_stops)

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

    def translated(self, bases: Letters) -> Letters:
        """Of rows in frame, with a gap for three gaps, and X for a codon that lacks a base."""
        codes = NUCLEOTIDE.encode(bases.tobytes().replace(b"-", b"N").decode())
        gaps = (bases == DASH).reshape(-1, 3)
        letters = np.where(gaps.any(axis=1), np.uint8(ord("X")), self.letters[codons_of(codes)])
        return np.where(gaps.all(axis=1), np.uint8(DASH), letters).reshape(*bases.shape[:-1], -1)

    def stops(self, codons: Codons) -> NDArray[np.bool_]:
        return np.asarray(self.letters[codons] == ord(_STOP))


class Kind(StrEnum):
    FRAMESHIFT = "frameshift"
    INNER_STOP = "inner stop"
    PARTIAL_CODON = "partial codon"
    INCOMPLETE_STOP = "incomplete stop"


class Fault(NamedTuple):
    position: int  # of a base in its record, from 1
    kind: Kind


@immutable
class Genes:
    """Each of its lists has an entry for each record."""

    records: Sequence[Record]
    code: GeneticCode
    phases: Sequence[Phases]  # of each base: its position in its codon, from 0 to 2

    @classmethod
    def read(cls, records: Sequence[Record], code: GeneticCode, trusted: int = 0) -> Self:
        """Finds the frames. The first `trusted` records are a reference, in frame from their first letter."""
        bases = [NUCLEOTIDE.encode(record.letters) for record in records]
        genes = cls(records, code, find_phases(bases, code.meanings, trusted))
        if not any(map(len, genes.codons)):
            raise InputError("no record has any codon but a stop")
        return genes

    @classmethod
    def of_frames(cls, records: Sequence[Record], code: GeneticCode, frames: Sequence[Sequence[Sequence[int]]]) -> Self:
        """From stored `frames`. A record without any is in frame."""
        phases = [in_frame(len(record.letters)) for record in records]
        for own, changes in zip(phases, frames, strict=False):
            for base, phase in changes:
                own[base:] = in_frame(len(own) - base, -phase)
        return cls(records, code, phases)

    @property
    def frames(self) -> list[list[tuple[int, int]]]:
        """The bases at which the frame is not the one before, or at first the usual one, each with its phase."""
        changes = (jumps_of(np.append(np.uint8(2), own)) - 1 for own in self.phases)
        return [
            [(base, int(own[base])) for base in bases.tolist()] for own, bases in zip(self.phases, changes, strict=True)
        ]

    @cached_property
    def places(self) -> list[NDArray[np.int32]]:
        """Of each base: three times its codon's number, plus its phase. A final stop comes after `codons`."""
        return list(map(places_of, self.phases))

    @cached_property
    def codons(self) -> list[Codons]:
        """As they are aligned: with ATG for any start, NNN for an inner stop, and no final stop."""
        genes = [np.where(self.code.stops(own), _NNN, own) for own in self._before_stop]
        firsts = {row: own[0] for row, own in enumerate(genes) if len(own) and self._is_full_length[row]}
        starting = [row for row, codon in firsts.items() if codon in self.code.starts]
        has_methionine = any(self.code.letters[firsts[row]] == ord("M") for row in starting)
        if has_methionine and 2 * len(starting) > len(firsts):  # or else these are pieces of genes
            for row in starting:
                genes[row][0] = _ATG
        return genes

    @cached_property
    def proteins(self) -> list[Record]:
        return [
            Record(record.header, self.code.letters[codons].tobytes().decode())
            for record, codons in zip(self.records, self.codons, strict=True)
        ]

    @cached_property
    def faults(self) -> list[list[Fault]]:
        """In the order of the bases."""
        return list(map(self._faults_of, range(len(self.records))))

    def faults_texts(self) -> list[str]:
        """For the column of `--scores`."""
        return ["; ".join(f"{kind} at {position}" for position, kind in own) for own in self.faults]

    def spread(
        self, layout: Layout, confidence: Floats | None = None, certainty: Sequence[Singles] | None = None
    ) -> Alignment:
        """From an alignment of the proteins: three columns for each of its own, and three more for any final stops."""
        columns = [
            (3 * np.append(own, layout.width)[places // 3] + places % 3).astype(np.int32)
            for own, places in zip(layout.columns, self.places, strict=True)
        ]
        width = layout.width + any(len(own) and own[-1] >= 3 * layout.width for own in columns)
        if confidence is not None:  # the stops are as sure as the column before them
            confidence = np.append(confidence, confidence[-1])[:width].repeat(3)
        if certainty is not None:
            certainty = [
                np.append(own, np.float32(1))[places // 3] for own, places in zip(certainty, self.places, strict=True)
            ]
        return Alignment(self.records, Layout(columns, 3 * width), confidence, certainty)

    @cached_property
    def _is_full_length(self) -> NDArray[np.bool_]:
        lengths = np.array([len(record.letters) for record in self.records])
        return np.asarray(lengths >= _FULL_LENGTH * np.sort(lengths)[len(lengths) // 2])

    @cached_property
    def _before_stop(self) -> list[Codons]:
        """The codons but for a final stop, with N for the bases that they lack."""
        genes = []
        for record, places, is_full_length in zip(self.records, self.places, self._is_full_length, strict=True):
            count = places[-1] // 3 + 1 if len(places) else 0
            bases = np.full(3 * count, _CODES - 1, np.uint8)
            bases[places] = NUCLEOTIDE.encode(record.letters)
            codons = codons_of(bases)
            may_be_completed = self.code.completes_stops and is_full_length and count and places[-1] % 3 < 2
            has_stop = count and (self.code.is_end(codons[-1]) or (may_be_completed and codons[-1] in (_TNN, _TAN)))
            genes.append(codons[:-1] if has_stop else codons)
        return genes

    def _faults_of(self, row: int) -> list[Fault]:
        phases, places, codons = self.phases[row], self.places[row], self._before_stop[row]
        stops = places.searchsorted(3 * np.flatnonzero(self.code.stops(codons)))
        faults = [Fault(base + 1, Kind.INNER_STOP) for base in stops.tolist()]
        faults += [Fault(base + 1, Kind.FRAMESHIFT) for base in jumps_of(phases).tolist()]
        if len(phases) and phases[0]:
            faults.append(Fault(1, Kind.PARTIAL_CODON))
        if len(phases) and phases[-1] < 2:
            last = places[-1] // 3
            kind = Kind.PARTIAL_CODON if last < len(codons) else Kind.INCOMPLETE_STOP
            faults.append(Fault(int(places.searchsorted(3 * last)) + 1, kind))
        return sorted(set(faults))
