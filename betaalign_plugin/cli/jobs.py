"""One family's way from its files to its outputs."""

from contextlib import AbstractContextManager, ExitStack
from pathlib import Path
from typing import NamedTuple, Protocol

from betaalign_plugin.aligner import Aligner
from betaalign_plugin.cli import console
from betaalign_plugin.cli.outputs import Outputs
from betaalign_plugin.cli.summary import Outcome, failure_summarised, write_summary
from betaalign_plugin.errors import InputError, Warn, located, memory_reported
from betaalign_plugin.formats import Limits, check_distinct, check_writable, stem
from betaalign_plugin.formats.text import STANDARD_STREAM, input_name
from betaalign_plugin.immutable import immutable
from betaalign_plugin.parallel import Work
from betaalign_plugin.product import Product


@immutable
class Inputs:
    """Files for one family, or folders for many."""

    sequences: Path
    tree: Path | None = None
    alignments: tuple[Path, ...] = ()  # to add to, or to merge with

    @property
    def paths(self) -> list[Path]:
        return [path for path in (self.sequences, self.tree, *self.alignments) if path]

    @property
    def name(self) -> str:
        return input_name(self.sequences) if self.sequences == STANDARD_STREAM else stem(self.sequences)


class Job(NamedTuple):
    inputs: Inputs
    outputs: Outputs
    aligner: Aligner
    limits: Limits


class Task(Protocol):
    """What a command does with a family. It is plain data, so that workers can take it and journals tell it apart."""

    @property
    def limits(self) -> Limits: ...
    def __call__(self, job: Job, work: Work, warn: Warn) -> AbstractContextManager[Product]: ...


def run_file(task: Task, job: Job, *, summary: Path | None, threads: int, quiet: bool, bar: bool) -> None:
    inputs, written = job.inputs, [*job.outputs.paths, *filter(None, [summary])]
    check_distinct([*inputs.paths, *job.aligner.engine.files], written)
    for path in written:
        check_writable(path)
    with failure_summarised(summary, inputs.name, inputs.sequences):
        outcome = run_family(task, job, threads, bar)
    outcome.tell(input_name(inputs.sequences), console.warn, quiet)
    write_summary(summary, {inputs.name: outcome})


@memory_reported()
def run_family(task: Task, job: Job, threads: int, bar: bool) -> Outcome:
    notes: list[str] = []
    with ExitStack() as stack:
        with console.progress_bars(bar) as progress:
            work = Work(threads, progress, job.aligner.engine.may_fork)
            product = stack.enter_context(task(job, work, notes.append))
        with located(input_name(job.inputs.sequences), InputError):
            return job.outputs.write(job.inputs.name, product, notes)
