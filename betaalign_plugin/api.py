"""`betaalign_plugin.align`: Biopython records in, and a Biopython alignment out."""

import warnings
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from Bio.Align import MultipleSeqAlignment
from Bio.Seq import Seq
from Bio.SeqRecord import SeqRecord

from betaalign_plugin.aligner import Aligner
from betaalign_plugin.alignment import Record, without_gaps
from betaalign_plugin.alignment.masking import confident_columns, masked, original_columns
from betaalign_plugin.engines.engine import Request
from betaalign_plugin.errors import InputError, located, record_label
from betaalign_plugin.formats import check_distinct, check_writable, text_output
from betaalign_plugin.formats.letters import Row, row_of, without_placeholders
from betaalign_plugin.formats.tree_files import read_tree, write_tree
from betaalign_plugin.options import AlignOptions
from betaalign_plugin.parallel import Work, available_cores
from betaalign_plugin.prepare.intake import LIMITS


def align(
    records: Iterable[SeqRecord],
    *,
    min_confidence: float | None = None,
    tree: str | Path | None = None,
    tree_out: str | Path | None = None,
    threads: int | None = None,
    **options: Any,
) -> MultipleSeqAlignment:
    """Align Biopython records, which are left as they are. `options` are the fields of `AlignOptions`.

    Rows keep their order, letters, names and annotations. `column_annotations["confidence"]` holds, for each
    column, the probability that it is exactly right. `min_confidence` adds `column_annotations["original"]`, each
    kept column's number from 1, and `adjust_direction` adds `annotations["reversed"]`, the indices of the turned rows.
    """
    if threads is not None and threads < 1:
        raise InputError(f"threads must be at least 1, not {threads}")
    if min_confidence is not None and not 0 <= min_confidence <= 1:
        raise InputError(f"min_confidence must be from 0 to 1, not {min_confidence}")
    settings = AlignOptions(**options)
    aligner = Aligner(settings)
    aligner.engine.check_options(min_confidence=min_confidence, tree=tree, tree_out=tree_out)
    if tree_out is not None:
        check_distinct([*aligner.engine.files, *([Path(tree)] if tree else [])], [Path(tree_out)])
        check_writable(Path(tree_out))
    given, texts = [], []
    for position, record in enumerate(records):
        if not isinstance(record, SeqRecord):
            raise TypeError(f"expected Biopython SeqRecord objects, not {type(record).__name__}")
        LIMITS.check_rows(position + 1)
        given.append(record)
        texts.append(_row(position, record))
    notes: list[str] = []
    plain = [Record(header, without_gaps(row)) for header, row in without_placeholders(texts, notes.append)]
    guide = None if tree is None else read_tree(Path(tree), plain, LIMITS)
    request = Request(guide, keep_tree=tree_out is not None, work=Work(threads or available_cores()))
    result = aligner.align(plain, request, notes.append)
    alignment, by_column = result.alignment, dict[str, Sequence[float]]()
    if min_confidence is not None:
        kept = confident_columns(alignment, min_confidence, notes.append)
        alignment, by_column = masked(alignment, kept), {"original": original_columns(kept)}
    if tree_out is not None and result.tree:
        with text_output(Path(tree_out)) as stream:
            write_tree(stream, result.tree, plain)
    for note in notes:
        warnings.warn(note, stacklevel=2)
    if alignment.confidence is not None:
        by_column["confidence"] = alignment.confidence.tolist()
    rows = (
        SeqRecord(Seq(row), old.id, old.name, old.description, list(old.dbxrefs), annotations=dict(old.annotations))
        for old, row in zip(given, alignment.rows(), strict=True)
    )
    return MultipleSeqAlignment(
        rows,
        annotations={"reversed": list(result.family.reversed_rows)} if settings.adjust_direction else None,
        column_annotations=by_column,
    )


def _row(position: int, record: SeqRecord) -> Row:
    header = str(record.id)
    with located(record_label(position, header)):
        if record.seq is None or not record.seq.defined:
            raise InputError("its letters are not defined")
        return header, without_gaps(row_of(bytes(record.seq).decode("latin-1")))
