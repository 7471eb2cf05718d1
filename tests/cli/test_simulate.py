import subprocess
import sys
from pathlib import Path

import pytest

from betaalign_plugin.formats import read_alignment, read_records

TEST_DATA = Path(__file__).parents[2] / "test-data"


@pytest.fixture
def simulate(betaalign, tmp_path):
    def run(*options, scenario="dna-short", count=2, folder="out"):
        return betaalign("simulate", "--scenario", scenario, "--count", count, "-o", tmp_path / folder, *options)

    return run


def contents(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_inputs_are_the_references_without_gaps(simulate, tmp_path):
    run = simulate()
    assert (run.status, run.out, run.err) == (0, "", "")
    names = ["family-000000.fa", "family-000001.fa"]
    assert set(contents(tmp_path / "out")) == {"origin.json", *(f"{p}/{n}" for p in ("in", "ref") for n in names)}
    for name in names:
        records = read_records(tmp_path / "out" / "in" / name)
        assert len(records) == 10
        assert records == list(read_alignment(tmp_path / "out" / "ref" / name).records)


def test_shards_add_up_to_one_run(simulate, tmp_path):
    simulate("--seed", 7, count=5, folder="whole")
    simulate("--seed", 7, "--start", 2, count=3)
    simulate("--seed", 7, count=2)
    simulate("--seed", 8, count=5, folder="other")
    whole = contents(tmp_path / "whole")
    assert contents(tmp_path / "out") == whole
    assert len({text for run in ("whole", "other") for text in contents(tmp_path / run / "in").values()}) == 10


def test_a_different_run_is_kept_out_of_a_used_folder(simulate, tmp_path):
    (tmp_path / "tree.nwk").write_text("(a:0.1,b:0.1);")
    simulate()
    before = contents(tmp_path / "out")
    for run in (simulate("--seed", 1), simulate(scenario="dna-long"), simulate("--tree", tmp_path / "tree.nwk")):
        assert "not from this scenario" in run.refusal
    assert contents(tmp_path / "out") == before


def test_foreign_files_are_left_alone(simulate, tmp_path):
    (tmp_path / "out" / "ref").mkdir(parents=True)
    (tmp_path / "out" / "ref" / "mine.fa").write_text(">a\nA\n")
    assert "choose another folder" in simulate().refusal
    assert contents(tmp_path / "out") == {"ref/mine.fa": b">a\nA\n"}


def test_a_tree_file_names_the_rows(simulate, tmp_path):
    (tmp_path / "tree.nwk").write_text("\ufeff((human:0.1,chimp:0.1):0.2,\r\nmouse:0.3);\r\n", encoding="utf-8")
    assert simulate("--tree", tmp_path / "tree.nwk", scenario="protein").status == 0
    records = read_records(tmp_path / "out" / "in" / "family-000001.fa")
    assert [record.header for record in records] == ["human", "chimp", "mouse"]


def test_bad_input_writes_nothing(simulate, tmp_path):
    (tmp_path / "bad").write_text("(a,b);")
    assert "nor a shipped scenario" in simulate(scenario="dna").refusal
    assert "not valid TOML" in simulate(scenario=tmp_path / "bad").refusal
    assert "needs a length" in simulate("--tree", tmp_path / "bad").refusal
    assert "No such file" in simulate("--tree", tmp_path / "absent").refusal
    assert "a folder is needed" in simulate(folder="bad").refusal
    assert list(tmp_path.iterdir()) == [tmp_path / "bad"]


def test_wrong_usage(simulate):
    assert [simulate(count=0).status, simulate("--seed", -1).status, simulate("--start", -1).status] == [2, 2, 2]


def test_the_command_module_imports_no_simulator():
    code = "import sys, betaalign_plugin.cli.simulate; print({'msasim', 'pydantic', 'Bio', 'tqdm'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_the_examples_fit_together(simulate):
    assert simulate(scenario=TEST_DATA / "scenario.toml").status == 0
    families = sorted((TEST_DATA / "families").iterdir())
    assert len(families) == 4
    for path in families:
        assert read_records(path) == list(read_alignment(TEST_DATA / "references" / path.name).records)
