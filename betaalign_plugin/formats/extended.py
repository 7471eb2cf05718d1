"""Write a reference and the rows added to it, a block at a time."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import TextIO

import numpy as np

from betaalign_plugin.alignment.extended import RELATED_BITS, Block, Extended, Layout
from betaalign_plugin.alignment.reference import Letters, Markup
from betaalign_plugin.errors import Warn, ignore
from betaalign_plugin.formats.names import split_header
from betaalign_plugin.formats.writing import (
    Format,
    description_notes,
    respelled,
    stockholm_names,
    tenths,
    write_a2m,
    write_ensemble,
    write_fasta,
    write_stockholm,
)


def write_extended(stream: TextIO, extended: Extended, format: Format, warn: Warn = ignore) -> None:
    layout = extended.layout()
    if format is Format.STOCKHOLM:
        _write_stockholm(stream, extended, layout, warn)
    elif format is Format.A2M:
        matches = np.zeros(layout.width, bool)
        matches[layout.kept] = extended.reference.consensus
        write_a2m(stream, respelled(_named_rows(extended, layout), format, extended.alphabet, warn), matches, warn)
    else:
        write_fasta(stream, _named_rows(extended, layout))


def write_samples(stream: TextIO, extended: Extended) -> None:
    layouts = map(extended.layout, range(1, len(extended.longest)))
    write_ensemble(stream, (_named_rows(extended, layout) for layout in layouts))


def write_scores(stream: TextIO, extended: Extended) -> None:
    stream.write("name\tlength\tbits\trelated\tinserted\n")
    for block in extended.blocks:
        for header, length, bits, spans in zip(block.headers, block.lengths, block.bits, _spans(block), strict=True):
            related = "yes" if bits >= RELATED_BITS else "no"
            stream.write(f"{split_header(header)[0]}\t{length}\t{bits:.1f}\t{related}\t{','.join(spans)}\n")


def _spans(block: Block) -> list[list[str]]:
    """Each row's insertions, as positions counted from 1."""
    spans: list[list[str]] = [[] for _ in block.headers]
    firsts, lengths = block.insertions()
    owners = block.owners[firsts]
    positions = firsts - (block.lengths.cumsum() - block.lengths)[owners] + 1
    for owner, position, length in zip(owners.tolist(), positions.tolist(), lengths.tolist(), strict=True):
        spans[owner].append(f"{position}-{position + length - 1}")
    return spans


def _named_rows(extended: Extended, layout: Layout) -> Iterator[tuple[str, str]]:
    yield from zip(extended.reference.headers, _rows(layout.reference_rows(extended.reference)), strict=True)
    for block in extended.blocks:
        yield from zip(block.headers, _rows(layout.added_rows(block, block.letters)), strict=True)


def _write_stockholm(stream: TextIO, extended: Extended, layout: Layout, warn: Warn) -> None:
    reference, names = extended.reference, stockholm_names(_headers(extended), warn)
    tracks: dict[int | None, list[Markup]] = defaultdict(list)
    for line in reference.markup:
        if line.kind in ("GR", "GC"):
            tracks[line.row].append(line)
    if all(line.tag != "RF" for line in tracks[None]):
        tracks[None].append(Markup("GC", None, "RF", "".join(np.where(reference.consensus, "x", "."))))
    margin = max(map(len, names)) + max(len(line.tag) for lines in tracks.values() for line in lines) + len("#=GR  ")

    def track_lines(label: str, row: int | None) -> Iterator[tuple[str, str]]:
        for line in tracks.get(row, ()):
            marks = np.full(layout.width, ".")
            marks[layout.kept] = list(line.text)
            yield f"{label} {line.tag}", "".join(marks.tolist())

    def lines() -> Iterator[tuple[str, str]]:
        for row, letters in enumerate(_rows(layout.reference_rows(reference))):
            yield names[row], letters
            yield from track_lines(f"#=GR {names[row]}", row)
        added = iter(names[len(reference.headers) :])
        for block in extended.blocks:
            posteriors = layout.added_rows(block, tenths(block.certainty), ord("."))
            for letters, marks in zip(_rows(layout.added_rows(block, block.letters)), _rows(posteriors), strict=True):
                yield (name := next(added)), letters
                yield f"#=GR {name} PP", marks
        yield from track_lines("#=GC", None)

    write_stockholm(stream, _notes(extended, names), lines(), margin + 1)


def _notes(extended: Extended, names: list[str]) -> Iterator[str]:
    """The lines above the rows."""
    markup, first_added = extended.reference.markup, len(extended.reference.headers)
    for kind, row, tag, text in markup:
        if kind == "GF":
            yield f"#=GF {tag} {len(names) if tag == 'SQ' else text}\n"
        elif kind == "GS" and row is not None:
            yield f"#=GS {names[row]} {tag} {text}\n"
        elif not kind:
            yield f"{text}\n"
    if any((line.kind, line.tag) == ("GS", "WT") for line in markup):  # HMMER wants weights for all rows, or for none
        yield from (f"#=GS {name} WT 1.00\n" for name in names[first_added:])
    described = {line.row for line in markup if (line.kind, line.tag) == ("GS", "DE")}
    headers = enumerate(_headers(extended))
    yield from description_notes((names[row], header) for row, header in headers if row not in described)


def _headers(extended: Extended) -> Iterator[str]:
    yield from extended.reference.headers
    for block in extended.blocks:
        yield from block.headers


def _rows(tables: Iterable[Letters]) -> Iterator[str]:
    for table in tables:
        text, width = table.tobytes().decode("ascii"), table.shape[1]
        yield from [text[start : start + width] for start in range(0, len(text), width)]
