import random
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
    ("letters", "cause"),
    [
        (f"{START}C{END}", "has a frameshift or a partial codon (67 letters)"),
        (f"{START}tga{END}", "has an inner stop, tga at position 34"),
        (f"{START}TAATAG{END}TTAGGG", "TAA at position 34, the first of 2"),
        (f"{START}TAATAA"[:-1], "(38 letters)"),
        (reverse_complement(f"{START}TTACTA{END}"), "reversed against the other records: record 2 ('s1'); use"),
    ],
)
def test_a_broken_reading_frame_is_named(betaalign, write, letters, cause):
    refusal = betaalign("align", write("in.fa", fasta(START + END, letters)), "--codon").refusal
    assert "in.fa: " in refusal and "record 2 ('s1') " in refusal and cause in refusal


def test_frameshifts_that_cancel_get_a_warning_and_repeats_get_none(betaalign, write):
    gene, shifted = START + END + START[3:], f"{START}{END[1:]}G{START[3:]}"
    done = betaalign("align", write("in.fa", fasta(gene, gene, shifted, gene)), "--codon")
    assert done.status == 0 and done.err.endswith("in another frame: record 3 ('s2') near position 36\n")
    repeats = [START + unit * 30 + END for unit in ("CAG", "CAG", "AGC", "GCA", "NNN", "NNN")]
    assert betaalign("align", write("in.fa", fasta(*repeats)), "--codon").err == ""


def test_the_genetic_code_says_what_stops(betaalign, write):
    path = write("in.fa", fasta(f"{START}TGA{END}AGA", f"{START}TGA{END}GGGTAA"))
    assert "genetic code 1" in betaalign("align", path, "--codon").refusal
    assert betaalign("align", path, "--codon", "--genetic-code", 2).out.split()[1].endswith("---AGA")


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
    assert "--alphabet protein" in Path("job/plan/align").read_text()
    betaalign("align", "job", "-o", "parts", "--confidence", "parts")
    for aligned in (whole, betaalign("join", "job", "parts").out):
        assert aligned.replace("-", "") == fasta(*family)
        assert_whole_codons(aligned.split()[1::2])
    assert_whole_codons(betaalign("join", "job", "parts", "--min-confidence", 0.9).out.split()[1::2])


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    st.lists(st.lists(st.sampled_from(["ATG", "gcu", "GCA", "NNN", "TAR", "AAY", "CCC", "T"]), max_size=6), max_size=4)
)
def test_any_input_gives_whole_codons_or_a_clear_error(family):
    records = [Record(str(row), "".join(codons)) for row, codons in enumerate(family)]
    try:
        alignment = (
            Aligner(AlignOptions(codon=True, genetic_code=1, samples=2))
            .align(records, Request(keep_tree=True))
            .alignment
        )
    except InputError as error:
        assert "record" in str(error)
        return
    assert [row.replace("-", "") for row in alignment.rows()] == [record.letters for record in records]
    assert len(alignment.confidence) == alignment.layout.width and alignment.layout.present().any(axis=0).all()
    assert_whole_codons(alignment.rows())
