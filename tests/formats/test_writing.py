import io
import random
import re
import shutil
import string
import subprocess
from itertools import islice, product
from pathlib import Path

import numpy as np
import pytest
from Bio import Align, AlignIO, Phylo

from betaalign_plugin.alignment import Alignment
from betaalign_plugin.alphabet import NUCLEOTIDE, PROTEIN
from betaalign_plugin.formats import Format, read_alignment, write_alignment

NAMES = ["Homo_sapiens_1", "Homo_sapiens_2", "sp|P1|x", "a-b.1/3-9"]
NEXUS_NAMES = ["Homo_sapiens_1", "Homo_sapiens_2", "3", "1.2.b"]
DNA = [row * 7 for row in ("ACGT--ACGTac", "ACGTTTACGAAC", "ACCT--AC--AC", "TCGT--NCRTAC")]
RNA = [row.translate(str.maketrans("TNR", "UAG")) for row in DNA]
PROTEINS = [row * 7 for row in ("MKVL--EFGHik", "MKVLPQEFGAIK", "MRVL--EF--IK", "WKVL--XFDHIK")]
BIOPYTHON_NAMES = {Format.PHYLIP: "phylip-relaxed", Format.A2M: "fasta"}


def written(format, headers=NAMES, rows=DNA, alphabet=NUCLEOTIDE, warnings=None, codons=False):
    plain = Alignment.from_rows(headers, rows)
    pairs = np.linspace(0, 1, len(rows[0]))
    certainty = [np.sqrt(pairs[own], dtype=np.float32) for own in plain.layout.columns]
    alignment = Alignment(plain.records, plain.layout, pairs / 2, certainty)
    stream = io.StringIO()
    write_alignment(stream, alignment, format, alphabet, ([] if warnings is None else warnings).append, codons)
    return stream.getvalue()


def run(*command):
    if not shutil.which(command[0]):
        pytest.skip(f"{command[0]} is not installed")
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.parametrize("format", [format for format in Format if format is not Format.A2M])
@pytest.mark.parametrize(("rows", "alphabet"), [(DNA, NUCLEOTIDE), (RNA, NUCLEOTIDE), (PROTEINS, PROTEIN)])
def test_biopython_and_we_read_each_format_back(write, format, rows, alphabet):
    warnings, names = [], NEXUS_NAMES if format is Format.NEXUS else NAMES
    path = write("out", written(format, names, rows, alphabet, warnings=warnings))
    theirs, ours = AlignIO.read(path, BIOPYTHON_NAMES.get(format, format.value)), read_alignment(path)
    assert [(record.id, str(record.seq)) for record in theirs] == list(zip(names, rows, strict=True))
    assert ([record.header for record in ours.records], list(ours.rows())) == (names, rows)
    assert not warnings


@pytest.mark.parametrize("format", [Format.CLUSTAL, Format.STOCKHOLM, Format.NEXUS, Format.A2M])
def test_the_newer_biopython_readers_agree(format):
    assert Align.read(io.StringIO(written(format)), format.value).shape == (4, 84)


def test_a2m_marks_sparse_columns_as_insertions():
    text = written(Format.A2M, ["a one", "b", "c"], ["mk-l-", "MKVL*", "M--L-"], PROTEIN)
    assert text == ">a one\nMK.L.\n>b\nMKvLx\n>c\nM-.L.\n"


def test_stockholm_carries_confidence_and_descriptions():
    text = written(Format.STOCKHOLM, ["a the first", "b"], ["ACGTAC", "AC-TAC"])
    alignment = AlignIO.read(io.StringIO(text), "stockholm")
    assert alignment.column_annotations == {"posterior_probability": "03.79*"}
    assert alignment[1].letter_annotations == {"posterior_probability": "02.68*"}
    assert alignment[0].description == "the first"


@pytest.mark.parametrize(
    ("format", "names"),
    [
        (Format.CLUSTAL, ["a", "a_3", "a_2", "A", "unnamed", "_#x", "_MUSCLE", "it's_"]),
        (Format.PHYLIP, ["a", "a_3", "a_2", "A", "unnamed", "_#x", "_MUSCLE", "it_s_"]),
        (Format.STOCKHOLM, ["a", "a_3", "a_2", "A", "unnamed", "_#x", "_MUSCLE", "it's_"]),
        (Format.NEXUS, ["a_one", "a__two__", "a_2", "A_ONE_2", "unnamed", "_x", "MUSCLE", "it_s_"]),
    ],
)
def test_names_that_must_change_stay_distinct_and_are_reported(format, names):
    headers, warnings = ["a one", "a [two];", "a_2", "A ONE", "", "#x", "MUSCLE", "it's\udce9"], []
    text = written(format, headers, DNA * 2, warnings=warnings)
    assert [record.id for record in AlignIO.read(io.StringIO(text), BIOPYTHON_NAMES.get(format, format.value))] == names
    assert len(warnings) == 1
    assert "'' -> 'unnamed'" in warnings[0]


@pytest.mark.parametrize(
    ("name", "format"),
    [("x.aln", "fasta"), ("x", "fasta"), ("x.gz", "fasta"), ("x.STO", "stockholm"), ("x.nex.phy.gz", "phylip")],
)
def test_the_extension_picks_the_format(name, format):
    assert Format.of(Path(name)) == format


@pytest.mark.parametrize(
    ("format", "name"),
    [(Format.FASTA, "afa"), (Format.A2M, "a2m"), (Format.CLUSTAL, "clustal"), (Format.STOCKHOLM, "stockholm")],
)
def test_hmmer_reads(write, format, name):
    path = write("in", written(format, NAMES, PROTEINS, PROTEIN))
    run("hmmbuild", "--cpu", "0", "--amino", "--informat", name, "-O", "seen.sto", "out.hmm", path)
    seen = {record.id: str(record.seq).upper().replace("-", "") for record in AlignIO.read("seen.sto", "stockholm")}
    assert seen == {name: row.upper().replace("-", "") for name, row in zip(NAMES, PROTEINS, strict=True)}


@pytest.mark.parametrize("format", [Format.FASTA, Format.PHYLIP])
@pytest.mark.parametrize("repeats", [1, 100])
def test_fasttree_reads(write, format, repeats):
    path = write("in", written(format, rows=[row * repeats for row in DNA]))
    tree = Phylo.read(io.StringIO(run("FastTree", "-nt", "-noml", "-nosupport", path)), "newick")
    assert {leaf.name for leaf in tree.get_terminals()} == set(NAMES)


@pytest.mark.parametrize("format", [Format.FASTA, Format.PHYLIP, Format.NEXUS, Format.CLUSTAL])
@pytest.mark.parametrize(
    ("rows", "alphabet", "model"),
    [
        (DNA, NUCLEOTIDE, "JC"),
        ([DNA[0].replace("T", "U").replace("G", "X"), *DNA[1:]], NUCLEOTIDE, "JC"),
        (["UOJZ?*" + row[6:] for row in PROTEINS], PROTEIN, "LG"),
    ],
    ids=["dna", "dna with U and X", "protein"],
)
def test_iqtree_reads(write, format, rows, alphabet, model):
    path = write("in", written(format, NAMES, rows, alphabet))
    log = run("iqtree2", "-s", path, "-m", model, "-T", "1", "-n", "0", "-seed", "1")
    assert "4 sequences with 84 columns" in log


def test_wide_phylip_is_interleaved(write):
    rows = [row * 100 for row in DNA]
    path = write("out", written(Format.PHYLIP, rows=rows))
    assert [str(record.seq) for record in AlignIO.read(path, "phylip-relaxed")] == rows
    assert list(read_alignment(path).rows()) == rows


@pytest.mark.parametrize(
    ("format", "alphabet", "row", "expected"),
    [
        (Format.NEXUS, PROTEIN, "MuJB-Zo*?", "MxXX-XxX?"),
        (Format.NEXUS, NUCLEOTIDE, "ATu-Ix?", "ATt-NN?"),
        (Format.PHYLIP, PROTEIN, "MuJB-Zo*?", "MxXX-Xx*?"),
        (Format.PHYLIP, NUCLEOTIDE, "ATu-Ix?", "ATu-Nn?"),
        (Format.A2M, PROTEIN, "MuJB-Zo*?", "MUJB-ZXXX"),
        (Format.A2M, NUCLEOTIDE, "ATu-Ix?", "ATU-IXN"),
    ],
)
def test_refused_letters_are_replaced_and_reported(write, format, alphabet, row, expected):
    warnings, plain = [], "A" * len(row)
    text = written(format, ["a", "b"], [plain, row], alphabet, warnings)
    assert list(read_alignment(write("out", text)).rows()) == [plain, expected]
    assert warnings[0].endswith("stands in its place in record 2 ('b')")
    assert written(Format.FASTA, ["a", "b"], [plain, row], alphabet) == f">a\n{plain}\n>b\n{row}\n"


AWKWARD_NAMES = [
    "NM_000.1 Genus species kinase (abc1), mRNA",
    "sp|P1|A_B It's a kinase OS=Homo sapiens " + "x" * 300,
    "NC_000.1:100-280(+)",
    "NC_000.1:100-280(-)",
    *("-1-2", "1.2.3e", "", "caf\u00e9" * 30, "long" * 80 + "1", "long" * 80 + "2", string.punctuation),
]
EVERY_LETTER = {
    "dna": (NUCLEOTIDE, "ACGTRYSWKMBDHVNXI?Uacgtxi-CC"),
    "rna": (NUCLEOTIDE, "ACGURYSWKMBDHVNXI?acguxi-CCC"),
    "plain rna": (NUCLEOTIDE, "ACGUacgu?-CC"),
    "protein": (PROTEIN, string.ascii_uppercase + "?-bjouz*"),
}


def awkward(format, kind, width=60, codons=False):
    """Rows that differ, the first of which has every letter."""
    (alphabet, letters), rng = EVERY_LETTER[kind], random.Random(0)
    states = "ACG" if alphabet is NUCLEOTIDE else alphabet.states
    root = [*"ATG", *rng.choices(states, k=width - 3)]
    rows = ["".join(rng.choice(states) if rng.random() < 0.2 else own for own in root) for _ in AWKWARD_NAMES]
    rows[0] = letters + rows[0][len(letters) :]
    return written(format, AWKWARD_NAMES, rows, alphabet, codons=codons)


def read_by_biopython_and_us(path, format, width):
    theirs = AlignIO.read(path, BIOPYTHON_NAMES.get(format, format.value))
    assert (len({record.id for record in theirs}), theirs.get_alignment_length()) == (len(AWKWARD_NAMES), width)
    assert [str(record.seq) for record in theirs] == list(read_alignment(path).rows())


def read_by_mrbayes(path):
    log = run("mb", path)
    assert "Successfully read matrix" in log and "Error" not in log


@pytest.mark.parametrize("kind", EVERY_LETTER)
def test_mrbayes_and_iqtree_read_nexus(write, kind):
    path = write("in.nex", awkward(Format.NEXUS, kind))
    read_by_biopython_and_us(path, Format.NEXUS, 60)
    read_by_mrbayes(path)
    assert "11 sequences with 60 columns" in run("iqtree2", "-s", path, "--out-aln", "seen")


def test_nexus_that_is_wider_than_a_word_of_mrbayes(write):
    rows = [row * 1191 for row in DNA]
    path = write("in.nex", written(Format.NEXUS, rows=rows))
    assert [str(record.seq) for record in AlignIO.read(path, "nexus")] == rows == list(read_alignment(path).rows())
    read_by_mrbayes(path)
    assert "4 sequences with 100044 columns" in run("iqtree2", "-s", path, "--out-aln", "seen")


@pytest.mark.parametrize(
    ("kind", "width", "codons"),
    [("dna", 60, False), ("rna", 60, True), ("protein", 6000, False), ("dna", 6000, True), ("dna", 6000, False)],
)
def test_codeml_and_raxml_read_phylip(write, kind, width, codons):
    text = awkward(Format.PHYLIP, kind, width, codons)
    read_by_biopython_and_us(write("in.phy", text), Format.PHYLIP, width)
    model, seqtype = ("PROTCATLG", 2) if kind == "protein" else ("GTRCAT", 1)
    assert "can be read by RAxML" in run("raxmlHPC", "-f", "c", "-m", model, "-s", "in.phy", "-n", "check")
    read_by_codeml(write, seqtype)


def read_by_codeml(write, seqtype):
    fixed = "model = 0\nfix_omega = 1\nomega = 1\nfix_kappa = 1\nkappa = 2\nrunmode = -2\n"
    write("codeml.ctl", f"seqfile = in.phy\noutfile = out\nseqtype = {seqtype}\n{fixed}")
    assert "Enter" not in run("codeml")
    assert re.search(r"ns = +11\s", Path("out").read_text(errors="replace"))


def test_codeml_reads_blocks_with_the_mark_that_the_warning_names(write):
    rows = [codon + "GCACCG" * 1000 for codon in islice(map("".join, product("ACG", repeat=3)), len(AWKWARD_NAMES))]
    text = written(Format.PHYLIP, AWKWARD_NAMES, rows)
    assert "\n\n" in text
    write("in.phy", text.replace("\n", " I\n", 1))
    read_by_codeml(write, 1)


@pytest.mark.parametrize(
    ("ending", "codons", "lines", "program"),
    [
        ("taa---", False, 5, "too long for FastTree"),
        ("ATAAGG", False, 5, "too long for FastTree"),
        ("TAGGGG", True, 5, "too long for FastTree"),  # as in ciliates
        ("uag--G", False, 10, "for PAML"),
        ("G", False, 10, "for PAML"),
    ],
)
def test_wide_phylip_suits_codeml_if_it_is_codons_and_warns_of_the_other_program(ending, codons, lines, program):
    warnings = []
    text = written(Format.PHYLIP, rows=["ATG" * 2000 + ending] * 4, warnings=warnings, codons=codons)
    assert text.count("\n") == lines
    assert [program in warning for warning in warnings] == [True]


@pytest.mark.parametrize("kind", EVERY_LETTER)
def test_hmmbuild_reads_any_a2m(write, kind):
    path = write("in", awkward(Format.A2M, kind))
    run("hmmbuild", "--cpu", "0", "--amino" if kind == "protein" else "--dna", "--informat", "a2m", "out.hmm", path)
    assert "NSEQ  11" in Path("out.hmm").read_text()


def test_a2m_of_fragments_has_match_columns():
    assert written(Format.A2M, "abc", ["A--", "-C-", "--G"]) == ">a\nA--\n>b\n-C-\n>c\n--G\n"
