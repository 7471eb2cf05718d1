import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
from typer.testing import CliRunner

# benchmarks is not installed. The clone goes last, so that it cannot hide an installed betaalign_plugin.
sys.path.append(str(Path(__file__).parents[2]))

from benchmarks import accuracy, confidence
from benchmarks.__main__ import app
from benchmarks.adding import lost_genomes
from benchmarks.bench import OURS, Aligned, Bench
from benchmarks.generated import generate
from benchmarks.peers import PEERS, Peer, align_with_peer
from benchmarks.processes import run_with_peak
from benchmarks.revising import sp_across
from benchmarks.sets import SHORT, FamilySet
from betaalign_plugin.alignment import Alignment
from betaalign_plugin.formats import read_records
from betaalign_plugin.scoring.calibration import auroc, calibration_error
from betaalign_plugin.simulation import load_scenario
from betaalign_plugin.simulation.dataset import Dataset


@pytest.fixture
def sets(tmp_path):
    for name in SHORT:
        dataset = Dataset(tmp_path / "sets" / name, load_scenario(name), seed=0)
        dataset.claim_folder()
        for number in range(2):
            dataset.write_family(number)
    return tmp_path / "sets"


def script(path, text):
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return path


def test_calibration_error_and_auroc():
    confidence, correct = np.array([1, 0.9, 0.25, 0.25]), np.array([True, False, True, False])
    assert calibration_error(confidence, correct) == pytest.approx((0.9 + 0.5) / 4)
    assert auroc(confidence, correct) == (1 + 1 + 0 + 0.5) / 4
    assert np.isnan(auroc(confidence, np.ones(4, bool)))


def test_drawn_rows_repeat_and_keep_their_reference(sets, tmp_path):
    whole = FamilySet(sets / "dna-short")
    first, second = (whole.with_rows(3, tmp_path / name) for name in "ab")
    for source, again, original in zip(first.inputs, second.inputs, whole.inputs, strict=True):
        records = read_records(source)
        assert len(records) == 3 and set(records) < set(read_records(original))
        assert records == read_records(again) == list(first.reference(source).records)


def test_a_peer_is_judged_by_its_gaps_alone(tmp_path, monkeypatch):
    source = tmp_path / "family.fa"
    source.write_text(">first row\nACGU\n>second\nAGU\n")
    monkeypatch.setitem(PEERS, "mock", Peer("mock", str(tmp_path / "peer")))
    script(tmp_path / "peer", r"printf '>s1\na-gt\n>s0\nacgt\n'")
    assert list(align_with_peer("mock", source)[0].rows()) == ["ACGU", "A-GU"]
    for failure in (r"printf '>s1\na--t\n>s0\nacgt\n'", "exit 1"):
        script(tmp_path / "peer", failure)
        assert align_with_peer("mock", source)[0] is None


def test_a_missing_alignment_is_invalid_and_scores_zero(sets, tmp_path):
    # It aligns the first family perfectly, and fails on the second.
    reference = sets / "dna-short" / "ref" / "family-000000.fa"
    program = script(tmp_path / "mock", f"""cp '{reference}' "$4/family-000000.aln"; exit 1""")
    result = Bench(sets, tmp_path, program, tmp_path).result(OURS, "dna-short")
    assert (result.invalid, result.error, result.mean("sp")) == (1, 0.5, 0.5)


def test_a_family_grown_clade_by_clade_has_a_true_reference(tmp_path):
    families = generate("proteins-100000", 0.004, tmp_path)
    (source,) = families.inputs
    records, truth = read_records(source), families.reference(source)
    assert len(records) == 400 and list(truth.records) == records[:200]
    rows = np.array([list(row) for row in truth.rows()])
    shared = (rows != "-") & (rows[0] != "-")
    assert 0.3 < ((rows == rows[0]) & shared).sum() / shared.sum() < 0.9


def test_peak_memory_is_the_childs_own():
    assert 60e6 < run_with_peak([sys.executable, "-S", "-c", "b'x' * 60_000_000"]).peak_bytes < 90e6
    assert run_with_peak([shutil.which("false")]).status == 1


def test_sections_share_one_run_and_take_stored_scores(sets, tmp_path, monkeypatch):
    monkeypatch.setattr(accuracy, "SIMULATED", {"dna-short": ("MAFFT", "PRANK", "MUSCLE3")})
    monkeypatch.setattr(accuracy, "REAL", {})
    monkeypatch.setattr(confidence, "WITH_CONFIDENCE", ["dna-short"])
    for name in accuracy.SIMULATED["dna-short"]:
        monkeypatch.setitem(PEERS, name, Peer(name.lower(), "false"))
    # The first peer is timed, so it runs all the same. So does one whose scores are for other families.
    rows = [f"dna-short {peer} 0 0.75 1 1 7" for peer in ("mafft 2", "prank 2", "muscle3 3")]
    stored = tmp_path / "peers.tsv"
    stored.write_text("\n".join(["set peer families invalid cs sp tc cpu_seconds", *rows]).replace(" ", "\t"))
    arguments = [str(sets), "--only", "simulated,speed,confidence", "--peers", str(stored)]
    done = CliRunner().invoke(app, arguments, catch_exceptions=False)
    errors, times, confidences = (line[2:-2].split(" | ") for line in done.stdout.splitlines() if "| `dna" in line)
    assert float(errors[2].rstrip("%")) < 30 and errors[3:] == ["25.0%", *["100.0% (2 invalid)"] * 2]
    assert times[-1] == "PRANK 7.0†"
    assert float(confidences[2].split(" / ")[0]) < 0.1 and float(confidences[-1].rstrip("%")) > 90
    assert done.output.count(f"{OURS} on dna-short") == 1


def test_only_pairs_across_the_halves_count_for_a_merge():
    truth = Alignment.from_rows("abc", ["ACg", "ACg", "ACg"])
    assert sp_across(Alignment.from_rows("acb", ["AC-G", "AC-G", "A-CG"]), truth) == 0.5


def test_a_genome_is_lost_if_it_matches_far_less_than_it_could():
    genome = "AACCGGTT" * 10
    rows = [genome + "--", genome[:-5] + "--" + genome[-5:], "--" + genome]
    test = Alignment.from_rows(["reference", "near", "far"], rows)
    assert lost_genomes(test, {"near": 80, "far": 80}) == 1


def test_a_row_is_lost_with_under_half_of_its_pairs():
    reference = Alignment.from_rows("abcd", ["ACGT"] * 4)
    test = Alignment.from_rows("abcd", ["ACGT---", "ACGT---", "ACG-T--", "A---CGT"])
    assert accuracy.lost_rows(Aligned("family", test, reference, None)) == 1
