"""FASTA, read as a stream.

Biopython's parser is not used here: importing it adds a third to the run time of a short family, it trims headers,
and it holds a record whole before a limit can be checked.
"""

import re
from collections.abc import Iterable, Iterator

from betaalign_plugin.errors import InputError, Warn, quoted, record_label, some
from betaalign_plugin.formats.letters import Row, plain_row, row_of
from betaalign_plugin.formats.limits import Limits

# A byte-order mark comes before a header where files were concatenated.
HEADER = re.compile(r"\n[ \t\ufeff]*+>(.*)")
_COMMENTS = re.compile(r"(?:\n[ \t\ufeff]*+[;#].*+)++")
_DISABLED_HEADER = re.compile(r"\n[ \t]*+([;#][ \t]*+>.*+)\n\s*+[A-Za-z]")
# Under upper-case sequence: lower-case words, with the vowels that proteins lack and the letters that RNA lacks.
_PROSE = re.compile(r"\n[A-Z*-]++\s*\n(?=.*[ou])(?=.*[efilpq])([ \t]*+[A-Z]?[a-z]++[ \t].*+)")
_ANNOTATION = re.compile(r"(?:ss_(?:pred|conf|dssp|cons)|sa_(?:dssp|pred|conf))(?!\S)")  # HH-suite's rows
_AMINO_ACID = re.compile(r"[EFLPQ]", re.IGNORECASE)
_Section = tuple[str | None, str]


def read_fasta(chunks: Iterable[str], limits: Limits, warn: Warn) -> Iterator[Row]:
    """The rows of a text that starts with a header."""
    position, header, width, length = -1, "", 0, 0
    size = cells = 0
    pieces: list[str] = []
    for next_header, text in _watched_for_stops(_without_annotation(_sections(chunks), warn), warn):
        if next_header is not None:
            if position >= 0:
                yield header, "".join(pieces)
            position, header, pieces, width, length = position + 1, next_header, [], 0, 0
        try:
            piece = _letters(text, width)
        except InputError as error:
            raise InputError(f"{record_label(position, header)}: {error}") from None
        pieces.append(piece)
        width += len(piece)
        length += len(piece) - piece.count("-")
        size, cells = size + len(text), cells + len(piece)
        limits.check_record(position, header, length, length)
        limits.check_width(position, header, width)
        limits.check_spacing(size - cells, cells)
    if position >= 0:
        yield header, "".join(pieces)


def _sections(chunks: Iterable[str]) -> Iterator[_Section]:
    """Each header with the text under it. Text that goes on from the chunk before has no header."""
    for chunk in chunks:
        continued, *parts = HEADER.split("\n" + chunk)
        if continued:
            yield None, continued
        yield from zip(parts[::2], parts[1::2], strict=True)


def _without_annotation(sections: Iterable[_Section], warn: Warn) -> Iterator[_Section]:
    skipped, annotation = dict[str, None](), None
    for header, text in sections:
        if header is not None and (annotation := _ANNOTATION.match(header)):
            skipped[quoted(annotation[0])] = None
        if not annotation:
            yield header, text
    if skipped:
        warn(f"skipped HH-suite's annotation, which is no sequence: {', '.join(skipped)}")


def _watched_for_stops(sections: Iterable[_Section], warn: Warn) -> Iterator[_Section]:
    """Warn of dots in proteins if nothing shows that they are gaps: the file has no dash, and no long run of dots."""
    dotted, name, is_aligned = dict[str, None](), "", False
    for header, text in sections:
        name = name if header is None else header
        if not is_aligned and ("." in text or "-" in text):
            letters = _COMMENTS.sub("", text)
            is_aligned = "-" in letters or "..." in letters
            if "." in letters and _AMINO_ACID.search(letters):
                dotted[quoted(name)] = None
        yield header, text
    if dotted and not is_aligned:
        warn(f"'.' was taken for a gap, but may be gffread's stop; to keep it, write '*': {some(list(dotted))}")


def _letters(text: str, offset: int) -> str:
    if " " not in text and (row := plain_row(text)) is not None:
        return row
    # Either would silently lengthen the record above it.
    if disabled := _DISABLED_HEADER.search(text):
        raise InputError(f"the header {quoted(disabled[1])} is commented out, but its letters are not")
    text = _COMMENTS.sub("", text)
    if prose := _PROSE.search(text):
        raise InputError(f"the line {quoted(prose[1])} looks like words, not sequence; start it with '>' or ';'")
    return row_of(text, offset)
