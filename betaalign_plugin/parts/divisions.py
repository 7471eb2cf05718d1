"""How a backbone's rows are divided into parts, and how the parts' alignments become one."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Self

import numpy as np

from betaalign_plugin.alignment import Layout
from betaalign_plugin.engines.guide_tree import GuideTree
from betaalign_plugin.engines.parameters import DECODER_LENGTH
from betaalign_plugin.engines.progressive import Clade, align_clades, merge
from betaalign_plugin.engines.rows import Decoded, Row
from betaalign_plugin.engines.segments import Segmenter, concatenate
from betaalign_plugin.parallel import Work

_CUTS_TRIED = 6  # for each one that is needed, since doubtful ones are passed over
_ROWS_PER_PART = 8  # at least, on average


@dataclass(frozen=True)
class Part:
    pieces: list[tuple[int, slice]]  # a row, and which of its letters
    tree: GuideTree | None = None


@dataclass(frozen=True)
class Segments:
    """For a few long rows: each part has a stretch of every row."""

    bounds: list[list[int]]  # a cursor for each row, from their starts to their ends

    @classmethod
    def of(cls, rows: Sequence[Row], count: int, segmenter: Segmenter, work: Work) -> Self:
        lengths, cuts = [len(row) for row in rows], []
        if count > 1 and len(rows) > 1 and segmenter.is_long(rows):
            if (step := max(lengths) // (count * _CUTS_TRIED)) > DECODER_LENGTH:
                segmenter = replace(segmenter, size=step)
            found = np.array(segmenter.cuts(rows, work))
            even = np.arange(1, count) * sum(lengths) / count
            cuts = found[np.unique(np.abs(found.sum(axis=1) - even[:, None]).argmin(axis=1))].tolist()
        return cls([[0] * len(rows), *cuts, lengths])

    def parts(self) -> list[Part]:
        return [Part(list(enumerate(map(slice, starts, stops)))) for starts, stops in pairwise(self.bounds)]

    def join(self, rows: Sequence[Row], aligned: Sequence[Decoded], segmenter: Segmenter, work: Work) -> Decoded:
        return concatenate(aligned)


@dataclass(frozen=True)
class Clades:
    """For many rows: each part is a clade. Rows that branch off between the large clades are left to the join."""

    joins: Sequence[tuple[int, int]]  # of the guide tree
    nodes: list[int]

    @classmethod
    def of(cls, tree: GuideTree, count: int) -> Self:
        count = min(count, tree.rows // _ROWS_PER_PART)

        def slowest_path(nodes: list[int]) -> int:
            """The rows of the largest part, and those that the join aligns after it."""
            sizes = [tree.sizes[node] for node in nodes]
            return max(sizes) + tree.rows - sum(sizes)

        # The first forks of a lopsided tree only shed single rows, so finer divisions are tried too.
        divisions = (tree.clades(tree.root, count << finer) for finer in range((tree.rows // count).bit_length()))
        nodes = min((list(clades)[:count] for clades in divisions), key=slowest_path)
        return cls(tree.joins, [node for node in nodes if node >= tree.rows])

    def parts(self) -> list[Part]:
        tree = GuideTree(self.joins)
        subtrees = (tree.subtree(node) for node in self.nodes)
        return [Part([(row, slice(None)) for row in depths], subtree) for subtree, depths in subtrees]

    def join(self, rows: Sequence[Row], aligned: Sequence[Decoded], segmenter: Segmenter, work: Work) -> Decoded:
        tree, alphabet = GuideTree(self.joins), segmenter.decoder.alphabet
        members = {node: tree.subtree(node)[1] for node in self.nodes}
        parts = dict(zip(self.nodes, aligned, strict=True))
        clades = {
            node: merge([Clade.of_row(rows[row]) for row in depths], depths, alphabet, part)[0]
            for (node, depths), part in zip(members.items(), aligned, strict=True)
        }
        crown, tips = tree.subtree(tree.root, members)
        if len(tips) == 1:
            whole = Decoded.sure(Layout.gapless(1, aligned[0].layout.width))
            joined = replace(whole, confidence=aligned[0].confidence)
        else:
            joined = align_clades([clades.get(tip) or rows[tip] for tip in tips], crown, segmenter, work)
        columns = dict(zip(tips, joined.layout.columns, strict=True))
        residues = dict(zip(tips, joined.residues, strict=True))
        for node, depths in members.items():
            for row, own, within in zip(depths, parts[node].layout.columns, parts[node].residues, strict=True):
                columns[row], residues[row] = columns[node][own], residues[node][own] * within
        layout = Layout([columns[row] for row in range(len(rows))], joined.layout.width)
        return Decoded(layout, joined.confidence, [residues[row] for row in range(len(rows))])


Division = Segments | Clades
