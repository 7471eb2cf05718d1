"""One family's way from its file to its outputs."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from betaalign_plugin.aligner import Aligner
from betaalign_plugin.cli.console import progress_bars
from betaalign_plugin.cli.outputs import Outputs
from betaalign_plugin.engines.engine import Request
from betaalign_plugin.errors import InputError, Warn, located
from betaalign_plugin.formats import Limits, check_distinct, check_writable, read_records, stem
from betaalign_plugin.formats.text import STANDARD_STREAM, input_name
from betaalign_plugin.parallel import Work
from betaalign_plugin.prepare.intake import LIMITS

if TYPE_CHECKING:
    from betaalign_plugin.report import Summary


@dataclass(frozen=True)
class Inputs:
    """Files for one family, or folders for many."""

    sequences: Path
    tree: Path | None

    @property
    def paths(self) -> list[Path]:
        return [path for path in (self.sequences, self.tree) if path]


@dataclass(frozen=True)
class Outcome:
    """What is told of a family once it is done, so that a failure stays one line."""

    warnings: list[str] = field(default_factory=list)
    summary: "Summary | None" = None  # of its report
    failure: str | None = None


def align_file(inputs: Inputs, outputs: Outputs, aligner: Aligner, *, threads: int, warn: Warn, bar: bool) -> None:
    check_distinct([*inputs.paths, *aligner.engine.files], outputs.paths)
    for path in outputs.paths:
        check_writable(path)
    for warning in align_family(inputs, outputs, aligner, threads, LIMITS, bar).warnings:
        warn(warning)


def align_family(
    inputs: Inputs, outputs: Outputs, aligner: Aligner, threads: int, limits: Limits, bar: bool
) -> Outcome:
    notes: list[str] = []
    records, source, tree = read_records(inputs.sequences, limits, notes.append), input_name(inputs.sequences), None
    if inputs.tree:
        from betaalign_plugin.formats.tree_files import read_tree

        tree = read_tree(inputs.tree, records, limits)
    with located(source), progress_bars(bar) as progress:
        request = Request(tree, outputs.tree is not None, outputs.need_samples(records), Work(threads, progress))
        result = aligner.align(records, request, notes.append)
    with located(source, InputError):
        summary = outputs.write(
            source if inputs.sequences == STANDARD_STREAM else stem(inputs.sequences), result, notes
        )
    return Outcome([f"{source}: {note}" for note in notes], summary)
