"""The whole route with real fairseq, on a task that a tiny model half learns in seconds."""

import json
import os
import subprocess
from argparse import Namespace
from pathlib import Path

import numpy as np
import pytest
import torch

from betaalign_plugin.cli import main
from betaalign_plugin.engines.transformer.checkpoint import import_checkpoint
from betaalign_plugin.engines.transformer.network import Network
from betaalign_plugin.engines.transformer.search import Window, search
from betaalign_plugin.engines.transformer.weights import END, Scope, load_transformer
from betaalign_plugin.formats import read_alignment, read_records

TRAIN = Path(__file__).parents[3] / "bin/betaalign-fairseq-train"
ONE_THREAD = os.environ | {"OMP_NUM_THREADS": "1"}
SCENARIO = """format = 1
alphabet = "nucleotide"
rows = 2
root_length = [2, 5]
max_length = 6
branch_length = 0.1
deletion_rate = 0.3
"""
TINY = "--encoder-embed-dim 32 --decoder-embed-dim 32 --encoder-layers 1 --decoder-layers 1 --warmup-updates 20"
SIZE = (
    "--encoder-embed-dim 32 --encoder-ffn-embed-dim 24 --decoder-ffn-embed-dim 40 --encoder-layers 2 --decoder-layers 3"
)
UNTRAINED = {
    "paper": f"--arch transformer_vaswani_wmt_en_de_big {SIZE} --decoder-embed-dim 32 --share-all-embeddings",
    "other": f"--arch transformer {SIZE} --decoder-embed-dim 16 --activation-fn gelu --layernorm-embedding "
    "--no-scale-embedding --decoder-normalize-before --encoder-learned-pos --encoder-attention-heads 2",
    "lstm": "--arch lstm --encoder-embed-dim 8 --decoder-embed-dim 8 --decoder-out-embed-dim 8",
}


def train(*arguments):
    return subprocess.run([TRAIN, *arguments], env=ONE_THREAD, capture_output=True, text=True, check=False)


@pytest.fixture(scope="module")
def folder(fairseq_programs, tmp_path_factory):
    folder = tmp_path_factory.mktemp("route") / "a folder"
    folder.mkdir()
    (scenario := folder / "scenario.toml").write_text(SCENARIO)
    assert main(["fairseq", "export", "--scenario", str(scenario), "--count", "1500", "-o", f"{folder}/data"]) == 0
    assert main(["simulate", "--scenario", str(scenario), "--count", "40", "--seed", "1", "-o", f"{folder}/test"]) == 0
    done = train(
        "--preset", "small", "-o", folder / "run", f"{folder}/data:300", f"{folder}/data:1", "--", *TINY.split()
    )
    assert done.returncode == 0, done.stderr
    assert main(["fairseq", "import", f"{folder}/run/checkpoint.pt", "-o", f"{folder}/model"]) == 0
    return folder


@pytest.fixture(scope="module")
def sentences(folder, fairseq_programs):
    """The test sentences, once fairseq has written its answers beside each checkpoint."""
    sources, targets = ((folder / f"data/test.{side}").read_text().splitlines()[:24] for side in ("concat", "spaces"))
    checkpoints = {"run/checkpoint.pt": "", **UNTRAINED}
    job = {"data": "run/stage-1/data", "checkpoints": checkpoints, "sources": sources, "targets": targets}
    command = [fairseq_programs / "python", Path(__file__).with_name("fairseq_answers.py")]
    subprocess.run(command, input=json.dumps(job), cwd=folder, env=ONE_THREAD, text=True, check=True)
    return [source.replace(" ", "").split("|") for source in sources], [target.split() for target in targets]


@pytest.mark.parametrize("name", ["run/checkpoint.pt", "paper", "other"])
def test_logits_are_fairseqs(folder, sentences, name):
    model = import_checkpoint(folder / name, folder / "run/stage-1/data")
    network, expected = Network(model), json.loads((folder / f"{name}.json").read_text())["logits"]
    for sequences, target, logits in zip(*sentences, expected, strict=True):
        tokens = torch.tensor([[END, *map(model.target_numbers.get, target)]])
        (ours,) = network.decode(tokens, network.encode([model.source_sentence(sequences)]))
        torch.testing.assert_close(ours, torch.tensor(logits[: len(ours)]), atol=1e-4, rtol=0)


def test_free_decoding_writes_fairseqs_sentences(folder, sentences):
    model, expected = load_transformer(folder / "model"), json.loads((folder / "run/checkpoint.pt.json").read_text())
    windows = [Window(tuple(sequences), (False, False)) for sequences in sentences[0]]
    found = search(model, Network(model), windows, beam=5, free=True)
    assert found == [model.target.read(sentence.split(), 2) for sentence in expected["sentences"]]


def test_constrained_decoding_covers_all_and_free_decoding_falls_back(folder, betaalign, untrained, write):
    assert load_transformer(folder / "model").scope == Scope((2,), 6)
    align = ["align", folder / "test/in", "--alphabet", "dna"]
    assert betaalign(*align, "--model", folder / "model", "-o", "all").status == 0
    scores = json.loads(betaalign("score", "all", folder / "test/ref", "--json").out)
    assert (scores["invalid"], scores["cs"] > 0.7) == (0, True)

    models = ["--model", write("random", untrained().to_bytes()), "--model", folder / "model"]
    run = betaalign(*align, *models, "--decoding", "free", "-o", "valid")
    valid = list(Path("valid").glob("*.aln"))
    assert len(valid) > 10
    assert f"{len(valid)} of 40 families are valid (0 by random, {len(valid)} by " in run.err
    assert all(read_alignment(path).records == read_records(folder / f"test/in/{path.stem}.fa") for path in valid)


def test_a_finished_run_is_kept_and_another_is_refused(folder):
    checkpoint, options = folder / "run/checkpoint.pt", ["--preset", "small", "-o", folder / "run"]
    written = checkpoint.stat().st_mtime_ns
    assert train(*options, f"{folder}/data:300", f"{folder}/data:1", "--", *TINY.split()).returncode == 0
    assert "is from other data or settings" in train(*options, f"{folder}/data:301", "--", *TINY.split()).stderr
    assert "is not DATA:UPDATES" in train(*options, f"{folder}/data").stderr
    assert checkpoint.stat().st_mtime_ns == written


def test_another_architecture_is_refused_by_name(folder, sentences, betaalign, write):
    assert (
        "the architecture 'lstm' is not supported" in betaalign("fairseq", "import", folder / "lstm", "-o", "m").refusal
    )
    assert not Path("m").exists()


def test_settings_are_read_from_older_checkpoints_too(folder, betaalign, write):
    with torch.serialization.safe_globals([Namespace]):
        state = torch.load(folder / "run/checkpoint.pt")
    settings = state["cfg"]["model"]
    settings.data, settings.source_lang, settings.target_lang = "moved", None, None
    torch.save({"args": settings, "model": state["model"]}, "old.pt")
    command = ["fairseq", "import", "old.pt", "-o", "m"]
    assert "give --data" in betaalign(*command).refusal
    assert betaalign(*command, "--data", folder / "run/stage-1/data", "--rows", 2, "--segment-size", 4).status == 0
    assert load_transformer(Path("m")).scope == Scope((2,), None, 4)

    settings.cross_self_attention = True
    torch.save({"args": settings, "model": state["model"]}, "old.pt")
    assert "--cross-self-attention is not supported" in betaalign(*command).refusal


def test_the_numpy_metrics_of_eval_bleu_are_passed_over(folder, betaalign, write):
    with torch.serialization.safe_globals([Namespace]):
        state = torch.load(folder / "run/checkpoint.pt")
    state["extra_state"] |= {"best": np.float64(1.5), "_bleu_counts": np.arange(4)}
    torch.save(state, "bleu.pt")
    assert betaalign("fairseq", "import", "bleu.pt", "-o", "m", "--data", folder / "run").status == 0
    assert Path("m").read_bytes() == (folder / "model").read_bytes()


def test_no_code_of_a_checkpoint_is_run(betaalign, write):
    class MakesFolder:
        def __reduce__(self):
            return os.makedirs, ("made",)

    torch.save({"cfg": MakesFolder()}, "odd.pt")
    assert "makedirs" in betaalign("fairseq", "import", "odd.pt", "-o", "m").refusal
    assert not Path("made").exists()


@pytest.mark.parametrize("content", [b"", b">a\nACGT\n", b"PK\x03\x04", [1], {"model": {}}])
def test_other_files_are_no_checkpoints(betaalign, write, content):
    write("odd.pt", content) if isinstance(content, bytes) else torch.save(content, "odd.pt")
    assert "checkpoint" in betaalign("fairseq", "import", "odd.pt", "-o", "m").refusal
