import pytest

from betaalign_plugin.alignment import Alignment
from betaalign_plugin.errors import InputError
from betaalign_plugin.scoring import correct_columns, score


def alignment(**rows):
    return Alignment.from_rows(list(rows), list(rows.values()))


def test_scores_of_a_worked_example():
    reference = alignment(a="ACGT", b="A-GT", c="ACG-")
    test = alignment(c="ACG-", a="ACGT", b="AG-T")
    assert score(test, reference) == (2 / 4, 6 / 8, 3 / 4)
    assert correct_columns(test, reference).tolist() == [True, False, False, True]


def test_lower_case_counts_for_cs_alone():
    assert score(alignment(a="AC-", b="A-C"), alignment(a="Ac", b="Ac")) == (0.5, 1, 1)


def test_extra_test_rows_are_ignored():
    test, reference = alignment(a="A-C", extra="AGC", b="A-C"), alignment(a="AC", b="AC")
    assert score(test, reference) == (1, 1, 1)
    assert correct_columns(test, reference).tolist() == [True, False, True]


def test_a_reference_without_pairs_scores_zero_on_them():
    assert score(alignment(a="AC"), alignment(a="AC")) == (1, 0, 0)


@pytest.mark.parametrize(
    ("test", "cause"),
    [(alignment(a="AC"), "'b' is missing"), (Alignment.from_rows(["a", "b 1", "b 2"], ["AC"] * 3), "named 'b'")],
)
def test_rows_that_cannot_be_paired(test, cause):
    with pytest.raises(InputError, match=cause):
        score(test, alignment(a="AC", b="AC"))
