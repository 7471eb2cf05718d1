"""Align, add, merge and refine, on rows that are numbered through all inputs, as MAFFT numbers them."""

from collections.abc import Container, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from betaalign_plugin.aligner import Aligner
from betaalign_plugin.alignment import AlignedRows, Alignment, Layout, Record, held, named_rows, without_gaps
from betaalign_plugin.alignment.reference import DASH, Reference
from betaalign_plugin.alphabet import NUCLEOTIDE, Alphabet
from betaalign_plugin.cli.stand_ins.letters import Restored, alignable
from betaalign_plugin.engines.engine import Request, Result
from betaalign_plugin.errors import InputError, Warn, ignore, located
from betaalign_plugin.formats.letters import Row
from betaalign_plugin.formats.reference import letter_table
from betaalign_plugin.options import AlignOptions
from betaalign_plugin.parallel import Work
from betaalign_plugin.prepare.direction import find_directions, reverse_complement
from betaalign_plugin.prepare.intake import LIMITS

Parts = Mapping[str, Sequence[int]]  # the rows of each given alignment, by a name for messages
_REVERSED = "_R_"


class Operations:
    """Each imports only what it needs: a pipeline may start thousands of processes that only align."""

    def __init__(
        self, rows: Sequence[Row], alphabet: Alphabet, warn: Warn, *, threads: int, any_letter: bool, turns: bool
    ) -> None:
        self._given, self._rows = rows, alignable(rows, alphabet) if any_letter else list(rows)
        self._has_odd_letters = self._rows != list(rows)
        self._alphabet, self._warn, self._work = alphabet, warn, Work(threads, may_fork=True)
        self._turns = turns and alphabet is NUCLEOTIDE

    def align(self, by_tree: bool = False, tree: Path | None = None) -> Restored:
        turned = self._against_the_first() if self._turns else set()
        result = self._aligned(turned, tree, Request(keep_tree=by_tree))
        if not (by_tree and result.tree):
            return self._restored(result.alignment, turned)
        order = list(result.tree.subtree(result.tree.root)[1])
        return self._restored(_in_order(result.alignment, order), turned, order)

    def sample(self, count: int, tree: Path | None = None) -> Iterator[Restored]:
        return map(self._restored, self._aligned((), tree, Request(ensemble=True), count).ensemble)

    @contextmanager
    def add(self, name: str, count: int, keep_length: bool) -> Iterator[Restored]:
        """The first `count` rows are an alignment, to which the others are added."""
        with located(name):
            reference = _reference(self._rows[:count], keep_length)
        with self._added(reference, self._rows[count:], keep_length) as (alignment, turned):
            yield self._restored(alignment, set(turned))

    def merge(self, parts: Parts) -> Restored:
        """The rows that are in no part are added last."""
        from betaalign_plugin.revising import merging

        references = []
        for name, part in parts.items():
            with located(name):
                references.append(_reference([self._rows[row] for row in part]))
        if len(references) > 1:
            merged = merging.merge(self._aligner(), references, list(parts), self._work, self._warn)
            references = [_reference(list(named_rows(merged.alignment)))]
        order = [row for part in parts.values() for row in part]
        lone = sorted(set(range(len(self._rows))) - set(order))
        order += lone
        with self._added(references[0], [self._rows[row] for row in lone], False) as (alignment, turned):
            places = sorted(range(len(order)), key=order.__getitem__)
            return self._restored(_in_order(held(alignment), places), {order[row] for row in turned})

    def refine(self) -> Restored:
        from betaalign_plugin.revising import refining

        refined = refining.refine(self._aligner(), _reference(self._rows), False, Request(work=self._work), self._warn)
        return self._restored(refined.alignment)

    def _aligner(self, turns: bool = False, samples: int | None = None) -> Aligner:
        return Aligner(AlignOptions(alphabet=self._alphabet.name, adjust_direction=turns, samples=samples))

    def _aligned(
        self, turned: Container[int], tree: Path | None, request: Request, samples: int | None = None
    ) -> Result:
        records = _records(self._rows, turned)
        if tree:
            from betaalign_plugin.engines.tree_files import read_tree

            request = replace(request, tree=read_tree(tree, records, LIMITS))
        return self._aligner(samples=samples).align(records, replace(request, work=self._work), self._warn)

    def _against_the_first(self) -> set[int]:
        """BetaAlign goes by the majority. MAFFT never turns the first row, so callers put their reference there."""
        found = find_directions([NUCLEOTIDE.encode(without_gaps(row)) for _, row in self._rows], thorough=True)
        if 0 in found.against:
            return set(range(len(self._rows))) - {*found.against, *found.unknown}
        return set(found.against)

    @contextmanager
    def _added(
        self, reference: Reference, rows: Sequence[Row], keep_length: bool
    ) -> Iterator[tuple[AlignedRows, Sequence[int]]]:
        """With the rows that were turned."""
        if not rows:
            yield Alignment(reference.records, reference.layout), ()
            return
        from betaalign_plugin.adding import products

        aligner, request = self._aligner(self._turns), products.Request(keep_length, 0, self._work)
        alphabet = products.alphabet_for(aligner, reference)
        with products.add(aligner, reference, alphabet, rows, request, self._warn) as product:
            for loss in product.losses:
                self._warn(loss)
            yield product.alignment, product.reversed_rows

    def _restored(self, alignment: AlignedRows, turned: Container[int] = (), order: Sequence[int] = ()) -> Restored:
        records = _records(self._given, turned)
        return Restored(alignment, [records[row] for row in order] or records, self._has_odd_letters)


def _records(rows: Sequence[Row], turned: Container[int]) -> list[Record]:
    return [
        Record(_REVERSED + header, reverse_complement(without_gaps(row)))
        if number in turned
        else Record(header, without_gaps(row))
        for number, (header, row) in enumerate(rows)
    ]


def _reference(rows: Sequence[Row], keep_empty_columns: bool = False) -> Reference:

    if not any(row.strip("-") for _, row in rows):
        raise InputError("no record has any letters")
    headers, texts = zip(*rows, strict=True)
    letters = letter_table(headers, texts, False, ignore)
    return Reference(headers, letters if keep_empty_columns else letters.compress((letters != DASH).any(axis=0), 1))


def _in_order(alignment: Alignment, order: Sequence[int]) -> Alignment:
    records, columns = alignment.records, alignment.layout.columns
    return Alignment([records[row] for row in order], Layout([columns[row] for row in order], alignment.width))
