"""Where `add` puts residues and gaps."""

import pytest
from Bio.SeqFeature import SeqFeature, SimpleLocation

import betaalign_plugin
from betaalign_plugin.alignment import blocks
from tests.sequences import (
    AMINO_ACIDS,
    BASES,
    codons_of,
    drawn,
    gaps_of,
    gene,
    has_columns,
    letters_of,
    mutated,
    quietly,
    records,
    turned,
)

GENOME = drawn(600)
PLAIN = [mutated(GENOME, 0.02, seed) for seed in range(4)]  # enough to fill a streamed frame


def add(new, *reference, **options):
    return quietly(betaalign_plugin.add, records(new), records(reference, "r"), **options)


def carriers(left, event, right, count):
    """Distinct genomes, which agree around the event."""
    return [
        mutated(left[:-12], 0.02, seed) + left[-12:] + event + right[:12] + mutated(right[12:], 0.02, seed)
        for seed in range(count)
    ]


def shared_insertions(first, second, reference):
    return sum(a != "-" and b != "-" and c == "-" for a, b, c in zip(first, second, reference, strict=True))


def test_a_peptide_is_a_reference():
    assert add(["KVLE", "AAMKVLEAGHWCC", "MKVEAGHW"], "MKVLEAGHW") == [
        "--MKVLEAGHW--",
        "---KVLE------",
        "AAMKVLEAGHWCC",
        "--MKV-EAGHW--",
    ]


def test_reads_and_spliced_copies_find_their_place_in_a_long_genome():
    genome = drawn(200_000)
    exons = f"{genome[1000:1300]}{genome[2500:2700]}{genome[5000:5300]}"
    _, whole, read, spliced = add([mutated(genome, 0.002), mutated(genome[150_000:150_150], 0.03), exons], genome)
    assert (len(whole), gaps_of(whole), gaps_of(read)) == (200_000, [], [(0, 150_000), (150_150, 49_850)])
    assert [length for _, length in gaps_of(spliced)] == [1000, 1200, 2300, 194_700]


def test_columns_letters_and_order_stay(either_way):
    reference = [f"--{GENOME[:40]}---{GENOME[40:]}-", f"--{GENOME[:30].lower()}{'-' * 13}{GENOME[40:]}-"]
    odd = [GENOME.lower(), GENOME.replace("T", "U"), "", "AC", GENOME, GENOME, turned(GENOME), "N" * 50]
    rows = add(PLAIN + odd, *reference)
    assert has_columns(rows[:2], reference)
    assert letters_of(rows[2:]) == PLAIN + odd
    assert rows[6].upper() == rows[7].replace("U", "T") == rows[10] == rows[11] == rows[0]


@pytest.mark.parametrize("change", [-1, 1])
@pytest.mark.parametrize(("unit", "copies"), [("A", 12), ("CA", 12), ("CTG", 8), (drawn(72, 1), 2)], ids=range(4))
def test_one_event_in_a_repeat_has_one_place(either_way, unit, copies, change):
    left, right = GENOME[:300], GENOME[300:]
    rows = add(carriers(left, unit * (copies + change), right, 10), left + unit * copies + right)
    (own,) = {tuple(gaps_of(row)) for row in rows[1:]}
    assert [length for _, length in [*own, *gaps_of(rows[0])]] == [len(unit)]


@pytest.mark.parametrize("first", [3, 4], ids=["one carrier in the frame", "none"])
@pytest.mark.parametrize("length", [3, 40])
@pytest.mark.parametrize("place", [0, 300, 600])
def test_later_carriers_of_an_insertion_share_its_columns(streaming, first, length, place):
    rows = add(PLAIN[:first] + carriers(GENOME[:place], drawn(length, 1), GENOME[place:], 6), GENOME)
    assert [gaps_of(row) for row in rows[-6:]] == [[]] * 6


def test_substitutions_at_its_edge_do_not_part_an_insertion_from_its_copies(streaming):
    left, middle, right = GENOME[:298], drawn(21, 1), GENOME[302:]
    first = [f"{mutated(left, 0.02, seed)}ACCA{right}" for seed in range(4)]
    usual, odd = carriers(f"{left}AC", f"GG{middle}TT", f"CA{right}", 3), f"{left}ACCA{middle}TTGG{right}"
    rows = add([*first, *usual, odd], f"{left}ACCA{right}")
    assert [gaps_of(row) for row in rows[-4:]] == [[]] * 4


def test_an_insertion_that_the_relatives_lack_finds_its_copies_just_after_another():
    left, insertion, right = GENOME[:300], drawn(25, 1), GENOME[300:]
    kin = [mutated(mutated(left[:-20], 0.08, 50), 0.005, seed) + GENOME[280:] for seed in range(4)]
    twice = f"{kin[0][:294]}TAG{left[294:]}{insertion}{right}"
    rows = add([*kin, *carriers(left, insertion, right, 2), twice], GENOME)
    assert shared_insertions(rows[-1], rows[-2], rows[0]) == 25


@pytest.mark.parametrize("letters", [BASES, AMINO_ACIDS])
@pytest.mark.parametrize("place", [0, 150, 300])
def test_only_related_insertions_share_columns(streaming, letters, place):
    reference, own, other = (drawn(length, seed, letters) for seed, length in enumerate([300, 40, 40]))
    first = [mutated(reference, 0.02, seed, letters) for seed in range(4)]
    new = [reference[:place] + each + reference[place:] for each in (own, own[:20] + own[22:], other)]
    rows = add(first + new, reference)
    assert [shared_insertions(rows[5], row, rows[0]) for row in rows[6:]] == [38, 0]


def test_unrelated_flanks_of_far_relatives_keep_apart():
    domain, flanks = drawn(200), [drawn(100 + 37 * seed, seed) for seed in range(1, 17)]
    rows = add([mutated(domain, 0.3, seed) + flank for seed, flank in enumerate(flanks)], domain)
    assert len(rows[0]) - len(domain) > 0.97 * sum(map(len, flanks))


def test_new_relatives_share_their_overhangs():
    rows = add([GENOME[:400], GENOME[30:450], GENOME[250:]], GENOME[100:350])
    assert [gaps_of(row) for row in rows[1:]] == [[(400, 200)], [(0, 30), (450, 150)], [(0, 250)]]


def test_too_many_insertions_are_packed_and_said_to_be(streaming, monkeypatch):
    monkeypatch.setattr(blocks, "_MOST_HELD", 30)
    new = PLAIN + [GENOME + drawn(20, seed) for seed in range(1, 5)]
    with pytest.warns(UserWarning, match="too many different insertions"):
        alignment = betaalign_plugin.add(records(new), records([GENOME], "r"))
    assert letters_of(str(row.seq) for row in alignment[1:]) == new
    assert alignment.column_annotations["confidence"][600:] == [0] * 20


@pytest.mark.parametrize("strand", [1, -1])
def test_gaps_keep_the_frame_of_a_gene_in_two_exons(either_way, strand):
    def genome(coding):
        bases = f"{GENOME[:50]}{coding[:100]}{GENOME[100:171]}{coding[100:]}{GENOME[200:250]}"
        return bases if strand == 1 else turned(bases)

    # Each repeat lets a deleted codon slide out of frame, either way.
    coding = gene(100)
    coding = f"{coding[:45]}GAAGAAGAAGAC{coding[57:180]}CCTGCTGCTGCA{coding[192:]}"
    exons = [(50, 150), (221, 421)] if strand == 1 else [(321, 421), (50, 250)]
    (reference,) = records([genome(coding)], "r")
    reference.features = [SeqFeature(SimpleLocation(*exons[0], strand) + SimpleLocation(*exons[1], strand), "CDS")]
    bases = genome(coding) if strand == 1 else turned(genome(coding))
    shortened = bases[:98] + bases[101:304] + bases[307:]
    new = [mutated(genome(coding), 0.01, seed) for seed in range(4)] + [shortened if strand == 1 else turned(shortened)]
    row = quietly(betaalign_plugin.add, records(new), reference)[-1][::strand]
    assert [codon for codon in codons_of(row[50:150] + row[221:421]) if "-" in codon] == ["---"] * 2


def test_features_count_the_bases_of_a_row_with_gaps():
    coding = f"{gene(30)[:45]}GAAGAAGAAGAC{gene(30, 1)[45:]}"
    (reference,) = records([f"-{coding}"], "r")
    reference.features = [SeqFeature(SimpleLocation(0, len(coding), 1), "CDS")]
    ((start, _),) = gaps_of(quietly(betaalign_plugin.add, records([coding[:48] + coding[51:]]), reference)[1][1:])
    assert start % 3 == 0
    reference.features = [SeqFeature(SimpleLocation(0, 999, 1), "CDS")]
    with pytest.warns(UserWarning, match="its features cannot be read"):
        betaalign_plugin.add(records([coding]), reference)


@pytest.mark.parametrize("length", [10, 100])
def test_runs_of_n_lie_over_the_columns_that_they_hide(either_way, length):
    run = "N" * length
    whole = [run + GENOME[length:], GENOME[:-length] + run, GENOME[:200] + run + GENOME[200 + length :], "N" * 600]
    rows = add([*PLAIN, *whole, GENOME[:400] + run + GENOME[409 + length :]], GENOME)
    assert rows[5:9] == whole
    assert [length for _, length in gaps_of(rows[9])] == [9]


@pytest.mark.parametrize("start", [0, 200, 500])
def test_runs_of_n_in_the_reference_take_residues(start):
    reference = GENOME[:start] + "N" * 100 + GENOME[start + 100 :]
    assert add([PLAIN[0], reference], reference, keep_length=True) == [reference, PLAIN[0], reference]


def test_an_unrelated_sequence_shares_no_column():
    reference, stranger = add([drawn(300, 1)], GENOME)
    assert all("-" in column for column in zip(reference, stranger, strict=True))


def test_genes_are_added_codon_by_codon(either_way):
    whole = gene(60)
    new = [whole, whole[:30] + whole[36:], f"{whole[:30]}TAG{whole[33:]}", whole[1:], whole[:100] + whole[101:]]
    rows = add([*new, f"{whole[:90]}TAA"], whole, codon=True)
    assert rows[:2] + rows[3:5] == [whole, whole, new[2], f"-{new[3]}"]
    assert [codon for codon in codons_of(rows[2]) if "-" in codon] == ["---"] * 2
    assert [length for _, length in gaps_of(rows[5])] == [1]
    assert rows[6] == f"{whole[:90]}{'-' * 87}TAA"
