import json

import pytest

from betaalign_plugin.alignment import Alignment
from betaalign_plugin.scoring.gap_features import FEATURES, deviations, features

ROWS = ["AC--GTAC----T", "AC--GTACGGGGT", "-C--GT-CGGGGT", "-CTTGTACGGGGT"]


def values(rows):
    return features(Alignment.from_rows(rows, rows).layout)


def fasta(rows):
    return "".join(f">row{number}\n{row}\n" for number, row in enumerate(rows))


def test_features_of_a_worked_example():
    assert {name: value for name, value in zip(FEATURES, values(ROWS), strict=True) if value} == {
        **{"columns": 13, "longest_row": 12, "shortest_row": 7},
        **{"gaps": 7, "mean_gap_length": 13 / 7, "unique_gaps": 4, "mean_unique_gap_length": 2},
        **{"gaps_of_1": 3, "gaps_of_2": 3, "gaps_of_4+": 1},
        **{"gaps_of_1_in_one_row": 1, "gaps_of_1_in_two_rows": 1},
        **{"gaps_of_2_in_all_but_one": 1, "gaps_of_4+_in_one_row": 1},
        **{"columns_gapped_in_no_row": 5, "columns_gapped_in_one_row": 5},
        **{"columns_gapped_in_two_rows": 1, "columns_gapped_in_all_but_one": 2},
    }


def test_deviations_compare_totals_and_mark_rare_features():
    tight, loose = values(["AC", "GC"]), values(["A-C", "-GC"])
    found = deviations([tight] * 30 + [loose] * 10, [loose] * 40)
    assert found["columns"] == (2.25, 3, -0.25, False)
    assert found["gaps"] == (0.5, 2, -0.75, True)
    assert found["gaps_of_3"].deviation is None


def test_the_command_leaves_out_rows_that_the_reference_lacks(betaalign, write):
    test = write("test.aln", fasta([*(f"{row}-" for row in ROWS), "-" * 13 + "A"]))
    command = ("score", test, write("ref.fa", fasta(ROWS)), "--features")
    assert {one["deviation"] for one in json.loads(betaalign(*command, "--json").out)["features"].values()} == {0, None}
    assert betaalign(*command).out.splitlines()[4].split() == ["columns", "13.00", "13.00", "+0.0%", "rare"]


@pytest.mark.parametrize(
    ("first", "expected"),
    [(["AC", "GC"], {"test": 2, "reference": 3, "deviation": -0.3333, "rare": True}), (["A"], None)],
)
def test_invalid_families_count_on_neither_side(betaalign, write, first, expected):
    write("ref/a.fa", fasta(["A-C", "-GC"]))
    write("ref/b.fa", fasta(ROWS))
    write("test/a.aln", fasta(first))
    assert (
        json.loads(betaalign("score", "test", "ref", "--features", "--json").out)["features"].get("columns") == expected
    )
