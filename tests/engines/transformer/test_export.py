import json
from pathlib import Path

import pytest

from betaalign_plugin.formats import read_alignment
from betaalign_plugin.simulation.scenario import load_scenario, paper_scenarios


def lines(path):
    return Path(path).read_text().splitlines()


def test_every_dataset_of_table_2_is_a_scenario():
    assert len(paper_scenarios()) == 16 + 18 + 20
    for name in paper_scenarios():
        assert load_scenario(name).alphabet.name == ("nucleotide" if "ND" in name else "protein")


def test_a_scenario_gives_the_families_of_simulate(betaalign, write):
    assert betaalign("fairseq", "export", "--scenario", "PD1", "--count", 22, "--seed", 3, "-o", "data").status == 0
    betaalign("simulate", "--scenario", "PD1", "--count", 1, "--start", 2, "--seed", 3, "-o", "third")
    truth = read_alignment(Path("third/ref/family-000002.fa"))
    assert lines("data/train.concat")[0] == " ".join("|".join(record.letters for record in truth.records))
    assert lines("data/train.spaces")[0].split()[1::2] == list(list(truth.rows())[1])
    assert [len(lines(f"data/{split}.spaces")) for split in ("train", "valid", "test")] == [18, 2, 2]
    assert lines("data/dict.concat.txt") == lines("data/dict.spaces.txt")
    assert json.loads(Path("data/export.json").read_text())["rows"] == [2]


def test_true_alignments_are_spelled_in_the_dictionarys_letters(betaalign, write):
    for name in "abc":
        write(f"true/{name}.fa", ">x\naa-g\n>y\nACGU\n")
    write("true/d.fa", ">x\nAN\n>y\nAC\n")
    write("true/e.fa", f">x\n{'A' * 1100}\n>y\n{'C' * 1100}\n")
    run = betaalign(
        "fairseq", "export", "--alignments", "true", "--source", "crisscross", "--target", "pairs", "-o", "d"
    )
    assert "1 of 5 families, with ambiguous letters" in run.err
    assert "1 of 5 families, with over 1,023 tokens" in run.err
    assert (lines("d/train.crisscross"), lines("d/train.pairs")) == (["A A A C G G - T"], ["AA AC -G GT"])


def test_segments_of_a_family_stay_in_one_split(betaalign, write):
    for name, letter in zip("abc", "ACG", strict=True):
        write(f"true/{name}.fa", f">x\n{letter * 3}\n>y\n{letter * 3}\n")
    betaalign("fairseq", "export", "--alignments", "true", "--segment-size", 2, "-o", "data")
    assert lines("data/train.concat") == ["G G | G G", "G | G"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--scenario PD4 --count 3 --target pairs", "Pairs is for two rows"),
        ("--scenario SPD9 --count 3 -q", "needs three usable families"),
        ("--scenario PD99 --count 3", "neither a file nor a shipped scenario"),
    ],
)
def test_a_refused_export_writes_nothing(betaalign, write, options, cause):
    assert cause in betaalign("fairseq", "export", *options.split(), "-o", "data").refusal
    assert not list(Path().glob("data/*"))


def test_languages_are_not_mixed_in_a_folder(betaalign, write):
    command = ["fairseq", "export", "--scenario", "PD1", "--count", 3, "-o", "data"]
    assert betaalign(*command).status == betaalign(*command).status == 0
    assert "other languages" in betaalign(*command, "--target", "pairs").refusal
    assert betaalign(*command, "--alignments", "data").status == 2
