"""The native profile HMM, against a plain enumeration of its paths."""

from collections import Counter
from itertools import combinations_with_replacement

import numpy as np
import pytest

from betaalign_plugin import _kernel

EXTENSION, FLANK, FRAGMENT, PULL, SPREAD = 0.6, 0.2, 0.3, 0.5, 1.5


def paths(codes, lengths, centres, odds, moves, draws=0):
    rules = {"extension": EXTENSION, "flank": FLANK, "fragment": FRAGMENT, "pull": PULL, "spread": SPREAD}
    return _kernel.profile_paths(codes, lengths, centres, odds, moves, **rules, draws=draws, seed=7)


def enumerated(codes, centres, odds, moves):
    """The weight of each list of slots."""
    (opening, staying, inserting), width, weights = moves.astype(float), odds.shape[1], Counter()

    def finish(slots, weight):
        left = len(codes) - len(slots)
        weights[(*slots, *[2 * width] * left)] += weight * (FLANK if left else 1)

    def match(slots, column, weight):
        if (i := len(slots)) == len(codes):
            return
        weight *= odds[codes[i], column] if codes[i] < len(odds) else 1
        weight *= 1 + PULL / (1 + ((centres[i] - column) / SPREAD) ** 2)
        slots = [*slots, 2 * column + 1]
        finish(slots, weight * FRAGMENT / width)
        if column + 1 == width:
            finish(slots, weight)
            return
        enter(slots, column + 1, weight * (1 - inserting[column]), opening)
        for count in range(1, len(codes) - i):
            chance = inserting[column] * EXTENSION ** (count - 1) * (1 - EXTENSION)
            enter(slots + [2 * column + 2] * count, column + 1, weight * chance, opening)

    def enter(slots, column, weight, gaps):
        if column == width:
            finish(slots, weight)
        else:
            match(slots, column, weight * (1 - gaps[column]))
            enter(slots, column + 1, weight * gaps[column], staying)

    for flank in range(len(codes) + 1):
        enter([0] * flank, 0, FLANK if flank else 1, opening)
        for column in range(width):
            match([0] * flank, column, (FLANK if flank else 1) * FRAGMENT / width)
    return weights


@pytest.mark.parametrize("width", [1, 2, 4])
def test_scores_posteriors_best_paths_and_samples(width):
    random = np.random.default_rng(width)
    lengths = np.array([3, 0, 1, 4, 2, 4, 3, 1, 2, 4], np.int32)
    codes, centres = random.integers(5, size=24, dtype=np.uint8), random.uniform(0, width, 24)
    odds, moves = random.lognormal(0, 1, (10, 4, width)), random.uniform(0.05, 0.7, (10, 3, width))
    slots, certainty, log_odds, samples = paths(codes, lengths, centres, odds, moves, draws=4000)

    for row, end in enumerate(lengths.cumsum()):
        own = slice(end - lengths[row], end)
        weights = enumerated(codes[own], centres[own], odds[row], moves[row])
        total, posterior = sum(weights.values()), np.zeros((lengths[row], 2 * width + 1))
        residues, drawn = np.arange(lengths[row]), Counter(map(tuple, samples[:, own].tolist()))
        for path, weight in weights.items():
            posterior[residues, list(path)] += weight / total
            assert drawn[path] / 4000 == pytest.approx(weight / total, abs=0.03)
        assert drawn.keys() <= weights.keys()
        assert log_odds[row] == pytest.approx(np.log(total / (1 + FLANK * lengths[row]) ** 2), abs=1e-5)
        assert certainty[own] == pytest.approx(posterior[residues, slots[own]], abs=1e-5)
        valid = (
            list(path)
            for path in combinations_with_replacement(range(2 * width + 1), lengths[row])
            if all(path.count(slot) == 1 for slot in path if slot % 2)
        )
        assert certainty[own].sum() == pytest.approx(max(posterior[residues, path].sum() for path in valid), abs=1e-5)


def test_two_copies_of_a_long_domain_do_not_overflow():
    domain = np.random.default_rng(0).integers(20, size=600, dtype=np.uint8)
    odds = np.where(np.arange(20)[:, None] == domain, 18, 0.1)[None]
    moves = np.broadcast_to([[0.01], [0.5], [0.01]], (1, 3, 600))
    slots, certainty, log_odds, _ = paths(np.tile(domain, 2), [1200], np.full(1200, 1e4), odds, moves)
    assert (slots % 2).sum() == 600 and np.isfinite(certainty).all() and 1700 < log_odds[0] < 1740


def test_arguments_of_the_wrong_shape_are_refused():
    with pytest.raises(ValueError, match="one value a residue"):
        paths([0, 1], [3], [0, 1], np.ones((1, 4, 2)), np.ones((1, 3, 2)))
    with pytest.raises(ValueError, match="moves"):
        paths([0, 1], [2], [0, 1], np.ones((1, 4, 2)), np.ones((1, 3, 1)))
