import gzip
import os
from dataclasses import replace
from pathlib import Path

import pytest

from betaalign_plugin.prepare.intake import LIMITS

DNA = ">a first\nACGTTGCAAGCTTAGC\n>b\nACGTTGCTTAGC\n>c\nacgttgcaagcttagcaa\n"
PROTEIN = ">a\nMKVLEAGIFQPLSDW\n>b\nMKVLEAGQPLSDW\n"


def rows(text):
    lines = text.split("\n")[:-1]
    return [(header[1:], row) for header, row in zip(lines[::2], lines[1::2], strict=True)]


def test_a_file_standard_input_and_a_named_output_agree(betaalign, write):
    done = betaalign("align", write("in.fa", DNA))
    assert (done.status, done.err, done.out.replace("-", "")) == (0, "", DNA)
    assert len({len(row) for _, row in rows(done.out)}) == 1
    assert betaalign("align", "-", stdin=gzip.compress(DNA.encode())).out == done.out
    assert betaalign("align", "in.fa", "-o", "/dev/stdout", "--device", "cpu", "--threads", 2).out == done.out
    assert betaalign("align", "in.fa", "-o", "out.aln.gz").out == ""
    assert gzip.decompress(Path("out.aln.gz").read_bytes()).decode() == done.out


def test_gaps_case_and_uracil_do_not_change_the_columns(betaalign, write):
    clean = betaalign("align", write("clean.fa", DNA)).out
    assert betaalign("align", write("gapped.fa", DNA.replace("GC", "G-.~C"))).out == clean
    assert betaalign("align", write("rna.fa", DNA.replace("T", "U"))).out == clean.replace("T", "U")
    assert betaalign("align", write("lower.fa", DNA.lower())).out == clean.lower()


def test_headers_come_back_byte_for_byte(betaalign, write):
    headers = ["sp|P1| 'x' \"y\"\t>z; ", " caf\u00e9 \udce9\udcff\x01\x1b[0m\u2028", "x" * 1_000_000, ""]
    done = betaalign("align", write("in.fa", "".join(f">{header}\nACGT\n" for header in headers)))
    assert rows(done.out) == [(header, "ACGT") for header in headers]


@pytest.mark.parametrize("sequences", [["ACGT"], ["A", "A"], ["MKUOBZJX?*"] * 3, ["ACGTRYSWKMBDHVN"] * 2])
def test_one_sequence_or_identical_ones_get_no_gaps(betaalign, write, sequences):
    text = "".join(f">s{i}\n{letters}\n" for i, letters in enumerate(sequences))
    assert betaalign("align", write("in.fa", text)).out == text


def test_duplicate_names_and_empty_records_are_kept_with_a_warning(betaalign, write):
    done = betaalign("align", write("in.fa", ">a 1\nACGT\n>b\n>a 2\nACGT\n"))
    assert (done.status, rows(done.out)) == (0, [("a 1", "ACGT"), ("b", "----"), ("a 2", "ACGT")])
    assert done.err.splitlines() == [
        "betaalign: warning: in.fa: duplicate names, whose records are all kept: 'a'",
        "betaalign: warning: in.fa: empty records, which become rows of gaps: record 2 ('b')",
    ]
    assert betaalign("align", "in.fa", "--quiet").err == ""


def test_confidence_and_ensemble(betaalign, write):
    done = betaalign("align", write("in.fa", DNA), "--confidence", "c.tsv", "--ensemble", "e.efa", "--samples", 3)
    assert done.out == betaalign("align", "in.fa", "--samples", 3).out
    title, *table = (line.split("\t") for line in Path("c.tsv").read_text().splitlines())
    assert title == ["column", "confidence", "pairs", "occupancy"]
    assert [int(column) for column, *_ in table] == list(range(1, len(rows(done.out)[0][1]) + 1))
    assert all(0 <= float(value) <= 1 for _, *values in table for value in values)
    assert Path("e.efa").read_text().replace("-", "") == "".join(f"<sample.{i}\n{DNA}" for i in (1, 2, 3))


def test_the_format_option_outranks_the_extension(betaalign, write):
    betaalign("align", write("in.fa", DNA), "-o", "a.sto")
    betaalign("align", "in.fa", "-o", "b.sto", "--format", "nexus")
    assert [Path(name).read_text().split("\n")[0] for name in ("a.sto", "b.sto")] == ["# STOCKHOLM 1.0", "#NEXUS"]


def test_the_alphabet_option_overrides_inference(betaalign, write):
    mixed = write("in.fa", PROTEIN + DNA.replace(">", ">x"))
    assert "in.fa: protein and nucleotide records are mixed" in betaalign("align", mixed).refusal
    assert betaalign("align", mixed, "--alphabet", "protein").status == 0
    assert "record 1 ('a'): 'L' at position 4" in betaalign("align", mixed, "--alphabet", "dna").refusal


def test_a_model_must_load_and_fit(betaalign, write):
    path = write("in.fa", DNA)
    assert "in.fa: the sequences are nucleotide, but" in betaalign("align", path, "--model", "protein").refusal
    assert "junk.safetensors" in betaalign("align", path, "--model", write("junk.safetensors", "junk")).refusal


def test_input_past_the_limits_is_refused_with_advice(betaalign, write, monkeypatch):
    refusal = betaalign("align", write("long.fa", ">a\n" + "A" * (LIMITS.length + 1))).refusal
    assert f"record 1 ('a'): more than {LIMITS.length:,} letters, which is the limit; cut the sequences" in refusal
    monkeypatch.setattr("betaalign_plugin.cli.align.Align.limits", replace(LIMITS, rows=2))
    assert (
        "more than 2 sequences, which is the limit; align a subset" in betaalign("align", write("in.fa", DNA)).refusal
    )


def test_a_missing_file_is_one_line_whatever_its_name(betaalign):
    refusal = betaalign("align", "no\nsuch\x1b[31m\udce9.fa").refusal
    assert refusal == r"betaalign: error: no\nsuch\x1b[31m\xe9.fa: cannot be read: No such file or directory"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["-o", "in.fa"], "it is also the input in.fa"),
        (["-o", "folder/../in.fa"], "it is also the input in.fa"),
        (["-o", "soft"], "it is also the input in.fa"),
        (["--confidence", "hard"], "it is also the input in.fa"),
        (["-o", "new", "--ensemble", "dangling"], "it is also the output new"),
        (["--confidence", "-"], "standard output: cannot be written: it is also the output -"),
        (["-o", "folder"], "it is a folder"),
        (["-o", "new", "--confidence", "nowhere/c.tsv"], "nowhere/c.tsv: cannot be written: No such file"),
        (["-o", "in.fa/out"], "Not a directory"),
    ],
)
def test_bad_outputs_are_refused_before_the_input_is_read(betaalign, write, options, cause):
    path = write("in.fa", "not sequences")
    Path("folder").mkdir()
    Path("soft").symlink_to(path)
    Path("dangling").symlink_to("new")
    os.link(path, "hard")
    before = set(Path().iterdir())
    assert cause in betaalign("align", path, *options).refusal
    assert (set(Path().iterdir()), path.read_text()) == (before, "not sequences")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk_leaves_none_of_the_outputs(betaalign, write):
    refusal = betaalign("align", write("in.fa", DNA), "-o", "out.aln", "--ensemble", "/dev/full").refusal
    assert refusal.endswith("/dev/full: cannot be written: No space left on device")
    assert list(Path().iterdir()) == [Path("in.fa")]


@pytest.mark.parametrize(
    "options",
    [
        *(["--segment-size", "39"], ["--segment-size", "2001"], ["--threads", "0"], ["--samples", "0"]),
        *(["--min-confidence", "1.5"], ["--min-confidence", "nan"], ["--column-map", "x"], ["--reversed-out", "x"]),
        *(["--genetic-code", "2"], ["--genetic-code", "7", "--codon"], ["--codon", "--alphabet", "protein"]),
        *(["--device", "cuda"], ["--device", "tpu"], ["--decoding", "free"], ["--esm-dir", "x"]),
        *(["--seed", "-1"], ["--format", "msf"], ["--alphabet", "latin"]),
    ],
    ids=" ".join,
)
def test_wrong_usage(betaalign, write, options):
    done = betaalign("align", write("in.fa", DNA), *options)
    assert (done.status, done.out) == (2, "")
    assert options[0] in done.err.splitlines()[-1]


def test_inosine_is_scored_as_n_and_written_as_given(betaalign, write):
    text = ">gene\nGTATCGAAATATTTCCGTAGTTATACGTCTGCCAAAGTAATG\n>primer\nATTTCCGTAGTTIiACGTCT\n"
    as_n = betaalign("align", write("n.fa", text.replace("Ii", "Nn"))).out
    assert betaalign("align", write("i.fa", text)).out == as_n.replace("Nn", "Ii")


def test_wide_codons_are_one_phylip_line_each(betaalign, write):
    gene = "ATGGCTAAAGGTTGGCCA" * 300
    done = betaalign("align", write("in.fa", f">a\n{gene}\n>b\n{gene}\n"), "--codon", "--format", "phylip")
    assert done.out.split() == ["2", "5400", "a", gene, "b", gene]
