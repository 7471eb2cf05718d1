import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

from tests.sequences import STOPS, codons_of, fasta, gene, rows_of

# The gap may stand anywhere in the run of A.
DNA = ">a\nGTCGTTGCAAAAAAGCTTCGCGATC\n>b\nGTCGTTGCAAAAAGCTTCGCGATC\n>c\ngtcgttgcaaaaaagcttcgcgatc\n"


def table(path):
    return np.loadtxt(path, skiprows=1, ndmin=2)


def test_doubtful_columns_go_and_the_map_tells_which_stay(betaalign, write):
    whole = betaalign("align", write("in.fa", DNA), "--confidence", "whole.tsv", "--ensemble", "whole.efa").out
    options = ["--min-confidence", 0.9, "--confidence", "kept.tsv", "--ensemble", "kept.efa"]
    assert betaalign("align", "in.fa", "-o", "out.aln", *options).err == ""
    kept = np.flatnonzero(table("whole.tsv")[:, 2] >= 0.9)
    assert 0 < len(kept) < 25
    assert Path("out.aln.columns.tsv").read_text().startswith("column\toriginal\n")
    assert table("out.aln.columns.tsv").tolist() == [[new, old] for new, old in enumerate(kept + 1, 1)]
    assert Path("out.aln").read_text().split()[1::2] == ["".join(row[k] for k in kept) for row in whole.split()[1::2]]
    assert table("kept.tsv")[:, 1].tolist() == table("whole.tsv")[kept, 1].tolist()
    assert Path("kept.efa").read_text() == Path("whole.efa").read_text()


def test_where_the_map_goes(betaalign, write):
    write("in/a.fa", DNA)
    piped = betaalign("align", "in/a.fa", "--min-confidence", 0.9)
    assert "of 25 columns; --column-map PATH tells which" in piped.err
    assert betaalign("align", "in/a.fa", "--min-confidence", 0.9, "-o", "/dev/null").status == 0
    assert betaalign("align", "in/a.fa", "--min-confidence", 0.9, "-o", "a.aln", "--column-map", "map").err == ""
    assert betaalign("align", "in", "--min-confidence", 0.9, "-o", "out").status == 0
    assert sorted(map(str, Path().rglob("[!.]*"))) == [
        "a.aln",
        "in",
        "in/a.fa",
        "map",
        "out",
        "out/a.aln",
        "out/a.columns.tsv",
    ]
    assert (Path("out/a.aln").read_text(), Path("out/a.columns.tsv").read_text()) == (
        piped.out,
        Path("map").read_text(),
    )


def test_zero_drops_only_the_columns_without_a_pair(betaalign, write):
    assert betaalign("align", write("in.fa", DNA), "--min-confidence", 0) == betaalign("align", "in.fa")
    lone = write("lone.fa", ">a\nGTCGTTGCATGCTTCGCGATC\n>b\nGTCGTTGCAGCTTCGCGATC\n")
    assert betaalign("align", lone, "--min-confidence", 0).out.split()[1::2] == ["GTCGTTGCAGCTTCGCGATC"] * 2


def test_a_row_or_an_alignment_that_is_left_empty_is_named(betaalign, write):
    done = betaalign("align", write("in.fa", f"{DNA}>d\nA\n"), "--min-confidence", 0.7, "-o", "out.aln")
    assert "only gaps are left of record 4 ('d')" in done.err
    refusal = betaalign("align", write("few.fa", ">a\nAAAA\n>b\nAA\n"), "--min-confidence", 1, "-o", "few.aln").refusal
    assert "few.fa: no column has a confidence of 1 or more in its pairs; the highest is 0." in refusal
    assert not list(Path().glob("few.aln*"))


@pytest.fixture(params=["align new.fa", "add new.fa --reference a.fa", "merge a.fa a.fa", "refine a.fa"])
def masking_codons(request, betaalign, write):
    whole = gene(80)
    write("a.fa", fasta([whole, f"{whole[:90]}TGA{whole[93:]}", f"{whole[:100]}-{whole[101:]}"], "a"))
    write("new.fa", fasta([whole, whole[:130] + whole[131:], f"{whole[:60]}TAG{whole[63:]}", whole[1:200]]))
    return lambda *options: betaalign(*request.param.split(), "--codon", "--mask-residues", 0, *options)


def test_no_stop_or_broken_codon_is_left_in_any_row(masking_codons):
    rows = rows_of(masking_codons().out)
    assert rows[0] == f"{gene(80)[:-3]}NNN"
    assert not [codon for row in rows for codon in codons_of(row) if codon in STOPS or 0 < codon.count("-") < 3]


@pytest.mark.skipif(not shutil.which("codeml"), reason="needs PAML")
@pytest.mark.parametrize("masking_codons", ["add new.fa --reference a.fa"], indirect=True)
def test_codeml_reads_masked_codons_without_asking(masking_codons, write):
    masking_codons("-o", "genes.phy")
    settings = "seqtype = 1\nrunmode = -2\nmodel = 0\nNSsites = 0\nfix_kappa = 1\nkappa = 2\nfix_omega = 1\nomega = 1\n"
    write("codeml.ctl", f"seqfile = genes.phy\noutfile = result\nnoisy = 3\n{settings}")
    said = subprocess.run(["codeml"], stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=60).stdout
    assert "Press Enter" not in said and "dN/dS=" in Path("result").read_text()
