"""`betaalign guide`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from betaalign_plugin.cli.options import AlphabetName
from betaalign_plugin.engines.engine import DEFAULT_DRAWS
from betaalign_plugin.options import ALPHABET_CHOICES, MAX_SAMPLES, MAX_SEED
from betaalign_plugin.parallel import available_cores


class GuideFormat(StrEnum):
    FASTA = "fasta"
    A2M = "a2m"
    STOCKHOLM = "stockholm"


def _file(metavar: str, help: str) -> object:
    return Option(metavar=metavar, readable=False, help=help)


def guide(
    source: Annotated[
        Path | None,
        Argument(metavar="IN", readable=False, help="The sequences to add, or - for standard input."),
    ] = None,
    reference: Annotated[Path | None, _file("REF", "The alignment to add them to. A model is fitted to it.")] = None,
    model: Annotated[Path | None, _file("FILE", "A saved model, which holds its reference, in place of REF.")] = None,
    save_model: Annotated[Path | None, _file("FILE", "Keep the fitted model. IN may then be left out.")] = None,
    output: Annotated[
        Path | None,
        Option("--output", "-o", metavar="OUT", readable=False, help="REF's rows, then IN's.  [default: -]"),
    ] = None,
    format: Annotated[
        GuideFormat | None, Option(case_sensitive=False, help="OUT's format.  [default: by its extension, or fasta]")
    ] = None,
    keep_length: Annotated[
        bool, Option("--keep-length", help="Keep REF's width: leave inserted residues out, and report them.")
    ] = False,
    scores: Annotated[Path | None, _file("PATH", "Write each sequence's score and insertions as TSV.")] = None,
    confidence: Annotated[Path | None, _file("PATH", "Write how far samples agree in each column, as TSV.")] = None,
    ensemble: Annotated[Path | None, _file("PATH", "Write alignments drawn from the posterior, as EFA.")] = None,
    samples: Annotated[
        int | None,
        Option(min=1, max=MAX_SAMPLES, metavar="N", help=f"The ensemble's size.  [default: {DEFAULT_DRAWS}]"),
    ] = None,
    alphabet: Annotated[
        AlphabetName, Option(case_sensitive=False, help="What the letters are; auto infers it from REF.")
    ] = AlphabetName.AUTO,
    seed: Annotated[int, Option(min=0, max=MAX_SEED, metavar="N", help="The seed of the fit and the samples.")] = 0,
    threads: Annotated[
        int | None, Option(min=1, max=1024, metavar="N", help="Threads to align on.  [default: all usable cores]")
    ] = None,
    quiet: Annotated[bool, Option("--quiet", "-q", help="Print only errors, and what --keep-length left out.")] = False,
) -> None:
    """Add sequences to a reference alignment, whose columns stay as they are."""
    if (reference is None) == (model is None):
        raise typer.BadParameter("give either --reference or --model")
    if model and save_model:
        raise typer.BadParameter("--save-model needs --reference, since --model fits nothing")
    if not source and (not save_model or output or format or keep_length or scores or confidence or ensemble):
        raise typer.BadParameter("give IN, the sequences to add")
    if samples and not ensemble:
        raise typer.BadParameter("--samples needs --ensemble; the alignment itself rests on the exact posterior")

    from betaalign_plugin.cli.guide_job import Job
    from betaalign_plugin.formats import Format
    from betaalign_plugin.formats.text import STANDARD_STREAM

    output = output or STANDARD_STREAM
    chosen = Format(format) if format else Format.of(output)
    if chosen.name not in GuideFormat.__members__:
        raise typer.BadParameter(f"OUT's extension asks for {chosen}, but guide writes {', '.join(GuideFormat)}")
    if source == reference == STANDARD_STREAM:
        raise typer.BadParameter("IN and REF cannot both be standard input")
    Job(
        source=source,
        reference=reference,
        model=model,
        save_model=save_model,
        output=output,
        format=chosen,
        keep_length=keep_length,
        scores=scores,
        confidence=confidence,
        ensemble=ensemble,
        draws=(samples or DEFAULT_DRAWS) if ensemble else 0,
        alphabet=ALPHABET_CHOICES[alphabet],
        seed=seed,
        threads=threads or available_cores(),
        quiet=quiet,
    ).run()
