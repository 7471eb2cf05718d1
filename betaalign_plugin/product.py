"""What any command makes of one family, for the command line to write and for Python to return."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Self

from betaalign_plugin.alignment import AlignedRows
from betaalign_plugin.alignment.masking import Masked, WithoutDoubtfulResidues, confident_columns
from betaalign_plugin.alphabet import Alphabet
from betaalign_plugin.engines.engine import Result
from betaalign_plugin.engines.guide_tree import GuideTree
from betaalign_plugin.errors import Warn
from betaalign_plugin.prepare.codons import GeneticCode

Table = Callable[[], Iterable[Sequence[object]]]  # the titles, and then rows that start with a header


@dataclass(frozen=True, eq=False, kw_only=True)
class Product:
    alignment: AlignedRows
    alphabet: Alphabet
    code: GeneticCode | None = None  # if the rows are codons
    route: str = ""
    models: Sequence[str] = ()
    ensemble: Iterable[AlignedRows] = ()  # drawn as it is read, and only once
    reversed_rows: Sequence[int] = ()
    tree: GuideTree | None = None
    scores: Table = tuple
    insertions: Table = tuple
    losses: Sequence[str] = ()  # warnings of residues that are left out

    @classmethod
    def of(cls, result: Result) -> Self:
        return cls(
            alignment=result.alignment,
            alphabet=result.family.alphabet,
            code=result.family.genes.code if result.family.genes else None,
            route=result.route,
            models=result.models,
            ensemble=result.ensemble,
            reversed_rows=result.family.reversed_rows,
            tree=result.tree,
            scores=partial(_scores, result),
        )

    def masked(self, least_pairs: float | None, least_residues: float | None, warn: Warn) -> AlignedRows:
        alignment = self.alignment
        if least_residues is not None:
            alignment = WithoutDoubtfulResidues(
                alignment, least_residues, self.alphabet, self.code.translated if self.code else None
            )
        if least_pairs is not None:
            alignment = Masked(alignment, confident_columns(self.alignment, least_pairs, warn, bool(self.code)))
        return alignment


def _scores(result: Result) -> Iterator[Sequence[object]]:
    found, (records, genes) = result.relatedness, (result.family.records, result.family.genes)
    assert found
    title, *faults = [[text] for text in ["faults", *genes.faults_texts()]] if genes else [[]] * (1 + len(records))
    yield "name", "length", "bits", "related", "group", *title
    for record, bits, related, group, own in zip(records, found.bits, found.related, found.groups, faults, strict=True):
        score, number = "" if math.isnan(bits) else f"{bits:.1f}", "" if group < 0 else group + 1
        yield record.header, len(record.letters), score, "yes" if related else "no", number, *own
