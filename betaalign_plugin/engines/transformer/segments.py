"""Training examples for a segmented transformer (the paper's section 2.2)."""

from collections.abc import Iterator, Sequence

import numpy as np

from betaalign_plugin.alignment import as_bytes, without_gaps
from betaalign_plugin.engines.transformer.languages import DASH

Example = tuple[list[str], list[str]]  # unaligned sequences, and the rows that align them or a prefix of each


def whole(rows: Sequence[str]) -> Example:
    return [without_gaps(row) for row in rows], list(rows)


def segments(rows: Sequence[str], size: int) -> Iterator[Example]:
    """The next `size` letters of each row, with the true alignment up to the last gap-free column among them.

    Where the paper is silent: the segment that reaches the end keeps its last gaps, and one without any gap-free
    column takes all the columns that fit.
    """
    sequences = [without_gaps(row) for row in rows]
    present = np.array([as_bytes(row) != ord(DASH) for row in rows])
    before = np.pad(present.cumsum(axis=1), ((0, 0), (1, 0)))  # each row's letters before each column
    start, width = 0, present.shape[1]
    while start < width:
        stop = min(int(counts.searchsorted(counts[start] + size, "right")) - 1 for counts in before)
        gap_free = np.flatnonzero(present[:, start:stop].all(axis=0))
        if stop < width and len(gap_free):
            stop = start + int(gap_free[-1]) + 1
        yield (
            [letters[first : first + size] for letters, first in zip(sequences, before[:, start], strict=True)],
            [row[start:stop] for row in rows],
        )
        start = stop
