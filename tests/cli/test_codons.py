import random
import re
from pathlib import Path

import numpy as np
import pytest
from Bio.Data.CodonTable import unambiguous_dna_by_id
from Bio.Seq import Seq
from hypothesis import given, settings
from hypothesis import strategies as st

from betaalign_plugin.aligner import Aligner
from betaalign_plugin.alignment import Record
from betaalign_plugin.engines.codon_states import CodonStates
from betaalign_plugin.engines.engine import Request
from betaalign_plugin.errors import InputError
from betaalign_plugin.options import AlignOptions
from betaalign_plugin.prepare.codons import Genes, GeneticCode
from betaalign_plugin.prepare.direction import reverse_complement

START, END = "ATGGCTAAAGTTCCGGAACGTTGGCATGACACC", "TTCAACGGTCAGTACATCCCAGCGAGCTGTGAT"
SENSE = unambiguous_dna_by_id[1].forward_table


def fasta(*sequences):
    return "".join(f">s{number}\n{letters}\n" for number, letters in enumerate(sequences))


def genes(rows, length):
    """Each differs from an earlier one in a few codons."""
    rng, codons = random.Random(1), list(SENSE)
    family = [rng.choices(codons, k=length)]
    while len(family) < rows:
        changed = (rng.choices([codon, rng.choice(codons), ""], [90, 8, 2])[0] for codon in rng.choice(family))
        family.append(list(filter(None, changed)))
    return ["".join(gene) + "TAA" for gene in family]


def assert_whole_codons(rows):
    assert all(row[start : start + 3].count("-") in (0, 3) for row in rows for start in range(0, len(row), 3))


def test_gaps_are_whole_codons_and_final_stops_share_the_last(betaalign, write):
    path = write("in.fa", fasta(f"{START}CTG{END}TAA", f"{START}{END}GGGtga", f"{START}CTG{END}"))
    done = betaalign("align", path, "--codon", "--confidence", "c.tsv", "--ensemble", "e.efa", "--samples", 2)
    assert done.out == fasta(f"{START}CTG{END}---TAA", f"{START}---{END}GGGtga", f"{START}CTG{END}------")
    confidence = np.loadtxt("c.tsv", skiprows=1)[:, 1].reshape(-1, 3)
    assert len(confidence) == 25 and (confidence == confidence[:, :1]).all()
    assert Path("e.efa").read_text().replace("-", "") == "".join(f"<sample.{i}\n{path.read_text()}" for i in (1, 2))


@pytest.mark.parametrize(("left", "run"), [("GCT", "GCT---"), ("GCA", "---GCA")])
def test_synonymous_codons_place_a_gap_in_a_run_of_one_amino_acid(betaalign, write, left, run):
    done = betaalign("align", write("in.fa", fasta(f"{START}GCTGCA{END}", f"{START}{left}{END}")), "--codon")
    assert done.out.split()[3] == f"{START}{run}{END}"


def test_synonymous_codons_are_left_out_where_they_agree_by_chance_alone():
    rng, code, family = random.Random(0), GeneticCode.numbered(1), genes(6, 150)
    shuffled = [
        "".join(rng.choice([codon for codon in SENSE if SENSE[codon] == residue]) for residue in protein)
        for protein in (Seq(gene).translate(to_stop=True) for gene in family)
    ]
    aligner, verdicts = Aligner(AlignOptions(codon=True, genetic_code=1)), []
    for letters in (family, shuffled):
        taken = aligner.intake([Record(str(row), gene) for row, gene in enumerate(letters)], print)
        verdicts.append(CodonStates(code).are_telling(taken.genes.codons, aligner.engine.segmenter(taken).decoder))
    assert verdicts == [True, False]


def test_case_uracil_and_gaps_do_not_change_the_columns(betaalign, write):
    text = fasta(*genes(5, 40))
    clean = betaalign("align", write("in.fa", text), "--codon").out
    for change in (str.lower, lambda text: text.replace("T", "U")):
        assert betaalign("align", write("in.fa", change(text)), "--codon").out == change(clean)
    assert betaalign("align", write("in.fa", text.replace("GC", "G-C")), "--codon").out == clean


def test_an_ambiguous_codon_has_the_meaning_that_its_readings_share():
    (protein,) = Genes.read([Record("a", "GCNYTRAAYNNNTANATHMGRTRA")], GeneticCode.numbered(1)).proteins
    assert protein.letters == "ALNXXIR"


@pytest.mark.parametrize("number", unambiguous_dna_by_id)
def test_every_genetic_code(number):
    table = unambiguous_dna_by_id[number]
    codons = list(table.forward_table)
    records = [
        Record("a", "".join(codons) + table.stop_codons[0]),
        Record("b", "".join(codons[:9] + codons[12:]) + "AAA"),
    ]
    result = Aligner(AlignOptions(codon=True, genetic_code=number)).align(records)
    assert result.family.genes.proteins[0].letters == "".join(table.forward_table.values())
    assert list(result.alignment.rows())[1][:39] == "".join(codons[:9]) + "-" * 9 + codons[12]


@pytest.mark.parametrize(
    ("row", "faults", "warning"),
    [
        (f"{START}C-G{END}TAA", "frameshift at 35", "frameshifts, whose broken codons are padded with gaps"),
        (f"{START}tga{END}TAA", "inner stop at 34", "inner stops, which are aligned as unknown codons"),
        (f"--{START[2:]}CTG{END}TAA", "partial codon at 1", "partial first or last codons, which are padded with gaps"),
        (f"{START}CTG{END[:-1]}----", "partial codon at 67", "partial first or last codons"),
    ],
)
def test_a_fault_is_named_and_leaves_its_row_in_frame(betaalign, write, row, faults, warning):
    gene = f"{START}CTG{END}TAA"
    done = betaalign("align", write("in.fa", fasta(gene, row.replace("-", ""))), "--codon", "--scores", "s.tsv")
    assert done.out == fasta(gene, row)
    assert warning in done.err and done.err.endswith(f": record 2 ('s1') at {faults.split()[-1]}\n")
    assert [line.split("\t")[-1] for line in Path("s.tsv").read_text().splitlines()] == ["faults", "", faults]


def test_an_inserted_base_gets_a_codon_of_its_own(betaalign, write):
    done = betaalign("align", write("in.fa", fasta(START + END, f"{START}G{END}")), "--codon")
    assert done.out == fasta(f"{START}---{END}", f"{START}G--{END}")


def test_frameshifts_that_cancel_are_found_and_repeats_are_not_accused(betaalign, write):
    family = genes(4, 60)
    gene = START + END + START[3:]
    shifted = f"{START}{END[1:]}G{START[3:]}"
    done = betaalign(
        "align", write("in.fa", fasta(*(own[:-3] + gene for own in family[1:]), family[0][:-3] + shifted)), "--codon"
    )
    assert done.err.count("record") == 1 and "frameshifts" in done.err and "record 4 ('s3') at 21" in done.err
    repeats = [START + unit * 30 + END for unit in ("CAG", "CAG", "AGC", "GCA", "NNN", "NNN")]
    assert betaalign("align", write("in.fa", fasta(*repeats)), "--codon").err == ""


def test_the_genetic_code_says_what_stops(betaalign, write):
    path = write("in.fa", fasta(f"{START}TGA{END}AGA", f"{START}TGA{END}GGGTAA"))
    assert "at 34; most have an open frame in --genetic-code 2, 3, 4" in betaalign("align", path, "--codon").err
    assert betaalign("align", path, "--codon", "--genetic-code", 2).out.split()[1].endswith("---AGA")


def test_a_wrong_code_and_noncoding_input_are_refused(betaalign, write):
    mitochondrial = write("m.fa", fasta(*("TGA".join(re.findall(".{1,120}", gene)) for gene in genes(4, 200))))
    assert "most have an open frame in --genetic-code 3, 4, 5" in betaalign("align", mitochondrial, "--codon").refusal
    rng = random.Random(0)
    spacer = "".join(rng.choices("ACGT", k=900))
    refusal = betaalign("align", write("n.fa", fasta(spacer, spacer[7:], spacer[:800])), "--codon").refusal
    assert "not coding sequences of genetic code 1" in refusal and "only the coding part" in refusal


def test_a_reversed_gene_is_not_accused_of_frameshifts(betaalign, write):
    family = genes(4, 150)
    warnings = betaalign("align", write("in.fa", fasta(*family[1:], reverse_complement(family[0]))), "--codon").err
    assert "use --adjust-direction" in warnings and "frameshift" not in warnings


def test_incomplete_stops_and_other_starts_join_the_usual_ones(betaalign, write):
    rows = [f"{START}{END}GGGTAA", f"GTG{START[3:]}{END}---T--", f"ATT{START[3:]}{END}GGGTA-"]
    path = write("in.fa", fasta(*rows).replace("-", ""))
    done = betaalign("align", path, "--codon", "--genetic-code", 2)
    assert done.out == fasta(*rows) and "incomplete final stops" in done.err
    rows = [f"ATGGTC{END}", f"GTG---{END}", f"ATGGTT{END}"]
    assert betaalign("align", write("in.fa", fasta(*rows).replace("-", "")), "--codon").out == fasta(*rows)


def test_proteins_and_nucleotide_models_are_refused(betaalign, write):
    assert "the sequences are protein" in betaalign("align", write("p.fa", ">a\nMKLEFF\n"), "--codon").refusal
    refusal = betaalign("align", write("in.fa", fasta(START)), "--codon", "--model", "nucleotide").refusal
    assert "codons are aligned as protein" in refusal


@pytest.mark.parametrize(("rows", "length"), [(40, 30), (3, 400)])
def test_large_families_go_by_clades_and_segments_and_in_parts(betaalign, write, rows, length):
    family = genes(rows, length)
    path = write("in.fa", fasta(*family[:-1], reverse_complement(family[-1])))
    options = ["--codon", "--adjust-direction", "--segment-size", 100]
    whole = betaalign("align", path, *options, "--tree-out", "t.nwk").out
    assert betaalign("align", path, *options, "--tree", "t.nwk", "--threads", 2).out == whole
    assert betaalign("split", path, "-o", "job", "--parts", 3, *options, "--reversed-out", "r.txt").status == 0
    assert Path("r.txt").read_text() == f"s{rows - 1}\n"
    assert "--codon --genetic-code 1" in Path("job/plan/align").read_text()
    betaalign("align", "job", "-o", "parts", "--confidence", "parts", "--codon")
    for aligned in (whole, betaalign("join", "job", "parts").out):
        assert aligned.replace("-", "") == fasta(*family)
        assert_whole_codons(aligned.split()[1::2])
    assert_whole_codons(betaalign("join", "job", "parts", "--min-confidence", 0.9).out.split()[1::2])


def test_parts_keep_frameshifts_and_synonymous_differences(betaalign, write):
    path = write(
        "in.fa", fasta(f"{START}GCTGCA{END}", f"{START}GCA{END}", f"{START}GCT{END}", f"{START[1:]}GCTGA{END}")
    )
    whole = betaalign("align", path, "--codon")
    assert betaalign("split", path, "-o", "job", "--codon").err.startswith(whole.err) and "frameshift" in whole.err
    betaalign("align", "job", "-o", "parts", "--codon")
    assert betaalign("join", "job", "parts").out == whole.out


_PIECES = ["ATG", "gcu", "GCA", "NNN", "TAR", "AAY", "CCC", "T", "TA", START, END, END[1:], "CAG" * 12]


@settings(max_examples=80, deadline=None, derandomize=True)
@given(st.lists(st.lists(st.sampled_from(_PIECES), max_size=7), max_size=4), st.sampled_from([1, 2, 27]))
def test_any_input_gives_a_valid_alignment_or_a_clear_error(family, code):
    records = [Record(str(row), "".join(pieces)) for row, pieces in enumerate(family)]
    aligner = Aligner(AlignOptions(codon=True, genetic_code=code, samples=2))
    try:
        result = aligner.align(records, Request(keep_tree=True))
    except InputError as error:
        assert "record" in str(error)
        return
    alignment, found = result.alignment, result.family.genes
    assert [row.replace("-", "") for row in alignment.rows()] == [record.letters for record in records]
    assert len(alignment.confidence) == alignment.layout.width
    assert alignment.layout.present().reshape(len(records), -1, 3).any(axis=(0, 2)).all()
    assert_whole_codons(row for row, faults in zip(alignment.rows(), found.faults, strict=True) if not faults)
