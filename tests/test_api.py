import pytest
from Bio import SeqIO
from Bio.Align import MultipleSeqAlignment
from Bio.Seq import Seq
from Bio.SeqRecord import SeqRecord

import betaalign_plugin
from betaalign_plugin.errors import InputError, ModelError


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
        (records("ACGT"), {"threads": 0}, InputError, "threads must be"),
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
