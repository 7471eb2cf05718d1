"""The stretches with the most doubt, and the rows that show it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from betaalign_plugin.alignment import Alignment, Layout, Record
from betaalign_plugin.alignment.confidence import Floats, Singles
from betaalign_plugin.engines.parameters import DECODER_ROWS
from betaalign_plugin.report.columns import Census
from betaalign_plugin.report.panels import Version, versions

MAX_SAMPLED_LETTERS = 10_000_000
_QUICKLY_ALIGNED = 50_000  # letters
SURE = 0.9  # the share of right pairs from which a column is not called doubtful
_REGIONS = 5
_REACH, _CONTEXT = 12, 3  # columns on each side: of a region's worst, and of the region
_ROWS, _SURE_ROWS = 12, 4  # that are shown at most, and how many of them are there for comparison


@dataclass(frozen=True)
class Region:
    start: int
    stop: int
    pairs: float  # the expected share of its residue pairs that are right
    rows: list[int]  # those that are shown
    chosen: Version
    alternatives: list[Version]


def sample_count(records: Sequence[Record]) -> int:
    """How many sampled alignments give the alternatives. With many rows, each costs as much as the alignment did."""
    letters = sum(len(record.letters) for record in records)
    if letters > MAX_SAMPLED_LETTERS:
        return 0
    if len(records) <= DECODER_ROWS:
        return 16
    return 4 if letters <= _QUICKLY_ALIGNED else 2


def doubtful_regions(alignment: Alignment, census: Census, pairs: Floats, samples: Sequence[Layout]) -> list[Region]:
    """The worst first, by the number of residues that are expected to be misplaced."""

    def region(start: int, stop: int) -> Region:
        window = range(max(start - _CONTEXT, 0), min(stop + _CONTEXT, len(pairs)))
        bounds = np.array([window.start, window.stop], np.int32)
        pieces = [slice(*columns.searchsorted(bounds)) for columns in alignment.layout.columns]
        rows = _telling_rows(alignment.layout, confidence, pieces)
        chosen, *alternatives = versions(alignment, samples, rows, window)
        share = census.pooled(pairs, slice(start, stop))
        assert share is not None
        return Region(start, stop, share, rows, chosen, alternatives)

    confidence = [alignment.residue_confidence(row) for row in range(len(alignment.records))]
    doubt = np.nan_to_num(1 - pairs) * census.depth
    return [region(*span) for span in sorted(_spans(doubt, pairs), key=lambda span: -doubt[slice(*span)].sum())]


def _spans(doubt: Floats, pairs: Floats) -> Iterator[tuple[int, int]]:
    """Each grows from the worst column that is left, across the doubtful ones near it."""
    open_columns = pairs < SURE
    nearby = np.convolve(doubt, np.ones(2 * _CONTEXT + 1))[_CONTEXT:-_CONTEXT]
    for _ in range(_REGIONS):
        if not open_columns.any():
            return
        start = stop = worst = int(np.where(open_columns, nearby, -1).argmax())
        while start > worst - _REACH and open_columns[max(start - _CONTEXT, 0) : start].any():
            start -= 1
        while stop < worst + _REACH and open_columns[stop + 1 : stop + 1 + _CONTEXT].any():
            stop += 1
        open_columns[max(start - _CONTEXT, 0) : stop + 1 + _CONTEXT] = False
        yield start, stop + 1


def _telling_rows(layout: Layout, confidence: Sequence[Singles], pieces: Sequence[slice]) -> list[int]:
    """All rows if they are few. Otherwise the most doubtful, of differing gaps, and some that are full and sure."""
    if len(pieces) <= _ROWS:
        return list(range(len(pieces)))
    sure = np.array([own[piece].sum() for own, piece in zip(confidence, pieces, strict=True)])
    doubt = np.array([piece.stop - piece.start for piece in pieces]) - sure
    seen = Counter[bytes]()
    for row in np.argsort(-doubt, kind="stable"):
        seen[gaps := layout.columns[row][pieces[row]].tobytes()] += 1
        doubt[row] /= seen[gaps]
    doubtful = np.argsort(-doubt, kind="stable")[: _ROWS - _SURE_ROWS]
    sure[doubtful] = -1
    return sorted([*doubtful.tolist(), *np.argsort(-sure, kind="stable")[:_SURE_ROWS].tolist()])
