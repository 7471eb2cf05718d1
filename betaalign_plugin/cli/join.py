"""`betaalign join`."""

import sys
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Option

from betaalign_plugin.aligner import Aligner
from betaalign_plugin.cli import console, options
from betaalign_plugin.cli.outputs import Outputs
from betaalign_plugin.engines.model import SHIPPED_MODELS
from betaalign_plugin.errors import InputError, some
from betaalign_plugin.formats import Format, check_distinct, check_writable, stem
from betaalign_plugin.formats.output import is_file_output
from betaalign_plugin.formats.text import STANDARD_STREAM
from betaalign_plugin.options import AlignOptions
from betaalign_plugin.parallel import Work, available_cores
from betaalign_plugin.parts.joining import AlignedPart, join_parts
from betaalign_plugin.parts.manifest import Manifest
from betaalign_plugin.parts.splitting import MANIFEST, PLAN_FOLDER, engine_in_parts


@options.with_align_options(["esm_dir", "device"])
def join(
    context: Context,
    job: Annotated[Path, Argument(metavar="DIR", readable=False, help="The folder that split wrote.")],
    aligned: Annotated[Path, Argument(metavar="ALIGNED_DIR", readable=False, help="The alignments of its parts.")],
    output: Annotated[
        Path, Option("--output", "-o", metavar="OUT", readable=False, help="The alignment's file.")
    ] = STANDARD_STREAM,
    format: options.OutputFormat = None,
    confidence: Annotated[
        Path | None,
        Option(metavar="PATH", readable=False, help="Write each column's confidence; needs the parts' as well."),
    ] = None,
    report: options.Report = None,
    min_confidence: options.MinConfidence = None,
    column_map: options.ColumnMap = None,
    threads: options.Threads = None,
    quiet: options.Quiet = False,
    *,
    settings: AlignOptions,
) -> None:
    """Join the aligned parts of a job that was split."""
    outputs = Outputs(
        output, format or Format.of(output), context.obj, min_confidence, confidence, column_map, report=report
    ).with_column_map()
    plan = job / PLAN_FOLDER
    manifest = Manifest.read(plan / MANIFEST)
    parts = AlignedPart.find_all(manifest, aligned)
    lacking = [part.confidence.name for part in parts if not part.confidence.exists()]
    if lacking and (confidence or report or min_confidence is not None):
        raise InputError(f"{aligned}: no {some(lacking)}; align the parts with --confidence, into this folder")
    console.hide_downloads(quiet)
    models = [name if name in SHIPPED_MODELS else plan / name for name in manifest.settings.model]
    options_of_job = replace(manifest.settings, model=models, device=settings.device, esm_dir=settings.esm_dir)
    engine = engine_in_parts(Aligner(options_of_job))
    inputs = [path for part in parts for path in (part.alignment, part.confidence)]
    check_distinct([*inputs, *job.glob("part-*.fa"), *plan.iterdir(), *engine.files], outputs.paths)
    for path in outputs.paths:
        check_writable(path)
    notes: list[str] = []
    with console.progress_bars(not quiet and sys.stderr.isatty()) as progress:
        result = join_parts(manifest, engine, parts, Work(threads or available_cores(), progress), notes.append)
    outputs.write(stem(output) if is_file_output(output) else job.resolve().name, result, notes)
    for note in () if quiet else notes:
        console.warn(note)
