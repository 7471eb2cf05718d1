"""Join the top clades of a large, remote protein family all at once, through a panel of its rows.

Merging a few clades at a time fixes each early mistake for good. Here every row has its say in every join.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from betaalign_plugin import _kernel
from betaalign_plugin.alignment import Layout
from betaalign_plugin.engines.embeddings.encoder import LETTER_WEIGHT
from betaalign_plugin.engines.embeddings.scorer import ContextModel
from betaalign_plugin.engines.guide_tree import GuideTree
from betaalign_plugin.engines.pairwise import profiles_of
from betaalign_plugin.engines.rows import Decoded, Row
from betaalign_plugin.engines.substitution import DISTANCES, Substitution
from betaalign_plugin.parallel import Work

_MEMBERS = 24
_DISTANCE = 1.3  # assumed for every pair, with these weights of short, long, huge and terminal gaps
_GAP_WEIGHTS = np.array([7e-3, 6e-4, 1.4e-6, 1.4e-4])
_DOUBT = 0.6  # fitted to the HOMSTRAD families of ten or more rows


@dataclass(frozen=True, eq=False)
class Panel:
    context: ContextModel
    substitution: Substitution

    def __call__(self, rows: Sequence[Row], tree: GuideTree, work: Work) -> Decoded:
        codes = [row.codes for row in rows]
        profiles = profiles_of(codes, [row.profile for row in rows], self.substitution)
        distances = _kernel.distances(codes, codes, len(self.substitution.frequencies), work.threads)
        leaves = [[row] for row in range(tree.rows)]
        links = []
        for left, right in tree.joins:
            between = distances[np.ix_(leaves[left], leaves[right])]
            first, second = np.unravel_index(between.argmin(), between.shape)
            links.append((leaves[left][first], leaves[right][second]))
            leaves.append(leaves[left] + leaves[right])
        clades = [leaves[node] for node in tree.clades(tree.root, _MEMBERS)]
        members = [clade[distances[np.ix_(clade, clade)].sum(axis=1).argmin()] for clade in clades]
        pairs = [(row, member) for member in members for row in range(len(rows)) if row != member] + links

        odds = self.substitution.odds[[np.searchsorted(DISTANCES, _DISTANCE)]]
        gaps = np.tile(_GAP_WEIGHTS, (len(pairs), 1))
        hmms = _kernel.PairHmms(codes, profiles, odds, np.zeros(len(pairs), int), gaps, np.array(pairs))
        depths = tree.clades(tree.root, tree.rows)
        # Halfway between weighing rows alike and weighing the two sides of each fork alike.
        weights = [0.5 ** (min(depths[row], 24) / 2) for row in range(len(rows))]
        hmms = hmms.in_context(self.context.read_proteins(codes, profiles, work), LETTER_WEIGHT)
        columns, doubts = hmms.align_by_panel(np.array(weights), work.threads)
        return Decoded(Layout(columns, len(doubts)), np.exp(-_DOUBT * np.sqrt(doubts, dtype=float)))
