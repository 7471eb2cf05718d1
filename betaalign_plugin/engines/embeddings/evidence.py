"""What the confidence model is told of each column of a progressive alignment, where there are no samples to count."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from betaalign_plugin.alignment import index_of
from betaalign_plugin.engines.decoder.candidates import pair_shares, support_of
from betaalign_plugin.engines.features import table_of
from betaalign_plugin.engines.pairwise import Fit
from betaalign_plugin.engines.substitution import Floats


class Evidence(NamedTuple):
    """Offsets and scales only bring each near the range of -1 to 1."""

    mean_pair: ArrayLike  # of the pairwise posteriors, as in `support_of`
    weakest_pair: ArrayLike
    mean_broken_pair: ArrayLike
    strongest_broken_pair: ArrayLike
    mean_pair_logit: ArrayLike
    weakest_pair_logit: ArrayLike
    mean_broken_pair_logit: ArrayLike
    strongest_broken_pair_logit: ArrayLike
    occupancy: ArrayLike
    is_full: ArrayLike
    is_single: ArrayLike
    is_at_gap_edge: ArrayLike
    gap_edges_nearby: ArrayLike
    certainty_nearby: ArrayLike
    mean_pair_nearby: ArrayLike
    log_rows: ArrayLike  # from here on, the same for all columns
    sharpness: ArrayLike
    log_distance: ArrayLike


EVIDENCE = len(Evidence._fields)


def evidence_of(fit: Fit) -> tuple[NDArray[np.float32], Floats]:
    """Columns by EVIDENCE, and each column's expected right pairs as a share of a full column's."""
    present, rows = fit.progressive, len(fit.order)
    depth, together, support = support_of(fit, index_of(present.T).T)
    mean, weakest, broken, strongest = support
    edges = np.diff(present, axis=0, prepend=True, append=True).sum(axis=1) > 0
    changes = edges[:-1] | edges[1:]
    logits = np.log((support + 0.01) / np.maximum(1.01 - support, 0.01)) / 3
    evidence = Evidence(
        mean_pair=mean,
        weakest_pair=weakest,
        mean_broken_pair=broken,
        strongest_broken_pair=strongest,
        mean_pair_logit=logits[0],
        weakest_pair_logit=logits[1],
        mean_broken_pair_logit=logits[2],
        strongest_broken_pair_logit=logits[3],
        occupancy=depth / rows,
        is_full=depth == rows,
        is_single=depth == 1,
        is_at_gap_edge=changes,
        gap_edges_nearby=_around(changes, 3),
        certainty_nearby=_around(weakest * (1 - strongest), 2),
        mean_pair_nearby=_around(mean, 8),
        log_rows=np.log(rows) - 1.5,
        sharpness=4 * fit.pairwise.sharpness - 3,
        log_distance=np.log(fit.mean_distance),
    )
    return table_of(evidence, len(present)), pair_shares(fit, together)


def _around(values: NDArray[np.generic], reach: int) -> NDArray[np.float64]:
    return np.convolve(np.pad(values, reach, "edge"), np.full(2 * reach + 1, 1 / (2 * reach + 1)), "valid")
