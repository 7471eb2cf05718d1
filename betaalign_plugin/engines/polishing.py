"""Align a family again, by each row's posteriors against a profile of the others (as learnMSA and WITCH do).

A profile knows the family's conserved columns and where its gaps are, which no pair of rows does.
"""

from collections.abc import Sequence

import numpy as np

from betaalign_plugin import _kernel
from betaalign_plugin.alignment import Layout
from betaalign_plugin.alignment.confidence import Singles
from betaalign_plugin.engines.draft import Columns, Draft
from betaalign_plugin.engines.guide_tree import GuideTree
from betaalign_plugin.engines.placement import Placement, Placer
from betaalign_plugin.engines.rows import Decoded

_LIKELIEST = 3  # columns of a residue that count
_INERTIA = 0.7  # the weight of the column that it has, times its confidence
_CHANGED = 0.5  # times the confidence of a column that has gained or lost a residue


def polished(placer: Placer, decoded: Decoded, tree: GuideTree) -> Decoded:
    rows, before = placer.plan.backbone, decoded.layout
    found = placer.place(Draft.of(rows.tolist(), decoded), rows)
    witnesses, masses = zip(*map(_testimony, found, before.columns, decoded.residues), strict=True)
    layout = align_by_witnesses(witnesses, masses, tree)
    old, new = np.concatenate(before.columns), np.concatenate(layout.columns)
    lowest, highest, confidence = (
        np.full(layout.width, before.width),
        np.zeros(layout.width, int),
        np.ones(layout.width),
    )
    np.minimum.at(lowest, new, old)
    np.maximum.at(highest, new, old)
    np.minimum.at(confidence, new, decoded.confidence[old])
    is_same = (lowest == highest) & (np.bincount(new) == np.bincount(old)[lowest])
    return Decoded(layout, confidence * np.where(is_same, 1, _CHANGED), decoded.residues)


def align_by_witnesses(witnesses: Sequence[np.ndarray], masses: Sequence[np.ndarray], tree: GuideTree) -> Layout:
    """Residues belong together as far as they share witnesses."""
    leaves = list(range(tree.rows))
    leaves += (leaves[left] for left, _ in tree.joins)
    links = np.array(leaves)[np.array(tree.joins, np.intp).reshape(-1, 2)]
    columns, doubts, _ = _kernel.align_by_witnesses(witnesses, masses, links)
    return Layout(columns, len(doubts))


def _testimony(found: Placement, own: Columns, confidence: Singles) -> tuple[Columns, Singles]:
    residues, columns, probabilities = found.matches()
    order = np.lexsort((-probabilities, residues))
    ranks = np.empty(len(order), np.intp)
    ranks[order] = np.arange(len(order)) - residues[order].searchsorted(residues[order])
    witnesses, masses = (
        own.repeat(_LIKELIEST + 1).reshape(len(own), -1),
        np.zeros((len(own), _LIKELIEST + 1), np.float32),
    )
    cells = residues[ranks < _LIKELIEST], ranks[ranks < _LIKELIEST]
    witnesses[cells], masses[cells] = columns[ranks < _LIKELIEST], probabilities[ranks < _LIKELIEST]
    masses[:, -1] = _INERTIA * confidence
    return witnesses, masses
