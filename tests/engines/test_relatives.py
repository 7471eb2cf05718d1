import numpy as np
import pytest

from betaalign_plugin.alphabet import PROTEIN
from betaalign_plugin.engines import similarity
from betaalign_plugin.engines.model import load_model
from betaalign_plugin.engines.relatives import RelativeSearch
from betaalign_plugin.parallel import Work
from tests.sequences import AMINO_ACIDS, drawn, mutated

MEMBERS = [drawn(150, seed, AMINO_ACIDS) for seed in range(30)]


@pytest.fixture
def search(monkeypatch):
    """For one row, as in a family too large to compare all pairs. Ten members are candidates."""
    monkeypatch.setattr(similarity, "_ALL_PAIRS", 5)

    def relatives(sequences, query, own=-1):
        compare = similarity.Similarity(
            list(map(PROTEIN.encode, sequences)), load_model("protein").substitution, Work()
        )
        return RelativeSearch(compare, np.arange(len(MEMBERS)), 10)(compare, np.array([query]), np.array([own]))

    return relatives


def test_a_close_relative_is_found_past_the_candidates(search):
    found = search([*MEMBERS, mutated(MEMBERS[25], 0.05, 0, AMINO_ACIDS)], 30)
    assert found.members[0, 0] == 25
    assert found.weights[0, 0] == pytest.approx(1) and found.weights[0, 1:].max() < 0.1


def test_a_remote_relative_that_shares_no_kmer_is_found_among_the_candidates(search):
    remote = "".join(letter if place % 3 else "G" if letter == "A" else "A" for place, letter in enumerate(MEMBERS[9]))
    found = search([*MEMBERS, remote], 30)
    assert found.members[0, 0] == 9 and found.strength[0] > 1


def test_a_member_is_not_its_own_relative(search):
    found = search([*MEMBERS[:-1], mutated(MEMBERS[3], 0.05, 0, AMINO_ACIDS)], 3, own=3)
    assert found.members[0, 0] == 29
    assert not found.weights[found.members == 3].any()
