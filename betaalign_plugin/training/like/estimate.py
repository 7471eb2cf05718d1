"""Move a scenario's numbers until its simulations show the statistics of the user's families."""

from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from math import log

import numpy as np

from betaalign_plugin.alphabet import Codes
from betaalign_plugin.engines.model import Model
from betaalign_plugin.engines.substitution import Floats, Substitution
from betaalign_plugin.errors import InputError, Warn, ignore, located
from betaalign_plugin.simulation import parse_scenario
from betaalign_plugin.training.data import Data, Truth
from betaalign_plugin.training.like.sample import Sample, aligned
from betaalign_plugin.training.like.scenario_text import Fixed, scenario_text
from betaalign_plugin.training.like.statistics import (
    LONGEST_INDEL,
    Numbers,
    Summary,
    statistics,
    substitution_of,
    summarise,
)

_ROUNDS, _STEPS = 4, (1, 1, 1, 0.7, 0.4)
_SIMULATED_RESIDUES, _FEWEST_FAMILIES, _MOST_FAMILIES = 100_000, 30, 200  # at each step
_FAMILY_RESIDUES, _LONGEST_ROOT = 2500, 300  # longer families teach no more, and are slow to learn from
_FEWEST_GAPS = 30
_STREAM = 101  # of random numbers, apart from those of the run
_SIZES = np.arange(1, LONGEST_INDEL + 1)
_ZIPF = _SIZES**-1.7 / (_SIZES**-1.7).sum()
_OCTAVES = np.log2(np.maximum(_SIZES, 2)).astype(int)
_TRUSTED_GAPS = 5  # of one length, at which its own count weighs as much as those of the lengths around it
# Each number's first guess, least and most. Lengths, divergence, inner branches and indels are logarithms.
_RANGES = {
    "length": (0, log(10), log(2 * _LONGEST_ROOT)),
    "divergence": (0, log(0.001), log(1)),
    "divergence_spread": (0.4, 0.2, 2),
    "inner_branches": (0, log(0.02), log(5)),
    "uneven_branches": (0.5, 0.01, 0.99),
    "rate_variance": (0.5, 0.02, 4),
    "composition_variance": (0.01, 0.001, 0.2),
    "indels": (np.log([0.03 * _ZIPF] * 2), log(1e-9), log(0.6)),
    "indel_spread": (0.5, 0.3, 1.5),
    "ragged_ends": (0, 0, 0.9),
    "fragments": (0, 0, 0.5),
}


def estimate(sample: Sample, model: Model, seed: int, threads: int, warn: Warn = ignore) -> tuple[Data, Substitution]:
    """An aligner bends the statistics. So each round measures by how much on simulations, and allows for it."""
    summary = partial(summarise, states=len(model.alphabet.states))

    def as_aligned(families: Sequence[Sequence[Codes]]) -> tuple[list[Summary], int]:
        with ThreadPoolExecutor(threads) as pool:
            alignments, encoded = zip(*pool.map(partial(aligned, model), families), strict=True)
        return list(map(summary, alignments)), sum(encoded)

    families, encoded = as_aligned(sample.families)
    if encoded > len(families) / 4:
        warn(
            f"{encoded:,} of {len(families):,} families are aligned by the model's encoder of remote natural "
            "sequences, which `like` does not change; a gain on simulations will not reach them"
        )
    gaps = np.sum([family.indels.sum(axis=1) for family in families], axis=0)
    if gaps.sum() < _FEWEST_GAPS:
        raise InputError(
            f"{sample.folder}: too few gaps to estimate indels from ({gaps.sum():.0f}, where {_FEWEST_GAPS} are "
            "needed); add families, or use the shipped model"
        )
    rows = [len(family) for family in sample.families]
    lengths = np.clip([family.length for family in families], 10, min(_LONGEST_ROOT, _FAMILY_RESIDUES / np.mean(rows)))
    fixed = Fixed(Counter(rows), float(np.log(lengths).std()), substitution_of(families, model.substitution))
    observed = statistics(families) | {"length": np.log(lengths.mean())}
    count = int(np.clip(_SIMULATED_RESIDUES / np.mean(lengths * rows), _FEWEST_FAMILIES, _MOST_FAMILIES))

    guess: Numbers = {name: first for name, (first, _, _) in _RANGES.items()}
    guess = _within_ranges(guess | {"length": observed["length"], "divergence": observed["divergence"] - 1})

    def data() -> Data:
        return Data(parse_scenario(scenario_text(guess, fixed)), None)

    def simulated(*place: int) -> list[Truth]:
        with located(f"{sample.folder}: no scenario fits these families; are their sequences related? Simulating"):
            return list(map(data().draw, ((seed, _STREAM, *place, number) for number in range(count))))

    wanted = observed
    for round_ in range(_ROUNDS):
        if round_:
            truths = simulated(round_, len(_STEPS))
            true = statistics(list(map(summary, truths)))
            seen = statistics(as_aligned([truth.sequences for truth in truths])[0])
            wanted = {name: observed[name] + true[name] - seen[name] for name in observed}
        for step, size in enumerate(_STEPS):
            found = statistics(list(map(summary, simulated(round_, step))))
            guess = _within_ranges({key: guess[key] + size * np.clip(wanted[key] - found[key], -1, 1) for key in guess})
        guess["indels"] = np.log(list(map(_smoothed, np.exp(guess["indels"]), gaps)))
    return data(), fixed.substitution


def _within_ranges(guess: Numbers) -> Numbers:
    guess = {name: np.clip(guess[name], least, most) for name, (_, least, most) in _RANGES.items()}
    # Unrelated sequences ask for ever more indels, until simulated rows vanish or explode.
    height = np.exp(guess["divergence"]) * (1 + 3 * np.exp(guess["inner_branches"]))
    turnover = height * np.exp(guess["indels"]) @ _SIZES  # residues gained, and lost, per site from root to leaf
    return guess | {"indels": guess["indels"] - np.log(np.maximum(turnover, 1))[:, None]}


def _smoothed(rates: Floats, gaps: float) -> Floats:
    """Rates by length. Lengths that few gaps speak for pool their rate with others of their octave."""
    pooled = _ZIPF * np.bincount(_OCTAVES, rates)[_OCTAVES] / np.bincount(_OCTAVES, _ZIPF)[_OCTAVES]
    expected = gaps * pooled / rates.sum()
    return np.asarray(pooled + (rates - pooled) * expected / (expected + _TRUSTED_GAPS))
