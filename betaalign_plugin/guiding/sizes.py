"""The sizes that the guide engine takes."""

import numpy as np
from numpy.typing import NDArray

from betaalign_plugin.adding.chunks import ChunkSize
from betaalign_plugin.alignment.reference import DASH, Reference
from betaalign_plugin.errors import LimitError

MAX_ROWS, MAX_COLUMNS, MAX_REFERENCE_CELLS = 200_000, 5000, 50_000_000
MAX_CELLS = 25_000_000  # a sequence's residues times the model's columns; each cell takes 32 bytes
MAX_LENGTH = 100_000
_RARE = 0.002  # a column with residues in a smaller share of the rows is kept, but takes no new ones
_BATCH_CELLS = 8192  # rows times columns, so that a batch's profiles stay in the cache
_FEWEST_ROWS = 16
_BATCH_RESIDUES = 1 << 17
_ADVICE = "use betaalign add"


def modelled_columns(reference: Reference) -> NDArray[np.int32]:
    if reference.letters.size > MAX_REFERENCE_CELLS or len(reference.headers) > MAX_ROWS:
        raise LimitError(f"more than {MAX_ROWS:,} rows or {MAX_REFERENCE_CELLS:,} cells, which is the limit; {_ADVICE}")
    depths = (reference.letters != DASH).sum(axis=0)
    columns = np.flatnonzero(depths >= max(_RARE * depths.max(), 1)).astype(np.int32)
    if len(columns) > MAX_COLUMNS:
        raise LimitError(f"{len(columns):,} columns hold residues, and the limit is {MAX_COLUMNS:,}; {_ADVICE}")
    return columns


def chunk_size(reference: Reference) -> ChunkSize:
    width = len(modelled_columns(reference))
    rows, length = max(_BATCH_CELLS // width, _FEWEST_ROWS), min(MAX_CELLS // width, MAX_LENGTH)
    return ChunkSize(rows, _BATCH_RESIDUES, length, f" for this reference; {_ADVICE}")
