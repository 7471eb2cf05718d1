"""The native kernel. Arrays are converted to the types that it needs; a bad argument raises ValueError."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

ADDED: int  # the phase of a column that a reference lacks
CURSOR_FEATURES: int
EMBEDDING: int  # the first channel of an embedding that enters the dot product
FOREIGN: int  # in place of a true column: the residue is homologous to nothing
HEADS: int
HIGHEST_SCORE: int
LONGEST_SPAN: int  # of a base pair
UNKNOWN: int  # in place of a true column: any other such residue may be its partner
EXTENSION: list[float]  # of short, long and huge gaps

# Each row's columns, each column's doubt, and how well each row's residues agree with their columns.
_FromLibrary = tuple[list[NDArray[np.int32]], NDArray[np.float32], list[NDArray[np.float32]]]
_Sequence = tuple[ArrayLike, Sequence[int], ArrayLike]  # its codes, the cursors of its breaks, and an embedding or none
_Matches = tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.float32]]  # residues, columns and posteriors

def limit_lanes(lanes: int, /) -> int:
    """Use vectors of at most 4, 8 or 16 floats. Returns the width now in use."""

class PairHmms:
    """Sequences with a pair HMM for each pair, in the order (0, 1), (0, 2), ..., (1, 2), ..., or for the given."""

    def __init__(
        self,
        sequences: Sequence[ArrayLike],
        profiles: Sequence[ArrayLike],  # residues by states
        odds: ArrayLike,  # tables by codes by codes
        tables: ArrayLike,  # one per pair
        gap_weights: ArrayLike,  # pairs by four: short, long, huge, and huge at an end
        pairs: ArrayLike = ...,
        /,
    ) -> None: ...
    def expected_events(self, threads: int, /) -> tuple[NDArray[np.float32], NDArray[np.float32], NDArray[np.float64]]:
        """Per pair: expected matches by codes, expected gaps by kind, and the log weight of all paths."""

    def with_embeddings(self, embeddings: Sequence[ArrayLike], substitution_weight: float, /) -> PairHmms:
        """With a table of residues by channels for each sequence, and the odds raised to a power."""

    def among(self, rows: Sequence[int], /) -> PairHmms:
        """Only these rows, which rise, and their pairs."""

    def guides_through(self, centre: int, sure: float, threads: int, /) -> list[NDArray[np.int32]]:
        """Each residue's partner in one of the rows, or -1 if none is that sure."""

    def near_diagonal(self, reach: int, /) -> PairHmms:
        """Pairs without anchors keep to a band, in which neither row runs ahead by over twice the reach."""

    def with_breaks(self, breaks: Sequence[Sequence[int]], /) -> PairHmms:
        """With the cursors of each sequence at which residues are missing, so that a gap there costs little."""

    def guided(self, columns: Sequence[ArrayLike], /) -> PairHmms:
        """Kept to a band around an earlier alignment, given each residue's column there, or -1 if it is in doubt."""

    def embedding_loss(self, columns: Sequence[ArrayLike], tilt: float, /) -> tuple[float, NDArray[np.float32]]:
        """From each residue's true column, the loss of `native/hmm/gradient.hpp`, and its gradient per residue."""

    def align_by_consistency(self, row_weights: ArrayLike, threads: int, /) -> _FromLibrary:
        """`native/hmm/consistency.hpp` says which pairs the family must have."""

class Linear:
    """A layer in 16-bit integers."""

    def __init__(self, weight: ArrayLike, bias: ArrayLike, /) -> None: ...
    def __call__(self, inputs: ArrayLike, /) -> NDArray[np.float32]: ...

class Encoder:
    def __init__(self, tensors: Mapping[str, ArrayLike], dilations: Sequence[int], /) -> None: ...
    @property
    def features(self) -> int: ...
    @property
    def channels(self) -> int: ...
    def __call__(self, sequences: Sequence[ArrayLike], threads: int, /) -> list[NDArray[np.float32]]:
        """From tables of residues by features to those of residues by channels."""

class Placer:
    """An alignment to place sequences on."""

    def __init__(
        self,
        rows: Sequence[tuple[_Sequence, ArrayLike, ArrayLike]],  # each with its residues' columns and certainty
        width: int,
        shares: ArrayLike,  # codes by states; the last code is the unknown residue
        phases: ArrayLike,  # each column's place in a codon, -1 or ADDED; with none, gaps are not settled
        threads: int,
        /,
    ) -> None: ...
    def place(
        self,
        queries: Sequence[_Sequence],
        *,
        relatives: ArrayLike,  # queries by rows, the closest first
        weights: ArrayLike,  # of those, and then of all rows together
        own_rows: ArrayLike,  # to leave out, or -1
        in_doubt: ArrayLike,  # then the log odds are against those of the reversed query
        odds: ArrayLike,
        tables: ArrayLike,
        gap_weights: ArrayLike,
        seed: int,
        threads: int,
    ) -> tuple[NDArray[np.int32], NDArray[np.float32], NDArray[np.float32], NDArray[np.float64], _Matches, _Matches]:
        """Each residue's column or -1, its posterior and its relatives' certainty; and each query's log odds.

        Then the other matches, and those of them in whose columns their query has a gap.
        """

def column_counts(
    columns: Sequence[ArrayLike], sequences: Sequence[ArrayLike], width: int, codes: int, /
) -> NDArray[np.int32]:
    """An alignment's columns by codes. With no sequences, every residue counts as code 0."""

class Network:
    def __init__(self, tensors: Mapping[str, ArrayLike], /) -> None: ...
    @property
    def feature_count(self) -> int: ...
    def logits(self, features: ArrayLike, tokens: ArrayLike, /) -> NDArray[np.float32]:
        """For one column: each row's log odds of a residue, given the tokens of the rows before it."""

class PairwisePosteriors:
    """Every pair's posteriors. `present` is an alignment as columns by rows, true at the residues."""

    def __init__(self, family: PairHmms, row_weights: ArrayLike, traits: ArrayLike, threads: int, /) -> None: ...
    @property
    def sharpness(self) -> float: ...
    def posteriors(self, a: int, b: int, consistent: bool, /) -> NDArray[np.float32]: ...
    def doubts(self, present: ArrayLike, /) -> NDArray[np.float32]: ...
    def features(self, present: ArrayLike, chosen_columns: ArrayLike, /) -> NDArray[np.float32]: ...
    def support(self, columns: ArrayLike, /) -> NDArray[np.float32]:
        """Per column: the sum and the least of its pairs' posteriors; the sum and the most of those that it breaks."""

    def agreement(self, columns: ArrayLike, /) -> NDArray[np.float32]:
        """Columns by rows: the expected overlap (Jaccard) of each residue's partners with its true ones."""

    def progressive(self, distances: ArrayLike, /) -> NDArray[np.uint32]:
        """A progressive alignment, as a bit per row for each column."""

    def sample(
        self, network: Network, count: int, seed: int, least_doubt: float, /
    ) -> tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.int32], NDArray[np.int32], NDArray[np.float32]]:
        """Each node's cursors; and each edge's source, target, number of samples and log probability."""

class Evolution:
    def __init__(
        self,
        membership: ArrayLike,  # codes by states
        frequencies: ArrayLike,
        spectrum: tuple[ArrayLike, ArrayLike],  # as `Substitution` has it
        odds: ArrayLike,  # at each of the distances
        distances: ArrayLike,
        indel_rates: Sequence[float],
        /,
    ) -> None: ...
    def tree_scores(
        self,
        edges: tuple[ArrayLike, ArrayLike, ArrayLike, ArrayLike],  # sources, targets, columns, and rows at an end
        codes: ArrayLike,  # rows by columns
        best_columns: ArrayLike,
        trees: int,
        seed: int,
        /,
    ) -> NDArray[np.float64]:
        """Trees by edges: log likelihoods of the columns and their gaps."""

def edge_posteriors(sources: ArrayLike, targets: ArrayLike, scores: ArrayLike, /) -> tuple[NDArray[np.float64], float]:
    """Each edge's posterior, and the log weight of all paths."""

def heaviest_path(sources: ArrayLike, targets: ArrayLike, weights: ArrayLike, /) -> NDArray[np.int32]: ...
def pair_probabilities(weights: ArrayLike, /) -> NDArray[np.float32]:
    """Of base pairs in nested structures. Entry [i, n] of both tables is for the residues i and i + n."""

def log_structures(weights: ArrayLike, /) -> float:
    """The log weight of all those structures."""

def align_by_witnesses(
    witnesses: Sequence[ArrayLike], masses: Sequence[ArrayLike], links: ArrayLike, /
) -> _FromLibrary:
    """Residues belong together as far as they share witnesses. Each link has a row from either side of a join."""

def heaviest_chain(mine: ArrayLike, yours: ArrayLike, weights: ArrayLike, /) -> NDArray[np.int32]:
    """Of the matches that rise on both sides, as pairs of places."""

def anchors(a: ArrayLike, b: ArrayLike, states: int, /) -> NDArray[np.int32]:
    """Exact matches that rise in both sequences, each as its start in a, its start in b and its length."""

def local_scores(
    queries: Sequence[ArrayLike],
    targets: Sequence[ArrayLike],
    scores: ArrayLike,
    gap_costs: tuple[int, int],  # of its first residue, and of each further one
    band: tuple[int, int],  # the length from which a pair is banded, and the reach
    threads: int,
    /,
) -> NDArray[np.float32]:
    """Smith-Waterman scores, up to HIGHEST_SCORE. If queries and targets are the same, the diagonal is left at 0."""

class SharedKmers:
    """The distinct k-mers of some targets, of which one in `step` is kept."""

    def __init__(self, targets: Sequence[ArrayLike], states: int, k: int, step: int, threads: int, /) -> None: ...
    @property
    def sizes(self) -> NDArray[np.float32]: ...
    def counts(self, queries: Sequence[ArrayLike], threads: int, /) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        """How many each query shares with each target, and how many it has."""

    def nearest(
        self, queries: Sequence[ArrayLike], own_targets: ArrayLike, count: int, threads: int, /
    ) -> tuple[NDArray[np.int32], NDArray[np.float32], NDArray[np.float32]]:
        """The targets that share most with each query, and `counts` for those. Its own, if not -1, shares none."""

def canonical_kmers(
    sequences: Sequence[ArrayLike], k: int, step: int, /
) -> tuple[NDArray[np.int64], NDArray[np.int64], NDArray[np.int64]]:
    """For one in `step` of the k-mers of bases: its sequence, the lesser of its two strands, and which that is."""

def cluster(distances: ArrayLike, /) -> NDArray[np.int32]:
    """The joins of a guide tree, by neighbour joining."""

# For `--codon`. A base is 0 to 3, or 4 if unknown, and a codon a number of three such digits.

def phase_posteriors(
    bases: ArrayLike,
    cursors: ArrayLike,  # for each: the log weights of a start and an end there, and the weight of the codon before it
    relative: ArrayLike,  # the bases of whole codons
    odds: ArrayLike,  # codons by the relative's codons
    moves: dict[str, float],  # frameshift, gap_open, gap_extend, overhang and beam
    /,
) -> tuple[float, NDArray[np.float64], NDArray[np.float64], NDArray[np.float64]]:
    """The log weight of all alignments; bases by phases, inside and beyond them; and the expected pairs of codons."""

def best_phases(gains: ArrayLike, jump: float, /) -> NDArray[np.uint8]:
    """Each base's position in its codon, for the most gain (bases by phases) less `jump` for each change of frame."""

# For `betaalign guide`. Arrays with a value for each residue hold all sequences end to end.

def profile_paths(
    codes: NDArray[np.uint8],
    lengths: NDArray[np.int32],
    centres: NDArray[np.float32],
    odds: NDArray[np.float32],
    moves: NDArray[np.float32],
    *,
    extension: float,
    flank: float,
    fragment: float,
    pull: float,
    spread: float,
    draws: int,
    seed: int,
) -> tuple[NDArray[np.int32], NDArray[np.float32], NDArray[np.float64], NDArray[np.int32]]:
    """Each residue's slot and its posterior, each sequence's log-odds, and draws by residues of sampled slots."""

def warp(velocities: NDArray[np.float32], lengths: NDArray[np.int32], /) -> NDArray[np.float32]:
    """Where each sequence's CPAB field takes its residues, which start evenly spread over [0, 1]."""

def pick_and_sum(codes: NDArray[np.uint8], table: NDArray[np.float32], /) -> NDArray[np.float32]:
    """For each row, the sum over places of table[place, code]. A code past the table adds nothing."""
