import random
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from betaalign_plugin.alphabet import NUCLEOTIDE
from betaalign_plugin.prepare.direction import find_directions, reverse_complement


def turned(text, rows):
    lines = text.split("\n")
    for row in rows:
        lines[2 * row + 1] = reverse_complement(lines[2 * row + 1])
    return "\n".join(lines)


def against(sequences, thorough=False):
    return find_directions([NUCLEOTIDE.encode(letters) for letters in sequences], thorough).against


def bases(length, seed):
    return "".join(random.Random(seed).choices("ACGT", k=length))


def test_reverse_complements_keep_case_rna_and_ambiguity():
    assert reverse_complement("AACgtRYSWKMBDHVNX?") == "?XNBDHVKMWSRYacGTT"
    assert reverse_complement("AAcgu") == "acgUU"


def test_reversed_records_are_turned_and_listed_under_their_names(betaalign, write, relatives):
    text = relatives(7, 80)
    clean = betaalign("align", write("clean.fa", text), "--adjust-direction", "--reversed-out", "none.txt")
    done = betaalign("align", write("in.fa", turned(text, [0, 4])), "--adjust-direction", "--reversed-out", "r.txt")
    assert (clean.err, done.out) == ("", clean.out)
    assert done.err == "betaalign: warning: in.fa: reverse-complemented: record 1 ('s0'), record 5 ('s4')\n"
    assert (Path("none.txt").read_text(), Path("r.txt").read_text()) == ("", "s0\ns4\n")


def test_without_the_option_they_are_kept_with_a_warning(betaalign, write, relatives):
    text = turned(relatives(5, 80), [2])
    done = betaalign("align", write("in.fa", text))
    assert done.out.replace("-", "") == text
    assert "record 3 ('s2'); use --adjust-direction" in done.err


def test_a_folder_may_hold_proteins(betaalign, write, relatives):
    write("in/dna.fa", turned(relatives(3, 80), [1]))
    write("in/protein.fa", ">a\nMKVLEAGIF\n>b\nMKVLEGIF\n")
    assert betaalign("align", "in", "-o", "out", "--adjust-direction", "--reversed-out", "out").status == 0
    assert [Path(f"out/{stem}.reversed.txt").read_text() for stem in ("dna", "protein")] == ["s1\n", ""]


def test_an_unrelated_record_is_left_and_named(betaalign, write, relatives):
    text = relatives(3, 80) + ">odd\nNNNNNNNN\n"
    done = betaalign("align", write("in.fa", text), "--adjust-direction")
    assert done.out.replace("-", "") == text and "no relative to tell the direction by: record 4 ('odd')" in done.err


@pytest.mark.parametrize("thorough", [False, True])
def test_the_first_record_breaks_a_tie(thorough):
    letters = bases(60, 0)
    assert against([letters, reverse_complement(letters)], thorough) == [1]


def test_unrelated_groups_each_follow_their_own_majority():
    first, second = bases(200, 1), bases(200, 2)
    assert against([first, first, first, reverse_complement(second), second, second]) == [3]


def test_hairpins_and_tails_raise_no_alarm():
    stems = [bases(40, seed) for seed in range(3)]
    hairpins = [stem + "GAAA" + reverse_complement(stem) for stem in (*stems, stems[0], stems[0][5:])]
    assert against(hairpins) == []
    imperfect = stems[0] + bases(24, 8) + reverse_complement(stems[0]).replace("AC", "GC")
    assert against([imperfect, imperfect, reverse_complement(imperfect)]) == []
    assert against([bases(50, 3) + "A" * 90, bases(50, 4) + "A" * 90, "T" * 90 + bases(50, 5)]) == []


def test_many_records_and_fragments_of_a_long_one(relatives):
    rows = range(0, 300, 3)
    family = turned(relatives(300, 100), rows).split()[1::2]
    assert set(against(family)) <= set(rows) and len(against(family)) > 90
    assert against(family, thorough=True) == list(rows)
    genome = bases(100_000, 6)
    reads = [genome[start : start + 1000] for start in range(0, len(genome), 2000)]
    assert against([*reads[:-1], reverse_complement(reads[-1]), genome]) == [len(reads) - 1]


def test_local_alignment_finds_what_words_miss():
    letters = bases(120, 7)
    remote = "".join(letter if place % 4 else reverse_complement(letter) for place, letter in enumerate(letters))
    family = [letters, letters, reverse_complement(remote)]
    assert (against(family), against(family, thorough=True)) == ([], [2])


@settings(max_examples=50, deadline=None, derandomize=True)
@given(st.lists(st.text("ACGTN", max_size=40), min_size=1, max_size=40), st.booleans())
def test_no_more_than_half_of_any_family_is_turned(sequences, thorough):
    assert 2 * len(against(sequences, thorough)) <= len(sequences)
