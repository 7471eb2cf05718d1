"""The public functions: Biopython's records and alignments in, and a Biopython alignment out."""

import warnings
from collections.abc import Collection, Iterable, Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np
from Bio.Align import MultipleSeqAlignment
from Bio.Seq import Seq
from Bio.SeqRecord import SeqRecord

from betaalign_plugin.adding import products
from betaalign_plugin.aligner import Aligner
from betaalign_plugin.alignment import Record, without_gaps
from betaalign_plugin.alignment.masking import Masked
from betaalign_plugin.alignment.reference import Reference
from betaalign_plugin.engines.engine import Request
from betaalign_plugin.engines.tree_files import read_tree, write_tree
from betaalign_plugin.errors import InputError, located, record_label
from betaalign_plugin.formats import check_distinct, check_writable, text_output
from betaalign_plugin.formats.letters import Row, row_of, without_placeholders
from betaalign_plugin.formats.parsers.features import phases_of
from betaalign_plugin.formats.reference import letter_table
from betaalign_plugin.formats.tracks import annotate, tracks_of
from betaalign_plugin.immutable import immutable
from betaalign_plugin.options import ADD_OPTIONS, MERGE_OPTIONS, REFINE_OPTIONS, AlignOptions
from betaalign_plugin.parallel import Work, available_cores
from betaalign_plugin.prepare.intake import LIMITS
from betaalign_plugin.product import Product
from betaalign_plugin.revising import merging, refining

Given = MultipleSeqAlignment | Iterable[SeqRecord] | SeqRecord  # an alignment, its rows, or one sequence


def align(
    records: Iterable[SeqRecord], *, tree: str | Path | None = None, tree_out: str | Path | None = None, **options: Any
) -> MultipleSeqAlignment:
    """Align Biopython records, which are left as they are.

    Rows keep their order, letters, names and annotations. `column_annotations` has each column's "confidence", "pairs"
    and "occupancy". The options are those of `AlignOptions`, `threads`, `min_confidence`, `mask_residues` and
    `residue_confidence`.
    """
    call = _Call(options, [option.name for option in fields(AlignOptions)])
    call.aligner.engine.check_options(tree=tree, tree_out=tree_out)
    if tree_out is not None:
        check_distinct([*call.aligner.engine.files, *([Path(tree)] if tree else [])], [Path(tree_out)])
        check_writable(Path(tree_out))
    plain = [Record(header, without_gaps(row)) for header, row in call.rows_of(records)]
    guide = None if tree is None else read_tree(Path(tree), plain, LIMITS)
    result = call.aligner.align(plain, Request(guide, keep_tree=tree_out is not None, work=call.work), call.warn)
    alignment = call.answer(Product.of(result))
    if tree_out is not None and result.tree:
        with text_output(Path(tree_out)) as stream:
            write_tree(stream, result.tree, plain)
    return alignment


def add(records: Given, reference: Given, *, keep_length: bool = False, **options: Any) -> MultipleSeqAlignment:
    """The reference's rows, with their columns intact, and then the records.

    `annotations["insertions"]` has a triple for each stretch outside those columns: its record's `id`, the number of
    columns before it, and its residues. `keep_length` leaves them out of the rows.
    """
    call = _Call(options, set(ADD_OPTIONS) - {"samples"})  # those are for an ensemble
    with located("the reference"):
        given = call.reference_of(reference)
        alphabet = products.alphabet_for(call.aligner, given)
    rows, request = call.rows_of(records), products.Request(keep_length, 0, call.work)
    with products.add(call.aligner, given, alphabet, rows, request, call.warn) as product:
        alignment = call.answer(product)
        alignment.annotations["insertions"] = list(product.insertions())[1:]
    return alignment


def merge(*alignments: Given, **options: Any) -> MultipleSeqAlignment:
    """The rows of all, in their order. Each alignment keeps its own columns."""
    call, names = _Call(options, MERGE_OPTIONS), [f"alignment {number + 1}" for number in range(len(alignments))]
    if len(alignments) < 2:
        raise InputError("give two or more alignments")
    parts = []
    for alignment, name in zip(alignments, names, strict=True):
        with located(name):
            parts.append(call.reference_of(alignment))
    return call.answer(merging.merge(call.aligner, parts, names, call.work, call.warn))


def refine(alignment: Given, *, keep_columns: bool = False, **options: Any) -> MultipleSeqAlignment:
    """Improve an alignment. With `keep_columns` no residue moves, and it only gains confidences."""
    call = _Call(options, REFINE_OPTIONS)
    given = call.reference_of(alignment)
    return call.answer(refining.refine(call.aligner, given, keep_columns, Request(work=call.work), call.warn))


@immutable
class _Answering:
    """The options that all functions take."""

    threads: int | None = None
    min_confidence: float | None = None
    mask_residues: float | None = None
    residue_confidence: bool = False

    def __post_init__(self) -> None:
        if self.threads is not None and self.threads < 1:
            raise InputError(f"`threads` must be at least 1, not {self.threads}")
        for name in ("min_confidence", "mask_residues"):
            if (value := getattr(self, name)) is not None and not 0 <= value <= 1:
                raise InputError(f"`{name}` must be from 0 to 1, not {value}")


class _Call:
    """One call's options, the records that it has read, and its warnings."""

    def __init__(self, options: dict[str, Any], taken: Collection[str]) -> None:
        known = {*taken, *(option.name for option in fields(_Answering))}
        if unknown := sorted(options.keys() - known):
            raise TypeError(f"unexpected keyword argument {unknown[0]!r}; the options are {', '.join(sorted(known))}")
        self._asked = asked = _Answering(**{name: value for name, value in options.items() if name not in taken})
        self._settings = AlignOptions(**{name: value for name, value in options.items() if name in taken})
        self.aligner, self.work = Aligner(self._settings), Work(asked.threads or available_cores())
        self.aligner.engine.check_options(
            min_confidence=asked.min_confidence,
            mask_residues=asked.mask_residues,
            residue_confidence=asked.residue_confidence or None,
        )
        self._records, self._notes = list[SeqRecord](), list[str]()
        self.warn = self._notes.append

    def rows_of(self, records: Given) -> list[Row]:
        rows = []
        for position, record in enumerate([records] if isinstance(records, SeqRecord) else records):
            if not isinstance(record, SeqRecord):
                raise TypeError(f"expected Biopython SeqRecord objects, not {type(record).__name__}")
            LIMITS.check_rows(position + 1)
            with located(record_label(position, header := str(record.id))):
                if record.seq is None or not record.seq.defined:
                    raise InputError("its letters are not defined")
                rows.append((header, row_of(bytes(record.seq).decode("latin-1"))))
            self._records.append(record)
        return list(without_placeholders(rows, self.warn))

    def reference_of(self, given: Given) -> Reference:
        rows = self.rows_of(given)
        if not any(row.strip("-") for _, row in rows):
            raise InputError("no record has any letters")
        headers, texts = zip(*rows, strict=True)
        letters, records = letter_table(headers, texts, False, self.warn), self._records[-len(rows) :]
        markup = list(tracks_of(getattr(given, "column_annotations", {}), records, letters.shape[1]))
        return Reference(headers, letters, markup, phases_of(records[0].features, letters[0], self.warn))

    def answer(self, product: Product) -> MultipleSeqAlignment:
        alignment = product.masked(self._asked.min_confidence, self._asked.mask_residues, self.warn)
        by_column: dict[str, Sequence[float]] = {}
        if scores := alignment.scores:
            by_column = {name: np.nan_to_num(values).tolist() for name, values in scores._asdict().items()}
        if isinstance(alignment, Masked):
            by_column["original"] = (alignment.originals + 1).tolist()
        rows = [
            SeqRecord(Seq(row), old.id, old.name, old.description, list(old.dbxrefs), annotations=dict(old.annotations))
            for old, row in zip(self._records, alignment.rows(), strict=True)
        ]
        for row, residues in zip(
            rows, alignment.residue_scores() if self._asked.residue_confidence else (), strict=False
        ):
            confidence = np.full(alignment.width, np.nan)
            if residues:
                confidence[residues.columns] = residues.confidence
            row.letter_annotations["confidence"] = confidence.tolist()
        for note in (*self._notes, *product.losses):
            warnings.warn(note, stacklevel=3)
        turned = {"reversed": list(product.reversed_rows)} if self._settings.adjust_direction else None
        answer = MultipleSeqAlignment(rows, annotations=turned, column_annotations=by_column)
        annotate(answer, alignment.markup)
        return answer
