"""Any input to add, merge and refine gives a valid alignment or a clear error."""

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import betaalign_plugin
from betaalign_plugin.errors import InputError
from tests.sequences import AMINO_ACIDS, drawn, gene, has_columns, letters_of, quietly, records, turned

quick = settings(
    max_examples=35, derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
GENE, PROTEIN = gene(40), drawn(60, 0, AMINO_ACIDS)
OF_GENES = [GENE, GENE[:60], GENE[60:].lower(), GENE[31:50], turned(GENE), drawn(90, 1), "N" * 30, "N", "TAA", "RY"]
OF_PROTEINS = [PROTEIN, PROTEIN[:30], PROTEIN[30:].lower(), drawn(40, 1, AMINO_ACIDS), "X" * 30, "W", "*", "BZ"]
KINDS = st.sampled_from([(OF_GENES, {}), (OF_GENES, {"codon": True}), (OF_PROTEINS, {"alphabet": "protein"})])


def sequences(pieces):
    return st.lists(st.lists(st.sampled_from(pieces), max_size=3).map("".join), min_size=1, max_size=4)


def alignments(pieces):
    return sequences([*pieces, "-", "---"]).map(
        lambda rows: [row.ljust(3 + max(map(len, rows)) // 3 * 3, "-") for row in rows]
    )


def rows_or_none(function, *arguments, **options):
    try:
        rows = quietly(function, *map(records, arguments), **options)
    except InputError as error:
        assert len(str(error).splitlines()) == 1 and " --" not in str(error)
        return None
    assert len(set(map(len, rows))) == 1
    return rows


@quick
@given(KINDS, st.data())
def test_add(kind, data):
    new, reference = data.draw(sequences(kind[0])), data.draw(alignments(kind[0]))
    if rows := rows_or_none(betaalign_plugin.add, new, reference, **kind[1]):
        assert has_columns(rows[: len(reference)], reference) and letters_of(rows[len(reference) :]) == new


@quick
@given(KINDS, st.data())
def test_merge(kind, data):
    parts = data.draw(st.lists(alignments(kind[0]), min_size=2, max_size=3))
    if rows := rows_or_none(betaalign_plugin.merge, *parts, **kind[1]):
        assert all(has_columns([rows.pop(0) for _ in part], part) for part in parts) and not rows


@quick
@given(KINDS, st.booleans(), st.data())
def test_refine(kind, keep_columns, data):
    old = data.draw(alignments(kind[0]))
    if rows := rows_or_none(betaalign_plugin.refine, old, keep_columns=keep_columns, **kind[1]):
        assert rows == old if keep_columns else letters_of(rows) == letters_of(old)
