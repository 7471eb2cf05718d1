"""`betaalign refine`."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from betaalign_plugin.cli.jobs import Inputs, Job
from betaalign_plugin.cli.options import with_align_options
from betaalign_plugin.cli.runs import Run, with_run
from betaalign_plugin.engines.engine import Request
from betaalign_plugin.errors import Warn, located
from betaalign_plugin.formats.reference import read_reference
from betaalign_plugin.formats.text import input_name
from betaalign_plugin.options import REFINE_OPTIONS, AlignOptions
from betaalign_plugin.parallel import Work
from betaalign_plugin.prepare.intake import LIMITS
from betaalign_plugin.product import Product
from betaalign_plugin.revising import refining


@with_align_options(REFINE_OPTIONS)
@with_run("scores", "summary", "resume")
def refine(
    source: Annotated[
        Path, Argument(metavar="ALN", readable=False, help="An alignment, - for standard input, or a folder.")
    ],
    keep_columns: Annotated[
        bool, Option("--keep-columns", help="Move no residue, and only give the alignment its confidences.")
    ] = False,
    *,
    run: Run,
    settings: AlignOptions,
) -> None:
    """Improve an alignment, starting from it."""
    run.start(Refine(keep_columns), Inputs(source), settings)


@dataclass(frozen=True)
class Refine:
    keep_columns: bool
    limits = LIMITS

    @contextmanager
    def __call__(self, job: Job, work: Work, warn: Warn) -> Iterator[Product]:
        given = read_reference(job.inputs.sequences, warn, job.limits)
        request = Request(ensemble=job.outputs.need_samples(given.records), work=work, scores=bool(job.outputs.scores))
        with located(input_name(job.inputs.sequences)):
            product = refining.refine(job.aligner, given, self.keep_columns, request, warn)
        job.outputs.warn_of_lost(product.alignment.markup, warn)
        yield product
