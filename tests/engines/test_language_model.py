"""`protein-esm`'s whole route on the smallest ESM-2, which is downloaded once into Hugging Face's cache."""

import os
import shutil
import subprocess
import sys

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from betaalign_plugin.aligner import Aligner
from betaalign_plugin.alignment import Record
from betaalign_plugin.alphabet import PROTEIN
from betaalign_plugin.cli import main
from betaalign_plugin.engines.embeddings.esm_files import ESM2, FILES
from betaalign_plugin.engines.embeddings.language_model import WINDOW, LanguageModel, windows
from betaalign_plugin.engines.model import load_model
from betaalign_plugin.options import AlignOptions
from betaalign_plugin.parallel import Work
from betaalign_plugin.training.embeddings import __main__ as recipes

SMALLEST = ESM2["8M"]
RNG = np.random.default_rng(0)
ROOT = RNG.choice(list(PROTEIN.states), 60)
ROWS = ["".join(np.where(RNG.random(60) < 0.5, RNG.permutation(ROOT), ROOT)[row:]) for row in range(4)]
FAMILY = "".join(f">s{row}\n{letters}\n" for row, letters in enumerate(ROWS))


def simulate(scenario, folder):
    assert not main(["simulate", "--scenario", scenario, "--count", "8", "-o", str(folder / "true")])
    return folder / "true" / "ref"


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("trained")
    (folder / "protein.safetensors").write_bytes(load_model("protein").to_bytes())
    (folder / "scop").mkdir()
    for fold in range(3):
        (folder / "scop" / f"{fold}.fa").write_text(f">a/a.{fold}.1.1\n{ROWS[0]}\n>b/a.{fold}.1.2\n-{ROWS[1]}\n")
    (folder / "domains.fa").write_text(FAMILY)
    (folder / "proteins.fa").write_text(f">close\n{ROWS[0][:30]}GG{ROWS[0][30:]}\n>far\n{ROWS[3][::-1]}\n")
    sources = [folder / name for name in ("scop", "domains.fa", "proteins.fa")]
    recipes.protein(simulate("protein-short", folder), *sources, folder, folder, "8M", "8M", 0.002)
    (folder / "protein-esm.safetensors").rename(folder / "teacher")
    return folder


def test_the_recipes_give_models_that_load(trained, tmp_path):
    (tmp_path / "nucleotide.safetensors").write_bytes(load_model("nucleotide").to_bytes())
    recipes.nucleotide(simulate("dna-short", tmp_path), tmp_path, tmp_path, 0.004)
    rna = load_model(tmp_path / "nucleotide.safetensors")
    student, teacher = load_model(trained / "protein.safetensors"), load_model(trained / "teacher")
    assert (rna.weights, student.weights, teacher.weights) == (None, None, SMALLEST)
    assert all(model.notes["context"]["validation"]["sp"] > 0.5 for model in (rna, student, teacher))
    assert "GG" in next(trained.glob("relatives-*")).read_text()


def test_of_a_large_family_the_language_model_reads_the_representatives_alone(trained, monkeypatch):
    read, original = [], LanguageModel.read
    monkeypatch.setattr(
        LanguageModel, "read", lambda self, rows, *rest: read.extend(rows) or original(self, rows, *rest)
    )
    monkeypatch.setattr("betaalign_plugin.engines.plan.REPRESENTATIVES", 14)
    rows = ["".join(np.where(RNG.random(60) < 0.4, RNG.permutation(ROOT), ROOT)) for _ in range(40)]
    aligner = Aligner(AlignOptions(model=[trained / "teacher"]))
    result = aligner.align([Record(f"s{number}", row) for number, row in enumerate(rows)])
    assert (result.route, len(read)) == ("representatives+placement", 14)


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
    assert "are not those of facebook/esm2_t30_150M_UR50D" in betaalign(*command, SMALLEST.locate()).refusal


def test_without_a_network_or_a_copy_the_error_says_what_to_do(write, tmp_path):
    command = [sys.executable, "-m", "betaalign_plugin", "align", write("in.fa", FAMILY), "--model", "protein-esm"]
    offline = os.environ | {"HF_HUB_CACHE": str(tmp_path), "HF_HUB_OFFLINE": "1"}
    run = subprocess.run(command, env=offline, capture_output=True, text=True)
    assert (run.returncode, run.stdout, len(run.stderr.splitlines())) == (1, "", 1)
    assert "cannot be downloaded" in run.stderr
    assert "--esm-dir" in run.stderr


def test_a_good_run_prints_nothing_but_the_alignment(write, trained):
    command = ["align", write("in.fa", FAMILY), "--model", trained / "teacher", "--quiet"]
    run = subprocess.run([sys.executable, "-m", "betaalign_plugin", *command], capture_output=True, text=True)
    assert (run.returncode, run.stdout.count(">"), run.stderr) == (0, len(ROWS), "")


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
    together = model.read(sequences, lambda tables, _: tables, Work(2))
    assert [table.shape for table in together] == [(len(codes), model.width) for codes in sequences]
    for codes, table in zip(sequences, together, strict=True):
        (alone,) = model.states([codes[:WINDOW]])
        assert np.abs(table[:500] - alone.numpy()[:500]).max() < 5e-3
