"""`betaalign split`."""

import shlex
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from betaalign_plugin.api import LIMITS, available_cores
from betaalign_plugin.cli import console, options
from betaalign_plugin.cli.outputs import write_reversed
from betaalign_plugin.engines.work import Work
from betaalign_plugin.errors import OutputError, located
from betaalign_plugin.formats import check_distinct, check_writable, read_records
from betaalign_plugin.formats.output import make_folder, write_together
from betaalign_plugin.formats.text import input_name
from betaalign_plugin.parts.manifest import Settings
from betaalign_plugin.parts.splitting import PLAN_FOLDER, aligner_of, plan_job, write_job
from betaalign_plugin.tree_files import read_tree

_MOST_PARTS = 1000


def split(
    source: Annotated[Path, Argument(metavar="IN", readable=False, help="A sequence file, or - for standard input.")],
    output: Annotated[Path, Option("--output", "-o", metavar="DIR", readable=False, help="A new or empty folder.")],
    parts: Annotated[int, Option(min=1, max=_MOST_PARTS, metavar="N", help="The most parts to make.")] = 16,
    tree: Annotated[Path | None, Option(metavar="PATH", readable=False, help="A guide tree in Newick.")] = None,
    codon: options.Codon = False,
    genetic_code: options.GeneticCodeNumber = None,
    adjust_direction: options.AdjustDirection = False,
    reversed_out: options.ReversedOut = None,
    segment_size: options.SegmentSize = None,
    alphabet: options.Alphabet = options.AlphabetName.AUTO,
    model: options.Models = None,
    esm_dir: options.EsmDir = None,
    samples: options.Samples = None,
    seed: options.Seed = 0,
    threads: options.Threads = None,
    device: options.Device = options.DeviceName.AUTO,
    quiet: options.Quiet = False,
) -> None:
    """Cut one large job into parts that can be aligned on separate machines."""
    options.check_reversed_out(reversed_out, adjust_direction)
    code = options.genetic_code(codon, genetic_code, alphabet)
    settings = Settings(alphabet.value, model or [], samples, seed, segment_size, code)
    console.hide_downloads(quiet)
    aligner = aligner_of(settings, Path(), device.value, esm_dir, adjust_direction)
    make_folder(output)
    if any(not path.name.startswith(".betaalign-") for path in output.iterdir()):
        raise OutputError(f"{output}: cannot be written: the folder is not empty")
    if reversed_out:
        check_distinct(filter(None, [source, tree, *aligner.models.files]), [reversed_out])
        check_writable(reversed_out)
        if reversed_out.resolve().parent == output.resolve():
            raise OutputError(f"{reversed_out}: cannot be written: only the parts lie in their folder")
    notes: list[str] = []
    records = read_records(source, LIMITS, notes.append)
    given_tree = read_tree(tree, records, LIMITS) if tree else None
    with located(input_name(source)), console.progress_bars(not quiet and sys.stderr.isatty()) as progress:
        work = Work(threads or available_cores(), progress)
        family = aligner.intake(records, notes.append)
        manifest = plan_job(family, aligner.segmenter(family), settings, parts, given_tree, work, notes.append)
    count = write_job(manifest, output)
    write_together((reversed_out, lambda out: write_reversed(out, family)))
    if not quiet:
        for note in notes:
            console.warn(f"{input_name(source)}: {note}")
        script = shlex.quote(str(output / PLAN_FOLDER / "align"))
        console.say(f"For each N from 1 to {count}, run: sh {script} N ALIGNED_DIR")
        console.say(f"Then run: betaalign join {shlex.quote(str(output))} ALIGNED_DIR -o OUT")
