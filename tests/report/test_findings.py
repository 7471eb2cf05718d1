import random

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from betaalign_plugin.aligner import Aligner
from betaalign_plugin.alignment import Record
from betaalign_plugin.alphabet import ALPHABETS, PROTEIN
from betaalign_plugin.engines.engine import Request
from betaalign_plugin.options import AlignOptions
from betaalign_plugin.report import Report, cells, regions, sample_count
from betaalign_plugin.report.colours import groups
from betaalign_plugin.report.labels import labels
from betaalign_plugin.report.panels import BREAK

CHOSEN = ["ACGTACGTAC", "ACGTACGTAC", "ACGT-CGTAC"]
SHIFTED = ["ACGTACGTAC", "ACGTACGTAC", "ACGTC-GTAC"]
DOUBT = [1, 1, 1, 1, 0.5, 0.5, 1, 1, 1, 1]
# Machado, Oliveira and Fernandes (2009), at full severity, for linear RGB.
VISION = {
    "usual": np.eye(3),
    "protanopia": [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    "deuteranopia": [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    "tritanopia": [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
}


def text(version):
    return ["".join(letter.lower() if moved else letter for letter, moved in row) for row in version.rows]


def test_a_page_says_if_nothing_was_sampled(report_of, html_of):
    assert "No alignments were sampled" in html_of(report_of(CHOSEN, DOUBT))


def test_tracks(report_of):
    census = report_of(["AAAN", "aC-N", "AG-N", "UG-N"]).census
    assert (list(census.conservation), list(census.occupancy)) == ([0.75, 0.5, 0.25, 0], [1, 1, 0.25, 1])


def test_a_column_of_one_residue_has_no_pairs_and_is_neither_sure_nor_doubtful(report_of):
    report = report_of(["ACGT", "AC--", "A---"], [1, 0.6 ** (1 / 0.7), 1, 0.1])
    assert report.pairs == pytest.approx([1, 0.6, np.nan, np.nan], nan_ok=True)
    assert (report.summary.pairs, report.summary.sure) == pytest.approx([(3 * 1 + 1 * 0.6) / 4, 0.25])
    assert [(region.start, region.stop) for region in report.regions] == [(1, 2)]
    assert report.summary.outline == "█▅··" and report_of(["ACGT"]).summary.pairs is None


def test_a_region_has_the_samples_alternatives_and_their_votes(report_of):
    (region,) = report_of(CHOSEN, DOUBT, [SHIFTED] * 3 + [CHOSEN] * 5).regions
    (alternative,) = region.alternatives
    assert (region.start, region.stop, region.chosen.votes, alternative.votes) == (4, 6, 5, 3)
    assert text(region.chosen) == [row[1:9] for row in CHOSEN]
    assert text(alternative) == ["CGTACGTA", "CGTACGTA", "CGTc-GTA"]
    assert (region.chosen.ruler, alternative.numbers) == ("|2 |5", [2, 3, 4, None, None, 7, 8, 9])
    assert not report_of(CHOSEN, 0.95, [SHIFTED]).regions


def test_samples_are_counted_only_beside_a_choice_that_some_of_them_have(report_of, html_of):
    assert "1 of 2 samples" in html_of(report_of(CHOSEN, DOUBT, [SHIFTED, CHOSEN]))
    page = html_of(report_of(CHOSEN, DOUBT, [SHIFTED, SHIFTED]))
    assert "of 2 samples" not in page and "the samples all differ" in page


def test_an_alternative_shows_a_letter_from_across_a_long_gap(report_of):
    whole = "GGGGA" + "C" * 20 + "ATTTT"
    chosen, sample = [whole, "GGGG" + "-" * 21 + "ATTTT"], [whole, "GGGGA" + "-" * 21 + "TTTT"]
    (region,) = report_of([whole, *chosen], [1] * 4 + [0.5] + [1] * 25, [[whole, *sample]]).regions
    assert text(region.chosen) == ["GGGACCC", "GGGACCC", "GGG----"]
    assert text(region.alternatives[0]) == ["GGGACCC", "GGGACCC", "GGGa---"]


def test_an_alternative_marks_where_it_leaves_columns_out(report_of):
    whole = "GGGGA" + "C" * 20 + "ATTTT"
    chosen, sample = [whole, "GGGGA" + "-" * 21 + "TTTT"], [whole, "GGGG" + "-" * 21 + "ATTTT"]
    (region,) = report_of(chosen, [1] * 4 + [0.5] + [1] * 25, [sample]).regions
    assert text(region.alternatives[0]) == [f"GGGaCCC{BREAK}a", f"GGG----{BREAK}a"]


def test_the_order_of_unrelated_columns_is_no_alternative(report_of):
    (region,) = report_of(["ACG-T", "AC-CT"], 0.5, [["AC-GT", "ACC-T"]]).regions
    assert (region.chosen.votes, region.alternatives) == (1, [])


def columns_of(rows):
    """Each as the number and the letter of its residues, or None for a gap."""
    cells = [
        [None if letter == "-" else (at - row[:at].count("-"), letter) for at, letter in enumerate(row)] for row in rows
    ]
    return list(zip(*cells, strict=True))


def assert_panels_are_excerpts(report, samples):
    for region in report.regions:
        own, *others = ([rows[row] for row in region.rows] for rows in (list(report.alignment.rows()), *samples))
        first, last = region.chosen.numbers[0] - 1, region.chosen.numbers[-1]
        assert first <= region.start < region.stop <= last
        assert ["".join(letter for letter, _ in row) for row in region.chosen.rows] == [row[first:last] for row in own]

        inside = {cell for column in columns_of(own)[first:last] for cell in enumerate(column) if cell[1]}
        ours, *ways = ({c for c in columns_of(rows) if inside & {*enumerate(c)}} for rows in (own, *others))
        assert region.chosen.votes == ways.count(ours)
        assert bool(region.alternatives) == (region.chosen.votes < len(ways))
        filled = [" ".join(c for c in map("".join, zip(*rows, strict=True)) if c.strip("-")) for rows in others]
        for version in region.alternatives:
            shown = ["".join(letter for letter, _ in column) for column in zip(*version.rows, strict=True)]
            runs = " ".join(shown).split(f" {BREAK * len(own)} ")
            assert any(
                all(run in sample for run in runs) and way != ours and ways.count(way) == version.votes
                for sample, way in zip(filled, ways, strict=True)
            )
            for column, number in zip(shown, version.numbers, strict=True):
                assert number is None or column == "".join(row[number - 1] for row in own)


@pytest.mark.parametrize("seed", range(4))
def test_panels_are_excerpts_of_the_alignment_and_the_ensemble(seed):
    rng = random.Random(seed)
    parent = rng.choices(PROTEIN.states, k=80)
    changes = ([letter, rng.choice(PROTEIN.states), "", "GSGPSG"] for letter in parent * (4 + 4 * seed))
    letters = [rng.choices(options, [72, 20, 6, 2])[0] for options in changes]
    records = [Record(f"s{at}", "".join(letters[at : at + 80])) for at in range(0, len(letters), 80)]
    result = Aligner(AlignOptions(samples=6)).align(records, Request(ensemble=True))
    samples = list(result.ensemble)
    report = Report.of("any", result.alignment, PROTEIN, samples, models=["protein"])
    assert any(region.alternatives for region in report.regions)
    assert_panels_are_excerpts(report, [list(sample.rows()) for sample in samples])


def test_labels_keep_what_tells_names_apart():
    places = ["California/04", "California/07", "Texas/04"]
    names = [*(f"Influenza A virus (A/{place}/2009(H1N1)) segment 4" for place in places), "outgroup", "x" * 40]
    assert list(labels(dict(enumerate(names)), 30).values()) == [
        "Influenza …Califo…04/2009(H1N…",
        "Influenza …Califo…07/2009(H1N…",
        "Influenza …Texas/04/2009(H1N1…",
        "outgroup",
        "x" * 29 + "…",
    ]


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.sets(st.lists(st.sampled_from(["a", "b", "_", "isolate_of_"]), max_size=8).map("".join)), st.integers(8, 30))
def test_different_names_get_different_labels_that_fit(names, room):
    short = labels(dict(enumerate(sorted(names))), room).values()
    assert len(set(short)) == len(names) and all(len(label) <= room for label in short)
    assert all(name in short for name in names if len(name) <= room)


def test_of_many_rows_a_region_shows_the_one_that_moves(report_of):
    chosen, sample = ([rows[0]] * 13 + [rows[2]] for rows in (CHOSEN, SHIFTED))
    (region,) = report_of(chosen, np.floor(DOUBT), [sample] * 8).regions
    assert len(region.rows) == 12 and region.rows[-1] == 13
    assert text(region.alternatives[0])[-1].endswith("GTc-GTA")


def test_suspects(report_of):
    rng = random.Random(0)
    parent, stranger = ("".join(rng.choices(PROTEIN.states, k=60)) for _ in range(2))
    family = ["".join(rng.choices([letter, "W"], [9, 1])[0] for letter in parent) for _ in range(10)]
    odd = [stranger, parent[:20] + "-" * 40, "X" * 20 + parent[20:], "-" * 60, parent[:9] + "*" + parent[10:]]
    report = report_of([*family, *odd, parent[:-1] + "*"], alphabet=PROTEIN, reversed_rows=[1])
    assert {suspect.row: [reason.split(":")[0] for reason in suspect.reasons] for suspect in report.suspects} == {
        1: ["reverse-complemented before aligning"],
        10: ["unlike the others"],
        11: ["short"],
        12: ["ambiguous"],
        13: ["empty"],
        14: ["a stop (*) inside"],
    }


def test_fewer_samples_are_read_where_they_cost_more(monkeypatch):
    monkeypatch.setattr(regions, "MAX_SAMPLED_LETTERS", 100_000)
    sizes = [(24, 4000), (25, 100), (25, 4000), (24, 5000)]
    assert [sample_count([Record("", "A" * length)] * rows) for rows, length in sizes] == [16, 4, 2, 0]


def test_too_large_an_alignment_keeps_its_suspects_in_the_viewer_and_says_so(report_of, html_of, monkeypatch):
    report = report_of(["ACGTACGTAC"] * 50 + ["AC--------"] + ["ACGTACGTAC"] * 49)
    assert "too large" not in html_of(report)
    monkeypatch.setattr(cells, "MAX_CELLS", 32)
    monkeypatch.setattr(cells, "MAX_COLUMNS", 8)
    assert cells.Extent.of(report) == cells.Extent([0, 33, 50, 67], 8)
    assert "has 4 of the 100 sequences, and the first 8 columns" in " ".join(html_of(report).split())


@pytest.mark.parametrize("vision", VISION)
@pytest.mark.parametrize("alphabet", ALPHABETS)
def test_colours_stay_apart_for_colour_blind_readers_and_suit_black_letters(alphabet, vision):
    rgb = np.array([list(bytes.fromhex(group.colour[1:])) for group in groups(ALPHABETS[alphabet])]) / 255
    seen = np.clip(((rgb + 0.055) / 1.055) ** 2.4 @ np.transpose(VISION[vision]), 0, 1)
    x, y, z = np.array([[0.434, 0.376, 0.190], [0.213, 0.715, 0.072], [0.018, 0.109, 0.873]]) @ seen.T
    lab = np.transpose([116 * np.cbrt(y), 500 * (np.cbrt(x) - np.cbrt(y)), 200 * (np.cbrt(y) - np.cbrt(z))])
    assert np.linalg.norm(lab[:, None] - lab, axis=2)[np.triu_indices(len(lab), 1)].min() > 12
    assert (y.min() + 0.05) / 0.05 > 4.5


@settings(max_examples=40, deadline=None, derandomize=True, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(st.text(max_size=6), st.text("ACGTNa", max_size=14)), min_size=1, max_size=15))
def test_any_family_gets_a_page_whose_panels_are_true(html_of, family):
    records = [Record("first", "A"), *(Record(*pair) for pair in family)][len(family[0][1]) > 0 :]
    result = Aligner(AlignOptions(alphabet="dna", samples=4)).align(records, Request(ensemble=True))
    samples = list(result.ensemble)
    report = Report.of("any", result.alignment, result.family.alphabet, samples, models=["nucleotide"])
    assert html_of(report).isascii()
    assert all(np.all((own.confidence >= 0) & (own.confidence <= 1)) for own in result.alignment.residue_scores())
    assert_panels_are_excerpts(report, [list(sample.rows()) for sample in samples])
