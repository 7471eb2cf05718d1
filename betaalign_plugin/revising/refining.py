"""Improve an alignment: weigh it against one of our own, and keep the likelier wherever the two differ."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from betaalign_plugin import _kernel
from betaalign_plugin.aligner import Aligner
from betaalign_plugin.alignment import Alignment, Layout, as_bytes
from betaalign_plugin.alignment.confidence import Floats, certainty_from
from betaalign_plugin.alignment.reference import Reference
from betaalign_plugin.engines.draft import Columns
from betaalign_plugin.engines.engine import Request
from betaalign_plugin.engines.guide_tree import GuideTree
from betaalign_plugin.errors import LimitError, Warn
from betaalign_plugin.prepare.codon_alignments import as_proteins
from betaalign_plugin.product import Product
from betaalign_plugin.revising.annotation import refined_markup
from betaalign_plugin.scoring.residues import agreement, by_row, partners

MAX_LETTERS = 30_000_000
# Fitted to the alignments of HOMSTRAD families by MAFFT, by MUSCLE, and by structure.
_USUAL_ODDS, _BY_AGREEMENT, _BY_SURPLUS, _LEAST_SURPLUS = 0.9, 2.2, -19, -0.06
_LEAST_AGREEMENT, _LEAST_DOUBT, _PSEUDOCOUNT = 0.85, 0.02, 20


def refine(aligner: Aligner, given: Reference, keep_columns: bool, request: Request, warn: Warn) -> Product:
    """With `keep_columns` the alignment stays as it is, and only gains confidences."""
    aligner.standard_engine("refine an alignment")
    if not keep_columns and sum(len(record.letters) for record in given.records) > MAX_LETTERS:
        raise LimitError(f"more than {MAX_LETTERS:,} letters, which is the limit; use betaalign align")
    result = aligner.align(given.records, replace(request, keep_tree=not keep_columns), warn)
    ours, layout, genes = result.alignment, given.layout, result.family.genes
    if keep_columns and genes:
        as_proteins(given, result.family.alphabet, genes.code)  # refuses columns that are not codons
    confidence = np.concatenate([ours.residue_confidence(row) for row in range(len(ours.records))], dtype=float)
    odds = odds_of_given(ours, confidence, layout)
    if result.tree and genes:
        layout = consensus_of_codons(ours.layout, confidence, layout, odds, result.tree, genes.places)
    elif result.tree:
        layout = consensus(ours.layout, confidence, layout, odds, result.tree)
    markup = given.markup if keep_columns else refined_markup(given, layout, warn)
    alignment = replace(judged(ours, confidence, layout, odds), markup=markup)
    return replace(Product.of(result), alignment=alignment, route=f"{result.route}+refinement")


def consensus(ours: Layout, confidence: Floats, given: Layout, odds: float, tree: GuideTree) -> Layout:
    """Each residue has its column in either alignment as a witness, and those that share witnesses go together."""
    masses = np.sqrt([confidence, odds * (1 - confidence + _LEAST_DOUBT)], dtype=np.float32).T
    witnesses = [np.column_stack([a, ours.width + b]) for a, b in zip(ours.columns, given.columns, strict=True)]
    leaves = list(range(tree.rows))
    leaves += (leaves[left] for left, _ in tree.joins)
    links = np.array(leaves)[np.array(tree.joins, np.intp).reshape(-1, 2)]
    columns, doubts, _ = _kernel.align_by_witnesses(witnesses, by_row(masses, ours), links)
    return Layout(columns, len(doubts))


def consensus_of_codons(
    ours: Layout, confidence: Floats, given: Layout, odds: float, tree: GuideTree, places: Sequence[Columns]
) -> Layout:
    """Each codon is where its first base is."""
    firsts = [np.diff(own // 3, prepend=-1) > 0 for own in places]
    mine = Layout([own[first] // 3 for own, first in zip(ours.columns, firsts, strict=True)], ours.width // 3)
    yours = Layout([own[first] for own, first in zip(given.columns, firsts, strict=True)], given.width)
    layout = consensus(mine, confidence[np.concatenate(firsts)], yours, odds, tree)
    return Layout([3 * own[at // 3] + at % 3 for own, at in zip(layout.columns, places, strict=True)], 3 * layout.width)


def odds_of_given(ours: Alignment, confidence: Floats, given: Layout) -> float:
    """How much likelier the given alignment is to be right than a rival of ours usually is.

    It earns trust by agreeing where we are sure. Where it differs only to put more identical letters together, it knows
    nothing that we do not; one that rests on structures has fewer of those.
    """
    both, mine, yours = partners(ours.layout, given)
    letters = as_bytes("".join(record.letters for record in ours.records).upper())
    cells = (np.concatenate(layout.columns).astype(np.intp) << 7 | letters for layout in (given, ours.layout))
    identical, identical_in_ours = ((np.unique(own, return_counts=True)[1] ** 2).sum() for own in cells)
    surplus = (identical - identical_in_ours) / ((mine + yours - 2 * both).sum() / 2 + _PSEUDOCOUNT)
    agreed = float((confidence**2 @ both + _PSEUDOCOUNT) / (confidence**3 @ yours + _PSEUDOCOUNT))
    log_odds = _BY_AGREEMENT * math.log(agreed) + _BY_SURPLUS * max(surplus, _LEAST_SURPLUS)
    return float(_USUAL_ODDS * math.exp(min(log_odds, 2)) * min(agreed / _LEAST_AGREEMENT, 1) ** 8)


def judged(ours: Alignment, confidence: Floats, layout: Layout, odds: float) -> Alignment:
    """Another layout of the same residues is right where ours is and they agree, and may be where ours is wrong."""
    assert ours.confidence is not None
    agreed, columns = agreement(layout, ours.layout), np.concatenate(layout.columns)
    residues = confidence * agreed + (1 - confidence) * (1 - agreed) * odds / (1 + odds)
    of_columns = np.ones(layout.width)
    is_ours = ours.confidence[np.concatenate(ours.layout.columns)]
    np.minimum.at(of_columns, columns, np.where(agreed == 1, is_ours, np.minimum(residues, (1 - is_ours) / 2)))
    certainty = certainty_from(by_row(residues.astype(np.float32), layout), layout.columns, layout.width)
    return Alignment(ours.records, layout, of_columns, certainty)
