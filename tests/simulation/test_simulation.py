"""Simulated families, measured against what their scenario says."""

import gc
import re
from collections import Counter
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from betaalign_plugin.alignment import GAP
from betaalign_plugin.errors import InputError
from betaalign_plugin.simulation import load_scenario, parse_scenario, shipped_scenarios, simulate
from betaalign_plugin.simulation.schema import PROTEIN_MODELS
from betaalign_plugin.simulation.trees import parse_newick

NO_INDELS = "insertion_rate = 0\ndeletion_rate = 0\n"
FROZEN = NO_INDELS + "branch_length = 0\n"


def scenario_of(keys, alphabet="nucleotide"):
    return parse_scenario(f'format = 1\nalphabet = "{alphabet}"\n{keys}')


def rows_of(keys, alphabet="nucleotide", seed=0):
    return list(simulate(scenario_of(keys, alphabet), np.random.default_rng(seed)).rows())


def root_and_child(keys, branch, length, alphabet="nucleotide"):
    return rows_of(f'tree = "(root:0,child:{branch});"\nroot_length = {length}\n{keys}', alphabet)


def distance(first, second):
    return np.mean(np.frombuffer(first.encode(), np.uint8) != np.frombuffer(second.encode(), np.uint8))


def gap_lengths(row):
    return np.array([len(run) for run in re.findall("-+", row)])


def assert_whole(alignment, letters):
    present = alignment.index != GAP
    assert present.any(axis=0).all() and present.any(axis=1).all()
    assert [row.replace("-", "") for row in alignment.rows()] == [record.letters for record in alignment.records]
    assert set("".join(alignment.rows())) <= {*letters, "-"}


def measured_gtr(scenario):
    """Frequencies, exchangeabilities over that of A and G, and the total rate, on a branch of 0.3."""
    long = scenario_of(NO_INDELS + 'root_length = 400_000\ntree = "(a:0,b:0.3);"').families[0]
    family = long.model_copy(update={"substitution": scenario.families[0].substitution})
    alignment = simulate(replace(scenario, families=[family]), np.random.default_rng(0))
    first, second = (scenario.alphabet.encode(record.letters) for record in alignment.records)
    joint = np.bincount(first * 4 + second, minlength=16).reshape(4, 4) / len(first)
    joint = (joint + joint.T) / 2
    frequencies = joint.sum(axis=1)
    values, vectors = np.linalg.eig(joint / frequencies[:, None])
    rates = vectors * np.log(values) @ np.linalg.inv(vectors) / 0.3
    exchange = (rates / frequencies)[np.triu_indices(4, 1)]
    return frequencies, exchange / exchange[1], -frequencies @ np.diag(rates)


@pytest.mark.parametrize("name", shipped_scenarios())
def test_every_kind_of_shipped_family_is_whole(name):
    scenario, rng = load_scenario(name), np.random.default_rng(0)
    for family in scenario.families:
        for _ in range(8):
            assert_whole(simulate(replace(scenario, families=[family]), rng), scenario.alphabet.states + "NX")


def test_the_papers_gtr_in_its_own_order():
    frequencies, exchange, rate = measured_gtr(load_scenario("dna-short"))
    assert [frequencies["ACGT".index(base)] for base in "TCAG"] == pytest.approx([0.37, 0.166, 0.307, 0.158], abs=0.003)
    by_pair = dict(zip(["CA", "AG", "TA", "CG", "TC", "TG"], exchange, strict=True))
    assert by_pair == pytest.approx({"TC": 0.444, "TA": 0.0843, "TG": 0.116, "CA": 0.107, "CG": 0, "AG": 1}, abs=0.01)
    assert rate == pytest.approx(1, rel=0.02)


@pytest.mark.parametrize(
    ("model", "frequencies", "transversion"),
    [
        ('"JC"', [0.25] * 4, 1),
        ('{model = "HKY", kappa = 5, frequencies = [0.1, 0.2, 0.3, 0.4]}', [0.1, 0.2, 0.3, 0.4], 0.2),
    ],
)
def test_jc_and_hky(model, frequencies, transversion):
    measured, exchange, rate = measured_gtr(scenario_of(f"substitution = {model}"))
    assert measured == pytest.approx(frequencies, abs=0.003)
    assert exchange == pytest.approx([transversion, 1, transversion, transversion, 1, transversion], rel=0.08)
    assert rate == pytest.approx(1, rel=0.02)


def test_concentration_sets_how_far_composition_strays():
    keys = FROZEN + 'rows = 2\nroot_length = 3000\nsubstitution = {model = "HKY", concentration = 11}'
    shares = [rows_of(keys, seed=seed)[0].count("A") / 3000 for seed in range(150)]
    assert (np.mean(shares), np.std(shares)) == pytest.approx((0.25, (0.25 * 0.75 / 12) ** 0.5), rel=0.15)


@pytest.mark.parametrize("model", PROTEIN_MODELS)
def test_protein_branches_count_substitutions_per_site(model):
    rows = root_and_child(NO_INDELS + f'substitution = "{model}"', 0.04, 100_000, "protein")
    assert distance(*rows) == pytest.approx(0.039, rel=0.07)


@pytest.mark.parametrize(
    "keys", ["gamma_alpha = 0.4", "invariant_share = 0.5", "gamma_alpha = 1\ninvariant_share = 0.3"]
)
def test_rate_variation_keeps_the_mean_rate(keys):
    assert distance(*root_and_child(NO_INDELS + keys, 0.02, 300_000)) == pytest.approx(0.0195, rel=0.05)


def test_rate_variation_slows_saturation():
    four_rates = np.array([0.0334, 0.2519, 0.8203, 2.8944])  # the means of the quarters of a gamma with alpha 0.5
    expected = np.mean(0.75 * (1 - np.exp(-4 / 3 * four_rates)))
    assert distance(*root_and_child(NO_INDELS + "gamma_alpha = 0.5", 1, 50_000)) == pytest.approx(expected, abs=0.01)
    assert distance(*root_and_child(NO_INDELS + "invariant_share = 0.6", 10, 50_000)) == pytest.approx(0.3, abs=0.01)


def test_indel_rates_and_lengths_whatever_the_speed():
    keys = "insertion_rate = 0.02\ndeletion_rate = 0.05\ninsertion_zipf = 1.5\ndeletion_zipf = 2.5\n"
    root, child = root_and_child(keys + "longest_indel = 10\nspeed = 3\ninvariant_share = 0.2", 0.1, 500_000)
    sizes = np.arange(1.0, 11)
    for gaps, events, exponent in [(gap_lengths(root), 1000, 1.5), (gap_lengths(child), 2500, 2.5)]:
        assert len(gaps) == pytest.approx(events, rel=0.08)
        assert np.mean(gaps == 1) == pytest.approx(1 / np.sum(sizes**-exponent), abs=0.04)
        assert gaps.mean() == pytest.approx(np.average(sizes, weights=sizes**-exponent), rel=0.08)


def test_given_indel_lengths_replace_the_zipf_law():
    keys = (
        "insertion_rate = 0.02\ndeletion_rate = 0.02\ninsertion_lengths = [0, 0, 3, 0, 0, 1]\ndeletion_lengths = [0, 7]"
    )
    inserted, deleted = map(gap_lengths, root_and_child(keys, 0.1, 200_000))
    assert [np.mean(inserted == 3), np.mean(inserted == 6), np.mean(deleted == 2)] == pytest.approx(
        [0.75, 0.25, 1], abs=0.06
    )


def test_a_protein_model_of_given_numbers():
    table = f"frequencies = {[0.24] + [0.04] * 19}, exchangeabilities = {[1] * 189 + [50]}"
    keys = f'{NO_INDELS}substitution = {{model = "GTR20", {table}}}'
    root, child = root_and_child(keys, 0.02, 200_000, "protein")
    pairs = Counter(map("".join, zip(root, child, strict=True)))
    assert child.count("A") / len(child) == pytest.approx(0.24, abs=0.005)
    assert distance(root, child) == pytest.approx(0.02, rel=0.07)
    from_alanine = (root.count("A") - pairs["AA"]) / 19
    assert pairs["YV"] / from_alanine == pytest.approx(50 / 6, rel=0.2)


def test_without_inner_branches_a_tree_is_a_star():
    keys = NO_INDELS + "rows = 6\nroot_length = 20_000\nbranch_length = 0.01\ninner_branch_scale = 0"
    assert [distance(*pair) for pair in combinations(rows_of(keys), 2)] == pytest.approx([0.02] * 15, abs=0.004)


def test_short_sequences_lose_sites_too():
    scenario = scenario_of(
        'tree = "(a:0,b:1);"\nroot_length = 20\ninsertion_rate = 0\ndeletion_rate = 0.1\nlongest_indel = 1'
    )
    rng = np.random.default_rng(0)
    lengths = [len(simulate(scenario, rng).records[1].letters) for _ in range(300)]
    assert np.mean(lengths) == pytest.approx(20 * np.exp(-0.1), abs=0.25)


def test_regions_take_their_shares_and_parameters():
    keys = NO_INDELS + "region_count = 3\nregion = [{speed = 0.1}, {share = 2, speed = 10}]"
    root, child = root_and_child(keys, 0.1, 40_000)
    parts = [slice(0, 10_000), slice(10_000, 30_000), slice(30_000, None)]
    assert [distance(root[part], child[part]) for part in parts] == pytest.approx([0.01, 0.552, 0.01], rel=0.25)


@pytest.mark.parametrize(("region", "alike"), [("{}", True), ("{independent = true}", False)])
def test_regions_share_the_familys_draw_unless_independent(region, alike):
    keys = NO_INDELS + f"speed = {{one_of = [0.01, 10]}}\nregion_count = 12\nregion = [{region}]"
    root, child = root_and_child(keys, 1, 1200)
    fast = {distance(root[i : i + 100], child[i : i + 100]) > 0.3 for i in range(0, 1200, 100)}
    assert (len(fast) == 1) == alike


def test_repeats_and_low_complexity():
    row = rows_of(FROZEN + "root_length = 120\nregion = [{repeat_unit = 5}, {distinct_letters = 3}]", "protein")[0]
    assert row[:60] == row[:5] * 12
    assert len(set(row[60:])) == 3


def test_a_repeat_keeps_its_letters_around_insertions():
    root, child = root_and_child("insertion_rate = 0.1\nregion = [{repeat_unit = 4}]", 0.5, 200, "protein")
    assert "-" in root and "-" in child
    assert root.replace("-", "") == root.replace("-", "")[:4] * 50


@pytest.mark.parametrize(
    ("keys", "pattern"),
    [
        ("fragments = 1", "-*[ACGT]{20,80}-*"),
        ("ragged_ends = 1", "-{0,25}[ACGT]{50,98}-{0,25}"),
        ("unknown_runs = 1", "[ACGT]*N{1,60}[ACGT]*"),
        ("extensions = 1", "-*[ACGT]{1,100}-*[ACGT]{100}-*[ACGT]{1,100}-*"),
    ],
)
def test_blemishes(keys, pattern):
    assert all(re.fullmatch(pattern, row) for row in rows_of(FROZEN + keys))


def test_extensions_align_with_nothing():
    alignment = simulate(scenario_of(FROZEN + "extensions = 1"), np.random.default_rng(0))
    depths = (alignment.index != GAP).sum(axis=0)
    assert set(depths) == {1, 10} and (depths == 10).sum() == 100


def test_kinds_keep_their_weights_when_draws_are_rejected():
    keys = "root_length = [1, 20]\nfamily = [{weight = 3, rows = 2, min_length = 15}, {rows = 3, max_length = 9}]"
    scenario, rng = scenario_of(FROZEN + keys), np.random.default_rng(0)
    shapes = [simulate(scenario, rng).index.shape for _ in range(300)]
    assert all(columns >= 15 if rows == 2 else columns <= 9 for rows, columns in shapes)
    assert np.mean([rows == 2 for rows, _ in shapes]) == pytest.approx(0.75, abs=0.07)


def test_max_rows_caps_random_trees_only():
    rng = np.random.default_rng(0)
    assert {len(simulate(scenario_of("rows = [2, 9]"), rng, 4).records) for _ in range(50)} == {2, 3, 4}
    assert len(simulate(scenario_of('tree = "(a:1,b:1,c:1);"'), rng, 2).records) == 3


@pytest.mark.parametrize("newick", ["((z:0,y:0):1,(x:0):1,w:1);", "((((z:0,y:0):1,x:1,w:1):1):1);"])
def test_rows_carry_the_names_of_their_leaves(newick):
    alignment = simulate(load_scenario("protein"), np.random.default_rng(0), tree=parse_newick(newick))
    assert [record.header for record in alignment.records] == ["z", "y", "x", "w"]
    z, y, x, w = (record.letters for record in alignment.records)
    assert z == y and len({y, x, w}) == 3


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("insertion_rate = 1\nbranch_length = 10", "would pass 5,000,000 columns"),
        ("rows = 1000\nroot_length = 1_000_000", "200,000,000 cells"),
        (FROZEN + "rows = 2\nmax_length = 50", "had a row outside 1 to 50 letters"),
    ],
)
def test_impossible_scenarios_are_refused(keys, message):
    with pytest.raises(InputError, match=message):
        rows_of(keys)


def test_no_garbage_waits_for_the_collector():
    scenario, rng = load_scenario("protein"), np.random.default_rng(0)
    gc.collect()
    gc.disable()
    try:
        for _ in range(20):
            simulate(scenario, rng)
        assert gc.collect() == 0
    finally:
        gc.enable()


@settings(derandomize=True, database=None, deadline=None, max_examples=80)
@given(
    alphabet=st.sampled_from(["nucleotide", "protein"]),
    keys=st.fixed_dictionaries(
        {"rows": st.integers(2, 4), "root_length": st.integers(1, 12), "longest_indel": st.integers(1, 3)},
        optional={
            "branch_length": st.floats(0, 0.5),
            "speed": st.floats(0.01, 10),
            "gamma_alpha": st.floats(0.1, 100),
            "invariant_share": st.floats(0, 0.9),
            "region_count": st.integers(1, 20),
            "region": st.sampled_from(["[{repeat_unit = 3}]", "[{distinct_letters = 20}, {independent = true}]"]),
            **dict.fromkeys(["insertion_rate", "deletion_rate"], st.floats(0, 1)),
            **dict.fromkeys(["fragments", "ragged_ends", "extensions", "unknown_runs"], st.floats(0, 1)),
        },
    ),
    seed=st.integers(0, 2**32),
)
def test_tiny_and_extreme_families_are_whole(alphabet, keys, seed):
    scenario = scenario_of("\n".join(f"{key} = {value}" for key, value in keys.items()), alphabet)
    assert_whole(simulate(scenario, np.random.default_rng(seed)), scenario.alphabet.states + "NX")
