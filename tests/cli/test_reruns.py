"""What a second run does to the results of the first, and the tables that tell of a run."""

import csv
import os
from dataclasses import dataclass, fields, replace
from pathlib import Path
from shutil import copy

import pytest

import betaalign_plugin
from betaalign_plugin.aligner import Aligner
from betaalign_plugin.cli.align import Align
from betaalign_plugin.cli.jobs import Inputs
from betaalign_plugin.cli.journal import JOURNAL_NAME, Journal
from betaalign_plugin.cli.outputs import Outputs
from betaalign_plugin.engines.model import Model, load_model
from betaalign_plugin.formats import Format
from betaalign_plugin.options import AlignOptions

DNA = ">a\nACGTTGCAAGCTTAGC\n>b\nACGTTGCTTAGC\n>c\nACGTTGCAAGCTTAGCAA\n"
GENES = ">a\nATGGCTAAAGGTTGG\n>b\nATGGCCAAGTGG\n"
ALIGN = ["align", "in", "-o", "out", "--confidence", "out", "--threads", 1]


def contents(folder="out"):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir() if path.name != JOURNAL_NAME}


def table(path):
    with Path(path).open(newline="") as stream:
        return list(csv.DictReader(stream, delimiter="\t"))


@pytest.fixture
def families(write):
    for stem in "abc":
        write(f"in/{stem}.fa", DNA.replace(">", f">{stem}"))


@pytest.fixture
def aligned(monkeypatch):
    """The families that were aligned since the last call, by the first letter of their headers."""
    seen, align = [], Aligner.align

    def watched(self, records, *others):
        seen.append(records[0].header[0])
        return align(self, records, *others)

    def since():
        letters = "".join(seen)
        seen.clear()
        return letters

    monkeypatch.setattr(Aligner, "align", watched)
    return since


@pytest.mark.parametrize(
    "options",
    [
        ["--model", "protein"],
        ["--tree", "trees"],
        ["--codon", "--rotate"],
        ["--min-confidence", 1, "--segment-size", 39],
    ],
    ids=lambda options: options[0],
)
def test_a_run_with_wrong_options_leaves_every_result(betaalign, write, families, options):
    write("trees/a.nwk", "(x,y,z);")
    assert betaalign(*ALIGN, "--report", "out").status == 0
    before = contents()
    assert betaalign(*ALIGN, "--report", "out", *options).status != 0
    assert contents() == before


def test_outputs_that_cannot_be_written_stay(betaalign, families, monkeypatch):
    betaalign(*ALIGN)
    before = contents()
    monkeypatch.setattr(os, "access", lambda path, _: Path(path).parent != Path("out"))  # chmod does not stop root
    done = betaalign(*ALIGN)
    assert (done.status, done.err.count("Permission denied"), contents()) == (1, 3, before)


@pytest.mark.parametrize("spoiled", ["", DNA + ">protein\nMKVLEAGIFQPLSDW\n"], ids=["unreadable", "mixed"])
def test_the_results_of_a_file_gone_bad_are_set_aside(betaalign, write, families, spoiled):
    betaalign(*ALIGN)
    before = contents()
    write("in/b.fa", spoiled)
    done = betaalign(*ALIGN)
    assert done.err.splitlines()[0].endswith("; its earlier results are now out/b.aln.old, out/b.tsv.old")
    expected = {f"{name}.old" if name[0] == "b" else name: content for name, content in before.items()}
    assert contents() == expected
    assert "earlier" not in betaalign(*ALIGN).err
    assert contents() == expected


def test_a_gene_that_has_become_a_protein_has_gone_bad(betaalign, write):
    write("in/a.fa", GENES)
    betaalign(*ALIGN, "--codon")
    write("in/a.fa", ">a\nMKLEFF\n")
    assert betaalign(*ALIGN, "--codon").status == 1
    assert sorted(contents()) == ["a.aln.old", "a.tsv.old"]


@pytest.mark.parametrize(
    ("source", "output", "column_map"), [("in", "out", "out/a.columns.tsv"), ("in/a.fa", "x", "x.columns.tsv")]
)
def test_an_old_column_map_is_set_aside(betaalign, write, source, output, column_map):
    write("in/a.fa", DNA)
    for _ in range(2):
        assert betaalign("align", source, "-o", output, "--min-confidence", 0).err == ""
    before = Path(column_map).read_text()
    assert betaalign("align", source, "-o", output, "--model", "protein").status == 1
    assert Path(column_map).read_text() == before
    assert f"{column_map} is of an earlier alignment" in betaalign("align", source, "-o", output).err
    assert (Path(column_map).exists(), Path(f"{column_map}.old").read_text()) == (False, before)
    write(column_map, "notes of my own")
    assert betaalign("align", source, "-o", output).err == ""
    assert Path(column_map).read_text() == "notes of my own"


def test_resume_gives_what_one_whole_run_gives(betaalign, write, families, aligned):
    write("in/c.fa", DNA.replace(">", ">c") + ">empty\n")
    write("in/d.fa", "")
    command = [*ALIGN, "--report", "out", "--summary", "out/all.txt", "--resume"]
    first, whole = betaalign(*command), contents()
    assert (first.status, aligned()) == (1, "abc")
    for name in ("b.tsv", "index.html", "all.txt"):
        Path("out", name).unlink()
    assert (betaalign(*command), aligned(), contents()) == (first, "b", whole)


def test_resume_aligns_what_has_changed(betaalign, write, families, aligned):
    betaalign(*ALIGN)
    assert aligned() == "abc"
    assert (betaalign(*ALIGN, "--resume", "--threads", 2, "-q").status, aligned()) == (0, "")
    write("in/a.fa", Path("in/a.fa").read_text().replace("TTG", "TAG"))
    write("out/c.aln", "edited")
    assert (betaalign(*ALIGN, "--resume").status, aligned()) == (0, "ac")
    for options in (["--seed", 1], ["--min-confidence", 0], ["--min-confidence", 0.001], ["--ensemble", "out"], []):
        assert (betaalign(*ALIGN, "--resume", *options).status, aligned()) == (0, "abc")
    assert (betaalign(*ALIGN).status, aligned()) == (0, "abc")
    assert len(Path("out", JOURNAL_NAME).read_text().splitlines()) < 12


def test_resume_goes_by_the_content_of_trees_and_models_and_the_version(
    betaalign, write, families, aligned, monkeypatch
):
    shipped = load_model("nucleotide")
    write("model", shipped.to_bytes())
    for stem in "abc":
        write(f"trees/{stem}.nwk", f"(({stem}a,{stem}b),{stem}c);")

    def resumed():
        assert betaalign(*ALIGN, "--resume", "--tree", "trees", "--model", "model").status == 0
        return aligned()

    assert [resumed(), resumed()] == ["abc", ""]
    write("trees/b.nwk", "(ba,(bb,bc));")
    assert resumed() == "b"
    write("model", Model(shipped.alphabet, shipped.tensors, {**shipped.notes, "other": 1}).to_bytes())
    assert resumed() == "abc"
    monkeypatch.setattr(betaalign_plugin, "__version__", "99")
    assert resumed() == "abc"


def test_every_option_counts_even_a_new_one(write):
    @dataclass(frozen=True, kw_only=True)
    class MoreOptions(AlignOptions):
        novelty: int = 0

    def origin(changed=None):
        options = MoreOptions()
        if changed:
            object.__setattr__(options, changed, "other")
        return Journal(Align(), Outputs(Path("out"), Format.FASTA, ""), options, []).origin(Inputs(Path("a"), None))

    assert len({origin(), *(origin(option.name) for option in fields(MoreOptions))}) == 1 + len(fields(MoreOptions))


def test_resume_survives_a_damaged_journal_and_needs_a_folder(betaalign, write, families, aligned):
    betaalign(*ALIGN)
    journal = Path("out", JOURNAL_NAME)
    journal.write_bytes(b"[1]\n\xff\n" + journal.read_bytes()[:-9])
    assert [(betaalign(*ALIGN, "--resume").status, aligned()) for _ in range(2)] == [(0, "abcc"), (0, "")]
    copy("in/a.fa", "in/a.fasta")
    assert "would share the output" in betaalign(*ALIGN, "--resume").err
    assert betaalign("align", "in/a.fa", "--resume").status == 2


def test_the_summary_of_a_folder(betaalign, write):
    write("in/=a\t1.fa", '>x "1"\nACGT\n>x\nACGT\n>"e"\n')
    write("in/b.fa", "")
    assert betaalign(*ALIGN, "--summary", "out/summary.tsv", "-q").status == 1
    good, bad = table("out/summary.tsv")
    values = [float(row["confidence"]) for row in table("out/=a\t1.tsv")]
    assert list(good) == ["id", "status", "sequences", "columns", "confidence", "route", "warnings", "error"]
    assert list(good.values())[:4] == ["'=a\\t1", "aligned", "3", "4"]
    assert float(good["confidence"]) == pytest.approx(sum(values) / 4, abs=1e-4)
    assert [warning.split(",")[0] for warning in good["warnings"].split(" | ")] == ["duplicate names", "empty records"]
    assert (good["warnings"].endswith("""('"e"')"""), good["error"]) == (True, "")
    assert list(bad.values()) == ["b", "failed", "", "", "", "", "", "the file is empty"]
    assert "it would pass for a family" in betaalign(*ALIGN, "--summary", "in/summary.tsv").refusal
    assert "it is also the output out/b.tsv" in betaalign(*ALIGN, "--summary", "out/b.tsv").refusal


def test_the_summary_of_a_file(betaalign, write, monkeypatch):
    align = Aligner.align
    monkeypatch.setattr(Aligner, "align", lambda *arguments: replace(align(*arguments), route="by a test"))
    done = betaalign("align", write("x.fa", DNA), "--summary", "s.tsv")
    (row,) = table("s.tsv")
    assert (row["id"], row["status"], row["route"]) == ("x", "aligned", "by a test")
    assert int(row["columns"]) == len(done.out.split()[1])
    refusal = betaalign("align", "x.fa", "--model", "protein", "--summary", "s.tsv").refusal
    (row,) = table("s.tsv")
    assert (row["status"], f"betaalign: error: x.fa: {row['error']}") == ("failed", refusal)
    assert "it is also the input" in betaalign("align", "x.fa", "--summary", "x.fa").refusal


def test_workers_that_are_no_forks_give_the_same(betaalign, families, monkeypatch):
    betaalign(*ALIGN)
    monkeypatch.setattr("betaalign_plugin.parallel._START_METHOD", "spawn")
    assert betaalign("align", "in", "-o", "other", "--confidence", "other", "--threads", 2).err == ""
    assert contents("other") == contents()
