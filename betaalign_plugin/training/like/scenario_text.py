"""An estimate as a scenario file that its user can read and change."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from textwrap import fill

import numpy as np

from betaalign_plugin.alphabet import NUCLEOTIDE
from betaalign_plugin.engines.substitution import Substitution
from betaalign_plugin.simulation.schema import FREE_PROTEIN_MODEL
from betaalign_plugin.training.like.statistics import Numbers


@dataclass(frozen=True)
class Fixed:
    """What is read off the families directly."""

    rows: Mapping[int, int]  # how many families have each number
    length_deviation: float  # of the logarithm
    substitution: Substitution


def scenario_text(numbers: Numbers, fixed: Fixed) -> str:
    alphabet, frequencies = fixed.substitution.alphabet, fixed.substitution.frequencies
    exchange = fixed.substitution.exchange[np.triu_indices(len(frequencies), 1)]
    rows, counts = zip(*sorted(fixed.rows.items()), strict=True)
    roots = _around(math.exp(numbers["length"]), min(math.sqrt(3) * fixed.length_deviation, 1))
    shortest, longest = (round(root) for root in roots)
    insertions, deletions = np.exp(numbers["indels"])
    uneven, first = numbers["uneven_branches"], alphabet.states[:3]
    return f"""\
# Estimated by `betaalign train --like`. docs/scenarios.md explains the keys.
format = 1
alphabet = "{alphabet.name}"

rows = {{ one_of = {list(rows)}, weights = {list(counts)} }}
root_length = {{ log = [{shortest}, {longest}] }}
min_length = {max(shortest // 5, 1)}
max_length = {4 * longest}

# Divergence: a family's mean branch to a leaf, in substitutions per site, and its inner branches relative to that
branch_scale = {_range(math.exp(numbers["divergence"]), numbers["divergence_spread"], 10)}
inner_branch_scale = {math.exp(numbers["inner_branches"]):.3g}
branch_length = {{ one_of = [[0.5, 1.5], {{ exponential = 1 }}], weights = [{1 - uneven:.2f}, {uneven:.2f}] }}
topology = ["ete", "yule"]
gamma_alpha = {_range(1 / numbers["rate_variance"], 0.4, 100)}

# Indels per site and unit of branch length, and the chances of the lengths 1, 2, 3...
insertion_rate = {_range(insertions.sum(), numbers["indel_spread"], 1)}
deletion_rate = {_range(deletions.sum(), numbers["indel_spread"], 1)}
insertion_lengths = {_list(insertions / insertions.sum())}
deletion_lengths = {_list(deletions / deletions.sum())}

# Incomplete rows
ragged_ends = {numbers["ragged_ends"]:.2f}
fragments = {numbers["fragments"]:.2f}

[substitution]
model = "{"GTR" if alphabet is NUCLEOTIDE else FREE_PROTEIN_MODEL}"
# Of {", ".join(alphabet.states)}
frequencies = {_list(frequencies)}
concentration = {1 / numbers["composition_variance"]:.0f}
# Of the pairs {first[0]}{first[1]}, {first[0]}{first[2]}...
exchangeabilities = {_list(np.maximum(exchange / exchange.mean(), 1e-4))}
"""


def _around(mean: float, spread: float) -> tuple[float, float]:
    """The ends of a log-uniform range with this mean."""
    middle = mean * spread / math.sinh(spread) if spread else mean
    return middle * math.exp(-spread), middle * math.exp(spread)


def _range(mean: float, spread: float, most: float) -> str:
    low, high = (min(end, most) for end in _around(mean, spread))
    return f"{{ log = [{low:.3g}, {high:.3g}] }}"


def _list(values: Iterable[float]) -> str:
    text = ", ".join(f"{value:.3g}" for value in values)
    return (
        f"[{text}]" if len(text) < 80 else f"[\n{fill(text, 110, initial_indent='    ', subsequent_indent='    ')}\n]"
    )
