import gzip
from pathlib import Path

import pytest

DNA = ">a\nACGTTGCAAGCTTAGC\n>b\nACGTTGCTTAGC\n>c\nACGTTGCAAGCTTAGCAA\n"
PROTEIN = ">a\nMKVLEAGIFQPLSDW\n>b\nMKVLEAGQPLSDW\n"


def names(folder):
    return sorted(path.name for path in Path(folder).glob("[!.]*"))


@pytest.mark.parametrize("threads", [1, 2, 8])
def test_a_family_gives_the_same_bytes_alone_and_in_a_folder(betaalign, write, threads):
    sources = {
        "a.v1": write("in/a.v1.fa", DNA),
        "a.v2": write("in/a.v2.fa.gz", gzip.compress(PROTEIN.encode())),
        "b": write("in/b", DNA.lower()),
    }
    write("in/.hidden", "junk")
    write("in/deeper/c.fa", DNA)
    done = betaalign("align", "in", "-o", "new/out", "--confidence", "c", "--ensemble", "c", "--threads", threads)
    assert (done.status, done.out, done.err) == (0, "", "")
    assert names("new/out") == ["a.v1.aln", "a.v2.aln", "b.aln"]
    for stem, source in sources.items():
        alone = betaalign("align", source, "--confidence", "alone.tsv", "--ensemble", "alone.efa", "--threads", 1)
        assert Path(f"new/out/{stem}.aln").read_text() == alone.out
        assert Path(f"c/{stem}.tsv").read_text() == Path("alone.tsv").read_text()
        assert Path(f"c/{stem}.efa").read_text() == Path("alone.efa").read_text()


def test_other_formats_get_their_own_extension(betaalign, write):
    write("in/a.fa", DNA)
    for format in ("clustal", "stockholm", "phylip", "nexus", "a2m"):
        betaalign("align", "in", "-o", "out", "--format", format)
    assert names("out") == ["a.a2m", "a.clw", "a.nex", "a.phy", "a.sto"]


def test_failures_are_listed_last_and_leave_no_stale_output(betaalign, write):
    for stem in "abcd":
        write(f"in/{stem}.fa", DNA)
    assert betaalign("align", "in", "-o", "out", "--confidence", "out").status == 0
    write("in/a.fa", "")
    write("in/c.fasta", DNA)
    write("in/d.fa", DNA + ">empty\n")
    Path("in/e.fa").symlink_to("gone")
    done = betaalign("align", "in", "-o", "out", "--confidence", "out")
    assert done.status == 1
    assert names("out") == ["a.aln.old", "a.tsv.old", "b.aln", "b.tsv", "c.aln.old", "c.tsv.old", "d.aln", "d.tsv"]
    shared = "c.fa and c.fasta would share the output out/c.aln; rename one"
    assert done.err.splitlines() == [
        "betaalign: warning: in/d.fa: empty records, which become rows of gaps: record 4 ('empty')",
        "in/a.fa: the file is empty; its earlier results are now out/a.aln.old, out/a.tsv.old",
        f"in/c.fa: {shared}; its earlier results are now out/c.aln.old, out/c.tsv.old",
        f"in/c.fasta: {shared}; its earlier results are now out/c.aln.old, out/c.tsv.old",
        "in/e.fa: cannot be read: No such file or directory",
        "betaalign: error: 4 of 6 files failed",
    ]


def test_each_family_uses_the_given_models_of_its_alphabet(betaalign, write):
    write("in/dna.fa", DNA)
    write("in/protein.fa", PROTEIN)
    assert betaalign("align", "in", "-o", "both", "--model", "protein", "--model", "nucleotide").status == 0
    done = betaalign("align", "in", "-o", "one", "--model", "protein")
    assert (done.status, names("both"), names("one")) == (1, ["dna.aln", "protein.aln"], ["protein.aln"])
    assert done.err.startswith("in/dna.fa: the sequences are nucleotide, but the model 'protein'")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["-o", "in"], "it is also the input in"),
        (["-o", "in/new/.."], "it is also the input in"),
        (["-o", "link"], "it is also the input in"),
        (["-o", "new", "--confidence", "in"], "it is also the input in"),
        (["-o", "earlier"], "earlier/b.aln: cannot be written: it is also the input in/b.fa"),
        (["-o", "earlier/b.aln"], "it is a file, and a folder is needed"),
    ],
)
def test_outputs_cannot_touch_the_inputs(betaalign, write, options, cause):
    write("in/a.fa", DNA)
    earlier = write("earlier/b.aln", DNA)
    Path("in/b.fa").symlink_to(earlier.resolve())
    Path("link").symlink_to("in")
    assert cause in betaalign("align", "in", *options).refusal
    assert (names("in"), earlier.read_text()) == (["a.fa", "b.fa"], DNA)


def test_a_folder_needs_files_and_an_output(betaalign, write):
    write("in/.hidden", DNA)
    assert "the folder holds no files" in betaalign("align", "in", "-o", "out").refusal
    assert betaalign("align", "in").status == 2
