"""The stretches with the most doubt, and how the samples align the same letters."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from betaalign_plugin.alignment import Alignment, Layout, Record
from betaalign_plugin.report.residues import Floats, ResidueConfidence, agreement, by_row

SURE = 0.9  # the confidence from which a column is not called doubtful
_REGIONS, _ALTERNATIVES = 5, 2
_REACH, _CONTEXT = 12, 3  # columns on each side: of a region's worst, and of the region
_ROWS, _SURE_ROWS = 12, 4  # that are shown at most, and how many of them are there for comparison


@dataclass(frozen=True)
class Version:
    """One alignment of a region's letters."""

    rows: list[list[tuple[str, bool]]]  # each cell's letter or gap, and whether it has moved
    votes: int  # the samples that have it


@dataclass(frozen=True)
class Region:
    start: int
    stop: int
    confidence: float  # the mean of its columns
    rows: list[int]  # those that are shown
    chosen: Version
    alternatives: list[Version]


def doubtful_regions(alignment: Alignment, residues: ResidueConfidence, samples: Sequence[Layout]) -> list[Region]:
    """The worst first, by the number of residues that are expected to be misplaced."""
    assert alignment.confidence is not None
    doubt = np.zeros(alignment.layout.width)
    for row, columns in enumerate(alignment.layout.columns):
        doubt[columns] += 1 - residues[row]
    spans = sorted(_spans(doubt, alignment.confidence), key=lambda span: -doubt[slice(*span)].sum())
    return [_region(alignment, residues, samples, *span) for span in spans]


def _spans(doubt: Floats, confidence: Floats) -> Iterator[tuple[int, int]]:
    """Each grows from the worst column that is left, across the doubtful ones near it."""
    open_columns = confidence < SURE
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


def _region(
    alignment: Alignment, residues: ResidueConfidence, samples: Sequence[Layout], start: int, stop: int
) -> Region:
    assert alignment.confidence is not None
    bounds = np.array([start - _CONTEXT, stop + _CONTEXT], np.int32)
    within = [slice(*columns.searchsorted(bounds)) for columns in alignment.layout.columns]
    rows = _telling_rows(alignment.layout, residues, within)
    pieces = _with_newcomers({row: within[row] for row in rows}, samples)
    records = [Record("", alignment.records[row].letters[piece]) for row, piece in pieces.items()]

    def excerpt(layout: Layout) -> tuple[str, ...]:
        columns = [layout.columns[row][piece] for row, piece in pieces.items()]
        used = np.unique(np.concatenate(columns))
        squeezed = Layout([used.searchsorted(own).astype(np.int32) for own in columns], len(used))
        return tuple(Alignment(records, squeezed).rows())

    chosen, votes = excerpt(alignment.layout), Counter(map(excerpt, samples))
    first = _version(chosen, chosen, votes.pop(chosen, 0))
    others = [_version(other, chosen, count) for other, count in votes.most_common(_ALTERNATIVES)]
    return Region(start, stop, float(alignment.confidence[start:stop].mean()), rows, first, others)


def _telling_rows(layout: Layout, residues: ResidueConfidence, pieces: Sequence[slice]) -> list[int]:
    """All rows if they are few. Otherwise the most doubtful, of differing gaps, and some that are full and sure."""
    if len(pieces) <= _ROWS:
        return list(range(len(pieces)))
    sure = np.array([residues[row][piece].sum() for row, piece in enumerate(pieces)])
    doubt = np.array([piece.stop - piece.start for piece in pieces]) - sure
    seen = Counter[bytes]()
    for row in np.argsort(-doubt, kind="stable"):
        seen[gaps := layout.columns[row][pieces[row]].tobytes()] += 1
        doubt[row] /= seen[gaps]
    doubtful = np.argsort(-doubt, kind="stable")[: _ROWS - _SURE_ROWS]
    sure[doubtful] = -1
    return sorted([*doubtful.tolist(), *np.argsort(-sure, kind="stable")[:_SURE_ROWS].tolist()])


def _with_newcomers(pieces: Mapping[int, slice], samples: Sequence[Layout]) -> dict[int, slice]:
    """A sample may bring in a letter from the far side of a long gap, which is then what the doubt is about."""
    wider = dict(pieces)
    for sample in samples:
        taken = np.concatenate([sample.columns[row][piece] for row, piece in pieces.items()])
        for row, piece in pieces.items():
            first = max(piece.start - _CONTEXT, 0)
            for place in first + np.flatnonzero(np.isin(sample.columns[row][first : piece.stop + _CONTEXT], taken)):
                wider[row] = slice(min(wider[row].start, place), max(wider[row].stop, place + 1))
    return wider


def _version(rows: Sequence[str], chosen: Sequence[str], votes: int) -> Version:
    layout, original = (Alignment.from_rows([""] * len(rows), text).layout for text in (rows, chosen))
    moved = np.zeros((len(rows), layout.width), bool)
    for marks, columns, agreed in zip(moved, layout.columns, by_row(agreement(layout, original), layout), strict=True):
        marks[columns] = agreed < 0.5
    return Version([list(zip(row, marks, strict=True)) for row, marks in zip(rows, moved.tolist(), strict=True)], votes)
