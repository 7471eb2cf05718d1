"""Give trained decoders their encoders. `scripts/recipes/train-shipped-models` calls this."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import torch
import typer

from betaalign_plugin.engines.model import Model, load_model
from betaalign_plugin.formats import binary_output
from betaalign_plugin.parallel import available_cores
from betaalign_plugin.training.data import Data
from betaalign_plugin.training.embeddings.families import Split
from betaalign_plugin.training.embeddings.proteins import ProteinRecipe, Sources
from betaalign_plugin.training.embeddings.rna import train_rna

program = typer.Typer(add_completion=False, pretty_exceptions_enable=False)
torch.set_num_threads(1)


@program.command()
def nucleotide(alignments: Path, folder: Path, cache: Path, scale: float = 1) -> None:
    """Add an encoder to FOLDER/nucleotide.safetensors. A run goes on from what CACHE holds."""
    path = folder / "nucleotide.safetensors"
    with ThreadPoolExecutor(available_cores()) as pool:
        _save(train_rna(load_model(path), Split.of(Data(None, alignments)), cache, pool, scale), path)


@program.command()
def protein(
    alignments: Path,
    scop: Path,
    domains: Path,
    proteins: Path,
    folder: Path,
    cache: Path,
    size: str = "150M",
    copied_size: str = "35M",
    scale: float = 1,
) -> None:
    """Add an encoder to FOLDER/protein.safetensors, and write FOLDER/protein-esm.safetensors.

    The first copies an encoder on top of a smaller ESM-2, which has to read twice as many residues.
    """
    decoder, sources = load_model(folder / "protein.safetensors"), Sources(alignments, scop, domains, proteins)
    with ThreadPoolExecutor(available_cores()) as pool:
        recipe = ProteinRecipe(sources, decoder, cache, pool, scale)
        student = recipe.student(copied := recipe.teacher(copied_size))
        _save(recipe.model_of(student, copied, with_teacher=False), folder / "protein.safetensors")
        _save(recipe.model_of(student, recipe.teacher(size), with_teacher=True), folder / "protein-esm.safetensors")


def _save(model: Model, path: Path) -> None:
    with binary_output(path) as stream:
        stream.write(model.to_bytes())
    typer.echo(f"{path}: {model.notes['context']['validation']}", err=True)


if __name__ == "__main__":
    program()
