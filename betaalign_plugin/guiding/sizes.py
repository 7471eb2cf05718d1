"""The sizes that the guide engine takes."""

import numpy as np
from numpy.typing import NDArray

from betaalign_plugin.alignment.reference import DASH, Reference
from betaalign_plugin.errors import LimitError

MAX_COLUMNS = 5000
MAX_CELLS = 25_000_000  # a sequence's letters times the model's columns; each cell takes 32 bytes
MAX_LENGTH = 100_000
_RARE = 0.002  # a column with residues in a smaller share of the rows is kept, but takes no new ones


def modelled_columns(reference: Reference) -> NDArray[np.int32]:
    depths = (reference.letters != DASH).sum(axis=0)
    columns = np.flatnonzero(depths >= max(_RARE * depths.max(), 1)).astype(np.int32)
    if len(columns) > MAX_COLUMNS:
        raise LimitError(f"{len(columns):,} columns hold residues, and the limit is {MAX_COLUMNS:,}; use a region")
    return columns


def longest_sequence(columns: int) -> int:
    return min(MAX_CELLS // columns, MAX_LENGTH)
