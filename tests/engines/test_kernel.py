"""The kernel's other parts, and its boundary. `.ci/sanitize` runs these under the sanitizers."""

import contextlib
import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from betaalign_plugin import _kernel
from betaalign_plugin.alphabet import NUCLEOTIDE
from betaalign_plugin.engines.decoder.lattice import sample_lattice
from betaalign_plugin.engines.model import load_model, part
from betaalign_plugin.engines.pairwise import FEATURES, fit_family
from betaalign_plugin.engines.substitution import DISTANCES

MODEL = load_model("nucleotide")
SEQUENCES = [NUCLEOTIDE.encode(letters) for letters in ("ACGTTGCAAC", "ACGTGCAAC", "ACTTTGCAC")]
FIT = fit_family(SEQUENCES, MODEL.substitution)
SOURCES, TARGETS = np.array([0, 0, 1, 1, 2]), np.array([1, 2, 2, 3, 3])
PATHS = [[0, 2, 4], [0, 3], [1, 4]]


def test_sums_and_maxima_over_paths():
    scores = np.array([0.3, -1, 0.2, 0.1, -0.3])
    weights = np.exp([scores[path].sum() for path in PATHS])
    posteriors, log_total = _kernel.edge_posteriors(SOURCES, TARGETS, scores)
    assert log_total == pytest.approx(np.log(weights.sum()))
    assert posteriors == pytest.approx(
        [weights @ [edge in path for path in PATHS] / weights.sum() for edge in range(5)]
    )
    assert _kernel.heaviest_path(SOURCES, TARGETS, scores).tolist() == [0, 3]


def test_samples_follow_the_networks_probabilities():
    count = 1000
    _, sources, _, counts, log_probabilities = FIT.pairwise.sample(MODEL.network, count, 0, 0)
    arrived = np.bincount(sources, counts)[sources]
    assert arrived[0] == count
    assert np.abs(counts - arrived * np.exp(log_probabilities)).max() < len(SEQUENCES)


def test_sampling_reads_the_features_that_training_does():
    cursors, sources, targets, _, log_probabilities = FIT.pairwise.sample(MODEL.network, 1, 3, 0)
    present = cursors[targets] > cursors[sources]
    features = FIT.pairwise.features(present, np.ones(len(present), bool))
    for column in range(5):
        logits = MODEL.network.logits(features[column], present[column])
        expected = -np.logaddexp(0, np.where(present[column], -logits, logits)).sum()
        assert log_probabilities[column] == pytest.approx(expected, abs=1e-3)


def test_trees_favour_the_column_that_needs_no_change():
    fit = fit_family([NUCLEOTIDE.encode(text) for text in ["GATTCACGGTAC"] * 2 + ["GATTCCGGTAC"]], MODEL.substitution)
    lattice = sample_lattice(fit, MODEL.network, 500, 0)
    gapped = ~lattice.graph.present.all(axis=1)
    assert lattice.graph.places[np.argmax(lattice.posteriors * gapped)].max() == 5


def most_expected_pairs(gains):
    best = np.zeros(np.add(gains.shape, 1))
    for i, j in np.ndindex(gains.shape):
        best[i + 1, j + 1] = max(best[i, j] + gains[i, j], best[i, j + 1], best[i + 1, j])
    return best[-1, -1]


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("rows", [2, 3, 4])
def test_the_last_progressive_join_has_the_most_expected_pairs(rows, seed):
    rng = np.random.default_rng(seed)
    root = rng.integers(4, size=30, dtype=np.uint8)
    fit = fit_family([root[rng.random(30) < 0.8] for _ in range(rows)], MODEL.substitution)
    # In this ladder, the last row joins last, and its branch is the last to be realigned.
    ladder = np.maximum.outer(np.arange(rows), np.arange(rows))
    present = fit.pairwise.progressive(ladder)[:, None] >> np.arange(rows) & 1 > 0
    assert present.sum(axis=0).tolist() == list(map(len, fit.sequences))
    others = present[:, :-1].any(axis=1)
    gains = np.zeros((len(present), len(fit.sequences[-1])))
    for row in range(rows - 1):
        gains[present[:, row]] += fit.weights[row] * fit.pairwise.posteriors(row, rows - 1, True)
    assert np.trace(gains[present[:, -1]]) == pytest.approx(most_expected_pairs(gains[others]), rel=1e-5)


def smith_waterman(a, b, scores, gap_open, gap_extend):
    best, down, across = np.zeros((3, len(a) + 1, len(b) + 1), int)
    for i, j in itertools.product(range(len(a)), range(len(b))):
        match = max(best[i, j] + scores[a[i], b[j]], 0)
        best[i + 1, j + 1] = max(match, down[i, j + 1], across[i + 1, j])
        down[i + 1, j + 1] = max(down[i, j + 1] - gap_extend, match - gap_open)
        across[i + 1, j + 1] = max(across[i + 1, j] - gap_extend, match - gap_open)
    return best.max()


def test_banded_local_scores_find_pieces_and_small_shifts():
    whole, scores = np.random.default_rng(0).integers(4, size=160), 7 * np.eye(4, dtype=int) - 5
    queries = [whole[5:105], whole[70:100], whole[60:160]]
    shifted, piece, dovetailed = _kernel.local_scores(queries, [whole[:100]], scores, (9, 2), (80, 8), 1)[:, 0]
    assert (shifted, piece) == (190, 60)
    assert dovetailed < 80 == _kernel.local_scores(queries, [whole[:100]], scores, (9, 2), (101, 8), 1)[2, 0]


def test_local_scores_are_smith_watermans():
    rng, scores = np.random.default_rng(0), 7 * np.eye(4, dtype=int) - 3
    rows = [rng.integers(4, size=size) for size in rng.integers(1, 25, 40)]
    expected = np.array([[smith_waterman(a, b, scores, 5, 1) for b in rows] for a in rows[:5]])
    assert (_kernel.local_scores(rows[:5], rows, scores, (5, 1), (1000, 0), 2) == expected).all()
    assert (_kernel.local_scores(rows, rows, scores, (5, 1), (1000, 0), 2)[:5] == expected * (1 - np.eye(5, 40))).all()


def test_shared_kmers_leave_out_unknown_bases():
    a, b = map(NUCLEOTIDE.encode, ["ACGTTGCANNNN", "TTGCAGGNNNN"])
    counts, sizes = (index := _kernel.SharedKmers([b], 4, 4, 1, 1)).counts([a], 1)
    assert (counts.tolist(), sizes.tolist(), index.sizes.tolist()) == ([[2]], [5], [4])


def test_shared_kmers_agree_with_sets_past_one_block_of_targets():
    sequences = list(np.random.default_rng(0).integers(4, size=(150, 60), dtype=np.uint8))
    kmers = [{bytes(own[start : start + 4]) for start in range(57)} for own in sequences]
    expected = np.array([[len(mine & yours) for yours in kmers] for mine in kmers[:5]])
    index = _kernel.SharedKmers(sequences, 4, 4, 1, 2)
    assert np.array_equal(index.counts(sequences[:5], 2)[0], expected)
    np.fill_diagonal(expected, 0)
    assert np.array_equal(index.nearest(sequences[:5], range(5), 8, 2)[0], np.argsort(-expected, kind="stable")[:, :8])


def test_clustering_finds_neighbours_that_are_not_the_nearest():
    # The tree ((a:1, b:9):1, (c:1, d:9)), in which a is nearest to c.
    joins = _kernel.cluster([[0, 10, 3, 11], [10, 0, 11, 19], [3, 11, 0, 10], [11, 19, 10, 0]]).tolist()
    assert sorted(map(sorted, joins)) == [[0, 1], [2, 3], [4, 5]]


def test_anchors_are_exact_and_rise():
    rng = np.random.default_rng(0)
    a = rng.integers(4, size=3000)
    b = np.concatenate([a[:1000], rng.integers(4, size=700), a[1000:]])
    b[::97] = (b[::97] + 1) % 4
    anchors = _kernel.anchors(a, b, 4)
    assert anchors[:, 2].sum() > 2500
    assert set(anchors[:, 1] - anchors[:, 0]) == {0, 700}
    assert all((a[i : i + size] == b[j : j + size]).all() for i, j, size in anchors)


def by_keywords(function, **arguments):
    return lambda *values: function(**dict(zip(arguments, values, strict=True))), list(arguments.values())


def valid_calls():
    substitution, present = FIT.substitution, FIT.progressive
    profiles = [NUCLEOTIDE.shares[codes] for codes in SEQUENCES]
    family = [SEQUENCES, profiles, substitution.odds, np.zeros(3, int), np.full((3, 4), 0.01)]
    tensors = part(MODEL.tensors, "network")

    shapes = {"first": (7, 5), "blocks.0.wide": (6, 21), "blocks.0.back": (7, 6), "last": (12, 7)}
    encoder = {
        f"{name}.{kind}": np.ones(shape[: 1 + (kind == "weight")])
        for name, shape in shapes.items()
        for kind in ("weight", "bias")
    }

    def sample_pairs(*arguments):
        family = _kernel.PairHmms(*arguments[:5])
        family.expected_events(2)
        _kernel.PairwisePosteriors(family, *arguments[5:], 2).sample(MODEL.network, 3, 0, 0.02)

    def learn(embeddings, substitution_weight, truth, tilt):
        hmms = FIT.hmms.with_embeddings(embeddings, substitution_weight)
        _kernel.PairwisePosteriors(hmms, FIT.weights, FIT.traits, 2)
        return hmms.embedding_loss(truth, tilt)

    def by_consistency(*arguments):
        return _kernel.PairHmms(*arguments[:6]).align_by_consistency(arguments[6], 2)

    def place(sequences, breaks, columns, certainty, phases, width, shares, **arguments):
        rows = [(codes, breaks, ()) for codes in sequences]
        members = list(zip(rows, columns, certainty, strict=False))
        return _kernel.Placer(members, width, shares, phases, 2).place(rows, **arguments)

    return [
        (by_consistency, [*family, np.array([[1, 0], [0, 1], [2, 1]]), np.ones(3)]),
        (
            learn,
            [
                [np.ones((len(codes), _kernel.EMBEDDING + 4)) for codes in FIT.sequences],
                0.6,
                list(map(np.flatnonzero, present.T)),
                4,
            ],
        ),
        (lambda breaks: FIT.hmms.with_breaks(breaks).expected_events(1), [[[0, 2], [1], [3]]]),
        (FIT.hmms.guides_through, [1, 0.9, 2]),
        (lambda rows, reach: FIT.hmms.among(rows).near_diagonal(reach).expected_events(1), [[0, 2], 3]),
        (
            lambda features, dilations, *arrays: _kernel.Encoder(dict(zip(encoder, arrays, strict=True)), dilations)(
                features, 2
            ),
            [[np.ones((3, 5)), np.ones((0, 5))], [2], *encoder.values()],
        ),
        (_kernel.pair_probabilities, [np.full((12, 9), 5.0)]),
        (_kernel.log_structures, [np.full((7, 9), 5.0)]),
        (sample_pairs, [*family, np.full(3, 1 / 3), np.zeros((3, 3, FEATURES - _kernel.CURSOR_FEATURES))]),
        (
            lambda *arrays: FIT.pairwise.sample(_kernel.Network(dict(zip(tensors, arrays, strict=True))), 3, 0, 0),
            list(tensors.values()),
        ),
        (MODEL.network.logits, [np.zeros((3, 3, FEATURES)), np.ones(3, bool)]),
        (FIT.pairwise.posteriors, [0, 1, True]),
        (FIT.pairwise.doubts, [present]),
        (FIT.pairwise.features, [present, np.ones(len(present), bool)]),
        (FIT.pairwise.support, [np.array([[0, 0, -1], [3, 2, 2]])]),
        (FIT.pairwise.agreement, [np.array([[0, 0, -1], [3, 2, 2]])]),
        (_kernel.heaviest_chain, [np.array([0, 1, 1]), np.array([2, 0, 3]), np.ones(3)]),
        (_kernel.align_by_witnesses, [[np.array([[0, 3], [1, 4]])] * 2, [np.ones((2, 2))] * 2, np.array([[0, 1]])]),
        (FIT.pairwise.progressive, [FIT.distances]),
        (FIT.pairwise.sample, [MODEL.network, 5, 0, 0.02]),
        (_kernel.edge_posteriors, [SOURCES, TARGETS, np.zeros(5)]),
        (_kernel.heaviest_path, [SOURCES, TARGETS, np.zeros(5)]),
        (_kernel.anchors, [SEQUENCES[0], SEQUENCES[1], 4]),
        (_kernel.local_scores, [SEQUENCES, SEQUENCES[:2], 7 * np.eye(15, dtype=int) - 3, (5, 1), (0, 2), 2]),
        (lambda queries, *index: _kernel.SharedKmers(*index).counts(queries, 2), [SEQUENCES, SEQUENCES, 4, 3, 1, 2]),
        (_kernel.SharedKmers(SEQUENCES, 4, 3, 1, 1).nearest, [SEQUENCES, np.arange(3), 2, 2]),
        (
            lambda guides: _kernel.PairHmms(*family).guided(guides).expected_events(1),
            [[np.arange(len(own)) for own in family[0]]],
        ),
        by_keywords(
            place,
            sequences=SEQUENCES,
            breaks=np.array([2]),
            columns=[np.flatnonzero(row) for row in present.T[FIT.order.argsort()]],
            certainty=[np.ones(len(codes)) for codes in SEQUENCES],
            phases=np.arange(len(present)) % 3,
            width=len(present),
            shares=substitution.shares,
            relatives=np.array([[1], [2], [0]]),
            weights=np.full((3, 2), 0.5),
            own_rows=np.arange(3),
            in_doubt=np.ones(3, bool),
            odds=substitution.odds,
            tables=np.full(3, 20),
            gap_weights=np.full((3, 4), 0.01),
            seed=1,
            threads=2,
        ),
        (_kernel.cluster, [FIT.distances]),
        (_kernel.canonical_kmers, [SEQUENCES, 3, 2]),
        (_kernel.column_counts, [[np.arange(len(codes)) for codes in SEQUENCES], SEQUENCES, 40, 15]),
        (
            lambda edges, codes, best, trees, *evolution: _kernel.Evolution(*evolution).tree_scores(
                edges, codes, best, trees, 0
            ),
            [
                [SOURCES, TARGETS, np.array([0, 1, 2, 1, 0]), np.zeros(5, int)],
                np.eye(3, dtype=int) * 15,
                np.arange(3),
                2,
                NUCLEOTIDE.membership,
                substitution.frequencies,
                list(substitution.spectrum),
                substitution.odds,
                DISTANCES,
                (0.01, 0.01, 0.001),
            ],
        ),
    ]


@st.composite
def spoiled(draw, value):
    if isinstance(value, list):
        place = draw(st.integers(0, len(value) - 1))
        return draw(
            st.sampled_from(
                [[], value[:1], value * 20, [*value[:place], draw(spoiled(value[place])), *value[place + 1 :]]]
            )
        )
    if not isinstance(value, np.ndarray):
        return draw(st.sampled_from([-1, 0, 1, 3, 33, 1000, float("nan"), None]))
    changed = value.astype(float if value.dtype.kind == "f" else int)
    extremes = [np.nan, np.inf, -np.inf, 1e30, 1e-30] if value.dtype.kind == "f" else [2**31 - 1, -(2**31), 255, 15]
    where = draw(st.sampled_from([slice(None), draw(st.integers(0, value.size - 1))]))
    changed.flat[where] = draw(st.sampled_from([*extremes, -1, 0, 1, 2]))
    shapes = [value[:0], value[:-1], value[..., :-1], value[..., :0], value[None], value.flat[0], value[::-1], value.T]
    return draw(st.sampled_from([changed] * len(shapes) + shapes))


@pytest.mark.parametrize(("function", "arguments"), valid_calls())
@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@given(st.data())
@settings(derandomize=True, deadline=None, database=None)
def test_a_spoiled_argument_gives_a_result_or_an_error(function, arguments, data):
    before = repr(function(*arguments))
    place = data.draw(st.integers(0, len(arguments) - 1))
    with contextlib.suppress(ValueError, TypeError):
        function(*arguments[:place], data.draw(spoiled(arguments[place])), *arguments[place + 1 :])
    assert repr(function(*arguments)) == before


def test_an_empty_row_may_lead_a_group_of_witnessed_ones():
    witnesses = [np.zeros((0, 1)), [[0], [1]], [[1], [2]]]
    columns, _, _ = _kernel.align_by_witnesses(
        witnesses, [np.ones(np.shape(own)) for own in witnesses], [[0, 1], [0, 2]]
    )
    assert [own.tolist() for own in columns] == [[], [0, 1], [1, 2]]
