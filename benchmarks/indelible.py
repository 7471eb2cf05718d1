"""Sets that INDELible simulates on demand, with the true tree of each family in tree/."""

import shutil
from collections.abc import Callable
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from Bio import SeqIO
from Bio.Data.CodonTable import standard_dna_table

from benchmarks.processes import run
from benchmarks.sets import FamilySet, save_fasta
from betaalign_plugin.alignment import Alignment
from betaalign_plugin.errors import BetaAlignError
from betaalign_plugin.simulation.trees import random_tree

_SEED = 9
_PATIENCE = "20"  # seconds: INDELible can hang
_CONTROL = """[TYPE] {kind} 1
[SETTINGS] [randomseed] {seed} [output] FASTA
[MODEL] model {model}
  [indelmodel] POW {exponent:.4f} 50 [insertrate] {insertions:.5f} [deleterate] {deletions:.5f}
[TREE] tree {tree}
[PARTITIONS] gene [tree model {length}]
[EVOLVE] gene 1 out
"""


def _codon_model(rng: np.random.Generator) -> str:
    """M3, with conserved, middling and fast sites, and F3x4 frequencies."""
    shares, omegas = rng.dirichlet([6, 3, 1]), rng.uniform([0.01, 0.2, 0.8], [0.2, 0.8, 2.5])
    stops = [("".join(codon) in standard_dna_table.stop_codons) for codon in product("TCAG", repeat=3)]
    frequencies = np.einsum("i,j,k->ijk", *rng.dirichlet([12] * 4, 3)).ravel() * np.logical_not(stops)
    parameters = [rng.uniform(1.5, 5), *shares[:2], *omegas]
    return f"[submodel] {_numbers(parameters)} [statefreq] {_numbers(frequencies / frequencies.sum())}"


def _nucleotide_model(rng: np.random.Generator) -> str:
    frequencies = _numbers(rng.dirichlet([20] * 4))
    return f"[submodel] HKY {rng.uniform(1.5, 5):.3f} [statefreq] {frequencies} [rates] 0 {rng.uniform(0.7, 2):.3f} 4"


def _protein_model(rng: np.random.Generator) -> str:
    return f"[submodel] LG [rates] 0 {rng.uniform(0.7, 2):.3f} 4"


_MODELS: dict[str, Callable[[np.random.Generator], str]] = {
    "CODON": _codon_model,
    "NUCLEOTIDE": _nucleotide_model,
    "AMINOACID": _protein_model,
}


@dataclass(frozen=True)
class Recipe:
    kind: str
    families: int
    rows: int
    length: tuple[int, int]  # of the root, in sites
    branches: tuple[float, float]  # in substitutions per site, drawn evenly on a log scale
    indel_rates: tuple[float, float] = (0.005, 0.05)
    insertion_scale: float = 1  # multiplies the insertion rate
    exponents: tuple[float, float] = (1.3, 2)  # of the indels' Zipf law; INDELible hangs on steep ones, such as 4.5
    model: str | None = None  # in place of the kind's random one


RECIPES = {
    "codon-short": Recipe("CODON", 40, 10, (32, 44), (0.1, 0.3)),
    "codon-genes": Recipe("CODON", 10, 6, (150, 300), (0.03, 0.3)),
    "codon-remote": Recipe("CODON", 10, 6, (100, 200), (0.2, 0.8), (0.005, 0.03)),
    "dna-trees": Recipe("NUCLEOTIDE", 30, 16, (200, 300), (0.01, 0.3), (0.03, 0.08)),
    "protein-trees": Recipe("AMINOACID", 30, 16, (100, 150), (0.02, 0.6), (0.02, 0.05)),
    # Outside the shipped models' prior: one-letter slips, the variable loops of HIV, and pseudogenes that shrink.
    "dna-slippage": Recipe("NUCLEOTIDE", 300, 8, (50, 80), (0.01, 0.07), (0.2, 0.4), exponents=(3.4, 4)),
    "protein-loops": Recipe(
        "AMINOACID", 300, 8, (40, 70), (0.04, 0.2), (0.15, 0.25), exponents=(2, 3), model="[submodel] HIVb"
    ),
    "dna-decay": Recipe("NUCLEOTIDE", 300, 8, (60, 90), (0.02, 0.15), (0.1, 0.2), insertion_scale=0.05),
}


def simulate_set(name: str, families: int | None, folder: Path, seed: int = _SEED) -> FamilySet:
    """`families` overrides the recipe's number; the first ones are the same either way."""
    if not shutil.which("indelible"):
        raise BetaAlignError("indelible is not on PATH; on Debian: apt-get install indelible")
    recipe = RECIPES[name]
    for part in ("in", "ref", "tree"):
        (folder / part).mkdir()
    for number in range(families or recipe.families):
        truth, tree = _family(recipe, np.random.default_rng([seed, number, *name.encode()]))
        headers = [record.header for record in truth.records]
        save_fasta(folder / "in" / f"{number:03}.fa", ((record.header, record.letters) for record in truth.records))
        save_fasta(folder / "ref" / f"{number:03}.fa", zip(headers, truth.rows(), strict=True))
        (folder / "tree" / f"{number:03}.nwk").write_text(f"{tree}\n")
    return FamilySet(folder)


def _family(recipe: Recipe, rng: np.random.Generator) -> tuple[Alignment, str]:
    """Drawn again where INDELible fails, or deletes a whole row."""
    for _ in range(10):
        lengths = np.exp(rng.uniform(*np.log(recipe.branches), 2 * recipe.rows - 2))
        tree = random_tree("yule", lengths.tolist(), rng).newick(1)
        insertions, deletions = rng.uniform(*recipe.indel_rates, 2)
        control = _CONTROL.format(
            kind=recipe.kind,
            seed=rng.integers(1, 2**30),
            model=recipe.model or _MODELS[recipe.kind](rng),
            exponent=rng.uniform(*recipe.exponents),
            insertions=insertions * recipe.insertion_scale,
            deletions=deletions,
            tree=tree,
            length=rng.integers(*recipe.length, endpoint=True),
        )
        with TemporaryDirectory() as scratch:
            Path(scratch, "control.txt").write_text(control)
            finished = run(["timeout", _PATIENCE, "indelible"], Path(scratch))
            if finished.status or not (path := Path(scratch, "out_TRUE.fas")).exists():
                continue
            rows = list(SeqIO.parse(path, "fasta"))
        truth = Alignment.from_pairs((rows[row].id, str(rows[row].seq)) for row in rng.permutation(len(rows)))
        if rows and all(record.letters for record in truth.records):
            return truth, tree
    raise BetaAlignError(f"INDELible failed ten times in a row: {finished.out[-200:]}")


def _numbers(values: "list[float] | np.ndarray") -> str:
    return " ".join(f"{value:.8f}" for value in values)
