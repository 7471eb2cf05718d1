import numpy as np

import betaalign_plugin
from betaalign_plugin.alignment import Layout
from betaalign_plugin.engines.guide_tree import GuideTree
from betaalign_plugin.revising.refining import consensus
from tests.sequences import codons_of, drawn, fasta, gaps_of, gene, letters_of, mutated, quietly, records, table

GENOME = drawn(150)


def refine(rows, **options):
    return quietly(betaalign_plugin.refine, records(rows), **options)


def flush_left(sequences):
    return [letters.ljust(max(map(len, sequences)), "-") for letters in sequences]


def test_fragments_and_shifted_copies_go_to_their_place():
    given = [f"{GENOME}--", f"--{GENOME.lower()}", GENOME[80:].ljust(152, "-"), "-" * 152, GENOME[:40].rjust(152, "-")]
    assert refine(given) == [
        GENOME,
        GENOME.lower(),
        GENOME[80:].rjust(150, "-"),
        "-" * 150,
        GENOME[:40].ljust(150, "-"),
    ]


def test_one_row_loses_only_its_empty_columns():
    assert (refine(["AC--GT"]), refine(["AC--GT"], keep_columns=True)) == (["ACGT"], ["AC--GT"])


def test_an_alignment_that_is_right_stays():
    whole = f"{GENOME[:70]}CCTATGG{GENOME[70:]}"
    given = [whole, mutated(whole, 0.05), f"{whole[:72]}---{whole[75:]}"]
    assert refine(given) == given


def test_keep_columns_moves_nothing_and_doubts_what_is_wrong(betaalign, write):
    given = fasta(flush_left([GENOME, mutated(GENOME, 0.05), GENOME[:75] + GENOME[85:]]))
    assert betaalign("refine", write("in.fa", given), "--keep-columns", "--residue-confidence", "residues").out == given
    shifted = [float(line["confidence"]) for line in table("residues") if line["name"] == "s2"]
    assert min(shifted[:65]) > 0.5 > max(shifted[85:])


def test_codons_are_put_in_frame():
    whole = gene(60)
    genes = [whole, whole[:100] + whole[101:], whole[:30] + whole[36:], f"{whole[:30]}TAG{whole[33:]}"]
    rows = refine(flush_left(genes), codon=True)
    assert (letters_of(rows), rows[0], rows[3]) == (genes, genes[0], genes[3])
    assert [length for _, length in gaps_of(rows[1])] == [1]
    assert [codon for codon in codons_of(rows[2]) if "-" in codon] == ["---"] * 2


def test_columns_that_are_no_codons_cannot_be_kept_as_such(betaalign, write):
    path = write("in.fa", fasta([f"{gene(60)}-"] * 2))
    done = betaalign("refine", path, "--codon", "--keep-columns", "--mask-residues", 0.5)
    assert "in.fa: its 181 columns are not whole codons" in done.refusal


def test_threads_do_not_change_the_bytes(betaalign, write):
    path = write("in.fa", fasta(flush_left([mutated(GENOME, 0.2, seed)[seed:] for seed in range(8)])))
    one, two = (betaalign("refine", path, "--format", "stockholm", "--threads", count) for count in (1, 2))
    assert (one.status, one) == (0, two)


def test_a_column_that_two_of_many_rows_share_is_kept():
    present = np.ones((128, 5), bool)
    present[1:-1, 2] = False
    layout, tree = Layout.of(present), GuideTree.of_parents([-1, *[0] * 128], {1 + row: row for row in range(128)})
    assert consensus(layout, np.full(present.sum(), 0.9), layout, 1, tree).width == 5
