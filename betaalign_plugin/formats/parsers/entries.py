"""Formats that list one record after another: FASTQ, PIR, and the flat files of GenBank, EMBL and UniProt."""

import re
from collections.abc import Iterable, Iterator
from io import StringIO, TextIOBase
from itertools import chain
from typing import TextIO, cast

from Bio import SeqIO
from Bio.SeqIO.QualityIO import FastqGeneralIterator

from betaalign_plugin.errors import InputError, LimitError, located, record_label
from betaalign_plugin.formats.letters import Row, check_skippable, row_of
from betaalign_plugin.formats.limits import Limits
from betaalign_plugin.formats.text import single_spaced, without_blank_lines

_DECLARED_LENGTH = re.compile(r"(?<!\d)(\d{1,12}) +(?:bp|aa|rc)\b", re.IGNORECASE)
_SEQUENCE = re.compile(r"^(?:ORIGIN|SQ   ).*\n", re.MULTILINE)
_END = re.compile(r"^//[ \t]*\n", re.MULTILINE)
_NAMING = re.compile(r"^(?:LOCUS|DEFINITION|ACCESSION|VERSION|ID|AC|SV|DE) .*\n(?: {12}.*\n)*", re.MULTILINE)
_UNIPROT = re.compile(r"ID +\S+ +(?:Reviewed|Unreviewed|STANDARD|PRELIMINARY);.* AA\.")


def read_fastq(chunks: Iterable[str], limits: Limits) -> Iterator[Row]:
    lines = _Lines(chunks, limits)
    for header, letters, _ in FastqGeneralIterator(cast(TextIO, lines)):
        lines.held = 0
        yield header, letters


def read_pir(text: str) -> Iterator[Row]:
    for record in SeqIO.parse(StringIO(single_spaced(text)), "pir"):
        yield f"{record.id} {record.description}".strip(), str(record.seq)


def read_flat_file(text: str, first_word: str) -> Iterator[Row]:
    """Biopython gives each header. It would change the letters' case, and cut lines that are indented oddly."""
    starts = re.compile(f"^{first_word} ", re.MULTILINE)
    for position, entry in enumerate(_END.split(without_blank_lines(text))):
        start = starts.search(entry)
        check_skippable(entry[: start.start()] if start else entry)
        if not start:
            continue
        entry = entry[start.start() :]
        first_line = entry.partition("\n")[0]
        with located(record_label(position, name := " ".join(first_line.split()[1:2]))):
            if len(starts.findall(entry)) > 1:
                raise InputError("no '//' line ends it before the next record")
            annotation, *sequence = _SEQUENCE.split(entry, maxsplit=1)
            if not sequence:
                raise InputError("it holds no sequence")
            row = row_of(sequence[0])
            if (declared := _DECLARED_LENGTH.search(first_line)) and int(declared[1]) != len(row):
                raise InputError(f"it declares {int(declared[1]):,} letters but holds {len(row):,}")
        # Its IMGT reader takes all of EMBL too.
        dialect = "genbank" if first_word == "LOCUS" else "swiss" if _UNIPROT.match(first_line) else "imgt"
        ending = {"genbank": "ORIGIN\n//\n", "imgt": "SQ   \n//\n", "swiss": f"AC   {name};\n//\n"}[dialect]
        record = SeqIO.read(StringIO("".join(_NAMING.findall(annotation)) + ending), dialect)
        description = "" if record.description == "<unknown description>" else record.description
        yield f"{record.id} {description}".strip(), row


class _Lines(TextIOBase):
    """Chunks as the file that Biopython's FASTQ parser reads, with a bound on the size of a record."""

    def __init__(self, chunks: Iterable[str], limits: Limits) -> None:
        self._lines = chain.from_iterable(StringIO(without_blank_lines(chunk)) for chunk in chunks)
        self._limit = limits.held_text
        self._previous = ""
        self.held = 0

    def read(self, size: int | None = -1) -> str:
        return ""  # only called to learn that the file holds text

    def readline(self, size: int = -1) -> str:  # type: ignore[override]
        # An empty last record needs its blank quality line back.
        line = self._previous = next(self._lines, "\n" if self._previous.startswith("+") else "")
        self.held += len(line)
        if self.held > self._limit:
            raise LimitError(f"a record has more than {self._limit:,} characters, which is the limit")
        return line
