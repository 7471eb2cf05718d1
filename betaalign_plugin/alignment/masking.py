"""Drop the columns that are likely to be wrong."""

import numpy as np
from numpy.typing import NDArray

from betaalign_plugin.alignment import Alignment, Layout, Record
from betaalign_plugin.errors import InputError, Warn, record_label, some

Kept = NDArray[np.bool_]  # per column


def confident_columns(alignment: Alignment, least: float, warn: Warn) -> Kept:
    """Judged by the four decimals that `--confidence` shows, so that the two agree."""
    assert alignment.confidence is not None
    shown = alignment.confidence.round(4)
    kept: Kept = shown >= least
    if not kept.any():
        raise InputError(f"no column has a confidence of {least:g} or more; the highest is {shown.max():.4f}")
    if emptied := [
        record_label(row, record.header)
        for row, (record, columns) in enumerate(zip(alignment.records, alignment.layout.columns, strict=True))
        if len(columns) and not kept[columns].any()
    ]:
        warn(f"only gaps are left of {some(emptied)}")
    return kept


def masked(alignment: Alignment, kept: Kept) -> Alignment:
    """The kept columns, as an alignment of records that have only their letters."""
    numbers = kept.cumsum(dtype=np.int32) - 1
    records, layout = [], []
    for record, columns in zip(alignment.records, alignment.layout.columns, strict=True):
        own = kept[columns]
        records.append(Record(record.header, np.frombuffer(record.letters.encode(), np.uint8)[own].tobytes().decode()))
        layout.append(numbers[columns[own]])
    confidence = None if alignment.confidence is None else alignment.confidence[kept]
    return Alignment(records, Layout(layout, int(kept.sum())), confidence)


def original_columns(kept: Kept) -> list[int]:
    """Counted from 1."""
    return list((np.flatnonzero(kept) + 1).tolist())
