import numpy as np
import pytest
from Bio import SeqIO
from Bio.Align import MultipleSeqAlignment
from Bio.Seq import Seq
from Bio.SeqRecord import SeqRecord

import betaalign_plugin
from betaalign_plugin.errors import InputError, ModelError
from tests.sequences import drawn, fasta, rows_of, turned


def records(*sequences):
    return [SeqRecord(Seq(letters), id=f"s{i}") for i, letters in enumerate(sequences)]


def test_the_result_is_the_command_lines(betaalign, write):
    path = write("in.fa", ">a first\nACGTTGCAAGCTTAGC\n>b\nACGTTG--CTTAGC\n>c\nacguugcaagcuuagcaa\n")
    alignment = betaalign_plugin.align(SeqIO.parse(path, "fasta"), seed=3)
    assert isinstance(alignment, MultipleSeqAlignment)
    assert format(alignment, "fasta") == betaalign("align", path, "--seed", 3).out
    assert len(alignment.column_annotations["confidence"]) == alignment.get_alignment_length()


def test_records_keep_their_annotations_and_are_left_alone():
    given = SeqRecord(Seq("MK-VLE"), "id", "name", "about", ["db:1"], annotations={"organism": "fly"})
    (row,) = betaalign_plugin.align([given])
    assert (row.seq, row.id, row.name, row.description, row.dbxrefs) == ("MKVLE", "id", "name", "about", ["db:1"])
    row.annotations.pop("organism")
    assert (given.seq, given.annotations) == ("MK-VLE", {"organism": "fly"})


def test_an_empty_record_warns():
    with pytest.warns(UserWarning, match="empty records"):
        assert betaalign_plugin.align(records("ACGT", ""))[1].seq == "----"


@pytest.mark.parametrize(
    ("given", "options", "error", "cause"),
    [
        ([], {}, InputError, "no record has any letters"),
        (records("AC%T"), {}, InputError, r"record 1 \('s0'\): '%' at position 3"),
        ([SeqRecord(Seq(None, 9))], {}, InputError, "not defined"),
        (["ACGT"], {}, TypeError, "SeqRecord"),
        (records("ACGT"), {"model": "protein"}, ModelError, "the sequences are nucleotide"),
        (records("ACGT"), {"alphabet": "latin"}, InputError, "`alphabet` must be"),
        (records("ACGT"), {"samples": 0}, InputError, "`samples` must be"),
        (records("ACGT"), {"segment_size": 2001}, InputError, "`segment_size` must be from 40 to 2,000"),
        (records("ACGT"), {"threads": 0}, InputError, "`threads` must be"),
        (records("ACGT"), {"min_confidence": 2}, InputError, "must be from 0 to 1"),
        (records("ACG"), {"genetic_code": 2}, InputError, "`genetic_code` needs `codon`"),
        (records("ACG"), {"codon": True, "genetic_code": 0}, InputError, "`genetic_code` must be one of 1, 2"),
    ],
)
def test_refusals(given, options, error, cause):
    with pytest.raises(error, match=cause):
        betaalign_plugin.align(given, **options)


def test_codons_direction_and_masking_are_the_command_lines(betaalign, write):
    gene = Seq("ATGGCTAAAGTTCCGGAACGTTGGCATGCTGCTGCTGACACCTTCAACGGTCAGTACTAA")
    given = records(gene, gene.reverse_complement(), gene.replace("GCTGCT", "GCT"))
    with pytest.warns(UserWarning, match=r"reverse-complemented: record 2 \('s1'\)"):
        alignment = betaalign_plugin.align(given, codon=True, adjust_direction=True, min_confidence=0.9)
    path = write("in.fa", "".join(f">{record.id}\n{record.seq}\n" for record in given))
    done = betaalign("align", path, "--codon", "--adjust-direction", "--min-confidence", 0.9, "--column-map", "map")
    assert [row.seq for row in alignment] == done.out.split()[1::2]
    assert (alignment.annotations["reversed"], given[1].seq) == ([1], gene.reverse_complement())
    assert alignment.column_annotations["original"] == [*range(1, 28), *range(37, 61)]


def test_biomarts_placeholder_is_no_protein():
    with pytest.warns(UserWarning) as caught:
        rows = betaalign_plugin.align(records("MKVLE", "Sequenceunavailable"))
    assert [str(row.seq) for row in rows] == ["MKVLE", "-----"]
    assert "BioMart's placeholder" in str(caught[0].message)


GENOME = drawn(120)
REFERENCE, NEW = [GENOME, f"{GENOME[:40]}---{GENOME[43:]}"], [f"{GENOME}TTGCA", GENOME[20:].rjust(125, "-")]


def test_add_merge_and_refine_are_the_command_lines(betaalign, write):
    write("a.fa", fasta(REFERENCE)), write("b.fa", fasta(NEW, "new"))
    reference, new = (list(SeqIO.parse(path, "fasta")) for path in ("a.fa", "b.fa"))
    for command, alignment in {
        "add b.fa --reference a.fa": betaalign_plugin.add(new, MultipleSeqAlignment(reference)),
        "merge a.fa b.fa": betaalign_plugin.merge(reference, new),
        "refine b.fa": betaalign_plugin.refine(new),
    }.items():
        assert [row.seq for row in alignment] == rows_of(betaalign(*command.split()).out)


def test_add_lists_insertions_and_gives_the_new_residues_a_confidence():
    reference, new = records(GENOME, NEW[0])
    with pytest.warns(UserWarning, match="`keep_length` left out 5 inserted residues") as caught:
        alignment = betaalign_plugin.add(new, reference, keep_length=True, residue_confidence=True)
    assert (caught[0].filename, alignment.annotations["insertions"]) == (__file__, [("s1", 120, "TTGCA")])
    assert [np.isnan(row.letter_annotations["confidence"]).sum() for row in alignment] == [120, 0]


def test_messages_name_keywords_and_leave_names_alone():
    new = SeqRecord(Seq(turned(GENOME)), "5' --codon")
    with pytest.warns(UserWarning, match=r"""\('5' --codon'\); use `adjust_direction`"""):
        betaalign_plugin.add(new, records(GENOME))
    with pytest.raises(InputError, match="the reference: the sequences are protein, but `codon` takes"):
        betaalign_plugin.add(new, records("MKVLEF"), codon=True)
    with pytest.raises(InputError, match="alignment 2 is protein; if both are proteins, use `alphabet` protein"):
        betaalign_plugin.merge(records(GENOME), records("MKVLEF"))


@pytest.mark.parametrize("keyword", ["rotate", "samples", "keeplength"])
def test_an_unknown_keyword_is_named_beside_the_known_ones(keyword):
    with pytest.raises(TypeError, match=f"^unexpected keyword argument '{keyword}'; the options are adjust_direction"):
        betaalign_plugin.add(records(GENOME), records(GENOME), **{keyword: 1})
