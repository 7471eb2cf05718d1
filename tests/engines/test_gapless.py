import pytest

from betaalign_plugin.alphabet import NUCLEOTIDE, PROTEIN
from betaalign_plugin.engines.gapless import is_gapless
from betaalign_plugin.engines.rows import Row
from tests.sequences import drawn, mutated


def verdict(alphabet, sequences):
    return is_gapless([Row(alphabet.encode(text)) for text in sequences], alphabet is NUCLEOTIDE)


@pytest.mark.parametrize("alphabet", [NUCLEOTIDE, PROTEIN])
def test_scattered_substitutions_need_no_gap(alphabet):
    root = drawn(200, 0, alphabet.states)
    assert verdict(alphabet, [mutated(root, 0.03, seed, alphabet.states) for seed in range(4)])


# The first two have too few mismatches to be dense, and the last is shifted further than is tried.
@pytest.mark.parametrize(
    ("alphabet", "one", "other"),
    [(NUCLEOTIDE, "ACGT", "CGTA"), (PROTEIN, "WCH", "CHM"), (NUCLEOTIDE, "A" * 9 + "CGT" * 5, "CGT" * 5 + "A" * 9)],
)
def test_a_pair_of_compensating_indels_is_not_gapless(alphabet, one, other):
    left, right = drawn(60, 0, alphabet.states), drawn(60, 1, alphabet.states)
    assert not verdict(alphabet, [left + middle + right for middle in (one, one, other)])
