"""`betaalign align`."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from betaalign_plugin.api import Aligner, available_cores
from betaalign_plugin.cli import console, options
from betaalign_plugin.cli.folders import align_folder
from betaalign_plugin.cli.jobs import Inputs, align_file
from betaalign_plugin.cli.outputs import Outputs
from betaalign_plugin.errors import ignore
from betaalign_plugin.formats import Format
from betaalign_plugin.formats.output import is_standard_output
from betaalign_plugin.formats.text import STANDARD_STREAM


class _Decoding(StrEnum):
    CONSTRAINED = "constrained"
    FREE = "free"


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
    codon: options.Codon = False,
    genetic_code: options.GeneticCodeNumber = None,
    adjust_direction: options.AdjustDirection = False,
    reversed_out: options.ReversedOut = None,
    tree: Annotated[
        Path | None,
        Option(metavar="PATH", readable=False, help="A guide tree in Newick; a folder of STEM.nwk if IN is one."),
    ] = None,
    tree_out: Annotated[Path | None, Option(metavar="PATH", readable=False, help="Write the guide tree.")] = None,
    segment_size: options.SegmentSize = None,
    alphabet: options.Alphabet = options.AlphabetName.AUTO,
    model: options.Models = None,
    esm_dir: options.EsmDir = None,
    samples: options.Samples = None,
    seed: options.Seed = 0,
    threads: options.Threads = None,
    device: options.Device = options.DeviceName.AUTO,
    decoding: Annotated[
        _Decoding, Option(case_sensitive=False, help="For a transformer: only valid alignments, or the paper's way.")
    ] = _Decoding.CONSTRAINED,
    quiet: options.Quiet = False,
) -> None:
    """Align the sequences of a file, or of each file in a folder. With a folder, every PATH is a folder too."""
    is_folder = source != STANDARD_STREAM and source.is_dir()
    format = format or (Format.FASTA if is_folder else Format.of(output))
    outputs = Outputs(
        output, format, context.obj, min_confidence, confidence, column_map, ensemble, tree_out, reversed_out, report
    ).with_column_map(is_folder)
    options.check_reversed_out(reversed_out, adjust_direction)
    if is_folder and any(map(is_standard_output, outputs.paths)):
        raise typer.BadParameter("IN is a folder, so results need a folder too: give -o FOLDER")
    if is_folder and tree and not tree.is_dir():
        raise typer.BadParameter("IN is a folder, so --tree must be a folder of STEM.nwk")
    if source == tree == STANDARD_STREAM:
        raise typer.BadParameter("IN and --tree cannot both be standard input")
    console.hide_downloads(quiet)
    aligner = Aligner(
        model or (),
        alphabet=alphabet.value,
        genetic_code=options.genetic_code(codon, genetic_code, alphabet),
        adjust_direction=adjust_direction,
        samples=samples,
        seed=seed,
        segment_size=segment_size,
        device=device.value,
        decoding=decoding.value,
        esm_dir=esm_dir,
    )
    aligner.check_options(
        confidence=confidence,
        min_confidence=min_confidence,
        ensemble=ensemble,
        report=report,
        tree=tree,
        tree_out=tree_out,
    )
    try:
        (align_folder if is_folder else align_file)(
            Inputs(source, tree),
            outputs,
            aligner,
            threads=threads or available_cores(),
            warn=ignore if quiet else console.warn,
            bar=not quiet and sys.stderr.isatty(),
        )
    finally:
        if aligner.models.transformer and (coverage := aligner.models.transformer.coverage()):
            console.say(coverage)
