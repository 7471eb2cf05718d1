"""The modules inside another pipeline, and the form of all modules."""

import gzip
import json
import shutil
from pathlib import Path

from betaalign_plugin import __version__

ODD_NAME = """-it's "$HOME" `id`.aln.gz"""
SHARED_OUTPUTS = {"aln", "confidence.tsv", "html", "columns.tsv", "residues.tsv"}
OUTPUTS = {
    "align": SHARED_OUTPUTS | {"scores.tsv", "reversed.txt"},
    "add": SHARED_OUTPUTS | {"scores.tsv", "reversed.txt", "insertions.tsv"},
    "merge": SHARED_OUTPUTS,
    "refine": SHARED_OUTPUTS | {"scores.tsv"},
}


def run_outside(nextflow, clone: Path, folder: Path, *options: str, strict: bool = False) -> None:
    # The input has the name that its alignment will get.
    shutil.copy(clone / "test-data/example.fasta", folder / "plain.aln")
    for number, name in enumerate(("first", "second"), 1):
        (folder / name).mkdir()
        shutil.copy(clone / f"test-data/galaxy/halves-{number}.fasta", folder / name / "half.fa")
    (folder / "new ones.fa.gz").write_bytes(gzip.compress(b">longer\nAQRDEVLWHCYFGPPPIKAGDLERM\n"))
    (folder / "out").mkdir()
    (folder / "guide.nwk").write_text("(a,b);\n")
    pipeline = clone / "tests/nextflow/pipelines/outside.nf"
    arguments = ["-c", pipeline.with_suffix(".config"), "--fasta", "plain.aln", "--outdir", "out", *options]
    run = nextflow(folder, "run", pipeline, *arguments, "--topic", str(strict).lower(), activated=True, strict=strict)
    assert run.returncode == 0, run.stdout
    assert (folder / "out/topic.txt").read_text() == f"FAMSA_ALIGN betaalign {__version__}"
    for command, endings in OUTPUTS.items():
        assert {path.name.split(".", 1)[1] for path in folder.glob(f"out/my {command}.*")} == endings


def test_modules_give_what_direct_calls_give(nextflow, betaalign, clone: Path, tmp_path: Path) -> None:
    run_outside(nextflow, clone, tmp_path)
    example, out = clone / "test-data/example.fasta", tmp_path / "out"
    expected = betaalign("align", example)
    assert (out / "plain.aln").read_bytes() == expected
    assert gzip.decompress((out / ODD_NAME).read_bytes()) == expected
    assert (out / "my align.aln").read_text().startswith("CLUSTAL")
    assert "Least certain regions" in (out / "my align.html").read_text()
    assert (out / "my align.columns.tsv").read_text().startswith("column\toriginal")
    assert (out / "my align.reversed.txt").read_text() == ""
    assert (out / "my align.scores.tsv").read_text().count("\tyes") == 8
    errors = "".join(path.read_text() for path in tmp_path.glob("work/??/*/.command.err"))
    assert "tree/guide.nwk: the tree does not match the sequences" in errors
    assert (out / "versions.yml").read_text() == f'"FAMSA_ALIGN":\n    betaalign: {__version__}\n'
    assert (tmp_path / "plain.aln").read_bytes() == example.read_bytes()

    first, second = tmp_path / "first/half.fa", tmp_path / "second/half.fa"
    for command, *inputs in (("add", second, "--reference", first), ("merge", first, second), ("refine", first)):
        assert (out / f"my {command}.aln").read_bytes() == betaalign(command, *inputs, "--min-confidence", "0")

    assert (out / "plain.fas").read_bytes().replace(b"\n", b"") == expected.replace(b"\n", b"")
    added = gzip.decompress((out / "it's $kept.fas.gz").read_bytes()).decode()
    assert added == first.read_text() + ">longer\n------AQRDEVLWHCYFGIKAGDLERM----\n"


def test_stubs_write_the_same_files_and_real_gzip(nextflow, clone: Path, tmp_path: Path) -> None:
    run_outside(nextflow, clone, tmp_path, "-stub-run", strict=True)
    assert (tmp_path / "out/plain.aln").read_bytes() == b""
    assert (tmp_path / "out" / ODD_NAME).read_bytes().startswith(b"\x1f\x8b")
    assert (tmp_path / "out/it's $kept.fas.gz").read_bytes().startswith(b"\x1f\x8b")


def test_no_registry_can_supply_an_image(nextflow, clone: Path, tmp_path: Path) -> None:
    (tmp_path / "nextflow.config").write_text("docker { enabled = true; registry = 'registry.example' }")
    # This version inspects every process that is included, whether it is called or not.
    modules = sorted(clone.glob("modules/betaalign/*/main.nf"))
    includes = [f"include {{ BETAALIGN_{path.parent.name.upper()} }} from '{path}'" for path in modules]
    (tmp_path / "main.nf").write_text("\n".join([*includes, "workflow { channel.empty() }"]))
    run = nextflow(tmp_path, "inspect", "main.nf", strict=True)
    assert run.returncode == 0, run.stdout
    images = [process["container"] for process in json.loads(run.stdout)["processes"]]
    assert len(images) == len(modules)
    assert set(images) == {f"betaalign.invalid/betaalign{kind}:{__version__}" for kind in ("", "-train", "-fairseq")}


def test_everything_is_strict_syntax(nextflow, clone: Path) -> None:
    sources = ["main.nf", "fairseq.nf", "nextflow.config", "conf", "modules", "subworkflows"]
    run = nextflow(clone, "lint", *sources, strict=True)
    assert run.returncode == 0, run.stdout
    assert "had no errors" in run.stdout
