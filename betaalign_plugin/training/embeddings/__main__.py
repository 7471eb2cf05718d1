"""Give trained decoders their encoders. `scripts/recipes/train-shipped-models` calls this."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import torch
import typer

from betaalign_plugin.alphabet import PROTEIN
from betaalign_plugin.engines.model import Model, load_model
from betaalign_plugin.formats import binary_output
from betaalign_plugin.parallel import available_cores
from betaalign_plugin.training.data import Data
from betaalign_plugin.training.embeddings.recipes import Recipe

program = typer.Typer(add_completion=False, pretty_exceptions_enable=False)
torch.set_num_threads(1)


@program.command()
def nucleotide(alignments: Path, folder: Path) -> None:
    """Add an encoder to FOLDER/nucleotide.safetensors."""
    with ThreadPoolExecutor(available_cores()) as pool:
        recipe = Recipe(load_model(folder / "nucleotide.safetensors"), Data(None, alignments), (), pool)
        _save(recipe.rna(), folder / "nucleotide.safetensors")


@program.command()
def protein(alignments: Path, proteins: Path, folder: Path, size: str = "35M") -> None:
    """Write FOLDER/protein-esm.safetensors, and add an encoder that learns from it to FOLDER/protein.safetensors."""
    natural = [PROTEIN.encode(letters) for letters in proteins.read_text().split()]
    with ThreadPoolExecutor(available_cores()) as pool:
        recipe = Recipe(load_model(folder / "protein.safetensors"), Data(None, alignments), natural, pool)
        teacher, corpus = recipe.on_language_model(size, folder)
        _save(teacher, folder / "protein-esm.safetensors")
        _save(recipe.distilled(corpus), folder / "protein.safetensors")


def _save(model: Model, path: Path) -> None:
    with binary_output(path) as stream:
        stream.write(model.to_bytes())
    typer.echo(f"{path}: {model.notes['context']['validation']}", err=True)


if __name__ == "__main__":
    program()
