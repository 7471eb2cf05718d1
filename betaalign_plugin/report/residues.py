"""Each residue's confidence: how far the true alignment is expected to agree on the residues that share its column."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from betaalign_plugin.alignment import Alignment, Layout, Record
from betaalign_plugin.engines.parameters import DECODER_ROWS

Floats = NDArray[np.float64]

MAX_SAMPLED_LETTERS = 10_000_000
_QUICKLY_ALIGNED = 50_000  # letters
# Stands in for the samples where none of them doubts a column. Chosen on simulations.
_PRIOR_AGREEMENT, _PRIOR_WEIGHT = 0.75, 0.25


def sample_count(records: Sequence[Record]) -> int:
    """How many sampled alignments a report reads. With many rows, each costs as much as the alignment did."""
    letters = sum(len(record.letters) for record in records)
    if letters > MAX_SAMPLED_LETTERS:
        return 0
    if len(records) <= DECODER_ROWS:
        return 16
    return 8 if letters <= _QUICKLY_ALIGNED else 4


def agreement(first: Layout, second: Layout) -> Floats:
    """For each residue, row after row: of its partners in either layout, the share that it has in both."""
    ours, theirs = np.concatenate(first.columns), np.concatenate(second.columns)
    _, group, sizes = np.unique(ours.astype(np.int64) << 32 | theirs, return_inverse=True, return_counts=True)
    in_both = sizes[group] - 1
    in_either = np.bincount(ours)[ours] + np.bincount(theirs)[theirs] - 2 - in_both
    return np.where(in_either > 0, in_both / np.maximum(in_either, 1), 1.0)


def by_row(values: Floats, layout: Layout) -> list[Floats]:
    return np.split(values, np.cumsum([len(columns) for columns in layout.columns[:-1]], dtype=int))


class ResidueConfidence:
    """The calibrated confidence says whether a column is right; the samples say who moves if it is not."""

    def __init__(self, alignment: Alignment, samples: Sequence[Layout]) -> None:
        assert alignment.confidence is not None
        self._layout, self._of_columns = alignment.layout, alignment.confidence
        self._if_wrong = by_row(_agreement_if_wrong(alignment.layout, samples), alignment.layout) if samples else None

    def __getitem__(self, row: int) -> Floats:
        """Without samples, that of the columns, which is a lower bound."""
        right: Floats = self._of_columns[self._layout.columns[row]]
        return right + (1 - right) * self._if_wrong[row] if self._if_wrong else right


def _agreement_if_wrong(layout: Layout, samples: Sequence[Layout]) -> Floats:
    letters = sum(map(len, layout.columns))
    total, weight = np.full(letters, _PRIOR_WEIGHT * _PRIOR_AGREEMENT), np.full(letters, _PRIOR_WEIGHT)
    for sample in samples:
        agreed = agreement(layout, sample)
        total += agreed * (agreed < 1)
        weight += agreed < 1
    return np.asarray(total / weight)
