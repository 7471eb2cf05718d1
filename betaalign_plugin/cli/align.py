"""`betaalign align`."""

import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from betaalign_plugin.aligner import Aligner
from betaalign_plugin.cli import console, options
from betaalign_plugin.cli.jobs import Inputs, align_file
from betaalign_plugin.cli.outputs import Outputs
from betaalign_plugin.errors import ignore
from betaalign_plugin.formats import Format
from betaalign_plugin.formats.output import is_standard_output
from betaalign_plugin.formats.text import STANDARD_STREAM
from betaalign_plugin.options import AlignOptions
from betaalign_plugin.parallel import available_cores


@options.with_align_options()
def align(
    context: typer.Context,
    source: Annotated[
        Path, Argument(metavar="IN", readable=False, help="A sequence file, - for standard input, or a folder.")
    ],
    output: Annotated[
        Path, Option("--output", "-o", metavar="OUT", readable=False, help="A file, or a folder if IN is one.")
    ] = STANDARD_STREAM,
    format: options.OutputFormat = None,
    confidence: Annotated[
        Path | None,
        Option(metavar="PATH", readable=False, help="Write each column's confidence as TSV."),
    ] = None,
    ensemble: Annotated[
        Path | None,
        Option(metavar="PATH", readable=False, help="Write the sampled alignments as EFA."),
    ] = None,
    report: options.Report = None,
    min_confidence: options.MinConfidence = None,
    column_map: options.ColumnMap = None,
    reversed_out: options.ReversedOut = None,
    tree: Annotated[
        Path | None,
        Option(metavar="PATH", readable=False, help="A guide tree in Newick; a folder of STEM.nwk if IN is one."),
    ] = None,
    tree_out: Annotated[Path | None, Option(metavar="PATH", readable=False, help="Write the guide tree.")] = None,
    scores: Annotated[
        Path | None, Option(metavar="PATH", readable=False, help="Write whether each sequence is related, as TSV.")
    ] = None,
    summary: Annotated[
        Path | None, Option(metavar="FILE", readable=False, help="Write a TSV row for each family, failed or not.")
    ] = None,
    resume: Annotated[
        bool, Option("--resume", help="In a folder, skip the families that are done with this input and these options.")
    ] = False,
    threads: options.Threads = None,
    quiet: options.Quiet = False,
    *,
    settings: AlignOptions,
) -> None:
    """Align the sequences of a file, or of each file in a folder. With a folder, every PATH is a folder too."""
    is_folder = source != STANDARD_STREAM and source.is_dir()
    format = format or (Format.FASTA if is_folder else Format.of(output))
    outputs = Outputs(
        output,
        format,
        context.obj,
        min_confidence,
        confidence,
        column_map,
        ensemble,
        tree_out,
        reversed_out,
        report,
        scores,
    ).with_column_map(is_folder)
    options.check_reversed_out(reversed_out, settings)
    if is_folder and any(map(is_standard_output, outputs.paths)):
        raise typer.BadParameter("IN is a folder, so results need a folder too: give -o FOLDER")
    if is_folder and tree and not tree.is_dir():
        raise typer.BadParameter("IN is a folder, so --tree must be a folder of STEM.nwk")
    if resume and not is_folder:
        raise typer.BadParameter("--resume needs a folder as IN")
    if source == tree == STANDARD_STREAM:
        raise typer.BadParameter("IN and --tree cannot both be standard input")
    console.hide_downloads(quiet)
    aligner = Aligner(settings)
    aligner.engine.check_options(
        confidence=confidence,
        min_confidence=min_confidence,
        ensemble=ensemble,
        report=report,
        scores=scores,
        tree=tree,
        tree_out=tree_out,
    )
    inputs, threads = Inputs(source, tree), threads or available_cores()
    warn, bar = ignore if quiet else console.warn, not quiet and sys.stderr.isatty()
    try:
        if is_folder:
            from betaalign_plugin.cli.folders import Folder

            folder = Folder(inputs, outputs, settings, aligner)
            folder.align(summary=summary, resume=resume, threads=threads, warn=warn, bar=bar)
        else:
            align_file(inputs, outputs, aligner, summary=summary, threads=threads, warn=warn, bar=bar)
    finally:
        if remark := aligner.engine.closing_remark():
            console.say(remark)
