"""What keeps large input within memory, shown at small sizes."""

import gzip
import io
import tracemalloc
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from betaalign_plugin.aligner import Aligner
from betaalign_plugin.alignment import Alignment, Layout, Record
from betaalign_plugin.alphabet import NUCLEOTIDE
from betaalign_plugin.formats import Format, Limits, write_alignment
from betaalign_plugin.prepare.intake import LIMITS

ROWS, WIDTH = 1000, 20_000
SPARSE = Alignment(
    [Record(f"s{row}", "ACGT" * 5) for row in range(ROWS)],
    Layout([np.arange(row, WIDTH, ROWS, dtype=np.int32) for row in range(ROWS)], WIDTH),
)


class Sink(io.TextIOBase):
    def write(self, text):
        return len(text)


def peak_of(action):
    tracemalloc.start()
    try:
        return action(), tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("format", Format)
def test_no_format_holds_rows_times_columns(format, monkeypatch):
    monkeypatch.setattr("betaalign_plugin.formats.writing._HELD_CELLS", 1_000_000)
    assert peak_of(lambda: write_alignment(Sink(), SPARSE, format, NUCLEOTIDE))[1] < ROWS * WIDTH / 4


@pytest.mark.parametrize("format", [Format.CLUSTAL, Format.PHYLIP])
def test_blocks_do_not_depend_on_how_many_are_held(format, monkeypatch):
    few, texts = Alignment(SPARSE.records[:3], Layout(SPARSE.layout.columns[:3], WIDTH)), set()
    for cells in (1, 30_000, 10**9):
        monkeypatch.setattr("betaalign_plugin.formats.writing._HELD_CELLS", cells)
        write_alignment(stream := io.StringIO(), few, format, NUCLEOTIDE)
        texts.add(stream.getvalue())
    assert len(texts) == 1


def test_a_sparse_alignment_is_scored_and_realigned_without_its_gaps(betaalign, write):
    write("in.fa", "".join(f">s{number}\n{row}\n" for number, row in enumerate(SPARSE.rows())))
    scored, peak = peak_of(lambda: betaalign("score", "in.fa", "in.fa", "--json"))
    assert '"cs": 1.0' in scored.out and peak < ROWS * WIDTH / 2
    realigned, peak = peak_of(lambda: betaalign("align", "in.fa"))
    assert realigned.out.count("ACGT" * 5) == ROWS and peak < ROWS * WIDTH / 2


def test_only_an_archive_is_bounded_by_its_text(betaalign, write, monkeypatch):
    monkeypatch.setattr(Limits, "text", 1000)
    text = ">a\nAC" + "-" * 5000 + "GT\n"
    assert betaalign("align", write("plain", text)).out == ">a\nACGT\n"
    assert "give it as a plain file" in betaalign("align", write("packed", gzip.compress(text.encode()))).refusal


def test_large_families_of_a_folder_take_turns_with_all_threads(betaalign, write, relatives, monkeypatch):
    monkeypatch.setattr("betaalign_plugin.cli.folders._SMALL", replace(LIMITS, letters=100))
    calls, align = [], Aligner.align

    def noted(self, records, request, warn):
        calls.append((len(records), request.work.threads))
        return align(self, records, request, warn)

    monkeypatch.setattr(Aligner, "align", noted)
    for name, rows in {"a": 4, "b": 2, "c": 5}.items():
        write(f"in/{name}.fa", relatives(rows, 40))
    assert betaalign("align", "in", "-o", "out", "--threads", 3).status == 0
    assert calls == [(4, 3), (5, 3)]  # the small family went to a worker
    assert Path("out/c.aln").read_text() == betaalign("align", "in/c.fa").out


@pytest.mark.parametrize(("patience", "terminal", "shown"), [(0, True, True), (0, False, False), (1e9, True, False)])
def test_a_long_job_shows_progress_on_a_terminal(betaalign, write, relatives, monkeypatch, patience, terminal, shown):
    monkeypatch.setattr("betaalign_plugin.cli.console._PATIENCE", patience)
    monkeypatch.setattr("sys.stderr", screen := io.StringIO())
    screen.isatty = lambda: terminal
    assert betaalign("align", write("in.fa", relatives(3, 200)), "--segment-size", 50).status == 0
    assert ("segments:" in screen.getvalue()) == shown
