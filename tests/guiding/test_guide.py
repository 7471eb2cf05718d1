"""`betaalign guide`, as a user runs it."""

import io
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from Bio import AlignIO
from hypothesis import given, settings
from hypothesis import strategies as st

from betaalign_plugin import guiding
from betaalign_plugin.cli import main
from betaalign_plugin.engines.model import pack, unpack
from betaalign_plugin.errors import InputError
from betaalign_plugin.formats import Format, read_alignment
from betaalign_plugin.formats.extended import write_extended
from betaalign_plugin.formats.reference import read_reference
from betaalign_plugin.guiding.guide_model import load_guide_model
from betaalign_plugin.scoring import score
from betaalign_plugin.training.guide.fitting import Steps

ROOT = Path(__file__).parents[2]
NEW, REFERENCE, TRUTH = (ROOT / "test-data" / "guide" / f"{name}.fasta" for name in ("new", "reference", "truth"))
STOCKHOLM = """# STOCKHOLM 1.0
# a remark
#=GF ID hairpin
#=GF SQ 2
#=GS a DE the first
#=GS a WT 0.5
#=GS b WT 1.5

a GGCAUGCUAGCC.U
#=GR a SS <<<<<<<<<<<<..
b GGCAUGCUAGCC.U
#=GC SS_cons <<<<<<<<<<<<..

a UCGGGCUAGCAUGCC
#=GR a SS ...>>>>>>>>>>>>
b -CGGGCUAGCAUGCC
#=GC SS_cons ...>>>>>>>>>>>>
//
"""


def pairs(text):
    return [tuple(entry.split("\n")[:2]) for entry in ("\n" + text).split("\n>")[1:]]


def fasta(rows):
    return "".join(f">{name}\n{row}\n" for name, row in rows)


def table(text):
    return [line.split("\t") for line in text.splitlines()]


def check(text, reference, new):
    """The reference's columns are all there, in order, and every new letter is."""
    rows = pairs(text)
    assert [(name, row.replace("-", "")) for name, row in rows] == [(n, r.replace("-", "")) for n, r in reference + new]
    assert len({len(row) for _, row in rows}) == 1
    columns = zip(*(row for _, row in rows[: len(reference)]), strict=True)
    assert all(column in columns for column in zip(*(row for _, row in reference), strict=True))


REFERENCE_ROWS, NEW_ROWS = pairs(REFERENCE.read_text()), pairs(NEW.read_text())
FIRST = REFERENCE_ROWS[0][1]
PLAIN = FIRST.replace("-", "")


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    path = tmp_path_factory.mktemp("guide") / "family.guide"
    assert main(["guide", "--reference", str(REFERENCE), "--save-model", str(path)]) == 0
    return path


@pytest.fixture
def short_fits(monkeypatch):
    monkeypatch.setattr(Steps, "of", lambda family: Steps(5, 3, 2))


def test_new_rows_land_in_their_true_columns(betaalign, write, model):
    run = betaalign("guide", NEW, "--model", model)
    assert (run.status, run.err) == (0, "")
    check(run.out, REFERENCE_ROWS, NEW_ROWS)
    assert score(read_alignment(write("out.fa", run.out)), read_alignment(TRUTH)).sp > 0.96


def test_the_seed_alone_decides_the_bytes(betaalign, write, short_fits):
    many = write("many.fa", fasta(NEW_ROWS * 50))

    def outputs(*options):
        run = betaalign("guide", many, "--ensemble", "e", "--samples", 2, *options)
        return run.status, run.out, Path("e").read_text()

    first = outputs("--reference", REFERENCE, "--save-model", "a", "--threads", 1)
    assert first == outputs("--reference", REFERENCE, "--save-model", "b", "--threads", 3) == outputs("--model", "a")
    assert first[0] == 0 and Path("a").read_bytes() == Path("b").read_bytes()
    assert first != outputs("--model", "a", "--seed", 1)


def test_fragments_long_and_unrelated_sequences(betaalign, write, model):
    unrelated = "".join(np.random.default_rng(0).permutation(list(PLAIN * 2)))
    new = [("part", PLAIN[12:42]), ("long", "HW" * 40 + PLAIN + "WC" * 30), ("other x", unrelated), ("empty", "")]
    run = betaalign("guide", write("in.fa", fasta(new)), "--model", model, "--scores", "scores.tsv")
    check(run.out, REFERENCE_ROWS, new)
    rows = dict(pairs(run.out))
    first = [column for column, letter in enumerate(rows["seq1"]) if letter != "-"]
    assert "".join(rows["part"][column] for column in first[12:42]) == PLAIN[12:42]
    assert "".join(rows["long"][column] for column in first) == PLAIN
    head, *scores = table(Path("scores.tsv").read_text())
    assert head == ["name", "length", "bits", "related", "inserted"]
    assert [(line[0], line[3]) for line in scores] == [
        ("part", "yes"),
        ("long", "yes"),
        ("other", "no"),
        ("empty", "no"),
    ]
    assert scores[1][4] == f"1-80,{81 + len(PLAIN)}-{140 + len(PLAIN)}"
    assert run.err.endswith("too short to tell: record 3 ('other x'), record 4 ('empty')\n")


def test_an_insertion_in_each_format(betaalign, write, model):
    source = write("in.fa", fasta([("x", f"{PLAIN[:25]}WWWWW{PLAIN[25:]}")]))
    a2m = [row for _, row in pairs(betaalign("guide", source, "--model", model, "--format", "a2m").out)]
    assert a2m[-1].replace("wwwww", ".....") == a2m[0] and a2m[0].replace(".....", "") == FIRST

    kept = betaalign("guide", source, "--model", model, "--keep-length", "--quiet", "--confidence", "c.tsv")
    assert pairs(kept.out) == [*REFERENCE_ROWS, ("x", FIRST)]
    assert "left out 5 inserted residues" in kept.err and "'x'" in kept.err
    assert len(table(Path("c.tsv").read_text())) == 1 + len(FIRST)


def test_confidence_is_the_agreement_of_the_samples(betaalign, write, model):
    new = [("x", PLAIN[:20] + "AAAA" + PLAIN[28:])]
    options = "--ensemble", "e.efa", "--samples", 400, "--confidence", "c.tsv", "--keep-length"
    answer = pairs(betaalign("guide", write("in.fa", fasta(new)), "--model", model, *options).out)[-1][1]
    samples = [pairs(text)[-1][1] for text in Path("e.efa").read_text().split("<sample.")[1:]]
    confidence = [float(line[1]) for line in table(Path("c.tsv").read_text())[1:]]

    def residues(row):
        return np.where(np.array(list(row)) == "-", 0, np.cumsum(np.array(list(row)) != "-"))

    whole = [residues(row) for row in samples if row.replace("-", "") == new[0][1]]
    agreement = np.where(residues(answer), np.mean(np.array(whole) == residues(answer), axis=0), 1)
    assert len(samples) == 400 and min(confidence) < 0.8
    assert confidence == pytest.approx(agreement, abs=0.1)


def test_every_sample_is_a_valid_alignment(betaalign, model):
    run = betaalign("guide", NEW, "--model", model, "-o", os.devnull, "--ensemble", "-")
    blocks = run.out.split("<sample.")[1:]
    assert len(blocks) == 16
    for block in blocks:
        check(block, REFERENCE_ROWS, NEW_ROWS)


@pytest.mark.parametrize("format", Format)
def test_each_format_and_side_output_is_as_for_add(betaalign, write, model, format):
    command = ["guide", write("in", fasta(NEW_ROWS)), "--model", model, "--min-confidence", 0.5, "--mask-residues", 0.6]
    sides = ["column-map", "confidence", "residue-confidence", "insertions", "report", "summary"]
    assert betaalign(*command, "--format", format, "-o", "out", *(f"--{name}={name}" for name in sides)).status == 0
    rows = [row.upper() for row in read_alignment(Path("out")).rows()]
    assert rows == [row.upper() for _, row in pairs(betaalign(*command).out)]
    assert [len(table(Path(name).read_text())) - 1 for name in sides[:2]] == [len(rows[0])] * 2
    assert all(Path(name).stat().st_size for name in sides)


def test_stockholm_keeps_its_annotation(betaalign, write, short_fits):
    write("in.fa", ">a new one\nGGCAUGCUAGCCUUCGGGCUAAAAAAAGCAUGCC\n")
    assert betaalign("guide", "--reference", write("ref.sto", STOCKHOLM), "--save-model", "m").status == 0
    assert "'a' -> 'a_2'" in betaalign("guide", "in.fa", "--model", "m", "-o", "out.sto").err
    text, alignment = Path("out.sto").read_text(), AlignIO.read("out.sto", "stockholm")
    assert "# a remark\n#=GF ID hairpin\n#=GF SQ 3\n#=GS a DE the first\n" in text and "#=GS a_2 DE new one\n" in text
    marks = alignment.column_annotations["reference_annotation"]
    assert (len(marks), marks.count("x")) == (35, 29)
    for padded in (alignment.column_annotations, alignment[0].letter_annotations):
        kept = "".join(mark for mark, rf in zip(padded["secondary_structure"], marks, strict=True) if rf == "x")
        assert kept == "<" * 12 + "....." + ">" * 12
    tenths = alignment[2].letter_annotations["posterior_probability"]
    assert [mark == "." for mark in tenths] == [letter == "-" for letter in alignment[2].seq]
    assert tenths[3:8] == "*****"
    if shutil.which("hmmbuild"):
        subprocess.run(["hmmbuild", "--rna", "--hand", os.devnull, "out.sto"], check=True, capture_output=True)


@pytest.mark.parametrize(
    ("text", "rows", "consensus"),
    [
        (">a\nACdeF.G\n>b\nA-..FkG\n", ["ACdeF-G", "A---FkG"], "xx..x.x"),
        (">a\nACdeFG\n>b\nA-FkG\n", ["ACdeF-G", "A---FkG"], "xx..x.x"),
        (">a\nwACF\n>b\nA-Fk\n", ["wACF-", "-A-Fk"], ".xxx."),
        (">a\nACde-\n>b\nACDe-\n", ["ACde-", "ACDe-"], "xxxxx"),
        (">a\nacg-\n>b\nac-t\n", ["acg-", "ac-t"], "xxxx"),
    ],
)
def test_a2m_is_read_with_or_without_dots(write, text, rows, consensus):
    reference = read_reference(write("ref", text))
    assert [row.tobytes().decode() for row in reference.letters] == rows
    assert "".join(np.where(reference.consensus, "x", ".")) == consensus


@pytest.mark.parametrize(
    "reference",
    [
        [("a", "A")],
        [("a", "NN--"), ("b", "----")],
        [("a", "-acgTT-A"), ("b", "-ACGT--A")],
        [(f"r{row}", "ACGTTGCA"[row % 3 :].rjust(8, "-") + "G-"[row > 0]) for row in range(700)],
    ],
)
def test_odd_references(betaalign, write, short_fits, reference):
    new = [("x", "acgtnA"), ("y", "T"), ("z", "GGGACGTTGCAGGG")]
    check(
        betaalign("guide", write("in.fa", fasta(new)), "--reference", write("r", fasta(reference))).out, reference, new
    )


@pytest.mark.parametrize(
    ("reference", "new", "message"),
    [
        (">a\nACGT\n>b\nACG\n", ">x\nACGT\n", "ref: not an alignment: record 2 ('b') has 3 columns"),
        (">a\nacgt\n>b\nacg\n", ">x\nACGT\n", "ref: not an alignment"),
        (">a\nACGT\n>b\nACGA\n", ">x\nMKLE\n", "in: record 1 ('x'): 'L' at position 3 is not a nucleotide letter"),
        (
            ">a\nMKLE\n>b\nMKIE\n",
            ">x\nACGTACGTACGTAC\n",
            "in: the sequences are nucleotide, but the reference is protein",
        ),
        (">a\nMKLE\n>b\nMKIE\n", "", "in: the file is empty"),
        (">a\n" + "A" * 5001, ">x\nA\n", "ref: 5,001 columns hold residues, and the limit is 5,000; use betaalign add"),
        (">a\n" + "A" * 5000, ">x\n" + "A" * 5001, "in: record 1 ('x'): more than 5,000 letters"),
        (STOCKHOLM.replace("SS_cons ...", "SS_cons .."), ">x\nA\n", "ref: the #=GC 'SS_cons' line has 28 columns"),
        (STOCKHOLM.replace("#=GR a", "#=GR c"), ">x\nA\n", "ref: a #=GR line annotates 'c', which is not a row"),
    ],
    ids=range(9),
)
def test_bad_input_is_refused_before_the_fit(betaalign, write, monkeypatch, reference, new, message):
    monkeypatch.delattr(guiding, "fit_guide")
    assert message in betaalign("guide", write("in", new), "--reference", write("ref", reference), "-o", "out").refusal
    assert not Path("out").exists()


def test_a_late_fault_leaves_the_old_output(betaalign, write, model):
    source = write("in", fasta(NEW_ROWS * 1000) + ">bad\nAC1G\n")
    assert "in: record 8001 ('bad')" in betaalign("guide", source, "--model", model, "-o", write("out", "old")).refusal
    assert Path("out").read_text() == "old"
    assert "it is also the input" in betaalign("guide", NEW, "--model", model, "--scores", model).refusal


@pytest.mark.parametrize(
    "options",
    [
        "in",
        "in --reference r --model m",
        "in --model m --save-model n",
        "--reference r",
        "--reference r --save-model m -o out",
        "in --model m --samples 3",
        "- --reference -",
    ],
)
def test_wrong_usage(betaalign, options):
    assert betaalign("guide", *options.split()).status == 2


def test_other_files_are_not_taken_for_a_model(betaalign, write, model):
    notes, tensors = unpack(model, "guide model", 1)
    assert "cannot be read as a BetaAlign guide model" in betaalign("guide", NEW, "--model", NEW).refusal
    assert "format 2" in betaalign("guide", NEW, "--model", write("m", pack("guide model", 2, notes, tensors))).refusal
    assert "a protein model" in betaalign("guide", NEW, "--model", model, "--alphabet", "dna").refusal
    for name in ("columns", "reference.letters", "reference.text", "relatives.weights", "vae.decoder.4.bias"):
        damaged = write("m", pack("guide model", 1, notes, {**tensors, name: tensors[name][1:]}))
        assert "a damaged guide model" in betaalign("guide", NEW, "--model", damaged).refusal


def test_a_saved_model_runs_without_torch(model):
    program = "import sys; sys.modules['torch'] = None; from betaalign_plugin.cli import main; sys.exit(main())"
    used, fitted = (
        subprocess.run([sys.executable, "-c", program, "guide", NEW, *options], capture_output=True, text=True)
        for options in (["--model", model], ["--reference", REFERENCE])
    )
    check(used.stdout, REFERENCE_ROWS, NEW_ROWS)
    assert fitted.returncode == 1 and "needs torch" in fitted.stderr


def test_results_that_spill_to_disk_are_the_same(betaalign, write, model, monkeypatch):
    arguments = "guide", write("many.fa", fasta(NEW_ROWS * 50)), "--model", model, "--format", "stockholm", "-q"
    held = betaalign(*arguments)
    monkeypatch.setattr("betaalign_plugin.adding.stream._HELD_BYTES", 1)
    monkeypatch.setattr("betaalign_plugin.alignment.extended._CELLS", 200)
    assert betaalign(*arguments) == held and held.out.count(" PP ") == 400


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    st.lists(
        st.lists(st.text("ACDWXBacy*?", max_size=12) | st.sampled_from([PLAIN, PLAIN[:20], PLAIN[30:]]), max_size=4),
        max_size=12,
    )
)
def test_any_sequences_give_a_valid_alignment_or_a_clear_error(model, pieces):
    fitted, new, out = load_guide_model(model), [(f"s{i}", "".join(row)) for i, row in enumerate(pieces)], io.StringIO()
    try:
        with guiding.extend(fitted, guiding.checked_chunks(new, fitted.reference, fitted.alphabet)) as extended:
            write_extended(out, extended, Format.FASTA)
            assert ((extended.confidence >= 0) & (extended.confidence <= 1)).all()
    except InputError as error:
        assert "no sequences" in str(error) or "are nucleotide" in str(error)
    else:
        check(out.getvalue(), REFERENCE_ROWS, new)
