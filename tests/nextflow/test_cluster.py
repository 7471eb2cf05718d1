"""One run as on a cluster: from a git URL with nothing installed, with a site's config and nf-core's sheet."""

import csv
import json
import random
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from betaalign_plugin import _kernel

ROOT = Path(__file__).parents[2]
SITE = """
params {
    config_profile_name        = 'Site'
    config_profile_description = 'A cluster'
    config_profile_contact     = 'Its help desk'
    config_profile_url         = 'https://site.example'
}
docker.registry = 'registry.example'
executor.memory = '64 GB'
process {
    resourceLimits = [cpus: 1]
    scratch        = true
    // This replaces the pipeline's own, and stands in for a job that is killed.
    beforeScript   = { task.attempt == 1 && task.tag == 'batch' ? 'exit 137' : '' }
}
trace { enabled = true; file = 'trace.tsv'; fields = 'tag,attempt,status,memory' }
"""
SHEET = """id,fasta,reference,optional_data
scored,data/families/protein-1.fa,data/references/protein-1.fa,structures
mismatched,data/families/dna-1.fa,data/references/protein-1.fa,
circles,data/galaxy/circles.fasta,,
<i>mixed,mixed.fa,,
<i>empty,empty.fa,data/references/protein-1.fa,
"""


def publish(repository: Path) -> None:
    """The working tree, as one commit."""
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", f"--git-dir={repository}"]
    subprocess.run([*git, "init", "--quiet", "--bare", "--initial-branch=master"], check=True)
    for command in (["add", "--all"], ["commit", "--quiet", "--no-gpg-sign", "--message=Test"]):
        subprocess.run([*git, f"--work-tree={ROOT}", *command], cwd=ROOT, check=True)


def write_inputs(folder: Path) -> None:
    stranger = "".join(random.Random(0).choices("ACDEFGHIKLMNPQRSTVWY", k=120))
    texts = {
        "mixed.fa": f"{(ROOT / 'test-data/example.fasta').read_text()}><i>stranger\n{stranger}\n",
        "empty.fa": "",
        "site.config": SITE,
        "sheets/sheet.csv": SHEET,
        # Compiling takes most of a minute, even unoptimised, so this hands over the kernel that is already built.
        "c++": f'#!/bin/sh\nwhile [ "$1" != -o ]; do shift; done\ncp {shlex.quote(_kernel.__file__)} "$2"\n',
    }
    (folder / "sheets").mkdir()
    for name, text in texts.items():
        (folder / name).write_text(text)
    (folder / "c++").chmod(0o755)
    (folder / "data").symlink_to(ROOT / "test-data")


def test_from_a_git_url_to_multiqc(nextflow, betaalign, tmp_path: Path) -> None:
    publish(tmp_path / "betaalign.git")
    write_inputs(tmp_path)
    run = nextflow(
        tmp_path,
        *("run", (tmp_path / "betaalign.git").as_uri(), "-c", "site.config"),
        *("--input", "sheets/sheet.csv", "--rotate", "--allow_failures"),
        NXF_OFFLINE="false",
        NXF_DISABLE_CHECK_LATEST="true",
        NXF_HOME=str(tmp_path / "home"),
        PYTHONPATH="",
        CXX=str(tmp_path / "c++"),
    )
    assert (run.returncode, "Setting BetaAlign up" in run.stdout) == (0, True), run.stdout
    (clone,) = tmp_path.glob("home/assets/*/*")
    again = subprocess.run([sys.executable, clone / "scripts/prepare_pipeline.py"], capture_output=True)
    assert (again.returncode, again.stdout) == (0, b"")
    # Nextflow refuses to update a clone that has changed.
    assert subprocess.check_output(["git", "status", "--porcelain"], cwd=clone) == b""
    attempts = (tmp_path / "trace.tsv").read_text().splitlines()[1:3]
    assert attempts == ["batch\t1\tFAILED\t6 GB", "batch\t2\tCOMPLETED\t12 GB"]

    results = tmp_path / "results"
    rows = {row["id"]: row for row in read_table(results / "summary.tsv")}
    truth = ROOT / "test-data/references/protein-1.fa"
    direct = json.loads(betaalign("score", results / "alignments/scored.aln", truth, "--json"))
    assert {name: float(rows["scored"][name]) for name in direct} == direct
    assert int(rows["scored"]["sequences"]) == truth.read_text().count(">")
    assert (rows["mismatched"]["status"], rows["mismatched"]["sp"]) == ("aligned", "")
    assert "not scored: " in rows["mismatched"]["message"]
    assert (rows["circles"]["columns"], rows["<i>mixed"]["suspects"]) == ("120", "1")
    assert not (results / "scores").exists()
    check_multiqc(results)


def read_table(path: Path) -> list[dict[str, str]]:
    return list(csv.DictReader(path.read_text().splitlines(), delimiter="\t"))


def check_multiqc(results: Path) -> None:
    if not shutil.which("multiqc"):
        pytest.skip("all passed up to MultiQC, which is not on PATH")
    subprocess.run(["multiqc", "--strict", "--no-version-check", "multiqc"], cwd=results, check=True)
    families, failures, confidence, suspects = (
        read_table(results / f"multiqc_data/multiqc_betaalign_{section}_plot.txt")
        for section in ("families", "failures", "confidence", "suspects")
    )
    assert (len(families), sum(float(row["Families"] or 0) for row in confidence)) == (4, 4)
    assert [(row["Family"], row["Cause"]) for row in failures] == [("&lt;i&gt;empty", "the file is empty")]
    assert [row["Sequence"] for row in suspects] == ["&lt;i&gt;stranger"]
    assert not re.search("<i>(mixed|empty|stranger)", (results / "multiqc_report.html").read_text())
