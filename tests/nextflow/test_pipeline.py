"""Whole runs of main.nf."""

import csv
import gzip
import json
import re
import shutil
from pathlib import Path
from statistics import fmean

import pytest

from betaalign_plugin import __version__

ODD_IDS = ["with space", 'it\'s "$HOME" `id` é', "-x [1]*", "=1+1"]


def table(path: Path) -> dict[str, dict[str, str]]:
    """The rows of a TSV file, by their first cell."""
    with path.open(newline="") as stream:
        return {next(iter(row.values())): row for row in csv.DictReader(stream, delimiter="\t")}


def test_a_folder_with_bad_families_then_a_resumed_run(nextflow, betaalign, clone: Path, tmp_path: Path) -> None:
    folder, out = tmp_path / "my $eqs", tmp_path / "it's $out"
    folder.mkdir()
    sources = dict(zip(ODD_IDS, sorted((clone / "test-data/families").iterdir()), strict=True))
    for name, source in sources.items():
        shutil.copy(source, folder / f"{name}.fa")
    (tmp_path / "linked").write_bytes(gzip.compress(b">a\nACGTAC\n>a\nACGTAC\n"))
    (folder / "twins.fa.gz").symlink_to("../linked")
    (folder / "bad.fa").write_text("")
    (folder / "lost.fa").symlink_to("nowhere")
    (folder / ".hidden.fa").write_text("")
    stale = [out / "alignments/bad.aln", out / "confidence/bad.tsv"]
    for path in stale:
        path.parent.mkdir(parents=True)
        path.write_text("from an earlier run")
    command = ["run", clone, "--input", folder, "--outdir", out, "--batch_size", "6", "--scores"]

    run = nextflow(tmp_path, *command)
    assert run.returncode == 1
    assert "2 of 7 families could not be aligned" in run.stdout
    assert not any(path.exists() for path in stale)
    for name, source in sources.items():
        expected = betaalign(
            "align", source, "--confidence", tmp_path / "direct.tsv", "--scores", tmp_path / "scores.tsv"
        )
        assert (out / f"scores/{name}.tsv").read_bytes() == (tmp_path / "scores.tsv").read_bytes()
        assert (out / f"alignments/{name}.aln").read_bytes() == expected
        assert (out / f"confidence/{name}.tsv").read_bytes() == (tmp_path / "direct.tsv").read_bytes()
    summary = table(out / "summary.tsv")
    assert list(summary) == ["'-x [1]*", "'=1+1", "bad", ODD_IDS[1], "lost", "twins", "with space"]
    assert [name for name, row in summary.items() if row["status"] == "failed"] == ["bad", "lost"]
    assert {row["route"] for row in summary.values() if row["status"] == "aligned"} == {"decoder"}
    assert "empty" in summary["bad"]["message"]
    assert summary["lost"]["message"] == "the file cannot be read"
    twins = summary["twins"]
    assert (twins["sequences"], twins["columns"], twins["input"]) == ("2", "6", str(folder / "twins.fa.gz"))
    assert "'a'" in twins["message"]
    confidences = [float(row["confidence"]) for row in table(out / "confidence/with space.tsv").values()]
    assert float(summary["with space"]["mean_confidence"]) == pytest.approx(fmean(confidences), abs=1e-4)
    assert f"    betaalign: {__version__}\npipeline:" in (out / "versions.yml").read_text()

    batches = len(re.findall("Submitted process > .*ALIGNBATCH", run.stdout))
    (folder / "new.fa").write_text(">a\nACGT\n")
    (out / "alignments/twins.aln").write_text("from another run")
    run = nextflow(tmp_path, *command, "-resume", "--allow_failures")
    assert run.returncode == 0, run.stdout
    assert len(re.findall("Submitted process > .*ALIGNBATCH", run.stdout)) == 1
    assert len(re.findall("Cached process > .*ALIGNBATCH", run.stdout)) == batches - 1 > 0
    assert (out / "alignments/new.aln").read_text() == ">a\nACGT\n"
    assert (out / "alignments/twins.aln").read_text() == ">a\nACGTAC\n>a\nACGTAC\n"
    assert len(table(out / "summary.tsv")) == 8


def test_a_bad_model_fails_the_run_even_if_failures_are_allowed(nextflow, clone: Path, tmp_path: Path) -> None:
    (tmp_path / "my $model").write_text("not a model")
    (tmp_path / "results").mkdir()
    (tmp_path / "results/summary.tsv").write_text("from an earlier run")
    run = nextflow(tmp_path, "run", clone, "-profile", "test", "--model", "my $model", "--allow_failures")
    assert run.returncode == 1
    assert "betaalign: error: model/model.safetensors" in run.stdout
    assert not (tmp_path / "results/summary.tsv").exists()


def test_a_scenario_trains_the_model_that_aligns(nextflow, betaalign, clone: Path, tmp_path: Path) -> None:
    scenario = shutil.copy(clone / "test-data/scenario.toml", tmp_path / "my $clade's.toml")
    family = clone / "test-data/families/dna-1.fa"
    (tmp_path / "sheet.csv").write_text(f"id,fasta\nmine,{family}\n")
    sizes = ["--train_families", "30", "--shard_size", "20", "--test_families", "5", "--train_minutes", "0.05"]
    run = nextflow(tmp_path, "run", clone, "--scenario", scenario, "--input", "sheet.csv", *sizes, strict=True)
    assert run.returncode == 0, run.stdout

    results = tmp_path / "results"
    model = results / "training/model.safetensors"
    expected = betaalign("align", family, "--model", model, "--confidence", tmp_path / "direct.tsv")
    assert (results / "alignments/mine.aln").read_bytes() == expected
    assert (results / "confidence/mine.tsv").read_bytes() == (tmp_path / "direct.tsv").read_bytes()
    assert table(results / "training/loss.tsv")

    # The shards add up to one run, whose first five families are held out.
    betaalign("simulate", "--scenario", scenario, "--count", "35", "-o", tmp_path / "all")
    truths = sorted((tmp_path / "all/ref").glob("*.fa"))
    (training,) = (path.parent for path in tmp_path.glob("work/*/*/shards"))
    trained_on = {path.name: path.read_bytes() for path in training.glob("alignments/*.fa")}
    assert trained_on == {path.name: path.read_bytes() for path in truths[5:]}

    held_out = tmp_path / "held-out"
    betaalign("simulate", "--scenario", scenario, "--count", "5", "-o", held_out)
    scores = table(results / "training/scores.tsv")
    for name, options in {"shipped": [], "trained": ["--model", model]}.items():
        betaalign("align", held_out / "in", "-o", tmp_path / name, *options)
        direct = json.loads(betaalign("score", tmp_path / name, held_out / "ref", "--json", "--features"))
        for figure in ("families", "invalid", "cs", "sp", "tc"):
            assert float(scores[name][figure]) == direct[figure]
        lengths = "\t".join(str(direct["features"]["columns"][figure]) for figure in ("test", "reference"))
        assert f"{name}\tcolumns\t{lengths}\t" in (results / "training/features.tsv").read_text()
