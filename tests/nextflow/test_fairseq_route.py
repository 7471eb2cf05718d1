"""fairseq.nf, with real fairseq and a model too small to learn."""

import json
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
SCENARIOS = ROOT / "betaalign_plugin/simulation/scenarios/paper"


def test_from_scenarios_to_alignments(nextflow, betaalign, clone: Path, tmp_path: Path) -> None:
    if not (ROOT / ".fairseq").exists():
        pytest.skip("fairseq is not installed; scripts/setup-fairseq provides it")
    (clone / ".fairseq").symlink_to(ROOT / ".fairseq")
    (tmp_path / "in").mkdir()
    (tmp_path / "in/it's $HOME.fa").write_text(">a\nMKELF\n>b\nMELF\n>c\nMKELLF\n")
    (tmp_path / "in/pair.fa").write_text(">a\nMKELF\n>b\nMELF\n")
    options = ["--scenario", f"{SCENARIOS}/PD1.toml,{SCENARIOS}/PD4.toml", "--input", "in", "--updates", "2"]
    run = nextflow(tmp_path, "run", clone / "fairseq.nf", *options, "--train_families", "20", "--test_families", "3")

    out = tmp_path / "results/transformer"
    assert (run.returncode, "Some families could not be aligned" in run.stdout) == (1, True), run.stdout
    assert "it aligns 3 sequences, not 2" in (out / "alignments.messages.txt").read_text()
    expected = betaalign("align", tmp_path / "in/it's $HOME.fa", "--model", out / "model.safetensors")
    assert {path.name: path.read_bytes() for path in (out / "alignments").iterdir()} == {"it's $HOME.aln": expected}
    scores = json.loads((out / "test.score.json").read_text())
    assert (scores["families"], scores["invalid"]) == (3, 0)
    assert "'finetune_from_model': './model/stage-1/" in (out / "model/train.log").read_text()
    assert "fairseq: 0.12" in (out / "versions.yml").read_text()
