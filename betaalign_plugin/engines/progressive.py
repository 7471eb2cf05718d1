"""Align many rows: a few clades at a time from the tips of a guide tree, each clade standing in as one row."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from betaalign_plugin.alignment import Layout
from betaalign_plugin.alignment.confidence import Singles
from betaalign_plugin.alphabet import NUCLEOTIDE, Alphabet
from betaalign_plugin.engines.draft import Columns
from betaalign_plugin.engines.gapless import is_gapless
from betaalign_plugin.engines.guide_tree import GuideTree
from betaalign_plugin.engines.rows import Decoded, Row
from betaalign_plugin.engines.segments import Segmenter
from betaalign_plugin.engines.substitution import Floats
from betaalign_plugin.immutable import immutable
from betaalign_plugin.parallel import Work

CLADES = 12  # aligned at once
_TASKS, _TASK_ROWS = 32, 256  # for each thread; one merges a whole subtree, so that few profiles are held at once
_ANCESTRAL = 0.3  # of the rows that reach a column, by weight, have a residue there if it stands for their clade
# Every clade leaves a little doubt about a sure column, which would add up in a large family. Fitted to simulations.
_IDLE_DOUBT = 0.02
_ALONE = 0.5  # partners that every residue is taken to have, so that a lone one has a confidence too

AlignRows = Callable[[Sequence[Row], GuideTree, Row | None, Work], Decoded]  # some clades, their tree and an outgroup


@immutable
class Clade:
    """An aligned clade. Its row has the columns that its ancestor may have had; the others are insertions within it."""

    row: Row
    columns: Columns  # of the row's residues
    held: Floats  # per residue of the row, the share of the clade with a residue there
    reached: Floats  # and the share that has begun and not yet ended
    confidence: Floats  # of all the clade's columns
    depth: NDArray[np.floating]  # and their residues

    @classmethod
    def of_row(cls, row: Row) -> "Clade":
        ones = np.ones(len(row))
        return cls(row, np.arange(len(row), dtype=np.int32), ones, ones, ones, ones)


class Merge(NamedTuple):
    parts: list[int]  # their nodes
    layout: Layout  # where the columns of each went
    agreement: list[Singles]  # for those, the confidence in that
    depth: NDArray[np.floating]  # the residues of each column


def align_clades(
    rows: Sequence[Row | Clade], tree: GuideTree, segmenter: Segmenter, work: Work, draws: int = 0
) -> Decoded:
    decoder = segmenter.decoder

    def drawn(number: int) -> Layout:
        sampler = replace(segmenter, decoder=replace(decoder, seed=decoder.seed + number))

        def sample(rows: Sequence[Row], _: GuideTree, outgroup: Row | None, share: Work) -> Decoded:
            (layout,) = _beside(outgroup, rows, sampler, share, 1).ensemble
            return Decoded.sure(layout)

        return align_along(rows, tree, decoder.alphabet, sample, work).layout

    def best(rows: Sequence[Row], _: GuideTree, outgroup: Row | None, share: Work) -> Decoded:
        return _beside(outgroup, rows, segmenter, share)

    return replace(align_along(rows, tree, decoder.alphabet, best, work), ensemble=map(drawn, range(draws)))


def _beside(outgroup: Row | None, rows: Sequence[Row], segmenter: Segmenter, work: Work, draws: int = 0) -> Decoded:
    """An outgroup tells what a clade's ancestor had, and so where the gaps at its first fork belong."""
    if outgroup is None or is_gapless(rows, segmenter.decoder.alphabet is NUCLEOTIDE):
        return segmenter.align(rows, work, draws)
    return segmenter.align([replace(outgroup, is_outgroup=True), *rows], work, draws).without_first()


def align_along(
    rows: Sequence[Row | Clade], tree: GuideTree, alphabet: Alphabet, align: AlignRows, work: Work, size: int = CLADES
) -> Decoded:
    clades: dict[int, Clade] = {}
    merges: dict[int, Merge] = {}

    def merge_up_to(node: int, share: Work) -> tuple[Clade, dict[int, Merge]]:
        """With the merges below it that are not done yet."""
        crown, depths = tree.subtree(node, tree.clades(node, size))
        parts, done = list[Clade](), dict[int, Merge]()
        for part in depths:
            known = _as_clade(rows[part]) if part < tree.rows else clades.get(part)
            clade, below = (known, {}) if known else merge_up_to(part, share)
            parts.append(clade)
            done |= below
        outgroup = None if node == tree.root else _as_clade(rows[tree.outgroup(node)]).row
        clade, done[node] = merge(parts, depths, alphabet, align([part.row for part in parts], crown, outgroup, share))
        return clade, done

    joined = 0
    for level in _levels(tree, size, min(_TASK_ROWS, tree.rows // (_TASKS * work.threads))):
        with closing(work.map_in_processes(merge_up_to, level)) as results:
            for node, (clades[node], done) in zip(level, results, strict=True):
                merges |= done
                for part in done[node].parts:
                    clades.pop(part, None)
                joined += sum(len(each.parts) - 1 for each in done.values())
                work.progress("clades", joined, tree.rows - 1)
    return _of_leaves(rows, tree.root, clades[tree.root], merges)


def _levels(tree: GuideTree, size: int, task_rows: int) -> list[list[int]]:
    """The nodes to merge, each after its parts. One of up to `task_rows` stands for all below it."""
    nodes, parts = [tree.root], dict[int, list[int]]()
    for node in nodes:
        is_split = tree.sizes[node] > task_rows
        parts[node] = [part for part in tree.clades(node, size) if part >= tree.rows] if is_split else []
        nodes += parts[node]
    heights, levels = dict[int, int](), defaultdict(list)
    for node in reversed(nodes):
        heights[node] = 1 + max((heights[part] for part in parts[node]), default=0)
        levels[heights[node]].append(node)
    return [sorted(levels[height], key=lambda node: -tree.sizes[node]) for height in sorted(levels)]


def _of_leaves(rows: Sequence[Row | Clade], root: int, whole: Clade, merges: dict[int, Merge]) -> Decoded:
    """From the root down: where each column ends up, and how many of its partners outside its clade are right."""

    def depth_of(node: int) -> NDArray[np.floating] | int:
        if node in merges:
            return merges[node].depth
        return leaf.depth if isinstance(leaf := rows[node], Clade) else 1

    places = {root: np.arange(len(whole.confidence), dtype=np.int32)}
    right = {root: np.full(len(whole.confidence), _ALONE, np.float32)}
    while merges:
        node, (parts, layout, agreement, depth) = merges.popitem()
        own, beyond = places.pop(node), right.pop(node) + depth
        for part, columns, sureness in zip(parts, layout.columns, agreement, strict=True):
            sureness *= beyond[columns] - depth_of(part)
            columns[:] = own[columns]
            places[part], right[part] = columns, sureness
    for row in range(len(rows)):
        right[row] += depth_of(row) - 1
        right[row] /= whole.depth[places[row]] - 1 + _ALONE
    layout = Layout([places[row] for row in range(len(rows))], len(whole.confidence))
    return Decoded(layout, whole.confidence, [right[row] for row in range(len(rows))])


def merge(parts: Sequence[Clade], depths: dict[int, int], alphabet: Alphabet, decoded: Decoded) -> tuple[Clade, Merge]:
    """Join clades, given the depths of their nodes and the alignment of their rows.

    The two sides of each fork in the tree weigh the same.
    """
    width = decoded.layout.width
    layout, widened = _with_insertions(parts, decoded.layout)
    confidence = np.ones(layout.width)
    doubt = 1 - decoded.confidence
    confidence[widened] = 1 - doubt**2 / (doubt + _IDLE_DOUBT)
    residues, agreement = np.zeros(layout.width, np.float32), []
    for part, columns, sureness in zip(parts, layout.columns, decoded.residues, strict=True):
        confidence[columns] *= part.confidence
        residues[columns] += part.depth
        agreement.append(np.ones(len(columns), np.float32))
        agreement[-1][part.columns] = sureness

    states = len(alphabet.states)
    counts, held, reached = np.zeros((width, states)), np.zeros(width), np.zeros(width)
    for part, depth, columns in zip(parts, depths.values(), decoded.layout.columns, strict=True):
        weight = 0.5**depth
        profile = alphabet.shares[part.row.codes] if part.row.profile is None else part.row.profile
        counts[columns] += weight * part.held[:, None] * profile
        held[columns] += weight * part.held
        reached[columns[0] : columns[-1] + 1] += weight * (
            1 if part.row.profile is None else np.interp(np.arange(columns[0], columns[-1] + 1), columns, part.reached)
        )
    share = held / reached
    kept = np.flatnonzero(share >= min(_ANCESTRAL, share.max()))
    profile = (counts[kept] / held[kept, None]).astype(np.float32)
    row = Row(alphabet.consensus(profile), profile)
    clade = Clade(row, widened[kept], held[kept], reached[kept], confidence, residues)
    return clade, Merge(list(depths), layout, agreement, residues)


def _as_clade(leaf: Row | Clade) -> Clade:
    """A leaf is a clade where a job was split, and its parts are aligned already."""
    return leaf if isinstance(leaf, Clade) else Clade.of_row(leaf)


def _with_insertions(parts: Sequence[Clade], aligned: Layout) -> tuple[Layout, Columns]:
    """Add the columns that the rows left out, each after the row's residue before it. Also, the old columns' places."""
    room = np.zeros(aligned.width + 1, np.int32)  # before each aligned column, and after the last
    placings = {}
    for number, (part, columns) in enumerate(zip(parts, aligned.columns, strict=True)):
        if len(part.columns) < len(part.confidence):
            runs = np.diff(np.concatenate([[-1], part.columns, [len(part.confidence)]])) - 1
            slots = np.concatenate([columns[:1], columns + 1])
            placings[number] = runs, slots, room[slots]
            room[slots] += runs
    ends = room.cumsum(dtype=np.int32) + np.arange(len(room), dtype=np.int32)
    widened = [ends.take(columns) for columns in aligned.columns]
    for number, (runs, slots, offsets) in placings.items():
        part = parts[number]
        shifts = (ends - room)[slots] + offsets - np.concatenate([[0], part.columns + 1])
        places = (np.arange(len(part.confidence)) + shifts.repeat(runs + 1)[:-1]).astype(np.int32)
        places[part.columns], widened[number] = widened[number], places
    return Layout(widened, int(ends[-1])), ends[:-1]
