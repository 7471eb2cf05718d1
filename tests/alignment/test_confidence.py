"""Every command's confidences agree with each other, and with its masking."""

from pathlib import Path

import numpy as np
import pytest
from Bio import AlignIO

from betaalign_plugin.alignment.confidence import Tally
from tests.sequences import drawn, fasta, mutated, rows_of, table

GENOME = f"{drawn(40)}CAAAAAAAAG{drawn(40, 1)}"
FAMILY = [GENOME, mutated(GENOME, 0.1).lower(), mutated(GENOME, 0.1, 1)]
OTHERS = [GENOME[:43] + GENOME[45:] + "TT", (GENOME[:43] + GENOME[45:]).lower() + "--"]


@pytest.fixture(params=["align all.fa", "add b.fa --reference a.fa", "merge a.fa b.fa", "refine all.fa"])
def run(request, betaalign, write):
    write("a.fa", fasta(FAMILY, "a")), write("b.fa", fasta(OTHERS, "b"))
    write("all.fa", fasta(FAMILY, "a") + fasta(OTHERS, "b"))
    return lambda *options: betaalign(*request.param.split(), *options).out


def test_pairs_rise_with_the_mean_product_of_the_certainties():
    tally, columns, certainty = Tally(np.zeros(2)), np.array([0, 0, 0, 1]), np.float32([1, 0.8, 0.5, 0.3])
    tally.add(columns, certainty)
    _, pairs, occupancy = tally.of_columns(4)
    assert [*pairs, *occupancy] == pytest.approx([((0.8 + 0.5 + 0.4) / 3) ** 0.7, np.nan, 0.75, 0.25], nan_ok=True)
    assert tally.of_residues(columns, certainty) == pytest.approx([0.65, 0.6, 0.45, 0.3])


def test_the_tables_describe_the_rows_and_stockholm_has_them_in_tenths(run):
    run("-o", "out.sto", "--confidence", "columns", "--residue-confidence", "residues")
    alignment = AlignIO.read("out.sto", "stockholm")
    rows = {row.id: row for row in alignment}

    def is_shown(value, mark):
        return abs(float(value) - "0123456789*".index(mark) / 10) < 0.0501

    for line, mark in zip(table("columns"), alignment.column_annotations["posterior_probability"], strict=True):
        depth = len(alignment[:, int(line["column"]) - 1].replace("-", ""))
        assert float(line["occupancy"]) == pytest.approx(depth / 5)
        if depth > 1:
            assert float(line["confidence"]) <= float(line["pairs"]) and is_shown(line["pairs"], mark)
        else:
            assert (float(line["pairs"]), mark) == (0, ".")
    assert {"b0", "b1"} <= {line["name"] for line in table("residues")}
    for line in table("residues"):
        row, column = rows[line["name"]], int(line["column"]) - 1
        assert (row[column], len(row.seq[: column + 1].replace("-", ""))) == (line["residue"], int(line["position"]))
        assert is_shown(line["confidence"], row.letter_annotations["posterior_probability"][column])


def test_masking_goes_by_the_tables(run):
    whole = rows_of(run("--confidence", "columns", "--residue-confidence", "residues"))
    values = sorted({float(line["confidence"]) for line in table("residues")})
    least = values[len(values) // 2]
    rows = dict(zip(["a0", "a1", "a2", "b0", "b1"], map(list, whole), strict=True))
    for line in table("residues"):
        if float(line["confidence"]) < least:
            rows[line["name"]][int(line["column"]) - 1] = "n" if line["residue"].islower() else "N"
    hidden = list(map("".join, rows.values()))
    assert rows_of(run("--mask-residues", least)) == hidden != whole

    kept = [at for at, line in enumerate(table("columns")) if float(line["pairs"]) >= least]
    run("--mask-residues", least, "--min-confidence", least, "-o", "out.fa")
    assert rows_of(Path("out.fa").read_text()) == ["".join(row[at] for at in kept) for row in hidden]
    assert [int(line["original"]) - 1 for line in table("out.fa.columns.tsv")] == kept
