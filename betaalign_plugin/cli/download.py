"""`betaalign download`."""

from pathlib import Path
from shutil import copyfileobj
from typing import Annotated

from typer import Option

from betaalign_plugin.cli import console, options
from betaalign_plugin.engines.embeddings.esm_files import FILES
from betaalign_plugin.engines.model import load_model, model_files
from betaalign_plugin.errors import UsageError
from betaalign_plugin.formats import check_distinct, check_writable
from betaalign_plugin.formats.output import drafted, make_folder


def download(
    output: Annotated[Path, Option("--output", "-o", metavar="DIR", readable=False, help="The folder to fill.")],
    model: Annotated[str, Option(metavar="NAME_OR_FILE", help="The model that reads them.")] = "protein-esm",
    quiet: options.Quiet = False,
) -> None:
    """Fetch ESM-2's weights for --esm-dir, to align where there is no network."""
    if not (weights := load_model(model).weights):
        raise UsageError(f"--model {model} does not read ESM-2, so it needs no download")
    check_distinct(model_files([model]), [output / name for name in FILES])
    make_folder(output)
    for name in FILES:
        check_writable(output / name)
    console.hide_downloads(quiet)
    cached = weights.locate()
    with drafted() as drafts:
        for name in FILES:
            with (cached / name).open("rb") as source, drafts.binary(output / name) as copy:
                copyfileobj(source, copy)
