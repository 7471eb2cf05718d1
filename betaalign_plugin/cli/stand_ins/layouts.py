"""Alignments as MAFFT and MUSCLE lay them out."""

import io
from collections.abc import Iterable, Iterator
from typing import TextIO

from betaalign_plugin.alignment import AlignedRows, View, named_rows
from betaalign_plugin.alphabet import PROTEIN
from betaalign_plugin.errors import Warn, printable
from betaalign_plugin.formats import Format, write_alignment, write_ensemble, write_fasta
from betaalign_plugin.formats.names import one_word
from betaalign_plugin.immutable import immutable

_PHYLIP_WIDTH, _PHYLIP_GROUP = 50, 10
_STRICT_TITLE = "CLUSTAL W (1.81) multiple sequence alignment"


def write_wrapped(stream: TextIO, alignment: AlignedRows, width: int = 60) -> None:
    write_fasta(stream, named_rows(_Wrapped(alignment, width, stream.isatty())))


def write_wrapped_ensemble(stream: TextIO, samples: Iterable[AlignedRows], width: int) -> None:
    write_ensemble(stream, (_Wrapped(sample, width, stream.isatty()) for sample in samples))


def write_clustal(stream: TextIO, alignment: AlignedRows, name_length: int, warn: Warn, strict: bool = False) -> None:
    """A `strict` one has the title that some readers insist on."""
    text = io.StringIO() if strict else stream
    write_alignment(text, _ShortNames(alignment, name_length), Format.CLUSTAL, PROTEIN, warn)
    if isinstance(text, io.StringIO):
        stream.write(_STRICT_TITLE + "\n" + text.getvalue().partition("\n")[2])


def write_phylip(stream: TextIO, alignment: AlignedRows, name_length: int = 10, interleaved: bool = True) -> None:
    """With names of a fixed width, which BetaAlign's own PHYLIP does not have."""
    names = [f"{name:{name_length}} " for name in _ShortNames(alignment, name_length).headers()]
    stream.write(f" {len(names)} {alignment.width}\n")
    lines = (_phylip_lines(name, row) for name, row in zip(names, alignment.rows(), strict=True))
    for block in zip(*lines, strict=True) if interleaved else lines:
        stream.writelines([*block, "\n" * interleaved])


def _phylip_lines(name: str, row: str) -> Iterator[str]:
    for piece in _pieces(row, _PHYLIP_WIDTH):
        yield f"{name}{' '.join(_pieces(piece, _PHYLIP_GROUP))}\n"
        name = " " * len(name)


def _pieces(text: str, size: int) -> list[str]:
    return [text[start : start + size] for start in range(0, len(text), size)]


@immutable
class _Wrapped(View):
    line_length: int
    on_terminal: bool

    def headers(self) -> Iterable[str]:
        return map(printable if self.on_terminal else str, self.whole.headers())

    def rows(self, start: int = 0, stop: int | None = None) -> Iterator[str]:
        return ("\n".join(_pieces(row, self.line_length)) for row in self.whole.rows(start, stop))


@immutable
class _ShortNames(View):
    length: int

    def headers(self) -> Iterable[str]:
        return (one_word(header)[: self.length] for header in self.whole.headers())
