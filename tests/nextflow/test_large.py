"""Guide trees, and families that are aligned in parts."""

import csv
import re
from pathlib import Path

import pytest

from betaalign_plugin.formats import read_records


@pytest.fixture
def sheet(betaalign, tmp_path: Path) -> Path:
    """A wide family with a tree, a long one without, and one whose tree does not fit."""
    for name, (rows, length) in {"wide": (30, 40), "long": (3, 300)}.items():
        scenario = tmp_path / f"{name}.toml"
        scenario.write_text(f'format = 1\nalphabet = "protein"\nrows = {rows}\nroot_length = {length}\n')
        betaalign("simulate", "--scenario", scenario, "--count", "1", "-o", tmp_path / name)
        (tmp_path / name / "in/family-000000.fa").rename(tmp_path / f"{name}.fa")
    names = [record.header for record in read_records(tmp_path / "wide.fa")]
    (tmp_path / "my $tree.nwk").write_text(f"({','.join(names)});")
    rows = "wide,wide.fa,my $tree.nwk\nit's long,long.fa,\nunfit,long.fa,my $tree.nwk\n"
    (tmp_path / "sheet.csv").write_text(f"id,fasta,tree\n{rows}")
    return tmp_path / "sheet.csv"


def check_summary(results: Path) -> None:
    with (results / "summary.tsv").open(newline="") as stream:
        rows = list(csv.DictReader(stream, delimiter="\t"))
    assert [(row["id"], row["sequences"]) for row in rows] == [("it's long", "3"), ("unfit", ""), ("wide", "30")]
    assert "the tree does not match the sequences" in rows[1]["message"]


def test_batches_use_the_trees_of_a_sheet(nextflow, betaalign, clone: Path, sheet: Path, tmp_path: Path) -> None:
    run = nextflow(tmp_path, "run", clone, "--input", sheet, "--allow_failures")
    assert run.returncode == 0, run.stdout
    check_summary(tmp_path / "results")
    expected = betaalign("align", tmp_path / "wide.fa", "--tree", tmp_path / "my $tree.nwk")
    assert (tmp_path / "results/alignments/wide.aln").read_bytes() == expected


def test_each_part_is_a_task(nextflow, betaalign, clone: Path, sheet: Path, tmp_path: Path) -> None:
    options = ["--parts", "2", "--segment_size", "100", "--seed", "3"]
    run = nextflow(tmp_path, "run", clone, "--input", sheet, *options, strict=True)
    assert (run.returncode, "1 of 3 families could not be aligned" in run.stdout) == (1, True), run.stdout
    assert len(re.findall("Submitted process > .*ALIGNPART", run.stdout)) == 4
    check_summary(tmp_path / "results")

    job, aligned, shared = tmp_path / "job", tmp_path / "aligned", ["--segment-size", "100", "--seed", "3"]
    betaalign("split", tmp_path / "wide.fa", "-o", job, "--parts", "2", "--tree", tmp_path / "my $tree.nwk", *shared)
    betaalign("align", job, "-o", aligned, "--confidence", aligned, "--tree", job / "plan", *shared)
    expected = betaalign("join", job, aligned, "--confidence", tmp_path / "direct.tsv")
    assert (tmp_path / "results/alignments/wide.aln").read_bytes() == expected
    assert (tmp_path / "results/confidence/wide.tsv").read_bytes() == (tmp_path / "direct.tsv").read_bytes()
    assert read_records(tmp_path / "results/alignments/it's long.aln") == read_records(tmp_path / "long.fa")


def test_stubs_run_the_route_in_parts(nextflow, clone: Path, tmp_path: Path) -> None:
    (tmp_path / "nextflow.config").write_text(
        "apptainer.enabled = false\n"
        'process.afterScript = { "echo ${task.container} ${task.containerOptions} > placement" }\n'
    )
    options = ["--parts", "2", "--model", "protein-esm", "--report", "-profile", "apptainer,gpu", "-stub-run"]
    run = nextflow(tmp_path, "run", clone, "--input", clone / "test-data/example.fasta", *options)
    assert run.returncode == 0, run.stdout
    processes = set(re.findall(r'BETAALIGN_(\w+)":', (tmp_path / "results/versions.yml").read_text()))
    assert processes == {"DOWNLOAD", "SPLIT", "ALIGNPART", "JOIN"}
    placements = sorted(path.read_text().split("/")[-1] for path in tmp_path.glob("work/??/*/placement"))
    assert placements == ["betaalign-train.sif --nv\n"] * 4 + ["betaalign-train.sif null\n"]
    assert (tmp_path / "results/reports/example.html").exists()
    assert (tmp_path / "results/alignments/example.aln").read_bytes() == b""
