import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from betaalign_plugin.alignment import Layout
from betaalign_plugin.alphabet import NUCLEOTIDE, PROTEIN
from betaalign_plugin.engines.draft import Draft
from betaalign_plugin.engines.joining import with_copies_joined
from betaalign_plugin.engines.model import load_model
from betaalign_plugin.engines.rows import Decoded, Row

START, END, INSERTED = "GATTACCGTAGCTAGGCA", "TGCATCGGATCCTTAGAC", "CTTGAACGGTACAT"


def joined(texts):
    layout = Layout.of(np.array([[letter != "-" for letter in text] for text in texts]))
    rows = [Row(NUCLEOTIDE.encode(text.replace("-", ""))) for text in texts]
    draft = Draft.of(range(len(rows)), Decoded.sure(layout))
    draft = with_copies_joined(draft, rows, load_model("nucleotide").substitution)
    table = np.full((len(texts), draft.width), "-")
    for row, columns in draft.columns.items():
        table[row, columns] = list(texts[row].replace("-", ""))
    return ["".join(row) for row in table], draft.confidence


def test_groups_that_chose_other_places_for_one_insertion_are_joined():
    gap = "-" * (len(INSERTED) + 2)
    early, late, plain = (
        f"{START}AC{INSERTED}AC{gap}{END}",
        f"{START}{gap}AC{INSERTED}AC{END}",
        f"{START}{gap}AC{gap}{END}",
    )
    rows, confidence = joined([early] * 2 + [late] * 3 + [plain] * 10)
    assert rows == [f"{START}AC{INSERTED}AC{END}"] * 5 + [f"{START}AC{gap}{END}"] * 10
    assert confidence[: len(START)].min() == 1 and confidence[len(START) : -len(END)].max() < 0.9


def test_what_only_the_guests_have_gets_new_columns_that_they_share():
    short, long = INSERTED + "GGCATTCAGT", INSERTED + "AAA" + "GGCATTCAGT"
    texts = [short + "-" * len(long)] * 3 + ["-" * len(short) + long] * 2 + ["-" * len(short + long)] * 10
    rows, _ = joined([START + text + END for text in texts])
    assert rows[3] == rows[4] == START + long + END and rows[0] == f"{START}{INSERTED}---GGCATTCAGT{END}"


def test_unrelated_insertions_of_one_length_stay_apart():
    other, gap = "AGACCGTTCAGGCG", "-" * len(INSERTED)
    texts = [START + middle + END for middle in [INSERTED + gap] * 2 + [gap + other] * 2 + [gap + gap] * 10]
    assert joined(texts)[0] == texts


@pytest.mark.parametrize("alphabet", [NUCLEOTIDE, PROTEIN])
@pytest.mark.parametrize("seed", range(3))
def test_an_insertion_and_an_overhang_that_are_scattered_over_the_tree_meet(aligned, alphabet, seed):
    rng, states = np.random.default_rng(seed), np.array(list(alphabet.states))
    root, inserted, adapter = (rng.choice(states, size) for size in (200, 25, 30))
    family = [root]
    while len(family) < 60:
        parent = family.pop(rng.integers(len(family)))
        family += [np.where(rng.random(200) < 0.02, rng.choice(states, 200), parent) for _ in range(2)]
    family[::7] = [np.insert(row, 100, inserted) for row in family[::7]]
    family[::6] = [np.append(row, adapter) for row in family[::6]]
    columns = aligned(["".join(row) for row in family]).layout.columns
    assert len({tuple(own[106:119]) for own in columns[::7]}) == 1
    assert len({tuple(own[-25:]) for own in columns[::6]}) == 1


def test_a_long_stretch_that_two_rows_hold_apart_joins_the_rest(letters):
    stretch, gap = letters(700), "-" * 700
    rows, _ = joined([START + stretch + gap + END] * 2 + [START + gap + stretch + END] * 10)
    assert rows == [START + stretch + END] * 12


def test_two_exons_change_places_once_a_row_has_both(letters):
    first, second, gap = letters(80), letters(90), "-" * 80
    texts = [gap + second + gap] * 5 + [gap + "-" * 90 + first] * 4 + [first + second + gap] * 2
    rows, _ = joined([START + text + END for text in texts])
    assert rows[5].index(first[:70]) == rows[-1].index(first[:70]) < rows[0].index(second[10:80])
    assert rows[0].index(second[10:80]) == rows[-1].index(second[10:80])


@given(st.data())
@settings(derandomize=True, deadline=None, database=None, max_examples=60)
def test_any_blocks_in_any_places_stay_a_valid_alignment(data):
    rng = np.random.default_rng(0)
    blocks = ["".join(rng.choice(list("ACGT"), size)) for size in (5, 12, 40, 60, 70)]
    order = data.draw(st.lists(st.sampled_from(blocks), min_size=2, max_size=8))
    held = data.draw(st.lists(st.sets(st.integers(0, len(order) - 1), min_size=1), min_size=2, max_size=12))
    places = sorted(set().union(*held))
    texts = ["".join(order[place] if place in own else "-" * len(order[place]) for place in places) for own in held]
    rows, confidence = joined(texts)
    assert [row.replace("-", "") for row in rows] == [text.replace("-", "") for text in texts]
    assert all(set(column) != {"-"} for column in zip(*rows, strict=True)) and confidence.min() > 0
