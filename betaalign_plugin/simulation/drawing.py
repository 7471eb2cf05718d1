"""Drawing one family: its kind, its tree, its regions and its blemishes."""

from dataclasses import replace
from itertools import cycle, islice

import numpy as np

from betaalign_plugin.alignment import Alignment
from betaalign_plugin.alphabet import NUCLEOTIDE, Alphabet
from betaalign_plugin.errors import InputError
from betaalign_plugin.simulation.evolution import DASH, Letters, Parameters, evolve
from betaalign_plugin.simulation.priors import pick
from betaalign_plugin.simulation.scenario import Scenario
from betaalign_plugin.simulation.schema import Family, Process, Region
from betaalign_plugin.simulation.trees import LONGEST_BRANCH, Tree, random_tree
from betaalign_plugin.simulation.untidy import roughen

_ATTEMPTS = 200
_MOST_COLUMNS = 5_000_000
_MOST_CELLS = 200_000_000


def simulate(
    scenario: Scenario, rng: np.random.Generator, max_rows: int | None = None, *, tree: Tree | None = None
) -> Alignment:
    """A true alignment with no empty row or column. A tree, given here or in the scenario, ignores max_rows."""
    family = pick(scenario.families, [family.weight for family in scenario.families], rng)
    for _ in range(_ATTEMPTS):
        used_tree = tree or family.tree or draw_tree(family, max_rows, rng)
        letters = _evolve_regions(family, used_tree, scenario.alphabet, rng)
        if letters is None:
            fault = f"would pass {_MOST_COLUMNS:,} columns or {_MOST_CELLS:,} cells"
            continue
        lengths = (letters != DASH).sum(axis=1)
        if family.min_length <= lengths.min() and lengths.max() <= family.max_length:
            letters = roughen(letters, family, "N" if scenario.alphabet is NUCLEOTIDE else "X", rng)
            return Alignment.from_rows(list(used_tree.leaves.values()), [row.tobytes().decode() for row in letters])
        fault = f"had a row outside {family.min_length:,} to {family.max_length:,} letters"
    raise InputError(
        f"no usable family in {_ATTEMPTS} draws (the last {fault}): check the lengths, branches and indel rates"
    )


def draw_tree(family: Family, max_rows: int | None, rng: np.random.Generator) -> Tree:
    rows = family.rows.draw_integer(rng)
    rows = min(rows, max_rows or rows)
    scale, branch = family.branch_scale.draw(rng), family.branch_length.pick_range(rng)
    lengths = [min(scale * branch.draw(rng), LONGEST_BRANCH) for _ in range(2 * rows - 2)]
    tree = random_tree(family.topology[rng.integers(len(family.topology))], lengths, rng)
    return tree.with_inner_scale(family.inner_branch_scale.draw(rng)) if family.inner_branch_scale else tree


def _evolve_regions(family: Family, tree: Tree, alphabet: Alphabet, rng: np.random.Generator) -> Letters | None:
    """None where the alignment would not fit in memory."""
    count = family.region_count.draw_integer(rng) if family.region_count else len(family.region)
    regions = list(islice(cycle(family.region), count))
    shares = np.cumsum([0, *(region.share.draw(rng) for region in regions)])
    lengths = np.diff(np.rint(shares / shares[-1] * family.root_length.draw_integer(rng))).astype(int).tolist()
    shared = Parameters.draw(family, rng)
    plan = [
        (region, length, _region_parameters(region, family, shared, rng))
        for region, length in zip(regions, lengths, strict=True)
        if length
    ]
    columns = sum(parameters.expected_columns(tree, length) for _, length, parameters in plan)
    if columns > min(_MOST_COLUMNS, _MOST_CELLS / len(tree.leaves)):
        return None
    return np.hstack(
        [evolve(tree, length, _root(region, length, alphabet, rng), drawn, rng) for region, length, drawn in plan]
    )


def _region_parameters(region: Region, family: Family, shared: Parameters, rng: np.random.Generator) -> Parameters:
    written = {key: value for key, value in region.written().items() if key in Process.model_fields}
    if not written and not region.independent:
        return shared
    own = Parameters.draw(family.model_copy(update=written), rng)
    return own if region.independent else replace(shared, **{key: getattr(own, key) for key in written})


def _root(region: Region, length: int, alphabet: Alphabet, rng: np.random.Generator) -> str | None:
    """A tandem repeat or a low-complexity stretch, where the region asks for one."""
    if not region.repeat_unit and not region.distinct_letters:
        return None
    letters = rng.permutation(list(alphabet.states))
    if region.distinct_letters:
        letters = letters[: region.distinct_letters.draw_integer(rng)]
    unit = rng.choice(letters, region.repeat_unit.draw_integer(rng) if region.repeat_unit else length)
    return "".join(np.resize(unit, length))
