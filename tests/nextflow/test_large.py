"""Families that are aligned in parts."""

import csv
import re
from hashlib import md5
from pathlib import Path

import pytest

from betaalign_plugin.formats import read_records


@pytest.fixture
def sheet(betaalign, tmp_path: Path) -> Path:
    """A wide family with a tree, a long one without, one whose tree does not fit, and one with no sure column."""
    for name, (rows, length) in {"wide": (30, 40), "long": (3, 300)}.items():
        scenario = tmp_path / f"{name}.toml"
        scenario.write_text(f'format = 1\nalphabet = "protein"\nrows = {rows}\nroot_length = {length}\n')
        betaalign("simulate", "--scenario", scenario, "--count", "1", "-o", tmp_path / name)
        (tmp_path / name / "in/family-000000.fa").rename(tmp_path / f"{name}.fa")
    names = [record.header for record in read_records(tmp_path / "wide.fa")]
    (tmp_path / "my $tree.nwk").write_text(f"({','.join(names)});")
    rows = "wide,wide.fa,my $tree.nwk\nit's long,long.fa,\nunfit,long.fa,my $tree.nwk\nvague,vague.fa,\n"
    (tmp_path / "vague.fa").write_text("".join(f">s{length}\n{'E' * length}\n" for length in range(30, 60)))
    (tmp_path / "sheet.csv").write_text(f"id,fasta,tree\n{rows}")
    return tmp_path / "sheet.csv"


def test_each_part_is_a_task(nextflow, betaalign, clone: Path, sheet: Path, tmp_path: Path) -> None:
    options = ["--parts", "2", "--segment_size", "100", "--seed", "3", "--min_confidence", "0.8"]
    options += ["--scores", "--residue_confidence", "--mask_residues", "0.95"]
    stricter = f"task.tag == '{md5(b'vague').hexdigest()}' ? '--min-confidence 1' : ''"
    (tmp_path / "nextflow.config").write_text("process { withName: '.*_JOIN' { ext.args = { " + stricter + " } } }")
    run = nextflow(tmp_path, "run", clone, "--input", sheet, *options, strict=True)
    assert (run.returncode, "2 of 4 families could not be aligned" in run.stdout) == (1, True), run.stdout
    assert len(re.findall("Submitted process > .*ALIGNPART", run.stdout)) == 6
    rows = list(csv.DictReader((tmp_path / "results/summary.tsv").read_text().splitlines(), delimiter="\t"))
    assert [(row["id"], row["sequences"]) for row in rows] == [
        ("it's long", "3"),
        ("unfit", ""),
        ("vague", ""),
        ("wide", "30"),
    ]
    assert rows[1]["message"].startswith("tree.nwk: the tree does not match the sequences")
    assert rows[2]["message"].startswith("no column ")
    assert rows[3]["route"] and rows[3]["suspects"]

    job, aligned, shared = tmp_path / "job", tmp_path / "aligned", ["--segment-size", "100", "--seed", "3"]
    betaalign("split", tmp_path / "wide.fa", "-o", job, "--parts", "2", "--tree", tmp_path / "my $tree.nwk", *shared)
    betaalign("align", job, "-o", aligned, "--confidence", aligned, "--tree", job / "plan", *shared)
    direct = {"confidence": "wide.tsv", "scores": "wide.tsv", "residues": "wide.residues.tsv"}
    outputs = [word for kind in ("confidence", "scores") for word in (f"--{kind}", tmp_path / kind)]
    outputs += ["--residue-confidence", tmp_path / "residues"]
    expected = betaalign("join", job, aligned, *outputs, "--min-confidence", "0.8", "--mask-residues", "0.95")
    assert (tmp_path / "results/alignments/wide.aln").read_bytes() == expected
    for kind, name in direct.items():
        assert (tmp_path / "results" / kind / name).read_bytes() == (tmp_path / kind).read_bytes()


def test_stubs_run_training_and_parts_where_they_are_placed(nextflow, clone: Path, tmp_path: Path) -> None:
    (tmp_path / "nextflow.config").write_text(
        "process { withName: 'BETAALIGN_.*' { ext.image = 'registry.example/{name}' } }\n"
        'process.afterScript = { "echo ${task.process} ${task.container} ${task.containerOptions} > placement" }\n'
    )
    sources = ["--input", clone / "test-data/example.fasta", "--scenario", clone / "test-data/scenario.toml"]
    options = ["--train_families", "10", "--parts", "2", "--report", "-profile", "gpu", "-stub-run"]
    run = nextflow(tmp_path, "run", clone, *sources, *options)
    assert run.returncode == 0, run.stdout
    on_cpu = {
        f"{name} registry.example/betaalign null"
        for name in ("SIMULATE", "ALIGNBATCH", "SCORE", "SPLIT", "ALIGNPART", "JOIN")
    }
    placements = {path.read_text().strip().split("_")[-1] for path in tmp_path.glob("work/??/*/placement")}
    assert placements == {"TRAIN registry.example/betaalign-train --nv", *on_cpu}
    assert len(set(re.findall(r'BETAALIGN_(\w+)":', (tmp_path / "results/versions.yml").read_text()))) == len(
        placements
    )
    assert (tmp_path / "results/training/scores.tsv").exists()
    assert (tmp_path / "results/reports/example.html").exists()
    assert (tmp_path / "results/alignments/example.aln").read_bytes() == b""
