"""Alignments and ensembles as text.

Biopython's writers need the whole alignment as objects, and cut or merge some names, so rows are written here.
"""

import re
from collections.abc import Iterable, Iterator
from enum import StrEnum
from pathlib import Path
from typing import TextIO

import numpy as np
from numpy.typing import NDArray

from betaalign_plugin.alignment import AlignedRows, View, as_bytes, named_rows, without_gaps
from betaalign_plugin.alignment.markup import marked_columns
from betaalign_plugin.alphabet import NUCLEOTIDE, PROTEIN, Alphabet
from betaalign_plugin.errors import Warn, ignore, quoted, record_label, some
from betaalign_plugin.formats.folders import without_compression
from betaalign_plugin.formats.names import CLUSTAL_NAMES, NEXUS_NAMES, PHYLIP_NAMES
from betaalign_plugin.formats.stockholm import write_stockholm
from betaalign_plugin.immutable import immutable

_CLUSTAL_WIDTH = 60
_HELD_CELLS = 1 << 25  # of a format that comes back to each row
_FASTTREE_LINE, _PHYLIP_WIDTH = 4998, 4000  # the longest line that FastTree reads whole, and a block that fits it
_NEXUS_WIDTH = 99_000  # MrBayes takes words of up to 99,990 characters
_INNER_STOP = re.compile(r"(?:...)*?[TU]A[AG]-*[^-]", re.IGNORECASE)  # TGA is no stop in mitochondria
_DASH = ord("-")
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
    stream: TextIO,
    alignment: AlignedRows,
    format: Format,
    alphabet: Alphabet,
    warn: Warn = ignore,
    codons: bool = False,
) -> None:
    if format in _REFUSED:
        alignment = _respelled(alignment, format, alphabet, warn)
    match format:
        case Format.FASTA:
            write_fasta(stream, named_rows(alignment))
        case Format.A2M:
            _write_a2m(stream, alignment, warn)
        case Format.CLUSTAL:
            _write_clustal(stream, alignment, warn)
        case Format.STOCKHOLM:
            write_stockholm(stream, alignment, warn)
        case Format.PHYLIP:
            _write_phylip(stream, alignment, codons or alphabet is PROTEIN, warn)
        case Format.NEXUS:
            _write_nexus(stream, alignment, alphabet, warn)


def write_ensemble(stream: TextIO, samples: Iterable[AlignedRows]) -> None:
    """In MUSCLE5's EFA format."""
    for number, sample in enumerate(samples, 1):
        stream.write(f"<sample.{number}\n")
        write_fasta(stream, named_rows(sample))


@immutable
class Translated(View):
    table: dict[int, int]

    def rows(self, start: int = 0, stop: int | None = None) -> Iterator[str]:
        return (row.translate(self.table) for row in self.whole.rows(start, stop))


def _respelled(alignment: AlignedRows, format: Format, alphabet: Alphabet, warn: Warn) -> AlignedRows:
    """With the letter for an unknown residue in place of those that the format's readers refuse."""
    refused, unknown = _REFUSED[format].get(alphabet, ""), "X" if alphabet is PROTEIN else "N"
    found, changed = set[str](), []
    for position, (header, row) in enumerate(named_rows(alignment)):
        if own := {letter for letter in refused if letter in row or letter.lower() in row}:
            found |= own
            changed.append(record_label(position, header))
    if not found:
        return alignment
    letters = " or ".join(map(quoted, sorted(found)))
    warn(f"some readers of {format.name} refuse {letters}, so {unknown} stands in its place in {some(changed)}")
    table = str.maketrans(refused.lower() + refused, unknown.lower() * len(refused) + unknown * len(refused))
    return Translated(alignment, table)


def _write_a2m(stream: TextIO, alignment: AlignedRows, warn: Warn) -> None:
    matches, unnamed = _match_columns(alignment), []
    for position, (header, row) in enumerate(named_rows(alignment)):
        if not header.strip():
            unnamed.append(record_label(position, header))
        cased = np.where(matches, _UPPER[as_bytes(row)], _LOWER[as_bytes(row)]).tobytes().decode()
        write_fasta(stream, [(header if header.strip() else "unnamed", cased)])
    if unnamed:
        warn(f"A2M needs a name for each row, so 'unnamed' stands for {some(unnamed)}")


def _match_columns(alignment: AlignedRows) -> NDArray[np.bool_]:
    """Those that an RF line marks; or that half the rows fill; or else the fullest, since hmmbuild needs some."""
    for line in alignment.markup:
        if (line.kind, line.tag) == ("GC", "RF"):
            return marked_columns(line)
    depth, rows = np.zeros(alignment.width, np.int64), 0
    for row in alignment.rows():
        depth += as_bytes(row) != _DASH
        rows += 1
    return np.asarray(depth >= min(rows / 2, depth.max()))


def _write_clustal(stream: TextIO, alignment: AlignedRows, warn: Warn) -> None:
    names = _padded(CLUSTAL_NAMES.names(list(alignment.headers()), warn))
    first = as_bytes(next(alignment.rows()).upper())
    conserved = first != _DASH
    for row in alignment.rows():
        conserved &= as_bytes(row.upper()) == first
    stars = np.where(conserved, b"*", b" ").tobytes().decode()
    stream.write("CLUSTAL format multiple sequence alignment by BetaAlign\n\n")
    for start, rows in _blocks(alignment, _CLUSTAL_WIDTH):
        stream.write("\n")
        _write_rows(stream, names, rows)
        stream.write(f"{' ' * len(names[0])}{stars[start : start + _CLUSTAL_WIDTH]}\n")


def _blocks(alignment: AlignedRows, width: int) -> Iterator[tuple[int, Iterable[str]]]:
    """Each block's first column and its rows. Making a row costs more than cutting one, so a few blocks are held."""
    span = width * max(_HELD_CELLS // (width * sum(1 for _ in alignment.headers())), 1)
    for start in range(0, alignment.width, span):
        if span == width or width >= alignment.width:
            yield start, alignment.rows(start, start + span)
            continue
        held = list(alignment.rows(start, start + span))
        for offset in range(0, len(held[0]), width):
            yield start + offset, [row[offset : offset + width] for row in held]


def _write_phylip(stream: TextIO, alignment: AlignedRows, is_for_codeml: bool, warn: Warn) -> None:
    """No layout of wide rows suits both FastTree and PAML, whose mark for blocks RAxML and Biopython refuse."""
    width, names = alignment.width, _padded(PHYLIP_NAMES.names(list(alignment.headers()), warn))
    is_wide = max(len(name.encode()) for name in names) + width > _FASTTREE_LINE
    in_blocks = is_wide and not (is_for_codeml or _looks_like_genes(alignment))
    if in_blocks:
        warn("the PHYLIP rows are in blocks, as FastTree needs; for PAML, add ' I' to the first line")
    elif is_wide:
        warn("each PHYLIP row is one line, as codeml needs; that is too long for FastTree, so give it FASTA")
    stream.write(f"{len(names)} {width}\n")
    for start, rows in _blocks(alignment, _PHYLIP_WIDTH if in_blocks else width):
        if start:
            stream.write("\n")
        _write_rows(stream, [" " * len(names[0])] * len(names) if start else names, rows)


def _looks_like_genes(alignment: AlignedRows) -> bool:
    starts = any(codon.upper() in ("ATG", "AUG") for codon in alignment.rows(0, 3))
    return starts and alignment.width % 3 == 0 and not any(map(_INNER_STOP.match, alignment.rows()))


def _write_nexus(stream: TextIO, alignment: AlignedRows, alphabet: Alphabet, warn: Warn) -> None:
    width, names = alignment.width, _padded(NEXUS_NAMES.names(list(alignment.headers()), warn))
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


def _nexus_bases(alignment: AlignedRows, warn: Warn) -> tuple[str, dict[int, str]]:
    """The data type, and the changes that it needs. IQ-TREE takes ambiguity codes only for DNA, and in upper case."""
    letters = {letter for row in alignment.rows() for letter in set(without_gaps(row))}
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
