"""Where the results of a run go, and what is written there."""

import math
import os
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from itertools import tee
from pathlib import Path
from typing import Self, TextIO

import typer

from betaalign_plugin.alignment import Alignment, Record
from betaalign_plugin.alignment.masking import confident_columns, masked, original_columns
from betaalign_plugin.cli.summary import Outcome
from betaalign_plugin.engines.engine import Result
from betaalign_plugin.errors import printable
from betaalign_plugin.formats import Format, write_alignment, write_confidence, write_ensemble
from betaalign_plugin.formats.names import split_header
from betaalign_plugin.formats.output import is_file_output, is_standard_output, write_together
from betaalign_plugin.formats.writing import is_column_map, named_rows, write_column_map
from betaalign_plugin.prepare.intake import Family

# What follows a family's stem, in the folder of each side output.
_ENDINGS = {
    "confidence": ".tsv",
    "column_map": ".columns.tsv",
    "ensemble": ".efa",
    "tree": ".nwk",
    "reversed": ".reversed.txt",
    "report": ".html",
    "scores": ".scores.tsv",
}


@dataclass(frozen=True)
class Outputs:
    """Files for one family, or folders for many."""

    alignment: Path
    format: Format
    command: str  # as a report quotes it
    min_confidence: float | None = None
    confidence: Path | None = None
    column_map: Path | None = None
    ensemble: Path | None = None
    tree: Path | None = None
    reversed: Path | None = None
    report: Path | None = None
    scores: Path | None = None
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

    def need_samples(self, records: Sequence[Record]) -> bool:
        if self.report and not self.ensemble:
            from betaalign_plugin.report import sample_count

            return sample_count(records) > 0
        return bool(self.ensemble)

    def write(self, name: str, result: Result, notes: list[str]) -> Outcome:
        """One family's files, all or none. Adds to its warnings."""
        alignment, samples, family, kept, report = result.alignment, result.ensemble, result.family, None, None
        if self.min_confidence is not None:
            kept = confident_columns(alignment, self.min_confidence, notes.append)
            alignment = masked(alignment, kept)
            if not self.column_map and not kept.all():
                notes.append(f"kept {kept.sum():,} of {len(kept):,} columns; --column-map PATH tells which")
        if self.tree:
            from betaalign_plugin.formats.tree_files import write_tree
        if self.report:
            from betaalign_plugin.report import Report, write_report

            samples, read = tee(samples)
            report = Report.of(
                *(name, result.alignment, family.alphabet, read),
                models=result.models,
                route=result.route,
                kept=kept,
                reversed_rows=family.reversed_rows,
                warnings=notes,
            )
            del read  # or it would hold every later sample

        def write_rows(stream: TextIO) -> None:
            shown, codons = self._shown(alignment), family.genes is not None
            write_alignment(stream, shown, self.format, family.alphabet, notes.append, codons)

        confidence, tree, outdated = alignment.confidence, result.tree, self.outdated()
        write_together(
            (self.alignment, write_rows),
            (self.confidence, lambda out: None if confidence is None else write_confidence(out, confidence)),
            (self.column_map, lambda out: None if kept is None else write_column_map(out, original_columns(kept))),
            (self.ensemble, lambda out: write_ensemble(out, map(named_rows, map(self._shown, samples)))),
            (self.tree, lambda out: None if tree is None else write_tree(out, tree, family.records)),
            (self.reversed, lambda out: write_reversed(out, family)),
            (self.report, lambda out: None if report is None else write_report(out, report, self.command)),
            (self.scores, lambda out: _write_scores(out, self._shown(result.alignment).records, result)),
            outdated=outdated,
        )
        notes += [f"{path} is of an earlier alignment, so it is now {path.name}.old" for path in outdated]
        return Outcome(
            sequences=len(alignment.records),
            columns=alignment.layout.width,
            confidence=None if confidence is None else float(confidence.mean()),
            route=result.route,
            warnings=notes,
            in_index=asdict(report.summary) if report else None,
        )

    def _shown(self, alignment: Alignment) -> Alignment:
        return replace(alignment, records=shown_records(alignment.records, self.paths))


def _write_scores(stream: TextIO, records: Sequence[Record], result: Result) -> None:
    found, genes = result.relatedness, result.family.genes
    assert found
    heading, *faults = (
        [f"\t{text}" for text in ["faults", *genes.faults_texts()]] if genes else [""] * (1 + len(records))
    )
    stream.write(f"name\tlength\tbits\trelated\tgroup{heading}\n")
    for record, bits, related, group, own in zip(records, found.bits, found.related, found.groups, faults, strict=True):
        score, number = "" if math.isnan(bits) else f"{bits:.1f}", "" if group < 0 else group + 1
        name = split_header(record.header)[0]
        stream.write(f"{name}\t{len(record.letters)}\t{score}\t{'yes' if related else 'no'}\t{number}{own}\n")


def write_reversed(stream: TextIO, family: Family) -> None:
    headers = (family.records[row].header for row in family.reversed_rows)
    stream.writelines(f"{printable(header) if stream.isatty() else header}\n" for header in headers)


def shown_records(records: Sequence[Record], outputs: Sequence[Path]) -> Sequence[Record]:
    """With control characters in headers spelled out, if an output is a terminal."""
    if any(map(is_standard_output, outputs)) and os.isatty(1):
        return [Record(printable(record.header.expandtabs()), record.letters) for record in records]
    return records
