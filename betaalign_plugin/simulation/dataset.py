"""A folder of numbered families, which several processes may fill together."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from betaalign_plugin import __version__
from betaalign_plugin.alignment import Alignment
from betaalign_plugin.errors import OutputError, located
from betaalign_plugin.formats import text_output, write_fasta
from betaalign_plugin.formats.output import make_folder
from betaalign_plugin.simulation.drawing import simulate
from betaalign_plugin.simulation.scenario import Scenario
from betaalign_plugin.simulation.trees import Tree


def numbered_family(scenario: Scenario, seed: int, number: int, tree: Tree | None = None) -> Alignment:
    return simulate(scenario, np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(number,))), tree=tree)


def simulated(scenario: Scenario, numbers: Iterable[int], seed: int) -> Iterator[list[str]]:
    """The true rows of the families that `betaalign simulate` writes for this seed."""
    return (list(numbered_family(scenario, seed, number).rows()) for number in numbers)


@dataclass(frozen=True)
class Dataset:
    folder: Path
    scenario: Scenario
    seed: int
    tree: Tree | None = None

    def claim_folder(self) -> None:
        """Record what the families come from, and refuse to mix them with others."""
        tree = self.tree and asdict(self.tree)
        origin = json.dumps({"version": __version__, "seed": self.seed, "scenario": self.scenario.text, "tree": tree})
        record = self.folder / "origin.json"
        # Families are looked for first: a shard that runs beside this one writes its record before any family.
        used = any(any((self.folder / part).glob("[!.]*")) for part in ("in", "ref"))
        if used and not (record.is_file() and record.read_bytes().strip() == origin.encode()):
            raise OutputError(
                f"{self.folder}: in/ or ref/ holds files that are not from this scenario, seed, tree and version; "
                "remove them or choose another folder"
            )
        for folder in (self.folder, self.folder / "in", self.folder / "ref"):
            make_folder(folder)
        with text_output(record) as stream:
            stream.write(f"{origin}\n")

    def write_family(self, number: int) -> None:
        name = f"family-{number:06d}"
        with located(name):
            alignment = numbered_family(self.scenario, self.seed, number, self.tree)
        headers = [record.header for record in alignment.records]
        # The reference comes first, so that no input is ever without one.
        with text_output(self.folder / "ref" / f"{name}.fa") as stream:
            write_fasta(stream, zip(headers, alignment.rows(), strict=True))
        with text_output(self.folder / "in" / f"{name}.fa") as stream:
            write_fasta(stream, ((record.header, record.letters) for record in alignment.records))
