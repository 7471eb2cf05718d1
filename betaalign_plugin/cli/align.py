"""`betaalign align`."""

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
from betaalign_plugin.formats import read_records
from betaalign_plugin.formats.text import input_name
from betaalign_plugin.options import AlignOptions
from betaalign_plugin.parallel import Work
from betaalign_plugin.prepare.intake import LIMITS
from betaalign_plugin.product import Product


@with_align_options()
@with_run("ensemble", "reversed_out", "tree_out", "scores", "summary", "resume")
def align(
    source: Annotated[
        Path, Argument(metavar="IN", readable=False, help="A sequence file, - for standard input, or a folder.")
    ],
    tree: Annotated[
        Path | None,
        Option(metavar="PATH", readable=False, help="A guide tree in Newick; a folder of STEM.nwk if IN is one."),
    ] = None,
    *,
    run: Run,
    settings: AlignOptions,
) -> None:
    """Align the sequences of a file, or of each file in a folder. With a folder, OUT and every PATH are folders too."""
    run.start(Align(), Inputs(source, tree), settings)


@dataclass(frozen=True)
class Align:
    limits = LIMITS

    @contextmanager
    def __call__(self, job: Job, work: Work, warn: Warn) -> Iterator[Product]:
        inputs, outputs, aligner, limits = job
        records, tree = read_records(inputs.sequences, limits, warn), None
        if inputs.tree:
            from betaalign_plugin.engines.tree_files import read_tree

            tree = read_tree(inputs.tree, records, limits)
        request = Request(tree, bool(outputs.tree_out), outputs.need_samples(records), work, bool(outputs.scores))
        with located(input_name(inputs.sequences)):
            result = aligner.align(records, request, warn)
        yield Product.of(result)
