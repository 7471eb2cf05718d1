from pathlib import Path

import numpy as np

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
