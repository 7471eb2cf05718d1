"""What the confidence model is told of each column of a progressive alignment, where there are no samples to count."""

import numpy as np
from numpy.typing import NDArray

from betaalign_plugin.alignment import index_of
from betaalign_plugin.engines.decoder.candidates import pair_shares, support_of
from betaalign_plugin.engines.pairwise import Fit
from betaalign_plugin.engines.substitution import Floats

EVIDENCE = 18


def evidence_of(fit: Fit) -> tuple[NDArray[np.float32], Floats]:
    """Columns by EVIDENCE, and each column's expected right pairs as a share of a full column's."""
    present, rows = fit.progressive, len(fit.order)
    depth, together, support = support_of(fit, index_of(present.T).T)
    mean, weakest, _, strongest = support
    edges = np.diff(present, axis=0, prepend=True, append=True).sum(axis=1) > 0
    changes = edges[:-1] | edges[1:]
    columns = np.broadcast_arrays(
        *support,
        *np.log((support + 0.01) / np.maximum(1.01 - support, 0.01)) / 3,
        depth / rows,
        depth == rows,
        depth == 1,
        changes,
        _around(changes, 3),
        _around(weakest * (1 - strongest), 2),
        _around(mean, 8),
        np.log(rows) - 1.5,
        4 * fit.pairwise.sharpness - 3,
        np.log(fit.mean_distance),
    )
    return np.array(columns, np.float32).T, pair_shares(fit, together)


def _around(values: NDArray[np.generic], reach: int) -> NDArray[np.float64]:
    return np.convolve(np.pad(values, reach, "edge"), np.full(2 * reach + 1, 1 / (2 * reach + 1)), "valid")
