"""A rooted binary tree that says which rows to align first."""

import heapq
import itertools
from collections import deque
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from betaalign_plugin import _kernel
from betaalign_plugin.alignment import Layout
from betaalign_plugin.alphabet import Codes
from betaalign_plugin.engines.substitution import Floats, Ints
from betaalign_plugin.immutable import immutable
from betaalign_plugin.parallel import Work

_SEEDS = 250  # up to twice as many rows are all compared; of more, each is compared with this many
_BLOCK = 4096  # rows whose distances to the seeds are held at once
Distances = Callable[[list[int], list[int]], NDArray[np.float32]]  # between two lists of leaves


@immutable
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

    @cached_property
    def _sisters(self) -> Ints:
        sisters, joins = np.zeros(self.root, np.intp), np.array(self.joins)
        sisters[joins] = joins[:, ::-1]
        return sisters

    def outgroup(self, node: int) -> int:
        """The leaf of a node's sister that is the fewest forks away."""
        nodes = deque([int(self._sisters[node])])
        while nodes[0] >= self.rows:
            nodes += self.children(nodes.popleft())
        return nodes[0]

    def clades(self, node: int, count: int) -> dict[int, int]:
        """At most so many clades that make up a node, by splitting the largest; each with its depth below the node."""
        # Ties go by the tree's shape, not by the numbers of its nodes, which a Newick file does not keep.
        largest, order = [(-self.sizes[node], 0, node, 0)], itertools.count(1)
        while len(largest) < count and largest[0][0] < -1:
            _, _, split, depth = heapq.heappop(largest)
            for child in self.children(split):
                heapq.heappush(largest, (-self.sizes[child], next(order), child, depth + 1))
        return {clade: depth for _, _, clade, depth in sorted(largest)}

    @cached_property
    def kinship(self) -> Floats:
        """Leaves by leaves: the size of the smallest clade that has both."""
        table, leaves = np.zeros((self.rows, self.rows)), [[row] for row in range(self.rows)]
        for left, right in self.joins:
            leaves.append(leaves[left] + leaves[right])
            table[np.array(leaves[left])[:, None], leaves[right]] = len(leaves[-1])
        return table + table.T

    def closest_pairs(self, distances: NDArray[np.floating]) -> Ints:
        """For each join, the two leaves from either side that are closest."""
        leaves, pairs = [[row] for row in range(self.rows)], []
        for left, right in self.joins:
            first, second = divmod(int(distances[np.ix_(leaves[left], leaves[right])].argmin()), len(leaves[right]))
            pairs.append((leaves[left][first], leaves[right][second]))
            leaves.append(leaves[left] + leaves[right])
        return np.array(pairs)

    def pruned(self, places: Sequence[int]) -> Self:
        """With each leaf at its place, or dropped if that is -1. Of those that share one, the first joined stays."""
        groups: list[list[int]] = [[] for _ in places]
        seen = {-1}
        for leaf in (node for pair in self.joins or [(0, 0)] for node in pair if node < self.rows):
            if places[leaf] not in seen:
                seen.add(places[leaf])
                groups[leaf].append(places[leaf])
        return self.relabelled(groups)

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


def linkage_tree(distances: NDArray[np.floating]) -> GuideTree:
    """Join the closest groups first, by the mean of their two halves' distances (WPGMA)."""
    table, count = distances.astype(float), len(distances)
    np.fill_diagonal(table, np.inf)
    nodes, joins = list(range(count)), []
    for node in range(count, 2 * count - 1):
        kept, gone = divmod(int(table.argmin()), count)
        joins.append((nodes[kept], nodes[gone]))
        table[kept] = table[:, kept] = (table[kept] + table[gone]) / 2
        table[gone] = table[:, gone] = table[kept, kept] = np.inf
        nodes[kept] = node
    return GuideTree(joins)


def build_tree(order: Ints, distances: Distances, work: Work, thorough: bool = False) -> GuideTree:
    """Join some seeds by BIONJ, send every other leaf to its nearest seed, and do the same within each such group.

    `order` has the leaves at random.
    """
    builder, count = _Builder(len(order)), _SEEDS * (1 + thorough)

    def cluster(leaves: list[int], depth: int) -> int:
        if len(leaves) == 1:
            return leaves[0]
        seeds = leaves if len(leaves) <= 2 * count else leaves[:count]
        groups: list[list[int]] = [[] for _ in seeds]
        for start in range(len(seeds), len(leaves), _BLOCK):
            block = leaves[start : start + _BLOCK]
            for leaf, nearest in zip(block, distances(block, seeds).argmin(axis=1).tolist(), strict=True):
                # Where seeds do not tell rows apart, dealing them out keeps the work from growing quadratically.
                groups[nearest if depth < 3 else leaf % len(seeds)].append(leaf)
            if not depth:
                work.progress("tree", start + len(block), len(leaves))
        nodes = [cluster([seed, *group], depth + 1) for seed, group in zip(seeds, groups, strict=True)]
        for left, right in _kernel.cluster(distances(seeds, seeds)).tolist():
            builder.joins.append((nodes[left], nodes[right]))
            nodes.append(len(order) + len(builder.joins) - 1)
        return nodes[-1]

    cluster(order.tolist(), 0)
    return GuideTree(builder.joins)


def distances_in(layout: Layout, sequences: Sequence[Codes], states: int) -> Distances:
    """From the share of differences where two rows overlap, corrected for repeated hits at uneven rates."""
    depth = np.bincount(np.concatenate(layout.columns), minlength=layout.width)
    counted = depth > len(sequences) / 50
    numbers, unrelated = counted.cumsum() - 1, 0.75 if states == 4 else 0.93

    def table(leaves: list[int]) -> Codes:
        rows = np.full((len(leaves), counted.sum()), states, np.uint8)
        for row, leaf in zip(rows, leaves, strict=True):
            kept = counted[layout.columns[leaf]]
            row[numbers[layout.columns[leaf][kept]]] = sequences[leaf][kept]
        return rows

    def count(mine: NDArray[np.bool_], yours: NDArray[np.bool_]) -> NDArray[np.float32]:
        return mine.astype(np.float32) @ yours.astype(np.float32).T

    def distances(first: list[int], second: list[int]) -> NDArray[np.float32]:
        mine, yours = table(first), table(second)
        both = count(mine < states, yours < states)
        same = sum(count(mine == state, yours == state) for state in range(states))
        saturation = np.minimum((1 - (same + 1) / (both + 1 / (1 - unrelated))) / unrelated, 0.95)
        return np.asarray(unrelated * saturation / (1 - saturation), np.float32)

    return distances
