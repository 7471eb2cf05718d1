"""One region evolving along a tree. Everything that is asked of msasim is here."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import msasim
import numpy as np
from numpy.typing import NDArray

from betaalign_plugin.simulation.priors import pick
from betaalign_plugin.simulation.schema import NUCLEOTIDE_MODELS, PROTEIN_MODELS, Process, Substitution
from betaalign_plugin.simulation.trees import Tree

Letters = NDArray[np.uint8]  # rows by columns of ASCII
DASH = ord("-")
_GAMMA_CATEGORIES = 4
_RAREST_STATE = 0.001
# Of the pairs AC, AG, AT, CG, CT, GT.
_SECOND_BASE = [1, 2, 3, 2, 3, 3]
_IS_TRANSITION = np.array([0, 1, 0, 0, 1, 0])


@dataclass(frozen=True)
class Matrix:
    """A substitution model in msasim's terms."""

    code: str
    parameters: Sequence[float] = ()

    @classmethod
    def draw(cls, choice: Substitution, rng: np.random.Generator) -> Self:
        if choice.model in PROTEIN_MODELS:
            return cls("JONES" if choice.model == "JTT" else choice.model)
        frequencies = np.array(choice.frequencies or [1 / choice.states] * choice.states)
        if (concentration := choice.concentration.draw(rng)) < math.inf:
            frequencies = np.maximum(rng.dirichlet(concentration * frequencies), _RAREST_STATE)
        frequencies /= frequencies.sum()
        exchange = rng.lognormal(0, choice.spread.draw(rng), math.comb(choice.states, 2))
        exchange *= choice.exchangeabilities or 1
        if choice.model not in NUCLEOTIDE_MODELS:
            # The one protein model that msasim takes as numbers. It does not scale them.
            return cls("NONREVERSIBLE", [*_rate_matrix(frequencies, exchange).flat, *frequencies])
        exchange *= choice.kappa.draw(rng) ** _IS_TRANSITION
        # msasim's six GTR rates are the upper triangle of the rate matrix, not exchangeabilities.
        # JC and HKY go the same way, since the parameter of its HKY is not kappa.
        return cls("GTR", [*frequencies, *(exchange / exchange.max() * frequencies[_SECOND_BASE])])


@dataclass(frozen=True)
class Parameters:
    """One draw of each key of a Process."""

    substitution: Matrix
    gamma_alpha: float
    invariant_share: float
    speed: float
    insertion_rate: float
    deletion_rate: float
    insertion_zipf: float
    deletion_zipf: float
    longest_indel: int
    insertion_lengths: Sequence[float] = ()
    deletion_lengths: Sequence[float] = ()

    @classmethod
    def draw(cls, process: Process, rng: np.random.Generator) -> Self:
        return cls(
            Matrix.draw(pick(process.substitution, [choice.weight for choice in process.substitution], rng), rng),
            process.gamma_alpha.draw(rng),
            process.invariant_share.draw(rng),
            process.speed.draw(rng),
            process.insertion_rate.draw(rng),
            process.deletion_rate.draw(rng),
            process.insertion_zipf.draw(rng),
            process.deletion_zipf.draw(rng),
            process.longest_indel.draw_integer(rng),
            process.insertion_lengths,
            process.deletion_lengths,
        )

    def length_chances(self) -> list[list[float]]:
        """Of an insertion, and of a deletion, of 1, 2, 3... letters."""
        laws = [
            given or [size**-exponent for size in range(1, self.longest_indel + 1)]
            for given, exponent in [
                (self.insertion_lengths, self.insertion_zipf),
                (self.deletion_lengths, self.deletion_zipf),
            ]
        ]
        return [[weight / total for weight in law] for law, total in zip(laws, map(sum, laws), strict=True)]

    def expected_columns(self, tree: Tree, root_length: int) -> float:
        """A generous estimate. Insertions breed insertions, so it grows exponentially with the tree's height."""
        inserted, deleted = (float(np.arange(1, len(law) + 1) @ law) for law in self.length_chances())
        gain, loss = self.insertion_rate * inserted, self.deletion_rate * deleted
        growth = math.exp(min(max(gain - loss, 0) * tree.height(), 100))
        return float((root_length + 1) * (1 + gain * growth * sum(tree.lengths)))


def evolve(tree: Tree, root_length: int, root: str | None, parameters: Parameters, rng: np.random.Generator) -> Letters:
    """The true alignment at the leaves. Without a root, msasim draws one from the model's frequencies."""
    # Stretching the tree speeds up substitutions, and makes up for the invariant sites, which msasim does not.
    stretch = parameters.speed / (1 - parameters.invariant_share)
    insertions, deletions = map(msasim.CustomDistribution, parameters.length_chances())
    protocol = msasim.SimProtocol(
        tree.newick(stretch),
        root_length,
        insertion_rate=parameters.insertion_rate / stretch,
        deletion_rate=parameters.deletion_rate / stretch,
        insertion_dist=insertions,
        deletion_dist=deletions,
        minimum_seq_size=0,
        seed=int(rng.integers(2**63)),
    )
    simulator = msasim.Simulator(protocol, _replacement_model(parameters))
    if root:
        simulator.set_root_sequence(root)
    msa = simulator()
    # Its one reference cycle. The collector cannot see the native memory that hangs on it, and is slow to free it.
    del simulator._strategy
    rows = dict(msa.get_msa_row(row).partition("\n")[::2] for row in range(len(tree.leaves)))
    letters = "".join(rows[f">n{node}"] for node in tree.leaves)
    return np.frombuffer(letters.encode("ascii"), np.uint8).reshape(len(tree.leaves), -1)


def _rate_matrix(frequencies: NDArray[np.float64], exchange: NDArray[np.float64]) -> NDArray[np.float64]:
    """With one expected substitution per unit of time."""
    rates = np.zeros((len(frequencies), len(frequencies)))
    rates[np.triu_indices(len(frequencies), 1)] = exchange
    rates = (rates + rates.T) * frequencies
    leaving = rates.sum(axis=1)
    return np.asarray((rates - np.diag(leaving)) / (leaving @ frequencies))


def _replacement_model(parameters: Parameters) -> msasim.ReplacementModelSpec:
    matrix, even = parameters.substitution, parameters.gamma_alpha == math.inf
    return msasim.ReplacementModelSpec(
        getattr(msasim.MODEL_CODES, matrix.code),
        msasim.ALPHABET_CODES.DNA if matrix.code == "GTR" else msasim.ALPHABET_CODES.PROTEIN,
        list(matrix.parameters),
        site_rate_model=msasim.SiteRateModelSpec(
            gamma_alpha=1 if even else parameters.gamma_alpha,
            gamma_categories=1 if even else _GAMMA_CATEGORIES,
            invariant_proportion=parameters.invariant_share,
        ),
    )
