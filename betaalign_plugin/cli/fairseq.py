"""`betaalign fairseq`."""

import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from betaalign_plugin.cli import console, options
from betaalign_plugin.engines.transformer.languages import Source, Target
from betaalign_plugin.errors import ignore, located, require_extra, require_msasim
from betaalign_plugin.formats import (
    binary_output,
    check_distinct,
    check_writable,
    infer_alphabet,
    read_alignment,
    sequence_files,
)

fairseq = typer.Typer(no_args_is_help=True, help="The bridge to the paper's fairseq transformer.")


@fairseq.command()
def export(
    output: Annotated[Path, Option("--output", "-o", metavar="DIR", readable=False, help="The folder to write.")],
    scenario: Annotated[
        str | None, Option(metavar="NAME_OR_TOML", help="Simulate this scenario, such as the paper's PD1.")
    ] = None,
    count: Annotated[int | None, Option(min=3, metavar="N", help="How many families to simulate.")] = None,
    alignments: Annotated[
        Path | None, Option(metavar="DIR", help="Take the true alignments in this folder instead.")
    ] = None,
    source: Annotated[Source, Option(case_sensitive=False, help="The language of the sequences.")] = Source.CONCAT,
    target: Annotated[Target, Option(case_sensitive=False, help="The language of the alignments.")] = Target.SPACES,
    segment_size: Annotated[
        int | None, Option(min=1, metavar="N", help="Cut the families into segments of N letters a row.")
    ] = None,
    seed: Annotated[int, Option(min=0, max=2**64 - 1, metavar="S", help="The seed of the simulation.")] = 0,
    quiet: options.Quiet = False,
) -> None:
    """Write the text files and dictionaries that fairseq-preprocess takes."""
    if (scenario is None) == (alignments is None) or (scenario is None) != (count is None):
        raise typer.BadParameter("give either --scenario with --count, or --alignments")
    from tqdm import tqdm

    from betaalign_plugin.engines.transformer.export import Export, stored

    if scenario is not None and count:
        require_msasim()
        from betaalign_plugin.simulation import load_scenario
        from betaalign_plugin.simulation.dataset import simulated

        loaded = load_scenario(scenario)
        alphabet, families = loaded.alphabet, simulated(loaded, range(count), seed)
    elif alignments:
        paths = sequence_files(alignments)
        first = read_alignment(paths[0])
        with located(paths[0]):
            alphabet = infer_alphabet(first.records)
        count, families = len(paths), stored(paths, alphabet)
    shown = tqdm(families, total=count, unit="family", disable=quiet or not sys.stderr.isatty())
    Export(output, alphabet, source, target, segment_size).write(shown, ignore if quiet else console.warn)


@fairseq.command("import")
def import_(
    checkpoint: Annotated[Path, Argument(metavar="CHECKPOINT", readable=False, help="A checkpoint of fairseq-train.")],
    output: Annotated[Path, Option("--output", "-o", metavar="MODEL", readable=False, help="The model file to write.")],
    data: Annotated[
        Path | None,
        Option(metavar="DIR", help="The dictionaries' folder.  [default: the checkpoint's, or the one it trained on]"),
    ] = None,
    rows: Annotated[
        list[int] | None, Option(min=2, metavar="N", help="How many rows it aligns; repeat it for several.")
    ] = None,
    segment_size: Annotated[
        int | None, Option(min=1, metavar="N", help="The segment size of its training data, if that was segmented.")
    ] = None,
) -> None:
    """Turn a fairseq checkpoint into a model for `betaalign align`. No code in the checkpoint is run."""
    require_extra("transformer", "torch")
    check_distinct([checkpoint], [output])
    check_writable(output)
    from betaalign_plugin.engines.transformer.checkpoint import import_checkpoint

    given = {key: value for key, value in (("rows", rows), ("segment_size", segment_size)) if value}
    model = import_checkpoint(checkpoint, data, **given)
    with binary_output(output) as stream:
        stream.write(model.to_bytes())
    if not model.scope.rows and model.target is not Target.PAIRS:
        console.warn("without --rows the model takes any number of rows, though it only knows those of its training")


@fairseq.command()
def attention(
    alignment: Annotated[Path, Argument(metavar="ALN", readable=False, help="An alignment, or - for standard input.")],
    model: Annotated[Path, Option("--model", metavar="MODEL", readable=False, help="An imported transformer.")],
    output: Annotated[
        Path, Option("--output", "-o", metavar="PICTURE", readable=False, help="A .png, .svg or .pdf file.")
    ],
) -> None:
    """Draw where a transformer looks in the sequences while it writes this alignment."""
    if (format := output.suffix.lower()[1:]) not in ("png", "svg", "pdf"):
        raise typer.BadParameter("the name must end in .png, .svg or .pdf", param_hint="--output")
    require_extra("transformer", "torch", "matplotlib")
    check_distinct([alignment, model], [output])
    check_writable(output)
    from betaalign_plugin.engines.transformer.attention import attention_map
    from betaalign_plugin.engines.transformer.weights import load_transformer

    transformer, aligned = load_transformer(model), read_alignment(alignment)
    with located(f"the model '{model}' cannot take {alignment}"):
        picture = attention_map(transformer, aligned)
    with binary_output(output) as stream:
        picture.draw(stream, format)
