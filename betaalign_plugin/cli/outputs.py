"""Where the results of a run go, and what is written there."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import asdict, replace
from itertools import tee
from pathlib import Path
from typing import Self, TextIO

import numpy as np
import typer

from betaalign_plugin.alignment import AlignedRows, Record, View, held
from betaalign_plugin.alignment.markup import Markup
from betaalign_plugin.alignment.masking import Masked
from betaalign_plugin.cli.summary import Outcome
from betaalign_plugin.errors import Warn, printable, some, with_flags
from betaalign_plugin.formats import Format, write_alignment, write_ensemble
from betaalign_plugin.formats.confidence import (
    is_column_map,
    write_column_map,
    write_confidence,
    write_residue_confidence,
)
from betaalign_plugin.formats.names import name_in_table
from betaalign_plugin.formats.output import is_file_output, is_standard_output, write_together
from betaalign_plugin.immutable import immutable
from betaalign_plugin.product import Product, Table

# What follows a family's stem, in the folder of each side output.
_ENDINGS = {
    "confidence": ".tsv",
    "residue_confidence": ".residues.tsv",
    "column_map": ".columns.tsv",
    "ensemble": ".efa",
    "tree_out": ".nwk",
    "reversed_out": ".reversed.txt",
    "report": ".html",
    "scores": ".scores.tsv",
    "insertions": ".insertions.tsv",
}


@immutable
class Outputs:
    """Files for one family, or folders for many."""

    alignment: Path
    format: Format
    command: str  # as a report quotes it
    min_confidence: float | None = None
    mask_residues: float | None = None
    confidence: Path | None = None
    residue_confidence: Path | None = None
    column_map: Path | None = None
    ensemble: Path | None = None
    tree_out: Path | None = None
    reversed_out: Path | None = None
    report: Path | None = None
    scores: Path | None = None
    insertions: Path | None = None
    usual_column_map: Path | None = None  # where a run with `min_confidence` may have left one
    has_index: bool = False  # that its report can link back to

    @property
    def paths(self) -> list[Path]:
        return [self.alignment, *self._sides.values()]

    @property
    def _sides(self) -> dict[str, Path]:
        return {name: path for name in _ENDINGS if (path := getattr(self, name))}

    def with_column_map(self, is_folder: bool = False) -> Self:
        """Masking loses the numbers of the columns, so their map goes beside the alignment unless it has a place."""
        if self.min_confidence is None and self.column_map:
            raise typer.BadParameter("--column-map needs --min-confidence")
        usual = None
        if is_folder:
            usual = self.alignment
        elif is_file_output(self.alignment):
            usual = Path(f"{self.alignment}{_ENDINGS['column_map']}")
        if self.min_confidence is None or self.column_map:
            return replace(self, usual_column_map=usual)
        return replace(self, column_map=usual)

    def of_family(self, stem: str) -> Self:
        files = {name: folder / f"{stem}{_ENDINGS[name]}" for name, folder in self._sides.items()}
        if self.usual_column_map:
            files["usual_column_map"] = self.usual_column_map / f"{stem}{_ENDINGS['column_map']}"
        alignment = self.alignment / f"{stem}{self.format.extension}"
        return replace(self, alignment=alignment, has_index=True, **files)  # type: ignore[arg-type]

    def outdated(self) -> list[Path]:
        """What an earlier run put beside the alignment unasked, and this one does not replace."""
        usual = self.usual_column_map
        if usual and is_column_map(usual) and usual.resolve() not in map(Path.resolve, self.paths):
            return [usual]
        return []

    @property
    def need_confidence(self) -> bool:
        asked = self.confidence, self.residue_confidence, self.report, self.min_confidence, self.mask_residues
        return any(each is not None for each in asked)

    def need_samples(self, records: Sequence[Record]) -> bool:
        if self.report and not self.ensemble:
            from betaalign_plugin.report import sample_count

            return sample_count(records) > 0
        return bool(self.ensemble)

    def warn_of_lost(self, markup: Sequence[Markup], warn: Warn) -> None:
        # A row's description is part of its header.
        lost = dict.fromkeys(f"#={kind} {tag}" for kind, _, tag, _ in markup if kind and (kind, tag) != ("GS", "DE"))
        if lost and self.format is not Format.STOCKHOLM:
            warn(f"dropped the annotation, which only --format stockholm holds: {some(list(lost))}")

    def write(self, name: str, product: Product, notes: list[str]) -> Outcome:
        """One family's files, all or none. Adds to its warnings."""
        alignment, samples = product.masked(self.min_confidence, self.mask_residues, notes.append), product.ensemble
        kept, report = alignment.kept if isinstance(alignment, Masked) else None, None
        if kept is not None and not self.column_map and not kept.all():
            notes.append(f"kept {kept.sum():,} of {len(kept):,} columns; --column-map PATH tells which")
        if self.report:
            from betaalign_plugin.report import Report, write_report

            samples, read = tee(samples)
            report = Report.of(
                *(name, held(product.alignment), product.alphabet, map(held, read)),
                models=product.models,
                route=product.route,
                kept=kept,
                reversed_rows=product.reversed_rows,
                warnings=[with_flags(note) for note in (*notes, *product.losses)],
            )
            del read  # or it would hold every later sample
        shown, outdated = self._shown(alignment), self.outdated()

        def write_rows(stream: TextIO) -> None:
            write_alignment(stream, shown, self.format, product.alphabet, notes.append, bool(product.code))

        write_together(
            (self.alignment, write_rows),
            (self.confidence, lambda out: write_confidence(out, alignment)),
            (self.residue_confidence, lambda out: write_residue_confidence(out, alignment)),
            (self.column_map, lambda out: None if kept is None else write_column_map(out, np.flatnonzero(kept))),
            (self.ensemble, lambda out: write_ensemble(out, map(self._shown, samples))),
            (self.tree_out, lambda out: _write_tree(out, product)),
            (self.reversed_out, lambda out: write_reversed(out, product.alignment.headers(), product.reversed_rows)),
            (
                self.report,
                lambda out: None if report is None else write_report(out, report, self.command, self.has_index),
            ),
            (self.scores, lambda out: _write_table(out, product.scores)),
            (self.insertions, lambda out: _write_table(out, product.insertions)),
            outdated=outdated,
        )
        notes += [f"{path} is of an earlier alignment, so it is now {path.name}.old" for path in outdated]
        return Outcome(
            sequences=sum(1 for _ in alignment.headers()),
            columns=alignment.width,
            confidence=None if alignment.confidence is None else float(alignment.confidence.mean()),
            route=product.route,
            warnings=notes,
            losses=product.losses,
            in_index=asdict(report.summary) if report else None,
        )

    def _shown(self, alignment: AlignedRows) -> AlignedRows:
        return _OnTerminal(alignment) if any(map(is_standard_output, self.paths)) and os.isatty(1) else alignment


class _OnTerminal(View):
    """With the control characters in headers and annotation spelled out."""

    def headers(self) -> Iterable[str]:
        return (printable(header.expandtabs()) for header in self.whole.headers())

    @property
    def markup(self) -> list[Markup]:
        return [
            line._replace(tag=printable(line.tag), text=printable(line.text.expandtabs())) for line in self.whole.markup
        ]


def _write_tree(stream: TextIO, product: Product) -> None:
    from betaalign_plugin.engines.tree_files import write_tree

    assert product.tree
    write_tree(stream, product.tree, [Record(header, "") for header in product.alignment.headers()])


def _write_table(stream: TextIO, table: Table) -> None:
    stream.writelines("\t".join([name_in_table(str(header)), *map(str, cells)]) + "\n" for header, *cells in table())


def write_reversed(stream: TextIO, headers: Iterable[str], rows: Sequence[int]) -> None:
    turned = set(rows)
    chosen = (header for row, header in enumerate(headers) if row in turned)
    stream.writelines(f"{printable(header) if stream.isatty() else header}\n" for header in chosen)
