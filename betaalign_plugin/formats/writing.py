"""Alignments, confidences and ensembles as text.

Biopython's writers need the whole alignment as objects, and cut or merge some names, so rows are written here.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from enum import StrEnum
from itertools import chain
from pathlib import Path
from typing import TextIO

import numpy as np
from numpy.typing import NDArray

from betaalign_plugin.alignment import Alignment, Record
from betaalign_plugin.alignment.reference import Letters
from betaalign_plugin.alphabet import NUCLEOTIDE, PROTEIN, Alphabet
from betaalign_plugin.errors import Warn, ignore, quoted, record_label, some
from betaalign_plugin.formats.folders import without_compression
from betaalign_plugin.formats.names import CLUSTAL_NAMES, NEXUS_NAMES, PHYLIP_NAMES, STOCKHOLM_NAMES, split_header

_COLUMN_MAP_TITLE = "column\toriginal\n"
_CLUSTAL_WIDTH = 60
_HELD_CELLS = 1 << 25  # of a format that comes back to each row
_FASTTREE_LINE, _PHYLIP_WIDTH = 4998, 4000  # the longest line that FastTree reads whole, and a block that fits it
_NEXUS_WIDTH = 99_000  # MrBayes takes words of up to 99,990 characters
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
# The letters that some reader of a format refuses: hmmbuild; codeml or RAxML; MrBayes or Biopython.
_REFUSED = {
    Format.A2M: {NUCLEOTIDE: "?", PROTEIN: "O?*"},
    Format.PHYLIP: {NUCLEOTIDE: "IX", PROTEIN: "BJOUZ"},
    Format.NEXUS: {NUCLEOTIDE: "IX", PROTEIN: "BJOUZ*"},
}


def write_fasta(stream: TextIO, rows: Iterable[tuple[str, str]]) -> None:
    """Write pairs of a header and its letters, with or without gaps, on one line each."""
    for header, letters in rows:
        stream.write(f">{header}\n{letters}\n")


def write_alignment(
    stream: TextIO, alignment: Alignment, format: Format, alphabet: Alphabet, warn: Warn = ignore, codons: bool = False
) -> None:
    if format in _REFUSED:
        given = ((record.header, record.letters) for record in alignment.records)
        alignment = replace(alignment, records=[Record(*row) for row in respelled(given, format, alphabet, warn)])
    match format:
        case Format.FASTA:
            write_fasta(stream, named_rows(alignment))
        case Format.A2M:
            write_a2m(stream, named_rows(alignment), _match_columns(alignment), warn)
        case Format.CLUSTAL:
            _write_clustal(stream, alignment, warn)
        case Format.STOCKHOLM:
            _write_stockholm(stream, alignment, warn)
        case Format.PHYLIP:
            _write_phylip(stream, alignment, codons, warn)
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


def respelled(
    rows: Iterable[tuple[str, str]], format: Format, alphabet: Alphabet, warn: Warn
) -> Iterator[tuple[str, str]]:
    """Named rows, with the letter for an unknown residue in place of those that the format's readers refuse."""
    refused, unknown = _REFUSED.get(format, {}).get(alphabet, ""), "X" if alphabet is PROTEIN else "N"
    table = str.maketrans(dict.fromkeys(refused.lower(), unknown.lower()) | dict.fromkeys(refused, unknown))
    found, changed = set[str](), []
    for position, (header, row) in enumerate(rows):
        if own := {letter for letter in refused if letter in row or letter.lower() in row}:
            found |= own
            changed.append(record_label(position, header))
        yield header, row.translate(table) if own else row
    if found:
        letters = " or ".join(map(quoted, sorted(found)))
        warn(f"some readers of {format.name} refuse {letters}, so {unknown} stands in its place in {some(changed)}")


def tenths(probabilities: NDArray[np.floating]) -> Letters:
    """As Stockholm's PP lines have them."""
    return np.asarray(_TENTHS[(probabilities * 10 + 0.5).astype(int)])


def stockholm_names(headers: Iterable[str], warn: Warn) -> list[str]:
    return STOCKHOLM_NAMES.names([split_header(header)[0] for header in headers], warn)


def write_stockholm(stream: TextIO, notes: Iterable[str], lines: Iterable[tuple[str, str]], margin: int) -> None:
    """`notes` are whole lines, and `lines` pairs of a label and its columns."""
    stream.write("# STOCKHOLM 1.0\n")
    stream.writelines(notes)
    stream.writelines(f"{label:{margin}}{text}\n" for label, text in lines)
    stream.write("//\n")


def description_notes(described: Iterable[tuple[str, str]]) -> Iterator[str]:
    """Stockholm's lines for pairs of a name and its header."""
    return (f"#=GS {name} DE {text}\n" for name, header in described if (text := split_header(header)[1]))


def write_a2m(stream: TextIO, rows: Iterable[tuple[str, str]], matches: NDArray[np.bool_], warn: Warn) -> None:
    """`matches` is true for the columns that are not insertions."""
    unnamed = []
    for position, (header, row) in enumerate(rows):
        if not header.strip():
            unnamed.append(record_label(position, header))
        cased = np.where(matches, _UPPER[_bytes(row)], _LOWER[_bytes(row)]).tobytes().decode()
        write_fasta(stream, [(header if header.strip() else "unnamed", cased)])
    if unnamed:
        warn(f"A2M needs a name for each row, so 'unnamed' stands for {some(unnamed)}")


def _match_columns(alignment: Alignment) -> NDArray[np.bool_]:
    """Those that half the rows fill, or else the fullest, since hmmbuild needs some."""
    depth = np.zeros(alignment.layout.width, np.int64)
    for columns in alignment.layout.columns:
        depth[columns] += 1
    return np.asarray(depth >= min(len(alignment.records) / 2, depth.max()))


def _write_clustal(stream: TextIO, alignment: Alignment, warn: Warn) -> None:
    names = _padded(CLUSTAL_NAMES.names(_headers(alignment), warn))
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
        if span == width or width >= alignment.layout.width:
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


def _write_phylip(stream: TextIO, alignment: Alignment, codons: bool, warn: Warn) -> None:
    """No layout of wide rows suits both FastTree and PAML, whose mark for blocks RAxML and Biopython refuse."""
    width, names = alignment.layout.width, _padded(PHYLIP_NAMES.names(_headers(alignment), warn))
    is_wide = max(len(name.encode()) for name in names) + width > _FASTTREE_LINE
    if is_wide and codons:
        warn("each PHYLIP row is one line, as codeml needs; that is too long for FastTree, so give it FASTA")
    elif is_wide:
        warn("the PHYLIP rows are in blocks, as FastTree needs; for PAML, add ' I' to the first line")
    stream.write(f"{len(names)} {width}\n")
    for start, rows in _blocks(alignment, _PHYLIP_WIDTH if is_wide and not codons else width):
        if start:
            stream.write("\n")
        _write_rows(stream, [" " * len(names[0])] * len(names) if start else names, rows)


def _write_nexus(stream: TextIO, alignment: Alignment, alphabet: Alphabet, warn: Warn) -> None:
    width, names = alignment.layout.width, _padded(NEXUS_NAMES.names(_headers(alignment), warn))
    datatype, changes = ("protein", {}) if alphabet is PROTEIN else _nexus_bases(alignment, warn)
    stream.write(
        f"#NEXUS\nbegin data;\ndimensions ntax={len(names)} nchar={width};\n"
        f"format datatype={datatype} missing=? gap=-{' interleave' if width > _NEXUS_WIDTH else ''};\nmatrix\n"
    )
    for start, rows in _blocks(alignment, min(width, _NEXUS_WIDTH)):
        if start:
            stream.write("\n")
        _write_rows(stream, names, (row.translate(changes) for row in rows))
    stream.write(";\nend;\n")


def _nexus_bases(alignment: Alignment, warn: Warn) -> tuple[str, dict[int, str]]:
    """The data type, and the changes that it needs. IQ-TREE takes ambiguity codes only for DNA, and in upper case."""
    letters = {letter for record in alignment.records for letter in set(record.letters)}
    is_rna = bool(letters & set("Uu")) and letters <= set("ACGUacgu?")
    changes = {code.lower(): code for code in NUCLEOTIDE.sets} | ({} if is_rna else {"U": "T", "u": "t"})
    if changed := [f"{old} -> {new}" for old, new in changes.items() if old in letters]:
        warn(f"some readers of NEXUS refuse these letters in this data, so they changed: {', '.join(changed)}")
    return "rna" if is_rna else "dna", str.maketrans(changes)


def _write_rows(stream: TextIO, margins: list[str], rows: Iterable[str]) -> None:
    stream.writelines(f"{margin}{row}\n" for margin, row in zip(margins, rows, strict=True))


def _padded(names: list[str]) -> list[str]:
    """Names of one width, and at least strict PHYLIP's ten characters."""
    width = max(8, *map(len, names)) + 2
    return [name.ljust(width) for name in names]


def _headers(alignment: Alignment) -> list[str]:
    return [record.header for record in alignment.records]


def _bytes(row: str) -> NDArray[np.uint8]:
    return np.frombuffer(row.encode("ascii"), np.uint8)
