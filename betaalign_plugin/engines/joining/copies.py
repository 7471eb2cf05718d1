"""Find the stretches in rare columns whose k-mers recur in fuller ones."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from betaalign_plugin.alignment.blocks import runs_of
from betaalign_plugin.alphabet import Codes
from betaalign_plugin.engines.draft import Draft
from betaalign_plugin.engines.substitution import Ints

LEAST_BITS = 8  # that a copy holds; with fewer, independent insertions in simulations begin to be joined
REACH = 24  # columns that a guest and its host share between their copies; longer slides are left to `repeats.py`
_RARE = 0.5  # of the rows
_RESIDUES_PER_KMER = 12


class Search(NamedTuple):
    bits: int  # of a k-mer
    reach: float  # the common columns within which it must recur
    most_kmers: float  # that are asked of a copy, however long


NEAR, FAR = Search(14, REACH, math.inf), Search(32, math.inf, 4)


class Copy(NamedTuple):
    guest: int
    host: int
    span: list[int]  # the columns in which the two have one of their k-mers, rising
    length: int  # of the guest's stretch


def find_copies(draft: Draft, depth: Ints, consensus: Codes, states: int, searches: Sequence[Search]) -> Iterator[Copy]:
    rare, bits = depth <= _RARE * len(draft.columns), math.log2(states)
    around, owners = _surroundings(draft, math.ceil(max(searches).bits / bits))
    for kmer_bits, reach, most in searches:
        k = math.ceil(kmer_bits / bits)
        first = around.shape[1] // 2 - k // 2
        kmers = consensus[around[:, first : first + k]] @ (int(consensus.max()) + 1) ** np.arange(k)
        deepest = _deepest_alike(kmers, depth, (~rare).cumsum(), reach)
        recurs = rare & (deepest != np.arange(draft.width))
        for batch in draft.batches() if recurs.any() else ():
            firsts, lengths = runs_of(rare.take(batch.columns), batch.starts)
            hits = np.flatnonzero(recurs.take(batch.columns))
            runs = firsts.searchsorted(hits, "right") - 1
            pairs = runs * (owners.max() + 1) + owners[deepest[batch.columns[hits]]]
            _, examples, votes = np.unique(pairs, return_index=True, return_counts=True)
            length = lengths[runs[examples]]
            is_enough = (length * bits >= LEAST_BITS) & (votes >= np.minimum(length / _RESIDUES_PER_KMER, most))
            chosen = examples[is_enough][np.argsort(-votes[is_enough], kind="stable")]
            own = batch.columns[hits[chosen]]
            table = np.column_stack(
                [batch.owners(hits[chosen]), owners[deepest[own]], lengths[runs[chosen]], own, deepest[own]]
            )
            for guest, host, size, *span in table.tolist():
                yield Copy(batch.rows[guest], host, sorted(span), size)


def _surroundings(draft: Draft, size: int) -> tuple[Ints, Ints]:
    """For each column, so many around it along the longest row that has it; and that row."""
    around, owners = np.zeros((draft.width, size), np.intp), np.zeros(draft.width, np.intp)
    for batch in draft.among(sorted(draft.columns, key=lambda row: len(draft.columns[row]))).batches():
        residues = np.full(draft.width, -1)
        residues[batch.columns] = np.arange(len(batch.columns))
        residues = residues[held := residues >= 0]
        around[held] = batch.columns.take(residues[:, None] + np.arange(size) - size // 2, mode="clip")
        owners[held] = np.array(batch.rows)[batch.owners(residues)]
    return around, owners


def _deepest_alike(kmers: Ints, depth: Ints, positions: Ints, reach: float) -> Ints:
    """For each column, the deepest one within reach that has the same k-mer, which may be itself."""
    order = kmers.argsort(kind="stable")
    begins = (np.diff(kmers[order], prepend=-1) != 0) | (np.diff(positions[order], prepend=0) > reach)
    best = np.maximum.reduceat(depth[order] * len(order) + order, np.flatnonzero(begins)) % len(order)
    deepest = np.empty_like(order)
    deepest[order] = best[begins.cumsum() - 1]
    return deepest
