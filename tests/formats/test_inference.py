import pytest

from betaalign_plugin.alignment import Record
from betaalign_plugin.alphabet import NUCLEOTIDE, PROTEIN
from betaalign_plugin.errors import InputError
from betaalign_plugin.formats import infer_alphabet

DNA = "ACGTTGCAAG" * 5
PEPTIDE = "MKVLEAGIFQPLSDWKHNRY" * 2


def infer(*sequences):
    return infer_alphabet([Record(f"s{number}", letters) for number, letters in enumerate(sequences, 1)])


@pytest.mark.parametrize(
    ("sequences", "alphabet"),
    [
        ([DNA, DNA.lower().replace("t", "u")], NUCLEOTIDE),
        (["RYSWKMBDHVN" * 5, "ACGTNNNNXX??"], NUCLEOTIDE),
        (["GAT", DNA, ""], NUCLEOTIDE),
        (["GGIGARGCIYTIGGIAA", "ggigaygc"], NUCLEOTIDE),
        ([DNA, "ATTTCCGTAGTTIIIIACGTCT"], NUCLEOTIDE),
        (["MKIWVH", "MKIRVH"], PROTEIN),
        (["GAT", PEPTIDE, ""], PROTEIN),
        ([PEPTIDE + "UOBZJX?*", PEPTIDE.lower()], PROTEIN),
        ([DNA[:49] + "E"] * 2, PROTEIN),
        ([DNA[:48] + "EL", DNA], PROTEIN),
        ([PEPTIDE, "GAGAGS" * 10, "X" * 50], PROTEIN),
    ],
)
def test_the_whole_file_decides(sequences, alphabet):
    assert infer(*sequences) is alphabet


@pytest.mark.parametrize(
    ("sequences", "cause"),
    [
        ([DNA, DNA + "E"], r"record 2 \('s2'\): 'E' at position 51 is not a nucleotide letter"),
        (["ATGAAA*", "ATGAAG*"], r"'\*' at position 7 is not a nucleotide letter"),
        ([PEPTIDE, DNA], r"mixed: record 1 \('s1'\) is protein and record 2 \('s2'\) is nucleotide"),
        ([PEPTIDE, PEPTIDE, "acguugcaagcuagc"], r"record 3 \('s3'\) is nucleotide"),
        ([DNA * 20, PEPTIDE], r"mixed: record 2 \('s2'\) is protein and record 1 \('s1'\) is nucleotide"),
    ],
)
def test_slips_and_mixtures_are_named(sequences, cause):
    with pytest.raises(InputError, match=cause):
        infer(*sequences)
