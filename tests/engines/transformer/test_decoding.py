import subprocess
import sys
from pathlib import Path

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from betaalign_plugin.engines.transformer import translation
from betaalign_plugin.engines.transformer.attention import attention_map
from betaalign_plugin.engines.transformer.languages import Source, Target, is_valid
from betaalign_plugin.engines.transformer.network import Network
from betaalign_plugin.engines.transformer.translation import translate
from betaalign_plugin.formats import read_alignment
from betaalign_plugin.parallel import Work

FAMILY = ">a one\nacgu\n>empty\n\n>b\nACGGU\n"


@pytest.fixture
def stored(untrained, write):
    return lambda name, **settings: write(name, untrained(**settings).to_bytes())


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.data(), st.sampled_from(Source), st.sampled_from(Target), st.sampled_from([None, 1, 4]), st.integers(0, 99))
def test_constrained_decoding_is_valid_whatever_the_weights(untrained, data, source, target, size, seed):
    family = st.lists(st.text("ACGT", min_size=1, max_size=7), min_size=2, max_size=2 if target is Target.PAIRS else 4)
    families = data.draw(st.lists(family, min_size=1, max_size=3))
    # So few positions that an alignment rich in gaps would not fit.
    model = untrained(source, target, positions=33, seed=seed, segment_size=size)
    results = translate(model, Network(model), families, Work(), free=False, beam=1 + seed % 5)
    for sequences, rows in zip(families, results, strict=True):
        assert is_valid(rows, sequences)
        assert all(set(column) != {"-"} for column in zip(*rows, strict=True))
        assert size or len(rows[0]) <= model.most_columns(len(rows))


def test_cached_steps_equal_one_pass_and_padding_changes_nothing(untrained):
    network, tokens = Network(untrained()), torch.tensor([[2, 4, 8, 5, 5]] * 2)
    state = network.encode([[4, 9, 5, 2], [4, 5, 6, 9, 7, 7, 2]])
    steps = torch.cat([network.decode(column, state) for column in tokens.split(1, 1)], 1)
    torch.testing.assert_close(steps[:1], network.decode(tokens[:1], network.encode([[4, 9, 5, 2]])), atol=1e-4, rtol=0)


def test_free_decoding_of_segments_takes_only_prefixes(untrained, monkeypatch):
    def run(*answers):
        seen, replies = [], iter(answers)
        monkeypatch.setattr(translation, "search", lambda *given: seen.append(given[2][0].sequences) or [next(replies)])
        model = untrained(segment_size=3)
        return translate(model, Network(model), [["ACGTA", "AGTA"]], Work(), free=True)[0], seen

    assert run(["ACG", "A-G"], ["TA", "TA"]) == (["ACGTA", "A-GTA"], [("ACG", "AGT"), ("TA", "TA")])
    for invalid in (["AC", "AT"], ["AC", "A"], ["-", "-"], ["ACGT", "A-GT"]):
        assert run(invalid)[0] is None


def test_letters_names_and_empty_rows_come_back(betaalign, stored, write):
    assert betaalign("align", write("in.fa", FAMILY), "--model", stored("m"), "-o", "out.fa").status == 0
    records = read_alignment(Path("out.fa")).records
    assert [(each.header, each.letters) for each in records] == [("a one", "acgu"), ("empty", ""), ("b", "ACGGU")]


def test_codons_are_aligned_by_a_protein_transformer(betaalign, stored, write):
    write("in.fa", ">a\nATGGAAAAA\n>b\nATGAAA\n")
    run = betaalign("align", "in.fa", "--codon", "--model", stored("m", letters="EKM"))
    assert [row.replace("---", "") for row in run.out.split()[1::2]] == ["ATGGAAAAA", "ATGAAA"]


def test_a_folder_is_decoded_in_batches_and_a_bad_family_fails_alone(betaalign, stored, write, monkeypatch):
    batches, search = [], translation.search
    monkeypatch.setattr(translation, "search", lambda *given: batches.append(len(given[2])) or search(*given))
    for name, letters in {"a": "ACG", "b": "GGTA", "c": "T", "d": "ANT", "e": "A%"}.items():
        write(f"in/{name}.fa", f">x\nACGT\n>y\n{letters}\n")
    run = betaalign("align", "in", "--model", stored("m"), "-o", "out", "--threads", 2)
    assert (run.status, batches) == (1, [3])
    assert "lacks the letter 'N'" in run.err
    assert sorted(path.name for path in Path("out").glob("*.aln")) == ["a.aln", "b.aln", "c.aln"]
    assert Path("out/b.aln").read_text() == betaalign("align", "in/b.fa", "--model", "m").out


def test_a_family_goes_to_the_first_model_that_can_take_it(betaalign, stored, write):
    models = ["--model", stored("three", rows=(3,)), "--model", stored("two", seed=1, longest=4)]
    run = betaalign("align", write("in.fa", FAMILY), *models)
    assert run.out == betaalign("align", "in.fa", "--model", "two").out != ""
    assert "'two' learned from sequences of up to 4 letters" in run.err


def test_an_invalid_alignment_is_never_written(betaalign, stored, write):
    run = betaalign("align", write("in.fa", FAMILY), "--model", stored("m"), "--decoding", "free", "-o", "out.fa")
    assert (run.status, Path("out.fa").exists()) == (1, False)
    assert "coverage 0.0%: 0 of 1 families" in run.err


@pytest.mark.parametrize(
    ("model", "options", "cause"),
    [
        ({"rows": (2,)}, "", "it aligns 2 sequences, not 3"),
        ({"target": Target.PAIRS}, "", "it aligns 2 sequences, not 3"),
        ({"positions": 12}, "", "its sentences hold 11 tokens, and these sequences need 12"),
        ({"letters": "EFIL"}, "", "it is a protein model"),
        ({}, "--model nucleotide", "transformer"),
    ],
)
def test_what_a_model_cannot_take_is_refused(betaalign, stored, write, model, options, cause):
    write("in.fa", ">a\nACGT\n>b\nACG\n>c\nAGT\n")
    assert cause in betaalign("align", "in.fa", "--model", stored("m", **model), *options.split()).refusal


@pytest.mark.parametrize(
    "option", ["--confidence c", "--ensemble e", "--report r", "--min-confidence 0", "--tree-out t", "--samples 4"]
)
def test_a_transformer_has_no_confidence_samples_or_tree(betaalign, stored, write, option):
    run = betaalign("align", write("in.fa", FAMILY), "--model", stored("m"), *option.split())
    assert (run.status, run.out) == (2, "")


def test_a_damaged_model_is_refused(betaalign, untrained, write):
    model = untrained()
    del model.tensors["decoder.layers.0.fc1.bias"]
    run = betaalign("align", write("in.fa", FAMILY), "--model", write("m", model.to_bytes()))
    assert "lacks the weight decoder.layers.0.fc1.bias" in run.refusal


def test_the_attention_map_has_a_row_for_each_token(betaalign, untrained, stored, write):
    picture = attention_map(untrained(), read_alignment(write("in.aln", ">a\nAA-G\n>b\nACGG\n")))
    assert ("".join(picture.source), "".join(picture.target)) == ("AAG|ACGG$", "AAAC-GGG$")
    assert picture.weights.sum(axis=1) == pytest.approx([1] * 9)
    assert betaalign("fairseq", "attention", "in.aln", "--model", stored("m"), "-o", "map.png").status == 0
    assert Path("map.png").read_bytes().startswith(b"\x89PNG")


def test_the_default_path_imports_none_of_this(write):
    script = (
        "import sys; from betaalign_plugin.cli import main; main(['align', 'in.fa', '-o', 'out']); print(*sys.modules)"
    )
    write("in.fa", FAMILY)
    modules = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert Path("out").exists()
    assert "betaalign_plugin.engines.transformer" not in modules
