"""One family's way from its file to its outputs."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from betaalign_plugin.aligner import Aligner
from betaalign_plugin.cli.console import progress_bars
from betaalign_plugin.cli.outputs import Outputs
from betaalign_plugin.cli.summary import Outcome, write_summary
from betaalign_plugin.engines.engine import Request
from betaalign_plugin.errors import BetaAlignError, InputError, OutputError, Warn, located, memory_reported
from betaalign_plugin.formats import Limits, check_distinct, check_writable, read_records, stem
from betaalign_plugin.formats.text import STANDARD_STREAM, input_name
from betaalign_plugin.parallel import Work
from betaalign_plugin.prepare.intake import LIMITS


@dataclass(frozen=True)
class Inputs:
    """Files for one family, or folders for many."""

    sequences: Path
    tree: Path | None

    @property
    def paths(self) -> list[Path]:
        return [path for path in (self.sequences, self.tree) if path]

    @property
    def name(self) -> str:
        return input_name(self.sequences) if self.sequences == STANDARD_STREAM else stem(self.sequences)


def align_file(
    inputs: Inputs, outputs: Outputs, aligner: Aligner, *, summary: Path | None, threads: int, warn: Warn, bar: bool
) -> None:
    written = [*outputs.paths, *filter(None, [summary])]
    check_distinct([*inputs.paths, *aligner.engine.files], written)
    for path in written:
        check_writable(path)
    try:
        outcome = align_family(inputs, outputs, aligner, threads, LIMITS, bar)
    except BetaAlignError as error:
        with suppress(OutputError):  # the first fault is the one to tell
            write_summary(summary, {inputs.name: Outcome.failed(inputs.sequences, error)})
        raise
    for warning in outcome.warnings:
        warn(f"{input_name(inputs.sequences)}: {warning}")
    write_summary(summary, {inputs.name: outcome})


@memory_reported()
def align_family(
    inputs: Inputs, outputs: Outputs, aligner: Aligner, threads: int, limits: Limits, bar: bool
) -> Outcome:
    notes: list[str] = []
    records, source, tree = read_records(inputs.sequences, limits, notes.append), input_name(inputs.sequences), None
    if inputs.tree:
        from betaalign_plugin.formats.tree_files import read_tree

        tree = read_tree(inputs.tree, records, limits)
    with located(source), progress_bars(bar) as progress:
        work = Work(threads, progress)
        request = Request(tree, bool(outputs.tree), outputs.need_samples(records), work, bool(outputs.scores))
        result = aligner.align(records, request, notes.append)
    with located(source, InputError):
        return outputs.write(inputs.name, result, notes)
