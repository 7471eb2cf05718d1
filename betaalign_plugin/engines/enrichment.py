"""Give each representative of a protein family a profile of its close relatives, as PSI-Coffee does from a database.

Only those count that are easy to align with it, and only where they are alike. A remote one would be misaligned in
places, and would then confirm that error when the two profiles meet.
"""

import numpy as np

from betaalign_plugin.engines.draft import Draft
from betaalign_plugin.engines.embeddings.encoder import Table
from betaalign_plugin.engines.embeddings.profiles import STATES, Homologues
from betaalign_plugin.engines.gapless import best_stretches
from betaalign_plugin.engines.placement import Placer
from betaalign_plugin.engines.similarity import STRONG
from betaalign_plugin.engines.substitution import DISTANCES

# Chosen on held-out HOMSTRAD families and SCOP folds among their Swiss-Prot relatives.
_KINSHIP, _MOST_RELATIVES = 4.5, 100
_DISTANCE, _GAP_SCORE = 1, -0.4  # the second is in nats for each residue


def enriched(placer: Placer, draft: Draft) -> list[Table]:
    """The encoder's features for each row of the backbone, from a first alignment of those."""
    rows, pool, columns = placer.plan.backbone, placer.plan.pool, dict(draft.columns)
    if len(others := np.setdiff1d(pool, rows)):
        columns |= {found.row: found.columns for found in placer.place(draft, others)}
    homologues = Homologues.of([placer.rows[row].codes for row in pool], [columns[row] for row in pool], draft.width)
    scores = np.log(placer.substitution.odds[DISTANCES.searchsorted(_DISTANCE), :, :STATES])
    scores = np.pad(scores, ((0, 0), (0, 2)), constant_values=_GAP_SCORE)

    def features(row: int, distances: Table, strength: Table) -> Table:
        closest, codes = distances.argsort(kind="stable")[: _MOST_RELATIVES + 1], placer.rows[row].codes
        relatives = closest[(pool[closest] != row) & (strength[closest] >= STRONG)]
        seen = best_stretches(scores[codes, homologues.table[np.ix_(relatives, columns[row])]])
        return homologues.features(codes, columns[row], relatives, _KINSHIP, seen)

    _, distances, strength = placer.similarity(rows, pool)
    return list(map(features, rows.tolist(), distances, strength))
