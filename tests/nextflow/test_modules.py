"""The align module inside another pipeline, and the form of all modules."""

import gzip
import shutil
from pathlib import Path

from betaalign_plugin import __version__

ODD_NAME = """-it's "$HOME" `id`.aln.gz"""


def run_outside(nextflow, clone: Path, folder: Path, *options: str, strict: bool = False):
    # The input has the name that its alignment will get.
    shutil.copy(clone / "test-data/example.fasta", folder / "plain.aln")
    (folder / "out").mkdir()
    pipeline = clone / "tests/nextflow/pipelines/outside.nf"
    arguments = ["-c", pipeline.with_suffix(".config"), "--fasta", "plain.aln", "--outdir", "out", *options]
    return nextflow(folder, "run", pipeline, *arguments, activated=True, strict=strict)


def test_align_stands_in_for_famsa(nextflow, betaalign, clone: Path, tmp_path: Path) -> None:
    run = run_outside(nextflow, clone, tmp_path)
    assert run.returncode == 0, run.stdout
    example, out = clone / "test-data/example.fasta", tmp_path / "out"
    expected = betaalign("align", example)
    assert (out / "plain.aln").read_bytes() == expected
    assert gzip.decompress((out / ODD_NAME).read_bytes()) == expected
    assert (out / "other name.aln").read_text().startswith("CLUSTAL")
    assert "Least certain regions" in (out / "other name.html").read_text()
    assert (out / "other name.columns.tsv").read_text().startswith("column\toriginal")
    assert (out / "other name.reversed.txt").read_text() == ""
    assert (out / "versions.yml").read_text() == f'"FAMSA_ALIGN":\n    betaalign: {__version__}\n'
    assert (tmp_path / "plain.aln").read_bytes() == example.read_bytes()


def test_align_stub_writes_real_gzip(nextflow, clone: Path, tmp_path: Path) -> None:
    run = run_outside(nextflow, clone, tmp_path, "-stub-run", strict=True)
    assert run.returncode == 0, run.stdout
    assert (tmp_path / "out/plain.aln").read_bytes() == b""
    assert (tmp_path / "out" / ODD_NAME).read_bytes().startswith(b"\x1f\x8b")


def test_align_passes_its_tree_on(nextflow, clone: Path, tmp_path: Path) -> None:
    (tmp_path / "guide.nwk").write_text("(a,b);\n")
    run = run_outside(nextflow, clone, tmp_path, "--tree", "guide.nwk")
    assert run.returncode == 1
    assert "tree/guide.nwk: the tree does not match the sequences" in run.stdout
    assert not (tmp_path / "out/plain.aln").exists()


def test_everything_is_strict_syntax(nextflow, clone: Path) -> None:
    sources = ["main.nf", "fairseq.nf", "nextflow.config", "conf", "modules", "subworkflows"]
    run = nextflow(clone, "lint", *sources, strict=True)
    assert run.returncode == 0, run.stdout
    assert "had no errors" in run.stdout
