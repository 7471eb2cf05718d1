import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import torch

from betaalign_plugin import _kernel, errors
from betaalign_plugin.engines.model import load_model, part
from betaalign_plugin.engines.pairwise import FEATURES
from betaalign_plugin.simulation import load_scenario, parse_scenario
from betaalign_plugin.training import run
from betaalign_plugin.training.data import Data, general_substitution
from betaalign_plugin.training.embeddings.tuning import with_tuned_encoder
from betaalign_plugin.training.examples import examples_of, shuffled_batches
from betaalign_plugin.training.network import Network
from betaalign_plugin.training.optimiser import Optimiser

TINY = 'format = 1\nalphabet = "nucleotide"\nrows = 3\nroot_length = 30\n'
REFERENCES = Path(__file__).parents[2] / "test-data" / "references"


@pytest.mark.parametrize("lanes", [4, 8, 16])
@pytest.mark.parametrize("rows", [2, 7, 24])
def test_native_inference_matches_torch(lanes, rows):
    model, network, rng = load_model("protein"), Network(), np.random.default_rng(rows)
    network.load_state_dict({name: torch.tensor(array) for name, array in part(model.tensors, "network").items()})
    features, tokens = rng.normal(0, 0.5, (1, rows, rows, FEATURES)).astype(np.float32), rng.random((1, rows)) < 0.6
    _kernel.limit_lanes(lanes)
    native = model.network.logits(features[0], tokens[0])
    _kernel.limit_lanes(16)
    expected = network(torch.from_numpy(features), torch.from_numpy(tokens))[0].detach()
    np.testing.assert_allclose(native, expected, rtol=1e-3, atol=1e-3)


def test_substitution_rates_are_recovered():
    data = Data(parse_scenario(TINY + 'substitution = { model = "HKY", kappa = 6 }'), None)
    exchange = general_substitution((data.draw([k]) for k in range(400)), data.alphabet).exchange
    assert exchange[0, 2] / exchange[0, 1] == pytest.approx(6, rel=0.25)


def test_the_curriculum_goes_from_few_rows_to_many():
    data = Data(load_scenario("protein"), None)
    assert [data.max_rows(progress) for progress in (0, 0.1, 0.5, 1)] == [4, 10, 24, 24]
    assert max(len(data.draw([k], 4).sequences) for k in range(30)) == 4


def test_steps_lower_the_loss():
    torch.manual_seed(0)
    data, rng = Data(parse_scenario(TINY), None), np.random.default_rng(0)
    substitution = load_model("nucleotide").substitution
    batches = shuffled_batches([examples_of(data.draw([k]), substitution, rng) for k in range(40)], rng)
    optimiser = Optimiser(Network(), "cpu")
    with ThreadPoolExecutor(1) as pool:
        losses = [optimiser.step(batches, 0.005, pool) for _ in range(50)]
    assert losses[-1] < losses[0] / 10


def test_training_from_nothing_writes_a_model_and_a_log(betaalign, write):
    assert betaalign("train", "--scenario", write("tiny.toml", TINY), "--families", 256, "-o", "model").status == 0
    assert np.loadtxt("model.log.tsv", skiprows=1, usecols=0).tolist() == [128, 256]
    notes = load_model("model").notes
    assert (notes["scenario"], notes["families"], notes["validation"]["families"]) == (TINY, 256, 10)
    assert not Path("model.checkpoint").exists()


def test_a_resumed_run_on_other_threads_gives_the_same_model(betaalign, write, monkeypatch):
    command = ("train", "--scenario", write("tiny.toml", TINY), "--from", "shipped", "--families", 500)
    assert betaalign(*command, "-o", "whole", "--threads", 1).status == 0

    def interrupt(done, _loss):
        if done > 0.7:
            raise KeyboardInterrupt

    monkeypatch.setattr(run, "_CHECKPOINT_SECONDS", -1)
    plan = run.Plan(Data(load_scenario("tiny.toml"), None), load_model("nucleotide"), families=500)
    with pytest.raises(KeyboardInterrupt):
        run.train(plan, Path("resumed"), show=interrupt)
    assert not Path("resumed").exists()
    assert "--resume" in betaalign(*command, "-o", "resumed").refusal
    assert "another seed" in betaalign(*command, "-o", "resumed", "--resume", "--seed", 1).refusal
    assert betaalign(*command, "-o", "resumed", "--resume", "--threads", 3).status == 0
    assert Path("resumed").read_bytes() == Path("whole").read_bytes()
    assert load_model("whole").tensors["network.own.bias"][0] != load_model("nucleotide").tensors["network.own.bias"][0]


def test_the_encoder_carries_over(betaalign, write):
    scenario = write("tiny.toml", TINY.replace("nucleotide", "protein"))
    assert (
        betaalign("train", "--scenario", scenario, "--from", "protein-esm", "--families", 1, "-o", "model").status == 0
    )
    model, start = load_model("model"), load_model("protein-esm")
    assert (model.tensors.keys(), model.notes["context"]) == (start.tensors.keys(), start.notes["context"])
    for name, tensor in part(start.tensors, "context").items():
        assert model.tensors[f"context.{name}"].tobytes() == tensor.tobytes()


def test_training_on_true_alignments(betaalign, write):
    for path in REFERENCES.glob("protein*"):
        write(f"true/{path.name}", path.read_bytes())
    result = betaalign("train", "--alignments", "true", "--from", "shipped", "--minutes", 0.001, "-o", "model")
    assert "before training" in result.err
    assert "before tuning" in result.err
    assert load_model("model").alphabet.name == "protein"


@pytest.mark.parametrize("alphabet", ["protein", "nucleotide"])
def test_true_alignments_tune_the_encoder(write, alphabet):
    """A curator who wants a deletion at the left end of a run, and whose families the encoder has never seen."""
    rng, model = np.random.default_rng(0), load_model(alphabet)
    states = list(model.alphabet.states)
    for number in range(12):
        root = rng.choice(states, 40)
        left, right = "".join(root[:20]), "".join(root[20:])
        write(f"true/{number}.fa", f">a\n{left}{'G' * 12}{right}\n>b\n{left}---{'G' * 9}{right}\n")
    with ThreadPoolExecutor(2) as pool:
        tuned = with_tuned_encoder(model, Data(None, Path("true")), 60, 0, pool)
    figures = tuned.notes["context"]["tuning"]
    assert figures["sp"] > figures["sp_before"]
    assert (tuned.tensors["context.encoder.last.weight"] != model.tensors["context.encoder.last.weight"]).any()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("--scenario", "dna-short", "--from", "protein"), "the data is nucleotide"),
        (("--scenario", "dna-short", "--resume"), "no checkpoint"),
        (("--scenario", "nowhere.toml"), "neither a file"),
        (("--alignments", REFERENCES), "is nucleotide"),
    ],
)
def test_refusals(betaalign, write, arguments, cause):
    assert cause in betaalign("train", *arguments, "--families", 1, "-o", "model").refusal
    assert not list(Path().iterdir())


def test_a_missing_extra_is_named(betaalign, write, monkeypatch):
    monkeypatch.setattr(errors, "find_spec", lambda module: module != "torch")
    assert "pip install '.[train]'" in betaalign("train", "--scenario", "protein", "-o", "model").refusal


def test_aligning_does_not_import_torch():
    code = "import sys; from betaalign_plugin.cli import main; main(sys.argv[1:]); sys.exit('torch' in sys.modules)"
    example = REFERENCES.parent / "example.fasta"
    assert subprocess.run([sys.executable, "-c", code, "align", example], capture_output=True, check=True).stdout
