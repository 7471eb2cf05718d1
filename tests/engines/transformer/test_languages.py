from hypothesis import given, settings
from hypothesis import strategies as st

from betaalign_plugin.alphabet import NUCLEOTIDE, PROTEIN
from betaalign_plugin.engines.transformer.languages import Source, Target, dictionaries, is_valid
from betaalign_plugin.engines.transformer.segments import segments

quickly = settings(derandomize=True, deadline=None, max_examples=60)


@st.composite
def alignments(draw, most_rows=5):
    rows = draw(st.integers(2, most_rows))
    column = st.text("ACGT-", min_size=rows, max_size=rows).filter(lambda cells: cells.strip("-"))
    return list(map("".join, zip(*draw(st.lists(column, min_size=1, max_size=20)), strict=True)))


def test_the_papers_examples():
    assert " ".join(Source.CONCAT.write(["AAG", "ACGG"])) == "A A G | A C G G"
    assert " ".join(Source.CRISSCROSS.write(["AAG", "ACGG"])) == "A A A C G G - G"
    assert " ".join(Target.SPACES.write(["AA-G", "ACGG"])) == "A A A C - G G G"
    assert " ".join(Target.PAIRS.write(["AA-G", "ACGG"])) == "AA AC -G GG"


def test_the_papers_dictionary_sizes():
    def sizes(source, target, alphabet=NUCLEOTIDE):
        return tuple(map(len, dictionaries(source, target, alphabet.states)))

    assert sizes(Source.CONCAT, Target.SPACES) == (6, 6)
    assert sizes(Source.CRISSCROSS, Target.SPACES) == (5, 5)
    assert sizes(Source.CONCAT, Target.PAIRS) == (5, 24)
    assert sizes(Source.CONCAT, Target.PAIRS, PROTEIN) == (21, 440)


def test_the_papers_rules_of_validity():
    assert is_valid(["A-AG", "ACGG"], ["AAG", "ACGG"])
    assert not is_valid(["A-AG", "ACGC"], ["AAG", "ACGG"])
    assert not is_valid(Target.SPACES.read("AAAC-GGG-", 2), ["AAG", "ACGG"])
    assert not is_valid(["A-A", "ACG"], ["AAG", "ACGG"])


@quickly
@given(st.lists(st.text("ACGT", max_size=12), min_size=2, max_size=6), st.sampled_from(Source))
def test_sequences_come_back_from_their_sentence(sequences, source):
    assert source.read(source.write(sequences), len(sequences)) == sequences


@quickly
@given(alignments(), alignments(most_rows=2))
def test_alignments_come_back_from_their_sentence(rows, pair):
    assert Target.SPACES.read(Target.SPACES.write(rows), len(rows)) == rows
    assert Target.PAIRS.read(Target.PAIRS.write(pair), 2) == pair


def test_a_segment_ends_on_the_last_gap_free_column_that_fits():
    assert list(segments(["AC-GTA-", "ACTGTAC", "AC-G-AC"], 3)) == [
        # The third column has gaps, and the fourth would be a fourth letter of the second row.
        (["ACG", "ACT", "ACG"], ["AC", "AC", "AC"]),
        (["GTA", "TGT", "GAC"], ["-G", "TG", "-G"]),
        (["TA", "TAC", "AC"], ["TA-", "TAC", "-AC"]),
    ]


def test_a_gap_longer_than_a_segment_is_cut():
    assert [rows for _, rows in segments(["ACGTA", "----A"], 2)] == [["AC", "--"], ["GT", "--"], ["A", "A"]]


@quickly
@given(alignments(), st.integers(1, 8))
def test_segments_add_up_to_their_alignment(rows, size):
    examples = list(segments(rows, size))
    assert ["".join(parts) for parts in zip(*(part for _, part in examples), strict=True)] == rows
    for sequences, part in examples:
        assert max(map(len, sequences)) <= size
        assert all(letters.startswith(row.replace("-", "")) for letters, row in zip(sequences, part, strict=True))
