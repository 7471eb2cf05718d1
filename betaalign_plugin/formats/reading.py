"""Read any supported file as records to align, or as an alignment."""

from collections.abc import Iterator
from contextlib import closing
from itertools import chain
from pathlib import Path

from betaalign_plugin.alignment import Alignment, Record, without_gaps
from betaalign_plugin.errors import InputError, Warn, ignore, located, record_label
from betaalign_plugin.formats.detection import detect
from betaalign_plugin.formats.fasta import read_fasta
from betaalign_plugin.formats.letters import Row, skip, without_placeholders
from betaalign_plugin.formats.limits import ANY_NUMBER, GENEROUS, Limits, held_size
from betaalign_plugin.formats.text import input_name, read_chunks


def read_records(path: Path, limits: Limits = GENEROUS, warn: Warn = ignore) -> list[Record]:
    """The records of a file, or of standard input for `-`, without any gaps that they had."""
    with located(input_name(path)):
        return [Record(header, without_gaps(row)) for header, row in stream_rows(path, warn, limits)]


def read_alignment(path: Path, with_empty_columns: bool = False) -> Alignment:
    with located(input_name(path)):
        return Alignment.from_pairs(_equally_long(stream_rows(path, limits=GENEROUS)), with_empty_columns)


def _equally_long(rows: Iterator[Row]) -> Iterator[Row]:
    width = None
    for position, (header, row) in enumerate(rows):
        if width not in (None, len(row)):
            raise InputError(
                f"not an alignment: {record_label(position, header)} has {len(row):,} columns, "
                f"and the first record has {width:,}"
            )
        width = len(row)
        yield header, row


def stream_rows(path: Path, warn: Warn = ignore, limits: Limits = ANY_NUMBER) -> Iterator[Row]:
    with closing(read_chunks(path, limits)) as chunks:
        yield from rows_in(chunks, limits, warn)


def rows_in(chunks: Iterator[str], limits: Limits, warn: Warn) -> Iterator[Row]:
    """The rows of a text in any format. FASTA and FASTQ are read as a stream."""
    head = next(chunks, "")
    format_name, start = detect(head)
    skip(head[:start], "above the first record", warn)
    text = chain([head[start:]], chunks)
    if format_name == "FASTA":
        rows = read_fasta(text, limits, warn)
    else:
        from betaalign_plugin.formats.parsers import parse

        rows = parse(format_name, text, limits, warn)
    letters = headers = 0
    for position, (header, row) in enumerate(without_placeholders(rows, warn)):
        length = len(row) - row.count("-")
        letters += length
        headers += held_size(header)
        limits.check_record(position, header, length, letters)
        limits.check_headers(headers)
        yield header, row
    if not letters:
        raise InputError("no record has any letters")
