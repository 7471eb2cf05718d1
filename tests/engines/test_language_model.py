"""`protein-esm`'s whole route on the smallest ESM-2, which is downloaded once into Hugging Face's cache."""

import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from betaalign_plugin.alphabet import PROTEIN
from betaalign_plugin.cli import main
from betaalign_plugin.engines.embeddings.esm_files import ESM2, FILES
from betaalign_plugin.engines.embeddings.language_model import WINDOW, LanguageModel, windows
from betaalign_plugin.engines.model import load_model
from betaalign_plugin.parallel import Work
from betaalign_plugin.training.data import Data
from betaalign_plugin.training.embeddings.recipes import Recipe

SMALLEST = ESM2["8M"]
RNG = np.random.default_rng(0)
ROOT = RNG.choice(list(PROTEIN.states), 60)
ROWS = ["".join(np.where(RNG.random(60) < 0.5, RNG.permutation(ROOT), ROOT)[row:]) for row in range(4)]
FAMILY = "".join(f">s{row}\n{letters}\n" for row, letters in enumerate(ROWS))


def recipe_for(alphabet, folder, pool, natural=()):
    scenario = {"protein": "protein-short", "nucleotide": "dna-short"}[alphabet]
    assert not main(["simulate", "--scenario", scenario, "--count", "8", "-o", str(folder / "true")])
    return Recipe(load_model(alphabet), Data(None, folder / "true" / "ref"), natural, pool, scale=0.01)


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("trained")
    with ThreadPoolExecutor(1) as pool:
        recipe = recipe_for("protein", folder, pool, [PROTEIN.encode(ROWS[0])])
        teacher, corpus = recipe.on_language_model("8M", folder)
        (folder / "student").write_bytes(recipe.distilled(corpus).to_bytes())
    (folder / "teacher").write_bytes(teacher.to_bytes())
    return folder


def test_the_recipes_give_models_that_load(trained, tmp_path):
    with ThreadPoolExecutor(1) as pool:
        rna = recipe_for("nucleotide", tmp_path, pool).rna()
    student, teacher = load_model(trained / "student"), load_model(trained / "teacher")
    assert (rna.weights, student.weights, teacher.weights) == (None, None, SMALLEST)
    assert all(model.notes["context"]["validation"]["sp"] > 0.5 for model in (rna, student, teacher))


def test_it_aligns_alike_from_the_cache_or_a_folder_on_any_threads(betaalign, write, trained, tmp_path):
    command = ("align", write("in.fa", FAMILY), "--model", trained / "teacher", "--confidence")
    assert not betaalign("download", "--model", trained / "teacher", "-o", "esm").status
    cached, given = (
        betaalign(*command, "a", "--threads", 1),
        betaalign(*command, "b", "--esm-dir", "esm", "--threads", 3),
    )
    assert (cached.status, cached.err) == (0, "")
    assert cached.out.replace("-", "") == FAMILY
    assert cached == given
    betaalign("align", "in.fa", "--confidence", "plain")
    assert (tmp_path / "a").read_text() == (tmp_path / "b").read_text() != (tmp_path / "plain").read_text()


def test_a_folder_of_other_weights_is_refused(betaalign, write):
    command = ("align", write("in.fa", FAMILY), "--model", "protein-esm", "--esm-dir")
    assert "has no config.json" in betaalign(*command, ".").refusal
    assert "are not those of facebook/esm2_t12_35M_UR50D" in betaalign(*command, SMALLEST.locate()).refusal


def test_without_a_network_or_a_copy_the_error_says_what_to_do(write, tmp_path):
    command = [sys.executable, "-m", "betaalign_plugin", "align", write("in.fa", FAMILY), "--model", "protein-esm"]
    offline = os.environ | {"HF_HUB_CACHE": str(tmp_path), "HF_HUB_OFFLINE": "1"}
    run = subprocess.run(command, env=offline, capture_output=True, text=True)
    assert (run.returncode, run.stdout, len(run.stderr.splitlines())) == (1, "", 1)
    assert "cannot be downloaded" in run.stderr
    assert "--esm-dir" in run.stderr


def test_a_damaged_folder_gets_one_line(betaalign, write, trained):
    write("esm/config.json", "{")
    for name in FILES[1:]:
        shutil.copy(SMALLEST.locate() / name, "esm")
    assert (
        "esm" in betaalign("align", write("in.fa", FAMILY), "--model", trained / "teacher", "--esm-dir", "esm").refusal
    )


@pytest.mark.skipif(torch.cuda.is_available(), reason="there is a GPU")
def test_cuda_without_a_gpu_is_refused(betaalign, write, trained):
    assert (
        "no GPU"
        in betaalign("align", write("in.fa", FAMILY), "--model", trained / "teacher", "--device", "cuda").refusal
    )


@given(st.integers(1, 6000))
@settings(derandomize=True, deadline=None, database=None)
def test_windows_cover_each_letter_once_and_far_from_the_cuts(length):
    plan, letters = windows(length), np.arange(length)
    assert np.concatenate([letters[stretch][kept] for stretch, kept in plan]).tolist() == letters.tolist()
    assert all(len(letters[stretch]) == min(length, WINDOW) for stretch, _ in plan)
    assert all(kept.start >= 128 for _, kept in plan[1:])


def test_batches_and_windows_give_each_sequence_its_own_states():
    model = LanguageModel(SMALLEST.locate(), "cpu")
    sequences = [PROTEIN.encode(letters) for letters in (ROWS[0] * 19, ROWS[1], "MKXBZJ", ROWS[2][:20])]
    together = model.read(sequences, np.asarray, Work(2))
    assert [table.shape for table in together] == [(len(codes), model.width) for codes in sequences]
    for codes, table in zip(sequences, together, strict=True):
        (alone,) = model.states([codes[:WINDOW]])
        assert np.abs(table[:500] - alone.numpy()[:500]).max() < 1e-3
