import numpy as np
import pytest

from betaalign_plugin import _kernel

EXTENSION = np.array(_kernel.EXTENSION)
WEIGHTS = np.array([0.02, 0.003, 0.0001, 0.002])
ODDS = np.array([[3, 0.2, 0.6, 0.2], [0.2, 2.8, 0.3, 0.7], [0.6, 0.3, 2.9, 0.2], [0.2, 0.7, 0.2, 2.9]])


@pytest.fixture(params=[4, 8, 16], autouse=True)
def lanes(request):
    if _kernel.limit_lanes(request.param) != request.param:
        pytest.skip("the processor has no vectors of this width")
    yield
    _kernel.limit_lanes(16)


def kernel(a, b, profiles=None):
    family = _kernel.PairHmms([a, b], profiles or [np.eye(4)[a], np.eye(4)[b]], ODDS[None], [0], WEIGHTS[None])
    matches, gaps, (log_total,) = family.expected_events(1)
    posteriors = _kernel.PairwisePosteriors(family, [0.5, 0.5], np.zeros((2, 2, 0)), 1).posteriors(0, 1, False)
    return log_total, posteriors, matches[0], gaps[0]


def gap_weights(length, at_an_end):
    """Of one gap, for each kind."""
    return WEIGHTS[[0, 1, 3 if at_an_end else 2]] * EXTENSION ** (length - 1)


def paths(odds, i=0, j=0):
    """Every series of matches and whole gaps, as its weight and its matches."""
    n, m = odds.shape
    if (i, j) == (n, m):
        yield 1, []
    if i < n and j < m:
        yield from ((odds[i, j] * weight, [(i, j), *rest]) for weight, rest in paths(odds, i + 1, j + 1))
    ends = [(k, j, j in (0, m)) for k in range(i + 1, n + 1)] + [(i, k, i in (0, n)) for k in range(j + 1, m + 1)]
    for end_i, end_j, at_an_end in ends:
        gap = gap_weights(end_i + end_j - i - j, at_an_end).sum()
        yield from ((gap * weight, rest) for weight, rest in paths(odds, end_i, end_j))


def forward(odds):
    n, m = odds.shape
    inner, outer = (np.array([gap_weights(k, end).sum() for k in range(1, max(n, m) + 1)]) for end in (False, True))
    table = np.zeros((n + 1, m + 1))
    for i, j in np.ndindex(table.shape):
        table[i, j] = (
            ((i, j) == (0, 0))
            + (table[i - 1, j - 1] * odds[i - 1, j - 1] if i and j else 0)
            + table[:i, j][::-1] @ (outer if j in (0, m) else inner)[:i]
            + table[i, :j][::-1] @ (outer if i in (0, n) else inner)[:j]
        )
    return table


def plain(odds):
    ahead, behind = forward(odds), forward(odds[::-1, ::-1])[::-1, ::-1]
    return np.log(ahead[-1, -1]), ahead[:-1, :-1] * odds * behind[1:, 1:] / ahead[-1, -1]


def assert_same_posteriors(found, expected):
    """The kernel drops the smallest."""
    np.testing.assert_allclose(found[found > 0], expected[found > 0], atol=2e-4)
    assert (expected[found == 0] < 0.016).all()


def relatives(rng, length):
    a = rng.integers(4, size=length)
    b = np.where(rng.random(length) < 0.1, rng.integers(4, size=length), a)
    return a, np.insert(np.delete(b, slice(length // 3, length // 3 + 5)), length // 2, rng.integers(4, size=9))


@pytest.mark.parametrize("shape", [(1, 1), (1, 4), (4, 1), (2, 3), (4, 4), (5, 3)])
def test_matches_the_sum_over_all_paths(shape):
    rng = np.random.default_rng(shape)
    a, b = (rng.integers(4, size=size) for size in shape)
    total, expected = 0, np.zeros(shape)
    for weight, matches in paths(ODDS[np.ix_(a, b)]):
        total += weight
        for match in matches:
            expected[match] += weight
    log_total, posteriors, _, _ = kernel(a, b)
    assert log_total == pytest.approx(np.log(total), abs=1e-4)
    assert_same_posteriors(posteriors, expected / total)


@pytest.mark.parametrize("length", [17, 40, 300])  # the last runs in a band between anchors
def test_matches_plain_numpy(length):
    a, b = relatives(np.random.default_rng(length), length)
    expected_total, expected = plain(ODDS[np.ix_(a, b)])
    log_total, posteriors, matches, gaps = kernel(a, b)
    assert log_total == pytest.approx(expected_total, abs=1e-3)
    assert_same_posteriors(posteriors, expected)
    np.testing.assert_allclose(matches, np.eye(4)[a].T @ expected @ np.eye(4)[b], atol=0.1)
    assert length < 40 or 1.5 < gaps.sum() < 8


def test_profiles_average_the_odds():
    rng = np.random.default_rng(0)
    first, second = (rng.dirichlet([0.2] * 4, size) for size in (21, 35))
    expected_total, expected = plain(first @ ODDS @ second.T)
    log_total, posteriors, _, _ = kernel(first.argmax(axis=1), second.argmax(axis=1), [first, second])
    assert log_total == pytest.approx(expected_total, abs=1e-3)
    assert_same_posteriors(posteriors, expected)


def test_a_path_that_trails_by_more_than_any_float_still_wins():
    rng = np.random.default_rng(0)
    short, long = rng.integers(4, size=900), rng.integers(4, size=1100)
    # Doubled, so that no k-mer is unique, and no anchor helps.
    short, long = np.tile(short[:450], 2), np.tile(long[:550], 2)
    log_total, posteriors, _, _ = kernel(np.concatenate([short, long]), np.concatenate([long, short]))
    assert 1000 < log_total < 1300
    assert np.diagonal(posteriors[900:, :1100])[10:-10].min() > 0.9


def test_the_steepest_odds_do_not_overflow():
    a = np.tile(np.random.default_rng(0).integers(4, size=150), 2)
    steep, rare = np.where(np.eye(4), 1e4, 1e-5)[None], np.full((1, 4), 2e-9)
    family = _kernel.PairHmms([a, a[40:]], [np.eye(4)[a], np.eye(4)[a[40:]]], steep, [0], rare)
    matches, _, (log_total,) = family.expected_events(1)
    assert log_total == pytest.approx(260 * np.log(1e4) + np.log(2e-9), abs=3)
    assert np.trace(matches[0]) == pytest.approx(260, abs=0.1)


def test_a_gap_costs_little_at_a_break():
    a, b = relatives(np.random.default_rng(0), 60)
    family = _kernel.PairHmms([a, b[20:45]], [np.eye(4)[a], np.eye(4)[b[20:45]]], ODDS[None], [0], WEIGHTS[None])
    (whole,), (broken,) = (own.expected_events(1)[2] for own in (family, family.with_breaks([[], [0, 25]])))
    assert broken > whole + 2


def test_very_long_sequences():
    a = np.random.default_rng(0).integers(4, size=100_000)
    profile = np.eye(4)[a]
    matches, _, (log_total,) = _kernel.PairHmms([a, a], [profile] * 2, ODDS[None], [0], WEIGHTS[None]).expected_events(
        1
    )
    assert log_total == pytest.approx(np.log(ODDS[a, a]).sum(), rel=0.01)
    assert np.trace(matches[0]) == pytest.approx(len(a), rel=0.01)


@pytest.mark.parametrize("copy", [0, 1])
def test_guides_keep_the_paths_to_a_band(copy):
    unit = np.random.default_rng(0).integers(4, size=120)
    both = np.tile(unit, 2)
    family = _kernel.PairHmms([unit, both], [np.eye(4)[unit], np.eye(4)[both]], ODDS[None], [0], WEIGHTS[None])

    def share_of_copy(guides):
        pairwise = _kernel.PairwisePosteriors(
            family.guided([guides, np.arange(240)]), [0.5] * 2, np.zeros((2, 2, 0)), 1
        )
        return pairwise.posteriors(0, 1, False)[60, 120 * copy + 60]

    assert share_of_copy(np.full(120, -1)) == pytest.approx(0.5, abs=0.05)
    assert share_of_copy(120 * copy + np.arange(120)) > 0.99
