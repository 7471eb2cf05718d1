"""`betaalign split`."""

import shlex
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from betaalign_plugin.aligner import Aligner
from betaalign_plugin.cli import console, options
from betaalign_plugin.cli.jobs import Inputs
from betaalign_plugin.cli.outputs import write_reversed
from betaalign_plugin.cli.summary import Outcome, failure_summarised, write_summary
from betaalign_plugin.engines.tree_files import read_tree
from betaalign_plugin.errors import OutputError, located
from betaalign_plugin.formats import check_distinct, check_writable, read_records
from betaalign_plugin.formats.output import make_folder, write_together
from betaalign_plugin.formats.text import input_name
from betaalign_plugin.options import AlignOptions
from betaalign_plugin.parallel import Work, available_cores
from betaalign_plugin.parts.splitting import PLAN_FOLDER, engine_in_parts, plan_job, write_job
from betaalign_plugin.prepare.intake import LIMITS
from betaalign_plugin.signals import unwinding

_MOST_PARTS = 1000


@options.with_align_options([name for name in options.ALIGN_OPTIONS if name != "decoding"])
def split(
    source: Annotated[Path, Argument(metavar="IN", readable=False, help="A sequence file, or - for standard input.")],
    output: Annotated[Path, Option("--output", "-o", metavar="DIR", readable=False, help="A new or empty folder.")],
    parts: Annotated[int, Option(min=1, max=_MOST_PARTS, metavar="N", help="The most parts to make.")] = 16,
    tree: Annotated[Path | None, Option(metavar="PATH", readable=False, help="A guide tree in Newick.")] = None,
    reversed_out: options.ReversedOut = None,
    summary: options.Summary = None,
    threads: options.Threads = None,
    quiet: options.Quiet = False,
    *,
    settings: AlignOptions,
) -> None:
    """Cut one large job into parts that can be aligned on separate machines."""
    options.check_reversed_out(reversed_out, settings)
    console.hide_downloads(quiet)
    aligner = Aligner(settings)
    engine = engine_in_parts(aligner)
    make_folder(output)
    if any(not path.name.startswith(".betaalign-") for path in output.iterdir()):
        raise OutputError(f"{output}: cannot be written: the folder is not empty")
    sides = [path for path in (reversed_out, summary) if path]
    check_distinct(filter(None, [source, tree, *aligner.engine.files]), sides)
    for path in sides:
        check_writable(path)
        if path.resolve().parent == output.resolve():
            raise OutputError(f"{path}: cannot be written: only the parts lie in their folder")
    name, notes = Inputs(source).name, list[str]()
    with failure_summarised(summary, name, source):
        records = read_records(source, LIMITS, notes.append)
        given_tree = read_tree(tree, records, LIMITS) if tree else None
        with located(input_name(source)), console.progress_bars(not quiet and sys.stderr.isatty()) as progress:
            work = Work(threads or available_cores(), progress)
            job = engine.job(family := aligner.intake(records, notes.append, work), work)
            manifest = plan_job(family, job, settings, parts, given_tree)
    with unwinding():
        count = write_job(manifest, output)
    write_together(
        (
            reversed_out,
            lambda out: write_reversed(out, (record.header for record in family.records), family.reversed_rows),
        )
    )
    write_summary(summary, {name: Outcome(sequences=len(records), route=str(job.plan), warnings=notes)})
    if not quiet:
        for note in notes:
            console.warn(f"{input_name(source)}: {note}")
        script = shlex.quote(str(output / PLAN_FOLDER / "align"))
        console.say(f"For each N from 1 to {count}, run: sh {script} N ALIGNED_DIR")
        console.say(f"Then run: betaalign join {shlex.quote(str(output))} ALIGNED_DIR -o OUT")
