"""A stretch of some rows, as the alignment has it and as the samples do. Each panel is a true excerpt."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from betaalign_plugin.alignment import GAP, Alignment, Index, Layout

BREAK = "…"  # stands for columns that are left out
_ALTERNATIVES = 2
_BRIDGED = 3  # columns of other letters that are shown rather than left out
_TICK = 5
_Columns = NDArray[np.int32]


@dataclass(frozen=True)
class Version:
    """One alignment of a region's letters."""

    rows: list[list[tuple[str, bool]]]  # each cell's letter, gap or break, and whether it has moved
    numbers: list[int | None]  # each column's in the alignment, if these rows have the same column there
    votes: int  # the samples that have it

    @property
    def ruler(self) -> str:
        ruler = ""
        for place, number in enumerate(self.numbers):
            if number and (not ruler or (number % _TICK == 0 and len(ruler) <= place)):
                ruler = f"{ruler:{place}}|{number}"
        return ruler


def versions(alignment: Alignment, samples: Sequence[Layout], rows: Sequence[int], window: range) -> list[Version]:
    """The alignment's own columns, then the commonest other ways in which the samples place their letters."""

    def of_rows(layout: Layout) -> list[_Columns]:
        return [layout.columns[row] for row in rows]

    chosen, letters = of_rows(alignment.layout), [alignment.records[row].letters for row in rows]
    pieces = [slice(*own.searchsorted([window.start, window.stop])) for own in chosen]

    def holding(layout: Sequence[_Columns]) -> _Columns:
        return np.unique(np.concatenate([own[piece] for own, piece in zip(layout, pieces, strict=True)]))

    def partnerships(layout: Sequence[_Columns]) -> frozenset[bytes]:
        """Without the order of the columns, which says nothing where they share no row."""
        return frozenset(column.tobytes() for column in _index(layout, holding(layout)).T)

    ways = [(partnerships(sample), sample) for sample in map(of_rows, samples)]
    votes, examples = Counter(way for way, _ in ways), dict(ways)
    own_cells = _cells(letters, chosen, chosen, [np.array(window, np.int32)])
    found = [Version(own_cells, [column + 1 for column in window], votes.pop(partnerships(chosen), 0))]
    for way in sorted(votes, key=lambda way: (-votes[way], len(way)))[:_ALTERNATIVES]:  # of equals, the narrower
        sample = examples[way]
        runs = _runs(sample, holding(sample))
        numbers = [number for run in runs for number in (None, *_numbers(_index(sample, run), chosen))]
        found.append(Version(_cells(letters, sample, chosen, runs), numbers[1:], votes[way]))
    return found


def _index(layout: Sequence[_Columns], columns: _Columns) -> Index:
    index = np.full((len(layout), len(columns)), GAP, np.int32)
    for places, own in zip(index, layout, strict=True):
        before, through = own.searchsorted(columns), own.searchsorted(columns, "right")
        places[through > before] = before[through > before]
    return index


def _runs(layout: Sequence[_Columns], wanted: _Columns) -> list[_Columns]:
    """The stretches of these rows that hold the wanted columns. A sample may move a letter across a long gap."""
    filled = np.unique(np.concatenate([own[slice(*own.searchsorted([wanted[0], wanted[-1] + 1]))] for own in layout]))
    places = filled.searchsorted(wanted)
    cuts = [0, *(np.flatnonzero(np.diff(places) > _BRIDGED + 1) + 1), len(places)]
    return [filled[places[first] : places[stop - 1] + 1] for first, stop in pairwise(cuts)]


def _numbers(index: Index, chosen: Sequence[_Columns]) -> Iterator[int | None]:
    for column in index.T:
        row = int(column.argmax())
        home = chosen[row][column[row] : column[row] + 1]
        yield int(home[0]) + 1 if np.array_equal(_index(chosen, home)[:, 0], column) else None


def _cells(
    letters: Sequence[str], layout: Sequence[_Columns], chosen: Sequence[_Columns], runs: Sequence[_Columns]
) -> list[list[tuple[str, bool]]]:
    rows: list[list[tuple[str, bool]]] = [[] for _ in letters]
    for run in runs:
        index = _index(layout, run)
        for row, cells in enumerate(rows):
            cells += [(BREAK, False)] * bool(cells)
            marks = zip(index[row].tolist(), _moved(index, row, chosen).tolist(), strict=True)
            cells += [("-" if place == GAP else letters[row][place], moved) for place, moved in marks]
    return rows


def _moved(index: Index, row: int, chosen: Sequence[_Columns]) -> NDArray[np.bool_]:
    """Where a row's letter has fewer than half of its partners both here and in the alignment."""
    present = index[row] != GAP
    here, there = index[:, present], _index(chosen, chosen[row][index[row, present]])
    in_both = ((here == there) & (here != GAP)).sum(axis=0) - 1
    in_either = (here != GAP).sum(axis=0) + (there != GAP).sum(axis=0) - 2 - in_both
    moved = np.zeros(len(present), bool)
    moved[present] = 2 * in_both < in_either
    return moved
