"""Give each representative of a protein family a profile of its close relatives, as PSI-Coffee does from a database.

Only those count that are easy to align with it. A remote one would be misaligned in places, and would then confirm that
error when the two profiles meet.
"""

import numpy as np

from betaalign_plugin import _kernel
from betaalign_plugin.engines.embeddings.encoder import Table
from betaalign_plugin.engines.embeddings.profiles import Homologues
from betaalign_plugin.engines.guide_tree import linkage_tree
from betaalign_plugin.engines.pairwise import usual_gap_weights
from betaalign_plugin.engines.placement import Placer
from betaalign_plugin.engines.substitution import DISTANCES

# Chosen on held-out HOMSTRAD families and SCOP folds among their Swiss-Prot relatives.
_LEAST_STRENGTH, _KINSHIP, _MOST_RELATIVES = 3, 3.0, 100
_DISTANCES = 0.1, 1.5  # that the pair HMMs are kept between


def enriched(placer: Placer) -> list[Table]:
    """The encoder's features for each row of the backbone. The pool is aligned along its minimum spanning tree."""
    rows, pool, substitution = placer.plan.backbone, placer.plan.pool, placer.substitution
    sequences, (_, distances, strength) = [placer.rows[row].codes for row in pool], placer.similarity(pool, pool)
    links = linkage_tree(distances, single=True).closest_pairs(distances)
    apart = np.clip(distances[tuple(links.T)], *_DISTANCES)
    shares, tables = [substitution.shares[codes] for codes in sequences], DISTANCES.searchsorted(apart)
    hmms = _kernel.PairHmms(sequences, shares, substitution.odds, tables, usual_gap_weights(apart), links)
    columns, doubts, _ = hmms.align_by_consistency(np.ones(len(pool)), placer.work.threads)
    homologues, places = Homologues.of(sequences, columns, len(doubts)), pool.argsort()

    def features(own: int) -> Table:
        closest = distances[own].argsort(kind="stable")[: _MOST_RELATIVES + 1]
        relatives = closest[(closest != own) & (strength[own, closest] >= _LEAST_STRENGTH)]
        return homologues.features(sequences[own], columns[own], relatives, _KINSHIP)

    return list(map(features, places[pool.searchsorted(rows, sorter=places)].tolist()))
