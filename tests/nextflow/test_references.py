"""Families that have a reference or a tree, or are aligned already."""

import csv
import re
import shutil
from math import comb
from pathlib import Path
from statistics import fmean

import pytest

SIDE_OUTPUTS = {
    "--confidence": "confidence/{}.tsv",
    "--scores": "scores/{}.tsv",
    "--insertions": "insertions/{}.insertions.tsv",
    "--residue-confidence": "residues/{}.residues.tsv",
}
OPTIONS = ["--input", "sheet.csv", "--keep_length", "--residue_confidence", "--mask_residues", "0.9", "--report"]


@pytest.fixture
def new(clone: Path) -> Path:
    return clone / "test-data/guide/new.fasta"


@pytest.fixture
def reference(clone: Path, tmp_path: Path) -> Path:
    return Path(shutil.copy(clone / "test-data/guide/reference.fasta", tmp_path / "it's $HOME.fa"))


def write_sheet(folder: Path, *rows: tuple[str | Path, ...]) -> None:
    lines = ["id,fasta,reference,tree", *(",".join(map(str, row)) for row in rows)]
    (folder / "sheet.csv").write_text("\n".join(lines))


def table(path: Path) -> list[dict[str, str]]:
    return list(csv.DictReader(path.read_text().splitlines(), delimiter="\t"))


def check_as_if_direct(betaalign, results: Path, name: str, *command: str | Path) -> None:
    direct = {flag: results.with_name(flag.lstrip("-")) for flag in SIDE_OUTPUTS}
    flags = [word for pair in direct.items() for word in pair]
    expected = betaalign(*command, *flags, "--keep-length", "--mask-residues", "0.9")
    assert (results / f"alignments/{name}.aln").read_bytes() == expected
    for flag, published in SIDE_OUTPUTS.items():
        assert (results / published.format(name)).read_bytes() == direct[flag].read_bytes()


def test_adding_in_batches_beside_aligning(
    nextflow, betaalign, clone: Path, new: Path, reference: Path, tmp_path: Path
) -> None:
    treed, tree, single = clone / "test-data/galaxy/protein.fasta", tmp_path / "my $tree.nwk", tmp_path / "single.fa"
    shutil.copy(clone / "test-data/galaxy/protein.nwk", tree)
    single.write_text(">one\nMSTNPKAQRDEVLYFGIKAGDLERMSNTQ\n")
    write_sheet(
        tmp_path,
        ("good", new, reference),
        ("dna", clone / "test-data/example-dna.fasta", reference),
        ("own $one", treed, single),
        ("ragged", new, new),
        ("treed", treed, "", tree),
        ("unfit", new, "", tree),
    )
    run = nextflow(tmp_path, "run", clone, *OPTIONS)
    assert run.returncode == 1 and "3 of 6 families could not be aligned" in run.stdout, run.stdout
    assert sorted(re.findall(r"Submitted process > .*_(\w+) ", run.stdout)) == ["ADDBATCH", "ADDBATCH", "ALIGNBATCH"]

    results = tmp_path / "results"
    summary = {row["id"]: row for row in table(results / "summary.tsv")}
    assert [row["sequences"] for row in summary.values()] == ["", "16", "4", "", "3", ""]
    assert summary["dna"]["message"].startswith("the sequences are nucleotide, but the reference is protein")
    assert summary["ragged"]["message"].startswith("reference/ragged.fa: not an alignment")
    assert "the tree does not match the sequences" in summary["unfit"]["message"]
    expected = betaalign("align", treed, "--tree", tree, "--mask-residues", "0.9")
    assert (results / "alignments/treed.aln").read_bytes() == expected
    check_as_if_direct(betaalign, results, "good", "add", new, "--reference", reference)
    check_as_if_direct(betaalign, results, "own $one", "add", treed, "--reference", single)
    assert not (results / "scores/treed.tsv").exists()

    index = (results / "reports/index.html").read_text()
    leading = re.findall('<tr><td>(?:<a .*?>)?(.*?)<.*?data-value="(.*?)"', index)
    pairs = {name: float(value) for name, value in leading}
    assert list(pairs.values()) == sorted(pairs.values()) and list(pairs)[:3] == ["dna", "ragged", "unfit"]
    rows = (results / "alignments/good.aln").read_text().splitlines()[1::2]
    weights = [comb(len(rows) - column.count("-"), 2) for column in zip(*rows, strict=True)]
    shares = [float(row["pairs"]) for row in table(results / "confidence/good.tsv")]
    assert pairs["good"] == pytest.approx(fmean(shares, weights), abs=1e-4)
    assert (clone / "betaalign_plugin/report/assets/sorting.js").read_text() in index


def test_guiding_beside_refining(nextflow, betaalign, clone: Path, new: Path, reference: Path, tmp_path: Path) -> None:
    write_sheet(
        tmp_path,
        ("it's $good", new, reference),
        ("dna", clone / "test-data/example-dna.fasta", reference),
        ("ragged", new, new),
        ("aligned", reference),
        ("unaligned", new),
    )
    run = nextflow(tmp_path, "run", clone, *OPTIONS, "--guide", "--refine", "--keep_columns", strict=True)
    assert run.returncode == 1 and "3 of 5 families could not be aligned" in run.stdout, run.stdout

    results = tmp_path / "results"
    summary = {row["id"]: row for row in table(results / "summary.tsv")}
    assert summary["dna"]["message"].startswith("the sequences are nucleotide, but the reference is protein")
    assert summary["ragged"]["message"].startswith("reference: not an alignment")
    assert summary["unaligned"]["message"].startswith("not an alignment")
    expected = betaalign("refine", reference, "--keep-columns", "--mask-residues", "0.9")
    assert (results / "alignments/aligned.aln").read_bytes() == expected
    (model,) = tmp_path.glob("work/??/*/*.safetensors")
    check_as_if_direct(betaalign, results, "it's $good", "guide", new, "--model", model)
    assert "<h1>it&#39;s $good</h1>" in (results / "reports/it's $good.html").read_text()
