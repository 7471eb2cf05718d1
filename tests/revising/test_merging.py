from pathlib import Path

import pytest

import betaalign_plugin
from tests.sequences import (
    AMINO_ACIDS,
    BASES,
    codons_of,
    drawn,
    fasta,
    gaps_of,
    gene,
    has_columns,
    mutated,
    quietly,
    records,
    rows_of,
)

GENOME = drawn(200)


def merge(*parts, **options):
    return quietly(betaalign_plugin.merge, *(records(rows, f"p{at}_") for at, rows in enumerate(parts)), **options)


@pytest.mark.parametrize("letters", [BASES, AMINO_ACIDS])
def test_each_part_keeps_its_columns_even_wrong_and_empty_ones(letters):
    whole = drawn(120, 0, letters)
    near = mutated(whole, 0.1, 0, letters)
    left = [f"-{whole}", f"-{near[:60]}{near[63:]}---", "-" * 121]
    right = [whole[:30] + whole[36:], (near[:30] + near[36:]).lower()]
    rows = merge(left, right)
    assert has_columns(rows[:3], left) and has_columns(rows[3:], right)
    assert [length for _, length in gaps_of(rows[3])] == [1, 6]


def test_many_single_sequences_and_fragments():
    parts = [[mutated(GENOME, 0.03, seed)] for seed in range(8)] + [[GENOME[:80]], [GENOME[120:]]]
    assert merge(*parts) == [row for (row,) in parts[:8]] + [GENOME[:80].ljust(200, "-"), GENOME[120:].rjust(200, "-")]


@pytest.mark.parametrize("start", [0, 80, 160])
def test_a_run_of_n_lies_over_the_bases_that_it_hides(start):
    hidden = GENOME[:start] + "N" * 40 + GENOME[start + 40 :]
    assert merge([GENOME], [hidden]) == [GENOME, hidden]


def test_unrelated_parts_stand_side_by_side(betaalign, write):
    done = betaalign("merge", write("a.fa", fasta([GENOME], "a")), write("b.fa", fasta([drawn(200, 1)], "b")))
    assert "no sign of homology to the other alignments: b.fa" in done.err
    assert [len(row) for row in rows_of(done.out)] == [400, 400]


def test_codons_stay_whole():
    whole = gene(60)
    left, right = [whole, f"{whole[:100]}-{whole[101:]}"], [whole[:30] + whole[36:], f"{whole[:30]}TAG{whole[39:]}"]
    rows = merge(left, right, codon=True)
    assert rows[:2] == left and has_columns(rows[2:], right)
    assert [codon for codon in codons_of(rows[2]) if "-" in codon] == ["---"] * 2


def test_threads_do_not_change_the_bytes(betaalign, write):
    paths = [write(name, fasta([mutated(GENOME, 0.2, f"{name}{row}") for row in range(6)], name)) for name in "abc"]
    one, two = (betaalign("merge", *paths, "--format", "stockholm", "--threads", count) for count in (1, 2))
    assert (one.status, one) == (0, two)


def test_parts_of_two_alphabets_are_refused(betaalign, write):
    done = betaalign("merge", write("a.fa", fasta([GENOME])), write("b.fa", fasta(["MKVLEF"])))
    assert "a.fa is nucleotide and b.fa is protein" in done.refusal


def test_folders_are_matched_by_stem_and_no_family_is_passed_over(betaalign, write):
    write("a/x.fa", fasta([GENOME], "a")), write("b/x.aln", fasta([GENOME[10:]], "b"))
    assert betaalign("merge", "a", "b", "-o", "out").status == 0
    assert rows_of(Path("out/x.aln").read_text()) == [GENOME, GENOME[10:].rjust(200, "-")]
    write("b/y.fa", fasta([GENOME]))
    assert "a has no file to merge with b/y.fa" in betaalign("merge", "a", "b", "-o", "out").refusal
    assert "b/y.fa: a/y.fa: cannot be read" in betaalign("merge", "b", "a", "-o", "out", "--threads", 1).err
