"""A rooted binary tree that says which rows to align first."""

import heapq
import itertools
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from hashlib import blake2b
from typing import Self

import numpy as np

from betaalign_plugin import _kernel
from betaalign_plugin.alphabet import Codes
from betaalign_plugin.parallel import Work

_SEEDS = 250  # up to twice as many rows are all compared; of more, each is compared with this many
_BLOCK = 4096  # rows whose distances to the seeds are held at once


@dataclass(frozen=True, eq=False)
class GuideTree:
    """The leaves are nodes 0 to rows - 1. Join k makes node rows + k, and the last node is the root."""

    joins: Sequence[tuple[int, int]]

    @classmethod
    def of_parents(cls, parents: Sequence[int], rows: Mapping[int, int]) -> Self:
        """From any tree whose parents come before their children, given the row of each leaf."""
        builder = _Builder(len(rows))
        children: dict[int, list[int]] = {}
        for node in reversed(range(len(parents))):
            joined = rows[node] if node in rows else builder.join(reversed(children.pop(node)))
            assert joined is not None
            children.setdefault(parents[node], []).append(joined)
        return cls(builder.joins)

    @property
    def rows(self) -> int:
        return len(self.joins) + 1

    @property
    def root(self) -> int:
        return 2 * len(self.joins)

    def children(self, node: int) -> tuple[int, ...]:
        return self.joins[node - self.rows] if node >= self.rows else ()

    @cached_property
    def sizes(self) -> list[int]:
        sizes = [1] * self.rows
        for left, right in self.joins:
            sizes.append(sizes[left] + sizes[right])
        return sizes

    def clades(self, node: int, count: int) -> dict[int, int]:
        """At most so many clades that make up a node, by splitting the largest; each with its depth below the node."""
        # Ties go by the tree's shape, not by the numbers of its nodes, which a Newick file does not keep.
        largest, order = [(-self.sizes[node], 0, node, 0)], itertools.count(1)
        while len(largest) < count and largest[0][0] < -1:
            _, _, split, depth = heapq.heappop(largest)
            for child in self.children(split):
                heapq.heappush(largest, (-self.sizes[child], next(order), child, depth + 1))
        return {clade: depth for _, _, clade, depth in sorted(largest)}

    def first_leaf(self, node: int) -> int:
        while children := self.children(node):
            node = children[0]
        return node

    def subtree(self, root: int, tips: Container[int] = ()) -> tuple[Self, dict[int, int]]:
        """The tree from a node down to the leaves or the given tips; and those, in its order, each with its depth."""
        parents: list[int] = []
        leaves: dict[int, int] = {}
        depths: dict[int, int] = {}
        waiting = [(root, -1, 0)]
        while waiting:
            node, parent, depth = waiting.pop()
            if node < self.rows or node in tips:
                leaves[len(parents)] = len(depths)
                depths[node] = depth
            else:
                waiting += [(child, len(parents), depth + 1) for child in reversed(self.children(node))]
            parents.append(parent)
        return self.of_parents(parents, leaves), depths

    def relabelled(self, groups: Sequence[Sequence[int]]) -> Self:
        """With each leaf replaced by none, one or several; the groups together number the new leaves from 0."""
        builder = _Builder(sum(map(len, groups)))
        nodes = [builder.join(group) for group in groups]
        for pair in self.joins:
            nodes.append(builder.join(node for child in pair if (node := nodes[child]) is not None))
        return type(self)(builder.joins)


class _Builder:
    def __init__(self, rows: int) -> None:
        self.rows = rows
        self.joins: list[tuple[int, int]] = []

    def join(self, nodes: Iterable[int]) -> int | None:
        """The root of a balanced tree over the nodes, if there are any."""
        waiting = list(nodes)
        for left in range(0, 2 * len(waiting) - 2, 2):
            self.joins.append((waiting[left], waiting[left + 1]))
            waiting.append(self.rows + len(self.joins) - 1)
        return waiting[-1] if waiting else None


def build_tree(sequences: Sequence[Codes], states: int, work: Work) -> GuideTree:
    """Build a tree of some seeds, send every other row to its nearest seed, and do the same within each such group."""
    builder = _Builder(len(sequences))

    def distances(rows: Sequence[int], seeds: Sequence[int]) -> np.ndarray:
        return _kernel.distances(
            [sequences[row] for row in rows], [sequences[row] for row in seeds], states, work.threads
        )

    def cluster(rows: list[int], depth: int) -> int:
        if len(rows) == 1:
            return rows[0]
        seeds = rows if len(rows) <= 2 * _SEEDS else rows[:_SEEDS]
        groups: list[list[int]] = [[] for _ in seeds]
        for start in range(len(seeds), len(rows), _BLOCK):
            block = rows[start : start + _BLOCK]
            for row, nearest in zip(block, distances(block, seeds).argmin(axis=1).tolist(), strict=True):
                # Where seeds do not tell rows apart, dealing them out keeps the work from growing quadratically.
                groups[nearest if depth < 3 else row % len(seeds)].append(row)
            if not depth:
                work.progress("tree", start + len(block), len(rows))
        nodes = [cluster([seed, *group], depth + 1) for seed, group in zip(seeds, groups, strict=True)]
        for left, right in _kernel.cluster(distances(seeds, seeds)).tolist():
            builder.joins.append((nodes[left], nodes[right]))
            nodes.append(len(sequences) + len(builder.joins) - 1)
        return nodes[-1]

    # An order by content is as good as random, and the same for any order of the input.
    cluster(sorted(range(len(sequences)), key=lambda row: blake2b(sequences[row].data, digest_size=8).digest()), 0)
    return GuideTree(builder.joins)
