from dataclasses import replace

import numpy as np
import pytest

from betaalign_plugin.aligner import Aligner
from betaalign_plugin.alignment import Alignment, Record
from betaalign_plugin.alphabet import NUCLEOTIDE, PROTEIN
from betaalign_plugin.engines import guide_tree
from betaalign_plugin.engines.decoder.search import Decoder
from betaalign_plugin.engines.engine import Request
from betaalign_plugin.engines.guide_tree import GuideTree, build_tree
from betaalign_plugin.engines.model import load_model
from betaalign_plugin.engines.rows import Row
from betaalign_plugin.engines.similarity import Similarity
from betaalign_plugin.parallel import Work
from betaalign_plugin.scoring import correct_columns, score


def leaves(tree, node):
    return {node} if node < tree.rows else set().union(*(leaves(tree, child) for child in tree.children(node)))


@pytest.mark.parametrize("alphabet", ["nucleotide", "protein"])
def test_a_wide_family_is_accurate_on_any_number_of_threads(aligned, simulated, alphabet):
    truth = simulated(alphabet, rows=50, root_length=200, branch_length=[0.01, 0.05])
    one, two = aligned(truth.records), aligned(truth.records, threads=2)
    assert list(one.rows()) == list(two.rows())
    assert score(one, truth).cs > 0.8
    assert one.confidence.mean() == pytest.approx(correct_columns(one, truth).mean(), abs=0.1)


def test_processes_give_what_one_thread_does(simulated):
    records = simulated(rows=200, root_length=60, branch_length=0.03).records
    one, two = (Aligner().align(records, Request(work=Work(threads, may_fork=True))).alignment for threads in (1, 2))
    assert list(one.rows()) == list(two.rows()) and (one.confidence == two.confidence).all()


def test_independent_insertions_keep_separate_columns(aligned, letters, mutated):
    ancestors = [mutated(root, 0.25, PROTEIN.states) for root in [letters(80, PROTEIN.states)] for _ in range(5)]
    sequences = [mutated(ancestor, 0.05, PROTEIN.states) for ancestor in ancestors for _ in range(12)]
    for row, insertion in [(0, "WWWWW"), (30, "PPPPP")]:
        sequences[row] = sequences[row][:40] + insertion + sequences[row][40:]
    alignment = aligned(sequences)
    assert np.bincount(alignment.layout.present().sum(axis=0))[[1, 60]].tolist() == [10, 80]


def test_copies_of_an_insertion_meet_though_its_place_is_ambiguous(aligned, letters, mutated):
    start, repeat, end, inserted = letters(150), "ACGTTGC", letters(600), letters(40)
    ancestors = [(mutated(start, 0.12), mutated(end, 0.12)) for _ in range(6)]
    flanks = [[mutated(side, 0.02) for side in sides] for sides in ancestors for _ in range(14)]
    middles = [repeat] * len(flanks)
    middles[0], middles[-1] = f"ACGATGC{inserted}{repeat}", f"{repeat}{inserted}ACGATGC"
    columns = aligned([middle.join(sides) for middle, sides in zip(middles, flanks, strict=True)]).layout.columns
    assert (columns[0][157:197] == columns[-1][157:197]).all()


def test_an_outgroup_is_the_nearest_leaf_of_the_sister():
    tree = GuideTree([(0, 1), (2, 3), (6, 4), (5, 7)])
    assert [tree.outgroup(node) for node in (5, 6, 7)] == [4, 4, 0]


def test_doubt_about_an_outgroup_does_not_count(letters):
    start, end = letters(40) + "C", "C" + letters(40)
    texts = start + "A" * 7 + end, start + "A" * 8 + end, "T" + start + "A" * 8 + end
    other, *rows = (Row(NUCLEOTIDE.encode(text)) for text in texts)
    decoder = Decoder([load_model("nucleotide")])
    member, outgroup = (decoder([replace(other, is_outgroup=flag), *rows]).without_first() for flag in (False, True))
    assert member.confidence[42:50].min() < 0.5 and outgroup.confidence[42:50].min() > 0.85


def test_unrelated_insertions_are_packed_only_past_the_limit_and_with_a_warning(letters, mutated, monkeypatch):
    root = letters(60, PROTEIN.states)
    sequences = [mutated(root, 0.1, PROTEIN.states) for _ in range(400)]
    sequences[::8] = [text[:30] + letters(6, PROTEIN.states) + text[30:] for text in sequences[::8]]
    records, warnings = [Record(f"s{row}", text) for row, text in enumerate(sequences)], []
    wide = Aligner().align(records, warn=warnings.append).alignment
    assert wide.layout.width > 60 + 50 * 6 / 2 and not warnings
    monkeypatch.setattr("betaalign_plugin.alignment._MOST_CELLS", 10_000)
    packed = Aligner().align(records, warn=warnings.append).alignment
    assert [row.replace("-", "") for row in packed.rows()] == sequences
    assert packed.layout.width < 110 and packed.confidence[packed.layout.columns[0][33]] == 0
    assert len({int(columns[-5]) for columns in packed.layout.columns}) == 1
    assert f"there would be {wide.layout.width} columns" in warnings[0]


def test_many_long_rows(aligned, simulated):
    truth = simulated(rows=30, root_length=2500, branch_length=0.002)
    assert score(aligned(truth.records), truth).cs > 0.97


@pytest.mark.parametrize("length", [100, 6000])  # by local alignments, and by k-mers
def test_the_tree_finds_the_groups_without_comparing_all_pairs(letters, mutated, monkeypatch, length):
    monkeypatch.setattr(guide_tree, "_SEEDS", 20)
    ancestors = [mutated(root, 0.2) for root in [letters(length)] for _ in range(2)]
    sequences = [NUCLEOTIDE.encode(mutated(ancestors[row % 2], 0.03)) for row in range(100)]
    similarity = Similarity(sequences, load_model("nucleotide").substitution, Work())
    tree = build_tree(np.arange(100), lambda *leaves: similarity(*map(np.array, leaves)).distances, Work())
    halves = sorted(sorted(leaves(tree, child)) for child in tree.children(tree.root))
    assert halves == [list(range(0, 100, 2)), list(range(1, 100, 2))]


def test_relabelling_drops_and_multiplies_leaves():
    tree = GuideTree([(0, 1), (2, 3), (4, 5)]).relabelled([[3], [], [0, 2], [1]])
    assert [leaves(tree, node) for node in range(4, 7)] == [{0, 2}, {0, 1, 2}, {0, 1, 2, 3}]


def test_ragged_ends_are_aligned_where_few_rows_reach(aligned, simulated):
    whole, rng = simulated(rows=80, root_length=400, branch_length=0.02), np.random.default_rng(0)
    width = whole.layout.width
    spans = (rng.uniform([0, 0.8], [0.2, 1], (80, 2)) * width).astype(int)
    rows = [
        ("-" * start + row[start:stop]).ljust(width, "-")
        for row, (start, stop) in zip(whole.rows(), spans, strict=True)
    ]
    truth = Alignment.from_pairs(zip(whole.headers(), rows, strict=True))
    assert aligned(truth.records).layout.width / truth.layout.width < 1.05
