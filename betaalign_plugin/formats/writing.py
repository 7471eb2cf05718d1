"""Alignments, confidences and ensembles as text.

Biopython's writers need the whole alignment as objects, and cut or merge some names, so rows are written here.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from enum import StrEnum
from itertools import chain
from pathlib import Path
from typing import TextIO

import numpy as np
from numpy.typing import NDArray

from betaalign_plugin.alignment import Alignment
from betaalign_plugin.alignment.reference import Letters
from betaalign_plugin.alphabet import PROTEIN, Alphabet
from betaalign_plugin.errors import Warn, ignore
from betaalign_plugin.formats.folders import without_compression
from betaalign_plugin.formats.names import distinct, one_word, quotable, report_changes, split_header

_COLUMN_MAP_TITLE = "column\toriginal\n"
_CLUSTAL_WIDTH = 60
_HELD_CELLS = 1 << 25  # of a format that comes back to each row
_PHYLIP_WIDTH = 4000  # FastTree cuts lines at 5,000 characters
# The letters that each NEXUS data type lacks, and what to declare for those that IQ-TREE lacks too.
_NOT_IN_NEXUS = {"dna": "UX", "rna": "X", "protein": "JOU"}
_EQUATES = {("dna", "U"): "U=T", ("protein", "J"): "J={IL}", ("protein", "O"): "O=K"}
_DASH = ord("-")
_TENTHS = np.frombuffer(b"0123456789*", np.uint8)
_UPPER, _LOWER = (
    np.frombuffer(table, np.uint8)
    for table in (bytes(range(256)).upper(), bytes(range(256)).lower().replace(b"-", b"."))
)


class Format(StrEnum):
    FASTA = "fasta"
    CLUSTAL = "clustal"
    STOCKHOLM = "stockholm"
    PHYLIP = "phylip"
    NEXUS = "nexus"
    A2M = "a2m"

    @classmethod
    def of(cls, path: Path) -> "Format":
        """The format that a file's extension asks for; FASTA for an unknown one."""
        suffix = without_compression(path).suffix.lower()
        return next((format for format, extensions in _EXTENSIONS.items() if suffix in extensions), cls.FASTA)

    @property
    def extension(self) -> str:
        return _EXTENSIONS[self][0]


_EXTENSIONS = {
    Format.FASTA: (".aln",),
    Format.CLUSTAL: (".clw", ".clustal", ".clu"),
    Format.STOCKHOLM: (".sto", ".stockholm", ".stk", ".sth"),
    Format.PHYLIP: (".phy", ".phylip"),
    Format.NEXUS: (".nex", ".nexus", ".nxs"),
    Format.A2M: (".a2m",),
}


def write_fasta(stream: TextIO, rows: Iterable[tuple[str, str]]) -> None:
    """Write pairs of a header and its letters, with or without gaps, on one line each."""
    for header, letters in rows:
        stream.write(f">{header}\n{letters}\n")


def write_alignment(
    stream: TextIO, alignment: Alignment, format: Format, alphabet: Alphabet, warn: Warn = ignore
) -> None:
    match format:
        case Format.FASTA:
            write_fasta(stream, named_rows(alignment))
        case Format.A2M:
            _write_a2m(stream, alignment)
        case Format.CLUSTAL:
            _write_clustal(stream, alignment, warn)
        case Format.STOCKHOLM:
            _write_stockholm(stream, alignment, warn)
        case Format.PHYLIP:
            _write_phylip(stream, alignment, warn)
        case Format.NEXUS:
            _write_nexus(stream, alignment, alphabet, warn)


def write_confidence(stream: TextIO, confidence: NDArray[np.float64]) -> None:
    stream.write("column\tconfidence\n")
    stream.writelines(f"{column}\t{value:.4f}\n" for column, value in enumerate(confidence.tolist(), 1))


def write_column_map(stream: TextIO, originals: Iterable[int]) -> None:
    stream.write(_COLUMN_MAP_TITLE)
    stream.writelines(f"{column}\t{original}\n" for column, original in enumerate(originals, 1))


def is_column_map(path: Path) -> bool:
    with suppress(OSError):
        if path.is_file():
            with path.open(errors="replace") as stream:
                return stream.read(len(_COLUMN_MAP_TITLE)) == _COLUMN_MAP_TITLE
    return False


def write_ensemble(stream: TextIO, samples: Iterable[Iterable[tuple[str, str]]]) -> None:
    """Write MUSCLE5's EFA format, from the named rows of each sample."""
    for number, rows in enumerate(samples, 1):
        stream.write(f"<sample.{number}\n")
        write_fasta(stream, rows)


def named_rows(alignment: Alignment) -> Iterator[tuple[str, str]]:
    return zip(_headers(alignment), alignment.rows(), strict=True)


def is_caseless(letters: Letters) -> NDArray[np.bool_]:
    """Only case marks a letter as inserted in A2M, so a column with one of these is a match column."""
    return np.asarray((letters == ord("*")) | (letters == ord("?")))


def in_a2m_case(letters: Letters, matches: NDArray[np.bool_]) -> Letters:
    return np.where(matches, _UPPER[letters], _LOWER[letters])


def tenths(probabilities: NDArray[np.floating]) -> Letters:
    """As Stockholm's PP lines have them."""
    return np.asarray(_TENTHS[(probabilities * 10 + 0.5).astype(int)])


def stockholm_names(headers: Iterable[str], warn: Warn) -> list[str]:
    given = [split_header(header)[0] for header in headers]
    names = distinct([one_word(name) for name in given])
    report_changes(given, names, "Stockholm", warn)
    return names


def write_stockholm(stream: TextIO, notes: Iterable[str], lines: Iterable[tuple[str, str]], margin: int) -> None:
    """`notes` are whole lines, and `lines` pairs of a label and its columns."""
    stream.write("# STOCKHOLM 1.0\n")
    stream.writelines(notes)
    stream.writelines(f"{label:{margin}}{text}\n" for label, text in lines)
    stream.write("//\n")


def description_notes(described: Iterable[tuple[str, str]]) -> Iterator[str]:
    """Stockholm's lines for pairs of a name and its header."""
    return (f"#=GS {name} DE {text}\n" for name, header in described if (text := split_header(header)[1]))


def _write_a2m(stream: TextIO, alignment: Alignment) -> None:
    depth = np.zeros(alignment.layout.width, np.int64)
    caseless = np.zeros(alignment.layout.width, bool)
    for row in map(_bytes, alignment.rows()):
        depth += row != _DASH
        caseless |= is_caseless(row)
    matches = (2 * depth >= len(alignment.records)) | caseless
    cased = ((header, in_a2m_case(_bytes(row), matches).tobytes().decode()) for header, row in named_rows(alignment))
    write_fasta(stream, cased)


def _write_clustal(stream: TextIO, alignment: Alignment, warn: Warn) -> None:
    names = _padded(_word_names(alignment, "Clustal", warn))
    first = _bytes(next(alignment.rows()).upper())
    conserved = first != _DASH
    for row in alignment.rows():
        conserved &= _bytes(row.upper()) == first
    stars = np.where(conserved, b"*", b" ").tobytes().decode()
    stream.write("CLUSTAL format multiple sequence alignment by BetaAlign\n\n")
    for start, rows in _blocks(alignment, _CLUSTAL_WIDTH):
        stream.write("\n")
        _write_rows(stream, names, rows)
        stream.write(f"{' ' * len(names[0])}{stars[start : start + _CLUSTAL_WIDTH]}\n")


def _blocks(alignment: Alignment, width: int) -> Iterator[tuple[int, Iterable[str]]]:
    """Each block's first column and its rows. Making a row costs more than cutting one, so a few blocks are held."""
    span = width * max(_HELD_CELLS // (width * len(alignment.records)), 1)
    for start in range(0, alignment.layout.width, span):
        if span == width:
            yield start, alignment.rows(start, start + span)
            continue
        held = list(alignment.rows(start, start + span))
        for offset in range(0, len(held[0]), width):
            yield start + offset, [row[offset : offset + width] for row in held]


def _write_stockholm(stream: TextIO, alignment: Alignment, warn: Warn) -> None:
    names, label = stockholm_names(_headers(alignment), warn), "#=GC PP_cons"
    marks = [] if alignment.confidence is None else [(label, tenths(alignment.confidence).tobytes().decode())]
    notes = description_notes(zip(names, _headers(alignment), strict=True))
    lines = chain(zip(names, alignment.rows(), strict=True), marks)
    write_stockholm(stream, notes, lines, max(map(len, [*names, label])) + 2)


def _write_phylip(stream: TextIO, alignment: Alignment, warn: Warn) -> None:
    stream.write(f"{len(alignment.records)} {alignment.layout.width}\n")
    names = _padded(_word_names(alignment, "PHYLIP", warn))
    for start, rows in _blocks(alignment, _PHYLIP_WIDTH):
        if start:
            stream.write("\n")
        _write_rows(stream, [" " * len(names[0])] * len(names) if start else names, rows)


def _write_nexus(stream: TextIO, alignment: Alignment, alphabet: Alphabet, warn: Warn) -> None:
    headers = _headers(alignment)
    # NEXUS names ignore case, and an underscore stands for a space.
    names = distinct([quotable(header) for header in headers], lambda name: name.lower().replace(" ", "_"))
    report_changes(headers, names, "NEXUS", warn)
    letters = {letter.upper() for record in alignment.records for letter in set(record.letters)}
    datatype = "protein" if alphabet is PROTEIN else "rna" if letters & set("TU") == {"U"} else "dna"
    lacking = [letter for letter in _NOT_IN_NEXUS[datatype] if letter in letters]
    if lacking:
        warn(f"NEXUS {datatype} data has no {' or '.join(lacking)}; they are kept, but some programs will refuse them")
    equates = " ".join(_EQUATES[datatype, letter] for letter in lacking if (datatype, letter) in _EQUATES)
    equate = f' equate="{equates}"' if equates else ""
    stream.write(
        f"#NEXUS\nbegin data;\ndimensions ntax={len(names)} nchar={alignment.layout.width};\n"
        f"format datatype={datatype} missing=? gap=-{equate};\nmatrix\n"
    )
    tokens = [name if name.isascii() and name.isidentifier() else _in_quotes(name) for name in names]
    _write_rows(stream, _padded(tokens), alignment.rows())
    stream.write(";\nend;\n")


def _in_quotes(name: str) -> str:
    return "'" + name.replace("'", "''") + "'"


def _write_rows(stream: TextIO, margins: list[str], rows: Iterable[str]) -> None:
    stream.writelines(f"{margin}{row}\n" for margin, row in zip(margins, rows, strict=True))


def _word_names(alignment: Alignment, format_name: str, warn: Warn) -> list[str]:
    headers = _headers(alignment)
    names = distinct([one_word(header) for header in headers])
    report_changes(headers, names, format_name, warn)
    return names


def _padded(names: list[str]) -> list[str]:
    """Names of one width, and at least strict PHYLIP's ten characters."""
    width = max(8, *map(len, names)) + 2
    return [name.ljust(width) for name in names]


def _headers(alignment: Alignment) -> list[str]:
    return [record.header for record in alignment.records]


def _bytes(row: str) -> NDArray[np.uint8]:
    return np.frombuffer(row.encode("ascii"), np.uint8)
