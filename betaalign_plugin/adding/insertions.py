"""Give related insertions the same columns, and unrelated ones their own."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise
from typing import AnyStr

import numpy as np

from betaalign_plugin.alignment import Layout
from betaalign_plugin.alignment.blocks import Block, Census, Kind
from betaalign_plugin.engines.draft import INSERTED, Columns
from betaalign_plugin.engines.joining.copies import REACH

_CHANCE = 0.05  # that a stranger of the usual length shares a k-mer with the longest
_RESIDUES_PER_KMER = 80  # of an insertion, for each further k-mer that it must share
_MOST_CHANGED = 2  # residues that an insertion's slide may replace in the reference's columns


def side_by_side(texts: Sequence[str], states: int, align: Callable[[list[str]], Layout]) -> Layout:
    """An aligner stacks whatever is too short to show homology, so it gets one group of relatives at a time."""
    columns, width = dict[str, Columns](), 0
    for group in _groups(texts, states):
        layout = align(group) if group[1:] else Layout.gapless(1, len(group[0]))
        columns |= {text: width + own for text, own in zip(group, layout.columns, strict=True)}
        width += layout.width
    return Layout([columns[text] for text in texts], width)


def common_slots(census: Census, states: int) -> dict[Kind, int]:
    """For long insertions, the slot nearby where more rows have a related one.

    A substitution at an insertion's edge makes another place look as good, to a row that is placed by itself.
    """
    kinds = sorted((slot, text) for slot, text in census.kinds if isinstance(text, bytes))
    positions, moves = census.given.cumsum()[[slot for slot, _ in kinds]], dict[Kind, int]()
    for start, stop in pairwise([0, *np.flatnonzero(np.diff(positions) > REACH) + 1, len(kinds)]):
        if start == stop or kinds[start][0] == kinds[stop - 1][0]:
            continue
        slots_of = defaultdict(list)
        for slot, text in kinds[start:stop]:
            slots_of[text].append(slot)
        for group in _groups(list(slots_of), states):
            related, votes = [(slot, text) for text in group for slot in slots_of[text]], Counter[int]()
            for kind in related:
                votes[kind[0]] += census.kinds[kind]
            common = max(sorted(votes), key=votes.__getitem__)
            moves |= {kind: common for kind in related if kind[0] != common}
    return moves


def slide_insertions(block: Block, moves: Mapping[Kind, int]) -> None:
    """In the answer, where the residues that an insertion passes read much as those that take their columns."""
    firsts, lengths = block.insertions(0)
    starts, letters = block.starts, block.letters | 32  # in one case
    for first, length, kind in zip(firsts, lengths, list(block.kinds(0, firsts, lengths)), strict=True):
        if kind in moves and (block.slots[0, first : first + length] == kind[0]).all():  # or another has passed it
            row = slice(*starts[starts.searchsorted(first, "right") - 1 :][:2])
            old, new = block.slots[0, row], block.slots[0, row].copy()
            new[first - row.start :][:length] = moves[kind]
            new.sort()
            if (letters[row][old & 1 == 1] != letters[row][new & 1 == 1]).sum() <= _MOST_CHANGED:
                old[:] = new


def _groups(texts: Sequence[AnyStr], states: int) -> list[list[AnyStr]]:
    """From the longest down, each joins the group with whose first it shares most k-mers, or starts one."""
    texts = sorted(texts, key=len, reverse=True)
    size = math.ceil(math.log(len(texts[0]) * len(texts[len(texts) // 2]) / _CHANCE, states))
    groups, firsts = defaultdict[AnyStr, list[AnyStr]](list), dict[AnyStr, AnyStr]()
    for text in texts:
        kmers = [text[start : start + size] for start in range(len(text) - size + 1)]
        votes = Counter(firsts[kmer] for kmer in kmers if kmer in firsts)
        first = max(votes, key=votes.__getitem__, default=text)
        if votes[first] <= len(text) // _RESIDUES_PER_KMER:
            first = text
            firsts |= dict.fromkeys(kmers, text)
        groups[first].append(text)
    return list(groups.values())


def with_own_columns(columns: Columns, own: Columns) -> Columns:
    """A row is left out of its own profile, so what it alone brought to the frame seems inserted. That goes back to
    its `own` columns, where later rows find it, as far as the order allows.
    """
    before = np.maximum.accumulate(columns)
    after = np.minimum.accumulate(np.where(columns == INSERTED, own.max() + 1, columns)[::-1])[::-1]
    return np.where((columns == INSERTED) & (before < own) & (own < after), own, columns)
