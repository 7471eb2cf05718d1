"""Random and given trees, in the one Newick dialect that msasim is ever shown."""

from collections import Counter, deque
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np

from betaalign_plugin.errors import InputError
from betaalign_plugin.formats import newick
from betaalign_plugin.formats.small_files import read_text

Topology = Literal["ete", "yule"]
MOST_ROWS = 10_000
LONGEST_BRANCH = 10


@dataclass(frozen=True)
class Tree:
    """Node 0 is the root, and a parent comes before its children."""

    parents: Sequence[int]  # the root's is not read
    lengths: Sequence[float]  # of the branch above each node
    leaves: dict[int, str]  # the node and the name of each row, in the order of the rows

    def height(self) -> float:
        depths = [0.0] * len(self.parents)
        for node in range(1, len(depths)):
            depths[node] = depths[self.parents[node]] + self.lengths[node]
        return max(depths)

    def with_inner_scale(self, scale: float) -> "Tree":
        scaled = [length * (1 if node in self.leaves else scale) for node, length in enumerate(self.lengths)]
        return Tree(self.parents, [min(length, LONGEST_BRANCH) for length in scaled], self.leaves)

    def newick(self, scale: float) -> str:
        """Leaves are called n<node>: msasim's parser ends the process on text that it dislikes."""
        children: dict[int, list[str]] = {}
        for node in range(len(self.parents) - 1, 0, -1):
            clade = f"n{node}" if node in self.leaves else f"({','.join(children.pop(node))})"
            children.setdefault(self.parents[node], []).append(f"{clade}:{self.lengths[node] * scale:.9f}")
        return f"({','.join(children[0])});"


def random_tree(topology: Topology, lengths: Sequence[float], rng: np.random.Generator) -> Tree:
    """A binary tree with these branch lengths, grown by splitting one leaf after another."""
    parents, tips = [0], deque([0])
    for chance in rng.random(len(lengths) // 2).tolist():
        if topology == "yule":
            tips.rotate(int(chance * len(tips)))
        # ETE's populate splits the oldest or the newest leaf, and Yule's process any.
        split = tips.popleft() if chance < 0.5 and topology == "ete" else tips.pop()
        tips += (len(parents), len(parents) + 1)
        parents += (split, split)
    # Shuffled, so that the order of the rows says nothing about the tree.
    return Tree(parents, [0, *lengths], {node: f"seq{i}" for i, node in enumerate(rng.permutation(tips).tolist(), 1)})


def load_tree(path: Path) -> Tree:
    text = read_text(path)
    try:
        return parse_newick(text)
    except ValueError as error:
        raise InputError(f"{path}: {error}") from error


def parse_newick(text: str) -> Tree:
    given = newick.parse_newick(text, MOST_ROWS)
    if len(given.leaves) < 2 or len(given.parents) > 2 * MOST_ROWS:
        raise ValueError(f"a tree needs 2 to {MOST_ROWS:,} leaves, and at most {2 * MOST_ROWS:,} nodes")
    # msasim takes a root with one child for a leaf.
    children = Counter(given.parents)
    root = next(node for node in range(len(given.parents)) if children[node] > 1)
    parents, lengths = [0, *(parent - root for parent in given.parents[root + 1 :])], [0.0]
    for length in given.lengths[root + 1 :]:
        if length is None or not 0 <= length <= LONGEST_BRANCH:
            raise ValueError(f"every branch needs a length from 0 to {LONGEST_BRANCH} substitutions per site")
        lengths.append(length)
    leaves = {node - root: "_".join(name.split()) for node, name in given.leaves.items()}
    if not all(leaves.values()):
        raise ValueError("every leaf needs a name")
    if repeated := [name for name, count in Counter(leaves.values()).items() if count > 1]:
        raise ValueError(f"two leaves are named {repeated[0]}")
    return Tree(parents, lengths, leaves)
