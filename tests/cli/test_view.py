import os
import re

import pytest

ALIGNMENT = ">first of two\nACGTACGTACGTACGTACGTACGTA\n>second\nacgtAC--ACGTACGTACGTACGTC\n"


@pytest.fixture
def terminal(monkeypatch):
    monkeypatch.setattr(os, "isatty", lambda descriptor: descriptor == 1)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("NO_COLOR", raising=False)


def test_a_pipe_gets_plain_blocks(betaalign):
    assert betaalign("view", "-", "--width", 30, stdin=ALIGNMENT.encode()).out.splitlines() == [
        "       1       10        20",
        "first  ACGTACGTACGTACGTACGT",
        "second acgtAC--ACGTACGTACGT",
        "       ******  ************",
        "",
        "       21",
        "first  ACGTA",
        "second ACGTC",
        "       ****",
    ]


def test_a_table_counts_the_empty_columns_too(betaalign, write):
    write("in.tsv", "column\tconfidence\n1\t1\n2\t1\n3\t0.5\n")
    shown = betaalign("view", "-", "--confidence", "in.tsv", stdin=b">a\nA-C\n>b\nA-G\n")
    assert shown.status == 0 and "A-C" in shown.out


def test_some_columns_with_their_confidence(betaalign, write):
    table = write("a.tsv", "column\tconfidence\n" + "".join(f"{n}\t{min(n / 10, 1)}\n" for n in range(1, 26)))
    assert betaalign("view", write("a.aln", ALIGNMENT), "--confidence", table, "--columns", "6-11").out == (
        "           6  10\nfirst      CGTACG\nsecond     C--ACG\n           *  ***\nconfidence 678999\n"
    )


def test_colour_follows_the_terminal_and_no_color(betaalign, write, terminal, monkeypatch):
    source = write("a.aln", ALIGNMENT)
    coloured, plain = betaalign("view", source).out, betaalign("view", source, "--color", "never").out
    assert len(set(re.findall(r"\x1b\[48;5;\d+m", coloured))) == 4
    assert re.sub(r"\x1b\[[\d;]+m", "", coloured) == plain and "\x1b" not in plain
    monkeypatch.setenv("NO_COLOR", "1")
    assert betaalign("view", source).out == plain
    assert betaalign("view", source, "--color", "always").out == coloured


def test_names_are_spelled_out_shortened_and_lined_up(betaalign, write):
    source = write("a.aln", ">\x1b[2J\nAC\n>Homo_sapiens_isoform_2\nAC\n>大腸菌\nAC\n")
    lines = betaalign("view", source, "--width", 30).out.splitlines()
    assert lines[1:4] == [r"\x1b[2J    AC", "Homo..rm_2 AC", "大腸菌     AC"]


def test_refusals(betaalign, write):
    source = write("a.aln", ALIGNMENT)
    assert "not an alignment" in betaalign("view", write("a.fa", ALIGNMENT.replace("-", ""))).refusal
    assert "has no column 26, only 25" in betaalign("view", source, "--columns", "26-30").refusal
    assert "not the confidence table" in betaalign("view", source, "--confidence", source).refusal
    assert [betaalign("view", source, "--columns", span).status for span in ("0-4", "5-4", "x")] == [2, 2, 2]
