"""`train --like`: its estimate, its verdict, and its files."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest.mock import Mock

import numpy as np
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from betaalign_plugin.engines.model import load_model
from betaalign_plugin.errors import InputError
from betaalign_plugin.simulation import load_scenario, parse_scenario
from betaalign_plugin.simulation.dataset import Dataset
from betaalign_plugin.training.data import Data
from betaalign_plugin.training.like import adaptation, estimate, sample
from betaalign_plugin.training.like.adaptation import Comparison, compare
from betaalign_plugin.training.like.sample import Sample, aligned

DECAY = """format = 1
alphabet = "nucleotide"
rows = 5
root_length = 80
branch_length = [0.02, 0.06]
insertion_rate = 0.01
deletion_rate = 0.15
deletion_lengths = [0, 0, 1]
insertion_lengths = [1]
substitution = { model = "HKY", kappa = 5, frequencies = [0.35, 0.15, 0.15, 0.35] }
"""
COMMAND = ("train", "--like", "set/in", "--families", 1, "-o", "model")


def write_families(text, count):
    dataset = Dataset(Path("set"), parse_scenario(text), 0, None)
    dataset.claim_folder()
    for number in range(count):
        dataset.write_family(number)


@pytest.fixture
def quick(monkeypatch, write):
    for module, name, value in [
        (estimate, "_MOST_FAMILIES", 10),
        (estimate, "_ROUNDS", 2),
        (adaptation, "_FEWEST_FAMILIES", 10),
    ]:
        monkeypatch.setattr(module, name, value)


def test_the_estimate_finds_the_scenario(write, monkeypatch):
    monkeypatch.setattr(estimate, "_MOST_FAMILIES", 80)
    write_families(DECAY, 80)
    data, substitution = estimate.estimate(Sample(Path("set/in"), 0), load_model("nucleotide"), 0, 1)
    (family,), rng = data.scenario.families, np.random.default_rng(0)
    branch, insertions, deletions = (
        np.mean([prior.draw(rng) for _ in range(1000)])
        for prior in (family.branch_scale, family.insertion_rate, family.deletion_rate)
    )
    assert (branch, deletions) == pytest.approx((0.04, 0.15), rel=0.3)
    assert insertions < deletions / 4
    assert family.deletion_lengths[2] > 0.7
    assert family.substitution[0].frequencies == pytest.approx([0.35, 0.15, 0.15, 0.35], abs=0.02)
    assert substitution.exchange[0, 2] / substitution.exchange[0, 1] == pytest.approx(5, rel=0.4)


@pytest.mark.parametrize("gained", [True, False])
def test_weights_change_only_for_a_clear_gain(betaalign, quick, monkeypatch, gained):
    write_families(DECAY, 12)
    monkeypatch.setattr(adaptation, "compare", lambda *_: Comparison(100, 0.2, 0.19, 0.002 if gained else 0.006))
    done = betaalign(*COMMAND, "--quiet")
    assert (done.status, "keeps the shipped weights" in done.err) == (0, not gained)
    model, shipped = load_model("model"), load_model("nucleotide")
    changed = {
        name.split(".")[0] for name, old in shipped.tensors.items() if not np.array_equal(old, model.tensors[name])
    }
    assert changed == ({"network", "substitution"} if gained else set())
    assert (model.notes["scenario"] == load_scenario("model.scenario.toml").text) == gained


def test_threads_do_not_change_the_result(betaalign, quick):
    write_families(DECAY.replace("nucleotide", "protein").partition("substitution")[0], 20)
    results = []
    for threads in (1, 3):
        assert "column error" in betaalign(*COMMAND, "--threads", threads).err
        results.append([Path(name).read_bytes() for name in ("model", "model.scenario.toml")])
    assert results[0] == results[1]


def test_a_run_by_minutes_is_resumed(betaalign, quick, monkeypatch):
    write_families(DECAY, 12)
    command = ("train", "--like", "set/in", "--minutes", 0.001, "-o", "model")
    with monkeypatch.context() as patch:
        patch.setattr(adaptation, "compare", Mock(side_effect=InputError("stopped")))
        assert "stopped" in betaalign(*command, "--quiet").refusal
    assert "--resume" in betaalign(*command).refusal
    assert "column error" in betaalign(*command, "--resume").err
    assert sorted(map(str, Path().glob("model*"))) == ["model", "model.log.tsv", "model.scenario.toml"]


def test_a_model_is_no_gain_over_itself():
    model, data = load_model("nucleotide"), Data(load_scenario("dna-short"), None)
    with ThreadPoolExecutor(1) as pool:
        comparison = compare(model, model, [data.draw([k]) for k in range(5)], pool)
    assert 0 < comparison.error_before == comparison.error_after < 0.5
    assert not comparison.gained


def test_rows_that_were_cut_short_leave_no_gaps_at_the_end(monkeypatch):
    monkeypatch.setattr(sample, "_LONGEST", 60)
    letters = np.random.default_rng(0).integers(4, size=70, dtype=np.uint8)
    truth, _ = aligned(load_model("nucleotide"), [letters[:60], np.delete(letters, range(20, 30))])
    assert truth.present.sum(axis=1).tolist() == [60, 50]


@pytest.mark.parametrize(
    ("files", "options", "cause"),
    [
        ({"a.fa": ">a\nACGT\n>b\nACGT\n"}, (), "two different sequences"),
        ({"a.fa": ">a\nACGT\n>b\nACT\n"}, (), "too few gaps"),
        ({"a.fa": ">a\nACGT\n>b\nACT\n"}, ("--from", "protein"), "the data is nucleotide"),
        ({"a.fa": ">a\nACGT\n>b\nACT\n", "b.fa": ">a\nMEFLIP\n"}, (), "b.fa is protein"),
        ({"notes.txt": "no sequences here"}, (), "notes.txt"),
    ],
)
def test_refusals(betaalign, write, files, options, cause):
    for name, text in files.items():
        write(f"set/in/{name}", text)
    assert cause in betaalign(*COMMAND, *options, "--quiet").refusal
    assert list(Path().iterdir()) == [Path("set")]


def test_families_that_the_encoder_aligns_are_pointed_out(quick, monkeypatch):
    write_families(DECAY, 12)
    monkeypatch.setattr(estimate, "aligned", lambda *arguments: (aligned(*arguments)[0], True))
    warnings = []
    estimate.estimate(Sample(Path("set/in"), 0), load_model("nucleotide"), 0, 1, warnings.append)
    assert [warning[:17] for warning in warnings] == ["12 of 12 families"]


def test_like_stands_alone(betaalign):
    assert betaalign(*COMMAND, "--scenario", "protein").status == 2


@settings(max_examples=12, deadline=None, derandomize=True, database=None, phases=[Phase.generate])
@given(st.lists(st.lists(st.text("ACGTN", max_size=40), min_size=2, max_size=5), min_size=1, max_size=3))
def test_any_families_give_a_scenario_or_a_clear_error(tmp_path_factory, families):
    folder = tmp_path_factory.mktemp("families")
    for number, rows in enumerate(families):
        (folder / f"{number}.fa").write_text("".join(f">row\n{row}\n" for row in rows))
    with pytest.MonkeyPatch.context() as patch:
        for name, value in ("_MOST_FAMILIES", 4), ("_ROUNDS", 2), ("_FEWEST_GAPS", 0):
            patch.setattr(estimate, name, value)
        try:
            data, _ = estimate.estimate(Sample(folder, 0), load_model("nucleotide"), 0, 1)
        except InputError as error:
            assert str(folder) in str(error)
        else:
            assert len(data.draw([0]).sequences) > 1
