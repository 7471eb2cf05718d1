"""SpartaABC's summary statistics of an alignment's gaps (Loewenthal et al. 2021), and how far an aligner bends them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from betaalign_plugin.alignment import Layout

_SIZES = ("1", "2", "3", "4+")
_SHARING = ("one_row", "two_rows", "all_but_one")
FEATURES = (
    *("columns", "longest_row", "shortest_row", "gaps", "mean_gap_length", "unique_gaps", "mean_unique_gap_length"),
    *(f"gaps_of_{size}" for size in _SIZES),
    *(f"gaps_of_{size}_in_{rows}" for size in _SIZES for rows in _SHARING),
    *(f"columns_gapped_in_{rows}" for rows in ("no_row", *_SHARING)),
)
# Below this total, the few gaps that no aligner can place move a feature by several percent.
RARE_TOTAL = 100


class UniqueGaps(NamedTuple):
    """Runs of "-", where those that span the same columns count as one."""

    starts: NDArray[np.int64]
    lengths: NDArray[np.int64]
    rows: NDArray[np.int64]  # how many have it


class Deviation(NamedTuple):
    test: float  # the mean over the families
    reference: float
    deviation: float | None  # test / reference - 1; None where the reference is 0
    rare: bool

    def rounded(self) -> "Deviation":
        share = self.deviation and round(self.deviation, 4)
        return Deviation(round(self.test, 4), round(self.reference, 4), share, self.rare)


def unique_gaps(layout: Layout) -> UniqueGaps:
    spans = []
    for columns in layout.columns:
        letters = np.concatenate([[-1], columns, [layout.width]]).astype(np.int64)
        lengths = np.diff(letters) - 1
        spans.append(((letters[:-1] + 1) << 32 | lengths)[lengths > 0])
    unique, rows = np.unique(np.concatenate(spans), return_counts=True)
    return UniqueGaps(unique >> 32, unique & 0xFFFFFFFF, rows)


def features(layout: Layout) -> NDArray[np.float64]:
    """The values of FEATURES."""
    gaps, letters = unique_gaps(layout), [len(columns) for columns in layout.columns]
    sizes = [np.minimum(gaps.lengths, len(_SIZES)) == size + 1 for size in range(len(_SIZES))]
    gapped_rows = len(letters) - np.bincount(np.concatenate(layout.columns), minlength=layout.width)
    sharing = (1, 2, len(letters) - 1)
    return np.array(
        [
            *(layout.width, max(letters), min(letters)),
            *(gaps.rows.sum(), gaps.lengths @ gaps.rows / max(gaps.rows.sum(), 1)),
            *(len(gaps.rows), gaps.lengths.sum() / max(len(gaps.rows), 1)),
            *(gaps.rows[size].sum() for size in sizes),
            *((gaps.rows[size] == rows).sum() for size in sizes for rows in sharing),
            *((gapped_rows == rows).sum() for rows in (0, *sharing)),
        ],
        float,
    )


def deviations(tests: Sequence[NDArray[np.float64]], references: Sequence[NDArray[np.float64]]) -> dict[str, Deviation]:
    """Compares means, because one family's count is often 0."""
    if not tests:
        return {}
    found = {}
    totals = dict(zip(FEATURES, np.sum(references, axis=0).tolist(), strict=True))
    for name, test in zip(FEATURES, np.sum(tests, axis=0).tolist(), strict=True):
        rare = totals["unique_gaps" if name.startswith("mean") else name] < RARE_TOTAL
        deviation = test / totals[name] - 1 if totals[name] else None
        found[name] = Deviation(test / len(tests), totals[name] / len(tests), deviation, rare)
    return found
