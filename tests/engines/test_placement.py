"""Fragments, runs of N and strangers, in families on both sides of each size at which the route changes."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from betaalign_plugin.aligner import Aligner
from betaalign_plugin.alignment import Alignment, Layout, Record
from betaalign_plugin.alphabet import ALPHABETS, PROTEIN
from betaalign_plugin.engines.engine import Request
from betaalign_plugin.engines.given import draft_of
from betaalign_plugin.engines.repeats import with_nested_gaps
from betaalign_plugin.engines.rows import Row
from betaalign_plugin.prepare.direction import reverse_complement
from betaalign_plugin.scoring import correct_columns, score
from tests.sequences import drawn

SHAPES = [
    *(("nucleotide", rows, length) for rows, length in [(2, 300), (24, 300), (25, 300), (5, 1950), (5, 2100)]),
    *(("protein", rows, length) for rows, length in [(3, 150), (24, 150), (25, 150), (3, 2100), (301, 90)]),
]
shapes = pytest.mark.parametrize(("alphabet", "rows", "length"), SHAPES)


@pytest.fixture
def family(simulated, alphabet, rows, length):
    truth = simulated(alphabet, rows=rows, root_length=length, branch_length=[0.005, 0.03], longest_indel=10)
    return [record.letters for record in truth.records]


def outcome(sequences, **request):
    warnings = []
    records = [Record(f"s{row}", letters) for row, letters in enumerate(sequences)]
    return Aligner().align(records, Request(**request), warnings.append), warnings


def agreement(test, reference, rows):
    """The share of the reference's pairs among these rows that the test has."""

    def part(alignment):
        texts = list(alignment.rows())
        return Alignment.from_rows([f"s{row}" for row in rows], [texts[row] for row in rows])

    return score(part(test), part(reference)).sp


@shapes
def test_an_exact_piece_lands_on_its_source(aligned, family, length):
    rng, size = np.random.default_rng(0), min(length // 4, 60)
    sources = [(int(rng.integers(len(family))), int(rng.integers(length // 2))) for _ in range(6)]
    columns = aligned([*family, *(family[row][start : start + size] for row, start in sources)]).layout.columns
    for own, (row, start) in zip(columns[len(family) :], sources, strict=True):
        assert (own == columns[row][start : start + size]).mean() > 0.9


@shapes
@pytest.mark.parametrize("change", ["masked", "fragment", "unrelated", "reversed"])
def test_one_odd_record_leaves_the_others_as_they_were(aligned, letters, family, alphabet, length, change):
    unknown, third = "N" if alphabet == "nucleotide" else "X", length // 3
    odd = {
        "masked": family[0][:third] + unknown * third + family[0][2 * third :],
        "fragment": family[0][third : 2 * third],
        "unrelated": letters(length, ALPHABETS[alphabet].states),
        "reversed": reverse_complement(family[0]) if alphabet == "nucleotide" else family[0][::-1],
    }[change]
    assert agreement(aligned([*family, odd]), aligned(family), range(len(family))) > 0.995


@pytest.mark.parametrize(("length", "size", "count"), [(80, 12, 4), (1500, 150, 40), (30_000, 22, 3), (6000, 250, 30)])
def test_pieces_of_one_sequence_add_no_columns(aligned, letters, length, size, count):
    whole = letters(length, PROTEIN.states) if length < 100 else letters(length)
    starts = np.random.default_rng(0).choice(length - size, count, replace=False).tolist()
    alignment = aligned([whole, *(whole[start : start + size] for start in starts)])
    assert [own.tolist() for own in alignment.layout.columns[1:]] == [[*range(at, at + size)] for at in starts]
    assert (alignment.confidence > 0.9).mean() > 0.95


def test_a_long_contaminant_does_not_take_the_place_of_the_reference(letters, mutated):
    whole, starts = letters(1000), range(0, 850, 40)
    result, warnings = outcome([whole, letters(6000), *(mutated(whole[at : at + 150], 0.02) for at in starts)])
    assert [int(own[75]) - 75 for own in result.alignment.layout.columns] == [0, 1000, *starts]
    assert warnings == ["no sign of homology to the other sequences: record 2 ('s1')"]


def test_a_primer_and_a_remote_gene_are_found_in_a_genome(aligned, letters, mutated):
    genome = letters(300_000)
    _, primer, gene = aligned([genome, genome[234_567:234_590], mutated(genome[5000:5400], 0.3)]).layout.columns
    assert (primer.tolist(), gene[200]) == ([*range(234_567, 234_590)], 5200)


def test_a_tiny_sequence_stays_in_one_piece(aligned):
    assert list(aligned(["GGCATT", "CA"]).rows())[1] == "--CA--"


@pytest.mark.parametrize("intron", [300, 9000])
def test_a_spliced_copy_has_its_exons_on_the_gene(aligned, letters, mutated, intron):
    exons = [letters(size) for size in (40, 150, 90, 60)]
    gene = letters(50) + "".join(exon + letters(intron) for exon in exons)
    alignment = aligned([gene, mutated("".join(exons), 0.02)])
    assert alignment.layout.width == len(gene)
    assert alignment.layout.columns[1][[20, 100, 230, 310]].tolist() == [
        at + 50 + number * intron for number, at in enumerate([20, 100, 230, 310])
    ]


@pytest.mark.parametrize("length", [1900, 2100, 35_000])
@pytest.mark.parametrize("relatives", [1, 26])
def test_a_domain_is_found_inside_a_long_protein(aligned, letters, mutated, length, relatives):
    long, start = letters(length, PROTEIN.states), length // 3
    domains = [mutated(long[start : start + 150], 0.3, PROTEIN.states) for _ in range(relatives)]
    own, *others = aligned([long, *domains]).layout.columns
    assert all((columns == own[start : start + 150]).mean() > 0.9 for columns in others)


def test_genomes_that_all_have_runs_of_n_fill_each_other_in(aligned, letters, mutated):
    whole = letters(5000)
    genomes = [mutated(whole, 0.004) for _ in range(8)]
    masked = [text[: 500 * k] + "N" * 900 + text[500 * k + 900 :] for k, text in enumerate(genomes)]
    assert list(aligned([*masked, "N" * 300]).rows()) == [*masked, "N" * 300 + "-" * 4700]


def test_reads_without_a_reference_are_laid_end_to_end(aligned, letters):
    whole, starts = letters(3000), range(0, 2701, 75)
    alignment = aligned([whole[start : start + 300] for start in starts])
    assert [(int(own[0]), int(own[-1])) for own in alignment.layout.columns] == [(at, at + 299) for at in starts]


def test_related_insertions_of_fragments_share_columns_and_others_do_not(aligned, letters, mutated):
    whole, shared = letters(1200), letters(40)
    pieces = [mutated(whole[400:600] + inserted + whole[600:800], 0.02) for inserted in (shared, shared, letters(40))]
    _, _, first, second, third = aligned([whole, mutated(whole), *pieces]).layout.columns
    assert (first[205:235] == second[205:235]).all()
    assert len(set(first[205:235]) & set(third)) < 10


@pytest.mark.parametrize("choices", ["ACGT", "ACDEFGHIKLMNPQRSTVWY"])
def test_copies_of_an_insertion_in_far_clades_meet(aligned, letters, mutated, choices):
    root, shared = letters(240, choices), letters(36, choices)
    family = [mutated(root, 0.03, choices) for _ in range(120)]
    inserted = [mutated(shared, 0.03, choices) for _ in range(4)] + [letters(25, choices)]
    family[:5] = [row[:120] + own + row[120:] for row, own in zip(family, inserted, strict=False)]
    *copies, stranger = (set(own[124 : len(own) - 124]) for own in aligned(family).layout.columns[:5])
    assert all(own == copies[0] for own in copies)
    assert stranger.isdisjoint(copies[0])


def test_the_copy_of_a_repeat_is_in_doubt(aligned, letters, mutated):
    left, unit, right = letters(600), letters(170), letters(600)
    copies = [mutated(unit, 0.005) for _ in range(20)]
    kept = [range(20), [*range(4), *range(9, 20)], [*range(13), *range(16, 20)], range(20)]
    rows = [mutated(left + "".join(copies[k] for k in own) + right, 0.01) for own in kept]
    places = [np.r_[:600, *(np.arange(170) + 600 + 170 * k for k in own), 4000:4600].astype(np.int32) for own in kept]
    alignment = aligned(rows)
    right = correct_columns(alignment, Alignment(alignment.records, Layout(places, 4600)))
    sure = alignment.confidence >= 0.9
    assert sure[:550].all() and right[sure].mean() > 0.9


def test_copies_of_a_repeat_between_a_run_of_n_and_a_gap_take_the_fullest_columns():
    left, right, unit = drawn(60, 1), drawn(60, 2), drawn(9, 3)
    rows = [Row(ALPHABETS["nucleotide"].encode(left + unit * count + right)) for count in (6, 6, 12, 18, 18, 4)]
    rows[-1] = Row(rows[-1].codes, breaks=(60,))
    columns = [np.r_[: len(row) - 60, 222:282].astype(np.int32) for row in rows]
    columns[-1][60:96] += 72
    nested = with_nested_gaps(draft_of(columns, 282), rows, 5)
    assert nested.columns[5][60:96].tolist() == list(range(78, 114))
    assert nested.certainty[5][60:96].max() <= 0.5


def test_a_fragments_doubt_is_in_the_confidence_and_the_ensemble(letters):
    unit = letters(100)
    result, _ = outcome([letters(300) + unit + letters(300) + unit + letters(300), unit[20:80]], ensemble=True)
    assert result.alignment.confidence[[350, 750]].max() < 0.6 < result.alignment.confidence[100]
    assert {int(sample.layout.columns[1][30]) for sample in result.ensemble} == {350, 750}


def test_strangers_are_named_and_keep_to_their_own_columns(letters, mutated):
    first, second = letters(400), letters(400)
    sequences = [*(mutated(first) for _ in range(6)), *(mutated(second) for _ in range(3)), letters(400)]
    result, (two_families, stranger) = outcome(sequences)
    assert "two families; these 3" in two_families and "record 7 ('s6')" in two_families
    assert stranger == "no sign of homology to the other sequences: record 10 ('s9')"
    assert result.relatedness.related.tolist() == [True] * 6 + [False] * 4
    assert np.bincount(result.alignment.layout.present().sum(axis=0))[[6, 3, 1]].tolist() == [400] * 3
    assert result.route == "decoder+placement"


@given(st.data())
@settings(derandomize=True, deadline=None, database=None, max_examples=60)
def test_any_mix_of_pieces_and_runs_gets_a_valid_alignment_in_any_order(aligned, data):
    whole = "".join(np.random.default_rng(0).choice(list("ACGT"), 400))
    stretch = st.builds(lambda start, size: whole[start : start + size], st.integers(0, 399), st.integers(1, 400))
    part = stretch | st.integers(1, 200).map(lambda size: "N" * size) | st.text("ACGTN", min_size=1, max_size=30)
    rows = data.draw(st.lists(st.lists(part, min_size=1, max_size=4).map("".join), min_size=1, max_size=7))
    rows_back = list(aligned(rows[::-1], threads=2, alphabet="dna").rows())
    assert rows_back == list(aligned(rows, alphabet="dna").rows())[::-1]


@pytest.mark.parametrize("seed", range(4))
def test_a_piece_that_fits_two_tandem_copies_is_not_split_between_them(aligned, seed):
    left, unit, right = (drawn(length, 3 * seed + part) for part, length in enumerate((200, 100, 200)))
    piece = aligned([left + 2 * unit + right, unit[10:90]]).layout.columns[1]
    assert piece.tolist() in (list(range(210, 290)), list(range(310, 390)))


@pytest.mark.parametrize(("families", "each"), [(4, 4), (6, 15)])
def test_several_families_of_one_length_are_named_and_kept_apart(letters, mutated, families, each):
    roots = [letters(500) for _ in range(families)]
    result, (warning,) = outcome([mutated(root, 0.03) for root in roots for _ in range(each)])
    assert f"{families} families; these {(families - 1) * each}" in warning
    assert set(result.alignment.layout.present().sum(axis=0)) == {each}


@pytest.mark.parametrize("overlap", [60, 190])
def test_tiled_amplicons_are_laid_end_to_end(aligned, letters, mutated, overlap):
    genome, starts = letters(4000), [tile * (500 - overlap) for tile in range(8)] * 20
    columns = aligned([mutated(genome[start : start + 500], 0.03) for start in starts]).layout.columns
    assert [int(own[250]) - 250 for own in columns] == starts


def test_two_families_of_one_size_are_no_saturated_one(letters, mutated):
    roots = [letters(540), letters(540)]
    roots[1] = roots[1][:200] + roots[0][100:112] + roots[1][212:]
    result, (warning,) = outcome([mutated(root, 0.12) for root in roots for _ in range(30)])
    assert "two families; these 30" in warning and result.route == "clades+placement"


def test_long_flanks_do_not_mislead_the_cuts_of_rows_without_anchors(aligned, letters, mutated):
    core = letters(2400)
    flanks = [letters(1500), "", "", ""]
    alignment = aligned([flank + mutated(core, 0.3) for flank in flanks])
    cores = [own[len(flank) :] for own, flank in zip(alignment.layout.columns, flanks, strict=True)]
    assert (cores == cores[1]).mean() > 0.97


def test_rows_with_runs_of_n_and_no_whole_relative_are_aligned_with_each_other(aligned, letters, mutated):
    root = letters(400)
    ancestor = mutated(root[:100] + root[104:200] + letters(5) + root[200:], 0.5)
    broken = [mutated(ancestor[:350], 0.03) + "N" * 30 + ancestor[380:] for _ in range(5)]
    _, *columns = aligned([root, *broken]).layout.columns
    assert (columns == columns[0]).all()


def test_close_fragments_of_a_far_clade_agree(aligned, letters, mutated):
    root = letters(600)
    ancestor = mutated("".join(root[start : start + 17] + letters(start % 7) for start in range(0, 300, 20)), 0.3)
    fragments = [mutated(ancestor, 0.08) for _ in range(6)]
    columns = aligned([*(mutated(root, 0.02) for _ in range(8)), *fragments]).layout.columns[8:]
    assert (columns == columns[0]).mean() > 0.98


def test_a_short_piece_of_a_stranger_goes_with_it(aligned, letters, mutated):
    root, stranger = letters(600), letters(300)
    *_, whole, piece = aligned([*(mutated(root, 0.02) for _ in range(4)), stranger, stranger[100:160]]).layout.columns
    assert np.array_equal(piece, whole[100:160])


def test_staggered_ends_leave_the_shared_columns_of_near_copies_sure(aligned, letters, mutated):
    root, insertion = letters(1000), letters(200)
    spans = [(110, 1000), (310, 800), (0, 960), (260, 870), (55, 980), (160, 690), (290, 860), (265, 740), (160, 780)]
    rows = [root[start:450] + insertion * (row % 2) + root[450:stop] for row, (start, stop) in enumerate(spans)]
    alignment = aligned([mutated(row, 0.005) for row in rows])
    assert np.median(alignment.confidence) > 0.95
