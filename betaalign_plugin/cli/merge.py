"""`betaalign merge`."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter

from betaalign_plugin.cli.add import reference_in
from betaalign_plugin.cli.jobs import Inputs, Job
from betaalign_plugin.cli.options import with_align_options
from betaalign_plugin.cli.runs import Run, with_run
from betaalign_plugin.errors import InputError, Warn, some
from betaalign_plugin.formats import files_by_stem
from betaalign_plugin.formats.text import input_name
from betaalign_plugin.options import MERGE_OPTIONS, AlignOptions
from betaalign_plugin.parallel import Work
from betaalign_plugin.prepare.intake import LIMITS
from betaalign_plugin.product import Product
from betaalign_plugin.revising import merging


@with_align_options(MERGE_OPTIONS)
@with_run("summary", "resume")
def merge(
    sources: Annotated[
        list[Path], Argument(metavar="A B [C ...]", readable=False, help="Alignments; or folders, matched by stem.")
    ],
    *,
    run: Run,
    settings: AlignOptions,
) -> None:
    """Join alignments, each of which keeps its own columns."""
    if len(sources) < 2:
        raise BadParameter("give two or more alignments")
    if sources[0].is_dir():
        _check_partners(sources[0], sources[1:])
    run.start(Merge(), Inputs(sources[0], alignments=tuple(sources[1:])), settings)


def _check_partners(first: Path, others: Sequence[Path]) -> None:
    """The first folder names the families, so one that it lacks would be passed over."""
    stems, folders = files_by_stem(first), map(files_by_stem, filter(Path.is_dir, others))
    if lone := [str(files[stem][0]) for files in folders for stem in files if stem not in stems]:
        raise InputError(f"{first} has no file to merge with {some(lone)}")


@dataclass(frozen=True)
class Merge:
    limits = LIMITS

    @contextmanager
    def __call__(self, job: Job, work: Work, warn: Warn) -> Iterator[Product]:
        paths = job.inputs.paths
        parts = [reference_in(path, warn) for path in paths]
        product = merging.merge(job.aligner, parts, list(map(input_name, paths)), work, warn)
        job.outputs.warn_of_lost(product.alignment.markup, warn)
        yield product
