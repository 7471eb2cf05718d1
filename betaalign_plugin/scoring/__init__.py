"""How much of a reference alignment a test alignment finds."""

from collections import Counter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from betaalign_plugin.alignment import Alignment, Layout, as_bytes
from betaalign_plugin.errors import InputError, quoted
from betaalign_plugin.formats.names import split_header

_Columns = NDArray[np.int32]
_Counts = NDArray[np.int64]


class Scores(NamedTuple):
    cs: float  # the share of reference columns found exactly, gaps included
    sp: float  # the share of the reference's aligned pairs of upper-case residues found
    tc: float  # the share of reference columns, of two or more upper-case residues, that have those in one test column


def score(test: Alignment, reference: Alignment) -> Scores:
    """Rows pair up by name, in any order. Test rows that the reference lacks are ignored."""
    ours, theirs = _columns_of_residues(test, reference)
    letters = as_bytes("".join(record.letters for record in reference.records))
    core = (letters >= ord("A")) & (letters <= ord("Z"))
    sizes = np.bincount(theirs[core])
    _, homes, group_sizes = _groups(ours[core], theirs[core])
    return Scores(
        cs=len(_exact(ours, theirs)) / max(reference.layout.width, 1),
        sp=_pairs(group_sizes) / max(_pairs(sizes), 1),
        tc=int(((group_sizes > 1) & (group_sizes == sizes[homes])).sum()) / max(int((sizes > 1).sum()), 1),
    )


def correct_columns(test: Alignment, reference: Alignment) -> NDArray[np.bool_]:
    """For each test column, whether it is exactly a column of the reference."""
    correct = np.zeros(test.layout.width, bool)
    correct[_exact(*_columns_of_residues(test, reference))] = True
    return correct


def paired_layout(test: Alignment, reference: Alignment) -> Layout:
    """The test's rows that the reference has, without the columns that only other rows fill."""
    rows = [test.layout.columns[partner] for partner in _partners(test, reference)]
    used = np.unique(np.concatenate(rows))
    return Layout([used.searchsorted(columns).astype(np.int32) for columns in rows], len(used))


def _columns_of_residues(test: Alignment, reference: Alignment) -> tuple[_Columns, _Columns]:
    """The test column and the reference column of every residue of the reference."""
    ours = [test.layout.columns[partner] for partner in _partners(test, reference)]
    return np.concatenate(ours), np.concatenate(reference.layout.columns)


def _groups(ours: _Columns, theirs: _Columns) -> tuple[_Counts, _Counts, _Counts]:
    """The test column, reference column and size of each group of residues that share both."""
    groups, sizes = np.unique(ours.astype(np.int64) << 32 | theirs, return_counts=True)
    return groups >> 32, groups & 0xFFFFFFFF, sizes


def _exact(ours: _Columns, theirs: _Columns) -> _Counts:
    """The test columns that hold all the residues of one reference column, and no others."""
    columns, homes, sizes = _groups(ours, theirs)
    exact: _Counts = columns[(sizes == np.bincount(ours)[columns]) & (sizes == np.bincount(theirs)[homes])]
    return exact


def _partners(test: Alignment, reference: Alignment) -> list[int]:
    """For each reference row, the test row of the same name."""
    test_names = [split_header(record.header)[0] for record in test.records]
    names = [split_header(record.header)[0] for record in reference.records]
    test_counts, counts = Counter(test_names), Counter(names)
    rows = {name: row for row, name in enumerate(test_names)}
    for name, record in zip(names, reference.records, strict=True):
        if counts[name] > 1 or test_counts[name] > 1:
            raise InputError(f"several rows are named {quoted(name)}, so rows cannot be paired with the reference's")
        if name not in rows:
            raise InputError(f"the reference's row {quoted(name)} is missing")
        if test.records[rows[name]].letters.upper() != record.letters.upper():
            raise InputError(f"row {quoted(name)} has other letters than in the reference")
    return [rows[name] for name in names]


def _pairs(sizes: _Counts) -> int:
    return int((sizes * (sizes - 1) // 2).sum())
