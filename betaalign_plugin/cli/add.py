"""`betaalign add`."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Option

from betaalign_plugin.adding import products
from betaalign_plugin.adding.products import Request, alphabet_for
from betaalign_plugin.alignment.reference import Reference
from betaalign_plugin.cli.jobs import Inputs, Job
from betaalign_plugin.cli.options import with_align_options
from betaalign_plugin.cli.runs import Run, with_run
from betaalign_plugin.engines.engine import DEFAULT_DRAWS
from betaalign_plugin.errors import Warn, located
from betaalign_plugin.formats.limits import ANY_NUMBER
from betaalign_plugin.formats.reading import stream_rows
from betaalign_plugin.formats.reference import read_reference
from betaalign_plugin.formats.text import input_name
from betaalign_plugin.options import ADD_OPTIONS, AlignOptions
from betaalign_plugin.parallel import Work
from betaalign_plugin.product import Product

KeepLength = Annotated[
    bool, Option("--keep-length", help="Keep REF's width: leave inserted residues out, and report them.")
]


@with_align_options(ADD_OPTIONS)
@with_run("ensemble", "reversed_out", "scores", "insertions", "summary", "resume")
def add(
    source: Annotated[
        Path, Argument(metavar="IN", readable=False, help="The sequences to add, - for standard input, or a folder.")
    ],
    reference: Annotated[
        Path,
        Option(metavar="REF", readable=False, help="An alignment or one sequence; or a folder with one for each file."),
    ],
    keep_length: KeepLength = False,
    *,
    run: Run,
    settings: AlignOptions,
) -> None:
    """Add sequences to a reference, whose columns stay as they are. Writes REF's rows, and then IN's."""
    run.start(Add(keep_length, draws_of(run, settings)), Inputs(source, alignments=(reference,)), settings)


def draws_of(run: Run, settings: AlignOptions) -> int:
    if settings.samples and not run.given["ensemble"]:
        raise BadParameter("--samples needs --ensemble; the alignment itself rests on the exact posterior")
    return (settings.samples or DEFAULT_DRAWS) if run.given["ensemble"] else 0


def reference_in(path: Path, warn: Warn) -> Reference:
    return read_reference(path, lambda note: warn(f"in {input_name(path)}, {note}"))


@dataclass(frozen=True)
class Add:
    keep_length: bool
    draws: int = 0
    limits = ANY_NUMBER

    @contextmanager
    def __call__(self, job: Job, work: Work, warn: Warn) -> Iterator[Product]:
        source, (path,) = job.inputs.sequences, job.inputs.alignments
        reference = reference_in(path, warn)
        with located(input_name(path)):
            alphabet = alphabet_for(job.aligner, reference)
        with ExitStack() as stack:
            with located(input_name(source)):
                rows, request = stream_rows(source, warn, job.limits), Request(self.keep_length, self.draws, work)
                product = stack.enter_context(products.add(job.aligner, reference, alphabet, rows, request, warn))
            yield product
