import random
from pathlib import Path

import pytest


@pytest.fixture
def genomes(relatives):
    return relatives(4, 1500).split()[1::2]


def fasta(rows):
    return "".join(f">s{number}\n{row}\n" for number, row in enumerate(rows))


@pytest.mark.parametrize(("row", "start"), [(2, 200), (0, 700), (3, 1350)])
def test_another_start_is_named_and_mended(betaalign, write, genomes, row, start):
    given = list(genomes)
    given[row] = genomes[row][start:] + genomes[row][:start]
    write("in.fa", fasta(given))
    plain, rotated = betaalign("align", "in.fa"), betaalign("align", "in.fa", "--rotate")
    assert f"record {row + 1} ('s{row}') at position" in plain.err and "use --rotate" in plain.err
    assert plain.out.replace("-", "") == fasta(given)
    assert rotated.out.replace("-", "") == fasta(genomes)


def test_staggered_linear_sequences_are_left_alone(betaalign, write, genomes):
    text = fasta([genomes[0][:1300], genomes[1][200:], genomes[2]])
    done = betaalign("align", write("in.fa", text), "--rotate")
    assert (done.out.replace("-", ""), done.err) == (text, "")


def test_scores_list_every_record_and_the_summary_has_the_route(betaalign, write, genomes):
    write("in/a.fa", fasta([*genomes, "".join(random.Random(1).choices("ACGT", k=1400)), ""]))
    assert betaalign("align", "in", "-o", "out", "--scores", "out", "--summary", "summary.tsv").status == 0
    head, *rows = (line.split("\t") for line in Path("out/a.scores.tsv").read_text().splitlines())
    assert head == ["name", "length", "bits", "related", "group"]
    assert [(row[0], *row[3:]) for row in rows[3:]] == [("s3", "yes", "1"), ("s4", "no", "2"), ("s5", "no", "")]
    assert "\tdecoder+placement\t" in Path("summary.tsv").read_text()


def test_terminal_repeats_are_not_taken_for_a_circle(betaalign, write, genomes):
    repeat = "".join(random.Random(2).choices("ACGT", k=200))
    rows = [repeat + genomes[0], genomes[1] + repeat, repeat + genomes[2] + repeat]
    assert betaalign("align", write("in.fa", fasta(rows))).err == ""
