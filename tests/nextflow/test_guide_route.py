"""Families that have a reference or a tree."""

import csv
import shutil
from pathlib import Path


def test_a_sheet_with_shared_bad_and_no_references_and_with_trees(
    nextflow, betaalign, clone: Path, tmp_path: Path
) -> None:
    new, reference = clone / "test-data/guide/new.fasta", tmp_path / "it's $HOME.fa"
    shutil.copy(clone / "test-data/guide/reference.fasta", reference)
    treed, tree = clone / "test-data/galaxy/protein.fasta", tmp_path / "my $tree.nwk"
    shutil.copy(clone / "test-data/galaxy/protein.nwk", tree)
    rows = [
        ("good", new, reference, ""),
        ("dna", clone / "test-data/example-dna.fasta", reference, ""),
        ("ragged", new, new, ""),
        ("plain", new, "", ""),
        ("treed", treed, "", tree),
        ("unfit", new, "", tree),
    ]
    lines = ["id,fasta,reference,tree", *(",".join(map(str, row)) for row in rows)]
    (tmp_path / "sheet.csv").write_text("\n".join(lines))
    run = nextflow(tmp_path, "run", clone, "--input", "sheet.csv")
    assert run.returncode == 1 and "3 of 6 families could not be aligned" in run.stdout, run.stdout
    assert run.stdout.count("BETAALIGN_GUIDE_FIT (") == 2

    results = tmp_path / "results"
    summary = {
        row["id"]: row for row in csv.DictReader((results / "summary.tsv").read_text().splitlines(), delimiter="\t")
    }
    assert [summary[name]["sequences"] for name, *_ in rows] == ["16", "", "", "8", "3", ""]
    assert summary["dna"]["message"].startswith("the sequences are nucleotide, but the reference is protein")
    assert summary["ragged"]["message"].startswith("reference: not an alignment")
    assert "the tree does not match the sequences" in summary["unfit"]["message"]
    assert (results / "alignments/treed.aln").read_bytes() == betaalign("align", treed, "--tree", tree)
    (model,) = tmp_path.glob("work/??/*/*.safetensors")
    assert (results / "alignments/good.aln").read_bytes() == betaalign("guide", new, "--model", model)
    assert [path.name for path in (results / "scores").iterdir()] == ["good.tsv"]
