from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from betaalign_plugin.aligner import Aligner
from betaalign_plugin.alphabet import PROTEIN
from betaalign_plugin.engines.engine import Request
from betaalign_plugin.engines.model import load_model
from betaalign_plugin.options import AlignOptions
from betaalign_plugin.scoring import correct_columns, score


@given(st.data(), st.sampled_from([("nucleotide", "ACGTN"), ("nucleotide", "A"), ("protein", "ACDWXBU*")]))
@settings(derandomize=True, deadline=None, database=None, max_examples=60)
def test_any_family_gets_a_valid_alignment_in_any_order(aligned, data, kind):
    alphabet, choices = kind
    sequences = data.draw(st.lists(st.text(choices, max_size=90), min_size=1, max_size=40).filter(any))
    options = {"alphabet": alphabet, "segment_size": data.draw(st.sampled_from([None, 40]))}
    rows = list(aligned(sequences, **options).rows())
    assert list(aligned(sequences[::-1], threads=3, **options).rows()) == rows[::-1]
    assert len(set(rows)) == len(set(sequences))


@pytest.mark.parametrize(("alphabet", "least"), [("nucleotide", 0.88), ("protein", 0.96)])
def test_the_shipped_models_are_accurate_and_calibrated(aligned, simulated, alphabet, least):
    truths = [simulated(alphabet, seed, root_length=40) for seed in range(60)]
    results = [aligned(truth.records, alphabet=alphabet) for truth in truths]
    assert np.mean([score(*pair).cs for pair in zip(results, truths, strict=True)]) > least
    right = np.concatenate([correct_columns(*pair) for pair in zip(results, truths, strict=True)])
    confidence = np.concatenate([result.confidence for result in results])
    assert confidence.mean() == pytest.approx(right.mean(), abs=0.03)
    assert confidence[~right].mean() < confidence[right].mean() - 0.25


def test_a_gap_in_a_run_is_uncertain(aligned):
    alignment = aligned(["GCTCGTAGCAAAAAATGCGTCTGC", "GCTCGTAGCAAAAATGCGTCTGC"])
    assert alignment.confidence[list(alignment.rows())[1].index("-")] < 0.5
    assert alignment.confidence[[2, -3]].min() > 0.95


@pytest.mark.parametrize("choices", ["ACGT", PROTEIN.states])
def test_fragments_land_where_they_belong(aligned, letters, mutated, choices):
    whole, windows = letters(600, choices), [(0, 60), (270, 310), (520, 600), (100, 450)]
    fragments = [mutated(whole[start:stop], 0.03, choices) for start, stop in windows]
    alignment = aligned([whole, mutated(whole, 0.1, choices), *fragments])
    assert [columns.tolist() for columns in alignment.layout.columns[2:]] == [list(range(*span)) for span in windows]


@pytest.mark.parametrize(("choices", "unknown"), [("ACGT", "N"), (PROTEIN.states, "X")])
def test_a_long_unknown_run_stays_in_place(aligned, letters, mutated, choices, unknown):
    whole = letters(700, choices)
    sequences = [whole, mutated(whole, 0.1, choices), whole[:150] + unknown * 400 + whole[550:]]
    assert list(aligned(sequences).rows()) == sequences


def test_a_long_insertion_near_an_end_is_one_gap(aligned, letters, mutated):
    start, insertion, rest = letters(60), letters(900), letters(200)
    alignment = aligned([start + insertion + rest, mutated(start + rest), mutated(start + rest)])
    assert alignment.layout.columns[1][[30, 80]].tolist() == [30, 980]
    assert alignment.layout.width == 1160


def test_ambiguity_codes_count_as_their_sets(aligned):
    _, purine, pyrimidine = aligned(["TTGACCGATCACGTTAGGCT", "TTGACCGATCRGTTAGGCT", "TTGACCGATCYGTTAGGCT"]).rows()
    assert (purine.index("R"), pyrimidine.index("Y")) in [(10, 11), (10, 10), (11, 11)]
    assert list(aligned(["TTGACCGAGTCAGGTTAGGCT", "TTGACCGAGRRGTTAGGCT"]).rows())[1].index("RR") == 11


@pytest.mark.parametrize("keys", [{"rows": 6}, {"rows": 3, "root_length": 2500}, {"rows": 30}])
def test_the_ensemble_holds_different_valid_alignments(simulated, keys):
    records = simulated(insertion_rate=0.04, deletion_rate=0.04, **keys).records
    aligner = Aligner(AlignOptions(samples=5))
    result = aligner.align(records, Request(ensemble=True))
    samples = [tuple(sample.rows()) for sample in result.ensemble]
    assert len(samples) == 5
    assert len(set(samples)) > 1
    assert all([row.replace("-", "") for row in rows] == [record.letters for record in records] for rows in samples)
    assert list(result.alignment.rows()) == list(aligner.align(records).alignment.rows())


def test_pooled_models_average_their_confidence(aligned, simulated, tmp_path):
    model, path = load_model("protein"), tmp_path / "doubter.safetensors"
    doubter = replace(model, tensors={**model.tensors, "judge.4.bias": model.tensors["judge.4.bias"] - 9})
    path.write_bytes(doubter.to_bytes())
    records = simulated("protein", rows=5).records
    sure, unsure, pooled = (
        aligned(records, model=models).confidence.mean() for models in (["protein"], [path], ["protein", path])
    )
    assert sure > unsure + 0.2
    assert pooled == pytest.approx((sure + unsure) / 2, abs=0.02)
