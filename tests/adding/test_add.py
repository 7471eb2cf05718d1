"""`betaalign add`, as a user runs it."""

import subprocess
import sys
from pathlib import Path

import pytest
from Bio import SeqIO
from Bio.SeqFeature import SeqFeature, SimpleLocation

from betaalign_plugin.formats import Format, read_alignment
from tests.sequences import (
    drawn,
    fasta,
    gaps_of,
    gene,
    has_columns,
    letters_of,
    mutated,
    records,
    rows_of,
    table,
    turned,
)

GENOME = drawn(300)
REFERENCE = [GENOME, f"{GENOME[:100]}---{GENOME[103:]}"]
NEW = [
    *(mutated(GENOME, 0.03, seed) for seed in range(3)),
    f"{GENOME[:50]}TTTTG{GENOME[50:200]}{GENOME[206:]}",
    f"{drawn(20, 1)}{GENOME}{drawn(7, 2)}".lower(),
    GENOME[120:220],
    f"{GENOME[:150]}{'N' * 60}{GENOME[200:]}",
    drawn(100, 3),
    "",
]


@pytest.fixture
def add(betaalign, write):
    write("new.fa", fasta(NEW))
    write("ref.fa", fasta(REFERENCE, "r"))
    return lambda *options: betaalign("add", "new.fa", "--reference", "ref.fa", *options)


@pytest.mark.parametrize("format", Format)
def test_each_format_holds_the_same_rows_and_serves_as_a_reference(betaalign, add, format):
    rows, path = rows_of(add().out), Path(f"out{format.extension}")
    assert add("-o", path).status == 0
    assert [row.upper() for row in read_alignment(path).rows()] == [row.upper() for row in rows]
    again = rows_of(betaalign("add", "ref.fa", "--reference", path).out.upper())
    assert has_columns(again[:-2], [row.upper() for row in rows])


@pytest.mark.parametrize("format", ["genbank", "embl"])
def test_a_flat_file_tells_the_frame(betaalign, write, format):
    coding = f"{gene(30)[:42]}CCAGAAGAAGAAGAC{gene(30, 1)[45:]}"
    (record,) = records([f"CC{coding}"], "r")
    record.annotations["molecule_type"] = "DNA"
    record.features = [SeqFeature(SimpleLocation(0, len(record), 1), "CDS", qualifiers={"codon_start": [3]})]
    new = write("new.fa", fasta([f"CC{coding[:48]}{coding[51:]}"]))
    SeqIO.write(record, "ref", format)
    assert gaps_of(rows_of(betaalign("add", new, "--reference", "ref").out)[1]) == [(47, 3)]


def test_the_insertions_restore_what_keep_length_leaves_out(add, either_way):
    done = add("--keep-length", "--insertions", "left.tsv", "--quiet")
    rows, left = rows_of(done.out), table("left.tsv")
    assert rows[:2] == REFERENCE
    assert f"left out {sum(len(line['residues']) for line in left)} inserted residues" in done.err
    for line in reversed(left):
        row, after = 2 + int(line["name"][1:]), int(line["after"])
        rows[row] = rows[row][:after] + line["residues"] + rows[row][after:]
    assert letters_of(rows[2:]) == NEW


def test_side_outputs_describe_the_alignment_on_any_number_of_threads(add, either_way):
    names = ["scores", "insertions", "confidence", "residue-confidence", "ensemble"]
    options = [f"--{name}={name}" for name in names] + ["--samples=2", "--report=page.html"]
    runs = [(add(*options, "--threads", threads), [Path(name).read_text() for name in names]) for threads in (1, 2)]
    assert runs[0] == runs[1]
    rows = rows_of(runs[0][0].out)
    assert [line["related"] for line in table("scores")] == ["yes"] * 7 + ["no"] * 2
    assert len(table("confidence")) == len(rows[0])
    assert "".join(line["residue"] for line in table("residue-confidence")) == "".join(NEW)
    samples = [rows_of(text.partition("\n")[2]) for text in Path("ensemble").read_text().split("<")[1:]]
    assert [(has_columns(own[:2], REFERENCE), letters_of(own[2:])) for own in samples] == [(True, NEW)] * 2
    assert "s7" in Path("page.html").read_text()


@pytest.mark.parametrize("repeat", ["", drawn(100, 1)], ids=["plain", "inverted repeats"])
def test_a_reversed_genome_is_named_or_turned(betaalign, write, either_way, repeat):
    genome = repeat + drawn(1000) + turned(repeat)
    new, reference = write("new.fa", fasta([genome] * 4 + [turned(genome)])), write("ref.fa", fasta([genome], "r"))
    assert "reversed against the reference: record 5 ('s4')" in betaalign("add", new, "--reference", reference).err
    done = betaalign("add", new, "--reference", reference, "--adjust-direction", "--reversed-out", "turned")
    assert (rows_of(done.out), Path("turned").read_text()) == ([genome] * 6, "s4\n")


def test_duplicate_names_are_kept_and_named(betaalign, write):
    new = write("new.fa", f">r0 again\n{GENOME}\n>x\n{GENOME}\n>x\n{GENOME}\n>x\n{GENOME}\n")
    done = betaalign("add", new, "--reference", write("ref.fa", fasta([GENOME], "r")))
    assert done.out.splitlines()[::2] == [">r0", ">r0 again", ">x", ">x", ">x"]
    assert done.err.endswith("duplicate names, whose records are all kept: 'r0', 'x'\n")


@pytest.mark.parametrize(
    ("reference", "new", "options", "message"),
    [
        (["ACGT", "ACG"], ["ACGT"], [], "ref.fa: not an alignment: record 2"),
        (["ACGT"], ["MKLE"], [], "new.fa: record 1 ('s0'): 'L' at position 3 is not a nucleotide letter"),
        (["MKLE"], [GENOME], [], "new.fa: the sequences are nucleotide, but the reference is protein"),
        (["ATGA"], ["ATG"], ["--codon"], "ref.fa: its 4 columns are not whole codons"),
        ([GENOME], [GENOME] * 9 + ["AC%T"], [], "new.fa: record 10 ('s9'): '%' at position 3"),
    ],
)
def test_a_refusal_leaves_the_old_output(add, write, streaming, reference, new, options, message):
    write("ref.fa", fasta(reference, "r")), write("new.fa", fasta(new))
    assert message in add("-o", write("out.fa", "old"), "--scores", "scores", *options).refusal
    assert (Path("out.fa").read_text(), Path("scores").exists()) == ("old", False)


def test_a_folder_resumes_by_its_references(betaalign, write):
    for stem in "abc":
        write(f"in/{stem}.fa", fasta(NEW[:1]))
    for stem in "ab":
        write(f"refs/{stem}.fasta", fasta(REFERENCE, "r"))
    command = ["add", "in", "-o", "out", "--resume", "--summary", "summary", "--threads", 1, "--reference"]
    assert "in/c.fa: refs/c.fa: cannot be read" in betaalign(*command, "refs").err
    assert [line["status"] for line in table("summary")] == ["aligned", "aligned", "failed"]
    untouched = Path("out/a.aln").stat().st_ino
    write("refs/b.fasta", fasta([GENOME], "r")), write("refs/c.fasta", fasta([GENOME], "r"))
    assert betaalign(*command, "refs").status == 0
    assert Path("out/a.aln").stat().st_ino == untouched
    assert [rows_of(Path(f"out/{stem}.aln").read_text()) for stem in "bc"] == [[GENOME, NEW[0]]] * 2
    assert betaalign(*command, "refs/a.fasta").status == 0
    assert Path("out/c.aln").read_text() == Path("out/a.aln").read_text()
    assert "nowhere: there is no such file or folder" in betaalign(*command, "nowhere").refusal


def test_torch_is_not_imported(add):
    script = (
        f"import sys; sys.path.insert(0, {str(Path(__file__).parents[2])!r}); from betaalign_plugin.cli import main;"
        "print(main(['add', 'new.fa', '--reference', 'ref.fa', '-o', 'out']), 'torch' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "0 False\n"
