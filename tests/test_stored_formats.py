"""Files that an earlier release wrote still open, and still do their job."""

import shutil
import signal
from pathlib import Path

import pytest

from betaalign_plugin.formats import read_alignment
from tests.engines.test_embeddings import GLOBINS

STORED = Path(__file__).parent.parent / "test-data" / "stored"
FAMILY = ">a\nACGTTGCAAGCTTAGC\n>b\nACGTTGCAGCTTAGC\n"


def test_a_model(betaalign, write):
    done = betaalign("align", write("in.fa", FAMILY), "--model", STORED / "model.safetensors")
    assert (done.out.replace("-", ""), done.out.count("-")) == (FAMILY, 1)


def test_a_model_with_an_encoder(betaalign, write):
    family = write("in.fa", "".join(f">{number}\n{row}\n" for number, row in enumerate(GLOBINS)))
    done = betaalign("align", family, "--model", STORED / "model-with-encoder.safetensors", "--summary", "summary.tsv")
    assert len({row.index("h") for row in done.out.split()[1::2]}) == 1
    assert "\tconsistency\t" in Path("summary.tsv").read_text()


def test_a_run_from_the_former_shipped_model_goes_on(betaalign, write, monkeypatch):
    pytest.importorskip("torch")
    command = ("train", "--scenario", "protein-short", "--families", 1, "-o", "model", "--from")
    with monkeypatch.context() as patch:
        patch.setattr("betaalign_plugin.training.run._Run.learn", lambda *_: signal.raise_signal(signal.SIGINT))
        assert betaalign(*command, STORED / "model-with-encoder.safetensors").status != 0
    assert betaalign(*command, "shipped", "--resume").status == 0


def test_a_transformer(betaalign, write):
    pytest.importorskip("torch")
    text = ">a\nACGT\n>b\nACT\n"
    done = betaalign("align", write("in.fa", text), "--model", STORED / "transformer.safetensors")
    assert (done.status, done.out.replace("-", "")) == (0, text)


def test_a_guide_model(betaalign, write):
    done = betaalign("guide", write("new.fa", ">new\nACGTTGCTTAGC\n"), "--model", STORED / "guide.safetensors")
    assert done.out.split()[:4] == [">a", "ACGTTGCAAGCTTAGC", ">b", "ACGTTGC----TTAGC"]
    assert done.out.split()[-2:] == [">new", "ACGTTGC----TTAGC"]


def test_a_scenario(betaalign, write):
    assert betaalign("simulate", "--scenario", STORED / "scenario.toml", "--count", 1, "-o", "set").status == 0
    rows = read_alignment(Path("set/ref/family-000000.fa")).rows()
    assert list(rows) == ["ACCT-ATCTCCGTAA", "ACCT-AACATAGTAA", "ACTTGATCTTCGTCA"]


def test_a_checkpoint(betaalign, write):
    pytest.importorskip("torch")
    shutil.copy(STORED / "unfinished.checkpoint", "model.checkpoint")
    options = ["--families", 384, "--threads", 1, "--resume"]
    assert betaalign("train", "--scenario", STORED / "scenario.toml", "-o", "model", *options).status == 0
    assert [line.split()[0] for line in Path("model.log.tsv").read_text().splitlines()[1:]] == ["128", "256", "384"]


@pytest.mark.parametrize(("job", "rows", "first"), [("segments-job", 3, "a first"), ("clades-job", 32, "s0")])
def test_a_split_job(betaalign, write, job, rows, first):
    assert betaalign("align", STORED / job, "-o", "parts", "--confidence", "parts", "--threads", 1).status == 0
    assert betaalign("join", STORED / job, "parts", "-o", "joined", "--confidence", "joined.tsv").status == 0
    records = read_alignment(Path("joined")).records
    assert (len(records), records[0].header) == (rows, first)
