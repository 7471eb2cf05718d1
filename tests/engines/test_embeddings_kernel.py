"""Embeddings and folding in the kernel, against slow definitions."""

from functools import cache

import numpy as np
import pytest

from betaalign_plugin import _kernel
from betaalign_plugin.alphabet import PROTEIN
from betaalign_plugin.engines.model import load_model
from betaalign_plugin.engines.pairwise import estimate_family

ROWS = ["MKVLAEEFW--GH", "MKIL-EDFWPPGH", "-RVLADEY---GH"]
CHANNELS = _kernel.EMBEDDING + 4


@pytest.fixture
def family():
    estimate = estimate_family(
        [PROTEIN.encode(row.replace("-", "")) for row in ROWS], load_model("protein").substitution
    )
    return estimate, np.array([[letter != "-" for letter in row] for row in ROWS])[estimate.order]


def loss_of(family, table, tilt=4, change=lambda columns: columns):
    estimate, present = family
    hmms = estimate.hmms.with_embeddings(np.split(table, present.sum(axis=1).cumsum()[:-1]), 0.6)
    return hmms.embedding_loss([change(np.flatnonzero(row)) for row in present], tilt)


def test_residues_of_unknown_partners_teach_nothing_and_foreign_ones_not_to_match(family):
    table = np.zeros((family[1].sum(), CHANNELS))
    loss, gradient = loss_of(family, table, change=lambda columns: np.full_like(columns, _kernel.UNKNOWN))
    assert (loss, np.abs(gradient).max()) == pytest.approx((0, 0), abs=1e-5)
    loss, gradient = loss_of(family, table, change=lambda columns: np.full_like(columns, _kernel.FOREIGN))
    assert loss > 0
    assert gradient[:, 0].min() > 0


def test_the_gradient_is_the_slope_of_the_loss(family):
    rng = np.random.default_rng(0)
    table = rng.normal(0, 0.4, (family[1].sum(), CHANNELS))
    loss, gradient = loss_of(family, table)
    assert loss > 0
    for channel in range(CHANNELS):
        step = np.zeros_like(table)
        step[:, channel] = rng.normal(0, 0.01, len(table))
        slope = (loss_of(family, table + step)[0] - loss_of(family, table - step)[0]) / 2
        assert slope == pytest.approx((gradient * step).sum(), abs=5e-4)


def test_blank_embeddings_change_nothing(family):
    estimate, _ = family
    blank = estimate.hmms.with_embeddings([np.zeros((len(codes), CHANNELS)) for codes in estimate.sequences], 1)
    given, plain = (fit.pairwise.posteriors(0, 1, False) for fit in (estimate.fit(1, blank), estimate.fit()))
    assert given == pytest.approx(plain, abs=0.02)


@pytest.mark.parametrize("size", [1e2, 1e6])
def test_extreme_embeddings_still_give_an_alignment(family, size):
    estimate, present = family
    rng = np.random.default_rng(1)
    embeddings = [rng.uniform(-size, size, (len(codes), CHANNELS)) for codes in estimate.sequences]
    fit = estimate.fit(1, estimate.hmms.with_embeddings(embeddings, 0.6))
    assert fit.progressive.sum(axis=0).tolist() == present.sum(axis=1).tolist()
    assert np.isfinite(fit.pairwise.sharpness)


@pytest.mark.parametrize("shape", [(3, CHANNELS), (11, 7), (11,)])
def test_embeddings_of_a_wrong_shape_are_refused(family, shape):
    with pytest.raises(ValueError, match=r"embedding|channels"):
        family[0].hmms.with_embeddings([np.zeros(shape)] * 3, 1)


def test_a_star_alignment_guides_only_what_is_sure():
    rng = np.random.default_rng(0)
    centre = rng.integers(4, size=120)
    rows = [np.delete(centre, np.s_[50:70]), centre, rng.integers(4, size=120)]
    gaps = np.tile([1e-3, 1e-3, 1e-4, 0.1], (3, 1))
    hmms = _kernel.PairHmms(rows, [np.eye(4)[row] for row in rows], 3.6 * np.eye(4)[None] + 0.1, [0] * 3, gaps)
    shorter, own, stranger = hmms.guides_through(1, 0.95, 2)
    assert shorter[:45].tolist() + shorter[55:].tolist() == own[:45].tolist() + own[75:].tolist()
    assert shorter[55:].tolist() == list(range(75, 120))
    assert (stranger < 0).mean() > 0.8


def test_a_band_near_the_diagonal_finds_small_shifts_only():
    root = np.random.default_rng(0).integers(4, size=120)

    def matched(shift, reach):
        rows = [root[:60], root[shift : shift + 60]]
        odds, gaps = 3.6 * np.eye(4)[None] + 0.1, [[1e-3, 1e-3, 1e-4, 0.1]]
        hmms = _kernel.PairHmms(rows, [np.eye(4)[row] for row in rows], odds, [0], gaps).near_diagonal(reach)
        return hmms.guides_through(0, 0.9, 1)[1][15] == shift + 15

    assert (matched(6, 5), matched(30, 5), matched(30, 20)) == (True, False, True)


def test_rows_that_are_never_compared_meet_through_an_intermediate():
    whole = np.random.default_rng(0).integers(4, size=60)
    rows, odds = [whole, whole[:35], whole[20:], whole[35:]], 3.6 * np.eye(4)[None] + 0.1
    # The last three pairs are the joins. Row 3 joins by a pair with row 1, with which it shares nothing.
    pairs = [(1, 0), (2, 0), (3, 0), (1, 2), (1, 3), (1, 0)]
    gaps = np.tile([1e-3, 1e-3, 1e-4, 0.1], (6, 1))
    hmms = _kernel.PairHmms(rows, [np.eye(4)[row] for row in rows], odds, [0] * 6, gaps, pairs)
    columns, _, _ = hmms.align_by_consistency(np.ones(4), 1)
    assert columns[3].tolist() == columns[2][15:].tolist() == columns[0][35:].tolist()


def all_structures(weights):
    length, span = weights.shape

    @cache
    def closed(i, j):
        if not 4 <= j - i < span:
            return 0
        near = closed(i + 1, j - 1) + 4e-3 * (closed(i + 2, j - 1) + closed(i + 1, j - 2)) + 1e-2 * closed(i + 2, j - 2)
        return weights[i, j - i] * (near + 2e-4 * anything(i + 1, j, 0.88))

    @cache
    def anything(start, stop, unpaired):
        if start == stop:
            return 1
        pairs = sum(closed(start, j) * anything(j + 1, stop, unpaired) for j in range(start, stop))
        return pairs + unpaired * anything(start + 1, stop, unpaired)

    return np.log(anything(0, length, 1))


@pytest.mark.parametrize(("length", "span"), [(1, 1), (22, 22), (30, 14)])
def test_folding_sums_over_all_structures(length, span):
    rng = np.random.default_rng(length)
    weights = rng.choice([0.02, 5, 70], (length, span))
    step = rng.normal(0, 1e-4, weights.shape)
    assert _kernel.log_structures(weights) == pytest.approx(all_structures(weights), abs=0.05)  # less the weakest
    slope = (all_structures(weights * np.exp(step)) - all_structures(weights / np.exp(step))) / 2
    assert (_kernel.pair_probabilities(weights) * step).sum() == pytest.approx(slope, abs=3e-6)


def test_the_strongest_pairs_do_not_overflow():
    probabilities = _kernel.pair_probabilities(np.full((600, _kernel.LONGEST_SPAN), 200))
    assert 0.9 < probabilities.sum() / 300 <= 1
