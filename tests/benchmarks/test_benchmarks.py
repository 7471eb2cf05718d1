import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
from typer.testing import CliRunner

# benchmarks is not installed. The clone goes last, so that it cannot hide an installed betaalign_plugin.
sys.path.append(str(Path(__file__).parents[2]))

from benchmarks import tradeoff
from benchmarks.__main__ import app
from benchmarks.bench import OURS, Aligned, Bench
from benchmarks.field import lost_rows
from benchmarks.generated import generate
from benchmarks.peers import PEERS, Peer, align_with_peer
from benchmarks.processes import peak_bytes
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
    monkeypatch.setitem(PEERS, "mock", Peer(str(tmp_path / "peer")))
    script(tmp_path / "peer", r"printf '>s1\na-gt\n>s0\nacgt\n'")
    assert list(align_with_peer("mock", source)[0].rows()) == ["ACGU", "A-GU"]
    for failure in (r"printf '>s1\na--t\n>s0\nacgt\n'", "exit 1"):
        script(tmp_path / "peer", failure)
        assert align_with_peer("mock", source)[0] is None


def test_a_missing_alignment_is_invalid_and_scores_zero(sets, tmp_path):
    # It aligns the first family perfectly, and fails on the second.
    reference = sets / "dna-short" / "ref" / "family-000000.fa"
    columns = len(reference.read_text().split()[1])
    program = script(
        tmp_path / "mock",
        f"""mkdir "$4" "$6"; cp '{reference}' "$4/family-000000.aln"
        (echo column confidence; seq -f '%g 1' {columns}) > "$6/family-000000.tsv"; exit 1""",
    )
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
    assert 60e6 < peak_bytes([sys.executable, "-S", "-c", "b'x' * 60_000_000"]) < 90e6
    assert peak_bytes([shutil.which("false")]) is None


def test_one_section_end_to_end(sets):
    lines = CliRunner().invoke(app, [str(sets), "--only", "confidence"], catch_exceptions=False).stdout.splitlines()
    cells = [line.split(" | ") for line in lines if line.startswith("| Calibration")]
    assert [row[1] for row in cells] == list(SHORT)
    assert all(0 <= float(row[3]) <= 1 for row in cells)
    assert lines[-1].endswith("of 4 targets met.")


def test_the_plot_of_accuracy_against_time_can_keep_its_peers_numbers(sets, tmp_path, monkeypatch):
    pytest.importorskip("matplotlib")
    monkeypatch.setattr(tradeoff, "PANELS", {"dna-short": ("cs", (OURS, "PRANK"))})
    monkeypatch.setitem(PEERS, "PRANK", Peer(str(script(tmp_path / "peer", "exit 1"))))
    numbers = tmp_path / "accuracy-by-time.tsv"

    def lines_after(stored, *options):
        numbers.write_text(f"header\ndna-short\t{OURS}\t2\t0\t0.1\t9\ndna-short\tPRANK\t{stored}\t0\t0.5\t7\n")
        arguments = [str(sets), "--only", "accuracy-by-time", "--plots", str(tmp_path), *options]
        assert CliRunner().invoke(app, arguments, catch_exceptions=False).exit_code == 0
        return [line.split("\t")[2:5] for line in numbers.read_text().splitlines()[1:]]

    ours, kept = lines_after(2, "--reuse")
    assert float(ours[2]) > 0.5 and kept == ["2", "0", "0.5"]
    assert lines_after(3, "--reuse")[1] == ["2", "2", "0.0"]
    assert numbers.with_suffix(".png").read_bytes().startswith(b"\x89PNG")


def test_a_row_is_lost_with_under_half_of_its_pairs():
    reference = Alignment.from_rows("abcd", ["ACGT"] * 4)
    test = Alignment.from_rows("abcd", ["ACGT---", "ACGT---", "ACG-T--", "A---CGT"])
    assert lost_rows(Aligned(test, reference, None)) == 1
