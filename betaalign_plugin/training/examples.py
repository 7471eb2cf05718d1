"""Columns of true alignments as the network sees them, and batches of them."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from betaalign_plugin.engines.pairwise import fit_family
from betaalign_plugin.engines.substitution import Substitution
from betaalign_plugin.training.data import Truth

_MOST_COLUMNS = 50  # of one family, so that long ones do not drown the others
_BATCH_PAIRS = 7000  # keeps a batch's activations in the processor's cache


class Examples(NamedTuple):
    """Columns that have the same number of rows."""

    features: NDArray[np.float32]  # columns by rows by rows by features
    tokens: NDArray[np.bool_]  # columns by rows: a residue, or else a gap
    weights: NDArray[np.float32]  # columns by rows; zero where the decoder has no choice


def examples_of(truth: Truth, substitution: Substitution, rng: np.random.Generator) -> Examples:
    """Keeps the columns that are in doubt or change the gaps, and a reweighted sample of the plain ones."""
    fit = fit_family(truth.sequences, substitution)
    tokens = np.ascontiguousarray(truth.present[fit.order].T)
    changes = np.diff(tokens, axis=0, prepend=True).any(axis=1)
    interest = np.where(changes, 1, np.clip(1.5 * fit.pairwise.doubts(tokens) ** 0.7, 0.03, 1))
    most = min(_MOST_COLUMNS, _BATCH_PAIRS / len(fit.order) ** 2)
    chosen = rng.random(len(tokens)) < interest * min(1, most / interest.sum())

    unfinished = tokens[::-1].cumsum(axis=0)[::-1] > 0
    last_chance = (unfinished[:, ::-1].cumsum(axis=1)[:, ::-1] == 1) & (tokens.cumsum(axis=1) == tokens)
    weights = (unfinished & ~last_chance) / interest[:, None]
    return Examples(fit.pairwise.features(tokens, chosen), tokens[chosen], weights[chosen].astype(np.float32))


def shuffled_batches(families: Iterable[Examples], rng: np.random.Generator) -> list[Examples]:
    by_rows: dict[int, list[tuple[np.ndarray, ...]]] = defaultdict(list)
    for examples in families:
        by_rows[examples.tokens.shape[1]] += zip(*examples, strict=True)
    batches = []
    for rows, columns in by_rows.items():
        # Every new shape makes torch compile its kernels again, so the last batch is padded with weightless columns.
        size = _BATCH_PAIRS // (rows * (rows + 4))
        columns = [columns[k] for k in rng.permutation(len(columns))]
        columns += [tuple(map(np.zeros_like, column)) for column in columns[:1]] * (-len(columns) % size)
        for start in range(0, len(columns), size):
            batches.append(Examples(*map(np.array, zip(*columns[start : start + size], strict=True))))
    return [batches[k] for k in rng.permutation(len(batches))]
