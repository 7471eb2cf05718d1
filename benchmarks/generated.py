"""Sets that are too large to keep, simulated from the files in scenarios/. Each is one family."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from benchmarks.sets import FamilySet, save_fasta
from betaalign_plugin.alignment import Alignment, Layout, Record
from betaalign_plugin.simulation import Scenario, Tree, parse_scenario, simulate
from betaalign_plugin.simulation.drawing import draw_tree
from betaalign_plugin.simulation.evolution import DASH, Parameters, evolve

_SCENARIOS = Path(__file__).parent / "scenarios"
_SEED = 5
_CLADE_ROWS, _SCORED_PROTEINS = 100, 200
Places = NDArray[np.int64]  # numbers that sort as the columns of a row's letters do
Family = tuple[Sequence[Record], Alignment]  # all rows, and the true alignment of the first ones


def generate(name: str, scale: float, folder: Path) -> FamilySet:
    """`scale` shrinks the rows of a wide set, and the letters of a long one."""
    records, truth = GENERATED[name](scale)
    for part in ("in", "ref"):
        (folder / part).mkdir()
    save_fasta(folder / "in" / "family.fa", ((record.header, record.letters) for record in records))
    save_fasta(folder / "ref" / "family.fa", zip((row.header for row in truth.records), truth.rows(), strict=True))
    return FamilySet(folder)


def _scenario(name: str, **sizes: float) -> Scenario:
    text = (_SCENARIOS / f"{name}.toml").read_text()
    for key, size in sizes.items():
        text = re.sub(rf"(?m)^{key} = .*", f"{key} = {max(round(size), 2)}", text)
    return parse_scenario(text)


def _genomes(length: float) -> Family:
    truth = simulate(_scenario("genomes", root_length=length), np.random.default_rng(_SEED))
    return truth.records, truth


def _outbreak(rows: float) -> Family:
    whole = simulate(_scenario("outbreak", rows=rows), np.random.default_rng(_SEED))
    count = max(len(whole.records) // 10, 2)
    truth = _aligned(whole.records[:count], [columns.astype(np.int64) for columns in whole.layout.columns[:count]])
    return whole.records, truth


def _proteins(rows: float, share: float = 1) -> Family:
    """A random share of a family, in random order. It grows clade by clade, since its truth would not fit at once."""
    rng = np.random.default_rng(_SEED)
    ancestors = simulate(_scenario("protein-ancestors", rows=rows / _CLADE_ROWS), rng)
    clade = _scenario("protein-clade", rows=_CLADE_ROWS)
    members = [
        member
        for number, (ancestor, columns) in enumerate(zip(ancestors.records, ancestors.layout.columns, strict=True))
        for member in _descendants(clade, ancestor.letters, columns, number, rng)
    ]
    chosen = [members[row] for row in rng.permutation(len(members))[: round(share * len(members))]]
    records = [Record(f"seq{row}", letters) for row, (letters, _) in enumerate(chosen, 1)]
    return records, _aligned(records[:_SCORED_PROTEINS], [places for _, places in chosen[:_SCORED_PROTEINS]])


def _descendants(
    scenario: Scenario, ancestor: str, columns: NDArray[np.int32], number: int, rng: np.random.Generator
) -> list[tuple[str, Places]]:
    """An inserted letter is placed by the ancestor's column before it, its clade, and its column in the clade."""
    (family,) = scenario.families
    tree = draw_tree(family, None, rng)
    # A last leaf on a branch of no length shows where the ancestor's letters went.
    tree = Tree([*tree.parents, 0], [*tree.lengths, 0], tree.leaves | {len(tree.parents): "ancestor"})
    *rows, root = evolve(tree, len(ancestor), ancestor, Parameters.draw(family, rng), rng)
    inherited = root != DASH
    before = np.concatenate([[0], columns + 1])[inherited.cumsum()]
    places = before << 40 | np.where(inherited, 0, (number + 1) << 20 | np.arange(len(root)))
    return [(row[row != DASH].tobytes().decode(), places[row != DASH]) for row in rows]


def _aligned(records: Sequence[Record], places: Sequence[Places]) -> Alignment:
    used = np.unique(np.concatenate(places))
    return Alignment(records, Layout([used.searchsorted(own).astype(np.int32) for own in places], len(used)))


GENERATED: dict[str, Callable[[float], Family]] = {
    "genomes-30kb": lambda scale: _genomes(30_000 * scale),
    "genomes-300kb": lambda scale: _genomes(300_000 * scale),
    "outbreak-1000": lambda scale: _outbreak(1000 * scale),
    "proteins-1000": lambda scale: _proteins(10_000 * scale, share=0.1),
    "proteins-10000": lambda scale: _proteins(10_000 * scale),
    "proteins-100000": lambda scale: _proteins(100_000 * scale),
    "proteins-1000000": lambda scale: _proteins(1_000_000 * scale),
}
