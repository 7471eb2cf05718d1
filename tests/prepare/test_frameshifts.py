import random

import numpy as np
import pytest
from Bio.Data.CodonTable import standard_dna_table

from betaalign_plugin import _kernel
from betaalign_plugin.alignment import Record
from betaalign_plugin.prepare.codons import Genes, GeneticCode, Kind

CODE = GeneticCode.numbered(1)
SENSE = list(standard_dna_table.forward_table)
GC_RICH = [codon for codon in SENSE for _ in range(3 ** sum(base in "GC" for base in codon))]


def family(rows, length, change=0.1, codons=SENSE):
    """Each differs from an earlier one in about so many of its codons, most often at the third base."""
    rng = random.Random(rows + length)

    def mutated(codon):
        place = rng.choice([0, 1, 2, 2, 2])
        other = codon[:place] + rng.choice("ACGT") + codon[place + 1 :]
        return rng.choices([codon, other if other in SENSE else codon, ""], [1 - change, change, change / 20])[0]

    genes = [rng.choices(codons, k=length)]
    while len(genes) < rows:
        genes.append(list(filter(None, map(mutated, rng.choice(genes)))))
    return ["".join(gene) for gene in genes]


def read(texts, trusted=0):
    return Genes.read([Record(str(row), text) for row, text in enumerate(texts)], CODE, trusted)


def shifts(genes):
    return [[position for position, kind in own if kind is Kind.FRAMESHIFT] for own in genes.faults]


def assert_shifts_near(genes, expected):
    found = shifts(genes)
    assert list(map(len, found)) == [len(expected.get(row, [])) for row in range(len(found))]
    assert all(np.abs(np.subtract(found[row], places)).max() <= 6 for row, places in expected.items())


@pytest.mark.parametrize(("rows", "broken"), [(2, 1), (3, 2), (8, 5), (50, 10)])
def test_a_shared_frameshift_is_found_and_the_others_are_not_accused(rows, broken):
    texts = family(rows, 120)
    texts[:broken] = [text[:200] + text[201:] for text in texts[:broken]]
    assert_shifts_near(read(texts), {row: [200] for row in range(broken)})


def test_a_long_gene_is_followed_past_a_long_gap():
    texts = family(3, 3000)
    texts[0] = texts[0][:3000] + texts[0][3300:-50] + texts[0][-49:]
    assert_shifts_near(read(texts), {0: [len(texts[0]) - 49]})


@pytest.mark.parametrize("codons", [SENSE, GC_RICH])
def test_fragments_take_their_frames_from_the_family(codons):
    genes = read([text[row : len(text) - 2 * row] for row, text in enumerate(family(7, 100, 0.3, codons))])
    assert [own[0] for own in genes.phases] == [row % 3 for row in range(7)]
    assert not any(shifts(genes))


def test_the_order_of_the_records_changes_nothing():
    texts = [text[row % 4 : 100 + row] + text[100 + row + row % 3 :] for row, text in enumerate(family(12, 80, 0.3))]
    assert any(shifts(read(texts))) and read(texts).faults == read(texts[::-1]).faults[::-1]


def test_trusted_records_judge_the_others_and_are_not_judged():
    start, middle, end = (
        "ATGGCTAAAGTTCCGGAACGTTGGCATGACACC",
        "TTCAACGGTCAGTACATCCCAGCGAGCTGCGAT",
        "GCTAAAGTTCCGGAACGTTGG",
    )
    texts = [start + middle + end, f"{start}{middle[1:]}C{end}"]
    assert shifts(read(texts)) == [[], []]
    assert_shifts_near(read(texts, trusted=1), {1: [34, 66]})
    assert_shifts_near(read(texts[::-1], trusted=1), {1: [34, 66]})


def test_places_of_bases():
    records = [Record("a", "TGGCCATGAGGTAA")]
    genes = Genes.of_frames(records, CODE, [[(0, 1), (5, 2)]])
    assert genes.places[0].tolist() == [1, 2, 3, 4, 5, 8, 9, 10, 11, 12, 13, 14, 15, 16]
    assert genes.proteins[0].letters == "XAXXGX" and genes.frames == [[(0, 1), (5, 2)]]


def test_the_kernels_posteriors_sum_to_one_and_its_arguments_are_checked():
    rng = np.random.default_rng(0)
    moves = {"frameshift": 0.1, "gap_open": 0.1, "gap_extend": 0.5, "overhang": 0.1, "beam": 100}
    arguments = [rng.integers(5, size=20), rng.random((3, 21)), rng.integers(5, size=15), rng.random((125, 125)), moves]
    _, aligned, flanks, _ = _kernel.phase_posteriors(*arguments)
    assert (aligned + flanks).sum(axis=1) == pytest.approx(1, abs=0.01)
    for place, bad in enumerate([np.full(20, 5), np.zeros((3, 20)), np.zeros(14), np.ones((64, 64)), {}]):
        with pytest.raises(ValueError):
            _kernel.phase_posteriors(*arguments[:place], bad, *arguments[place + 1 :])
