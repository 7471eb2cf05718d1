"""Reports, masking, codons, direction, ESM-2 and adapting, each through a whole run."""

import csv
import re
import shutil
from pathlib import Path
from urllib.parse import unquote

from betaalign_plugin.engines.model import load_model
from betaalign_plugin.simulation import parse_scenario
from betaalign_plugin.training.like.adaptation import Comparison

ODD = """<b> it's "$HOME" `id` #1 é"""
OPTIONS = ["--codon", "--genetic_code", "2", "--adjust_direction", "--min_confidence", "0.8", "--report"]
CODONS = ["--codon", "--genetic-code", "2"]
INTAKE = [*CODONS, "--adjust-direction"]


def rows(path: Path) -> list[dict[str, str]]:
    return list(csv.DictReader(path.read_text().splitlines(), delimiter="\t"))


def genes_in(folder: Path, clone: Path) -> Path:
    folder.mkdir()
    return Path(shutil.copy(clone / "test-data/galaxy/genes.fasta", folder / f"{ODD}.fa"))


def check_genes(results: Path, expected: bytes, column_map: Path) -> None:
    assert (results / f"alignments/{ODD}.aln").read_bytes() == expected
    assert (results / f"columns/{ODD}.columns.tsv").read_bytes() == column_map.read_bytes()
    assert (results / f"reversed/{ODD}.reversed.txt").read_text() == "turned\n"
    genes = rows(results / "summary.tsv")[0]
    assert int(genes["columns"]) == len(rows(column_map)) < 111
    assert "'turned'" in genes["message"]

    index = (results / "reports/index.html").read_text()
    assert "<b>" not in index
    (link,) = re.findall('href="(.*?)"', index)
    report = (results / "reports" / unquote(link)).read_text()
    assert "<h1>&lt;b&gt; it&#39;s" in report and "protein-esm" in report


def test_batches_share_one_download_and_one_index(nextflow, betaalign, clone: Path, tmp_path: Path) -> None:
    genes, results = genes_in(tmp_path / "in", clone), tmp_path / "results"
    (tmp_path / "in/other.fa").write_text(">a\nMKLEFF\n>b\nMKLEF\n")
    # Options of one's own do not displace the parameters.
    (tmp_path / "nextflow.config").write_text(
        "process { withName: BETAALIGN_ALIGNBATCH { ext.args = '--seed 3' } }\n"
        'process.afterScript = { "echo ${task.container} > image" }\n'
    )
    run = nextflow(tmp_path, "run", clone, "--input", "in", "--model", "protein-esm", "--batch_size", "1", *OPTIONS)
    assert "1 of 2 families could not be aligned" in run.stdout, run.stdout
    assert re.findall(r"Submitted process > .*_(\w+) ", run.stdout) == ["DOWNLOAD", "ALIGNBATCH", "ALIGNBATCH"]
    assert len({path.resolve() for path in tmp_path.glob("work/??/*/model/esm2")}) == 1
    assert ["/betaalign-train:" in path.read_text() for path in tmp_path.glob("work/??/*/image")] == [True] * 3

    masking = ["--min-confidence", "0.8", "--column-map", tmp_path / "map.tsv"]
    expected = betaalign("align", genes, "--model", "protein-esm", "--seed", "3", *INTAKE, *masking)
    check_genes(results, expected, tmp_path / "map.tsv")
    assert "takes coding DNA or RNA" in rows(results / "summary.tsv")[1]["message"]
    assert "takes coding DNA or RNA" in (results / "reports/index.html").read_text()
    assert not list(results.glob("*/other.*"))


def test_parts_take_the_same_options_and_a_folder_of_esm2(nextflow, betaalign, clone: Path, tmp_path: Path) -> None:
    genes = genes_in(tmp_path / "in", clone)
    (tmp_path / "my $esm").symlink_to(load_model("protein-esm").weights.locate())
    # Files of an earlier run must not pass for this one's.
    stale = tmp_path / f"results/scores/{ODD}.tsv"
    stale.parent.mkdir(parents=True)
    stale.touch()
    options = ["--model", "protein-esm", "--esm_dir", "my $esm", "--parts", "2", *OPTIONS]
    run = nextflow(tmp_path, "run", clone, "--input", "in", *options, HF_HUB_CACHE=str(tmp_path / "empty"))
    assert (run.returncode, "DOWNLOAD" in run.stdout, stale.exists()) == (0, False, False), run.stdout

    job, aligned, model = tmp_path / "job", tmp_path / "aligned", ["--model", "protein-esm"]
    betaalign("split", genes, "-o", job, "--parts", "2", *model, *INTAKE)
    betaalign("align", job, "-o", aligned, "--confidence", aligned, *model, *CODONS)
    expected = betaalign("join", job, aligned, "--min-confidence", "0.8", "--column-map", tmp_path / "map.tsv")
    check_genes(tmp_path / "results", expected, tmp_path / "map.tsv")


def test_like_adapts_the_model_that_aligns(nextflow, betaalign, clone: Path, tmp_path: Path) -> None:
    # Tiny families keep the estimate quick.
    scenario = 'format = 1\nalphabet = "nucleotide"\nrows = 3\nroot_length = 30\ndeletion_rate = 0.2\n'
    (tmp_path / "tiny.toml").write_text(scenario)
    betaalign("simulate", "--scenario", tmp_path / "tiny.toml", "--count", "100", "-o", tmp_path / "my $clade")
    family = clone / "test-data/families/dna-1.fa"
    options = ["--like", "my $clade/in", "--train_minutes", "0.01", "--test_families", "5", "--min_confidence", "0.9"]
    run = nextflow(tmp_path, "run", clone, "--input", family, *options)
    assert run.returncode == 0, run.stdout

    training = tmp_path / "results/training"
    assert parse_scenario((training / "estimate.toml").read_text()).alphabet.name == "nucleotide"
    comparison = Comparison(**load_model(training / "model.safetensors").notes["comparison"])
    assert ("no clear gain" in run.stdout) != comparison.gained
    expected = betaalign("align", family, "--model", training / "model.safetensors", "--min-confidence", "0.9")
    assert (tmp_path / "results/alignments/dna-1.aln").read_bytes() == expected
    # Masked alignments would be invalid.
    assert [(row["families"], row["invalid"]) for row in rows(training / "scores.tsv")] == [("5", "0")] * 2
