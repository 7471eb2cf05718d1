"""Give related insertions the same columns, and unrelated ones their own."""

import math
from collections.abc import Callable, Sequence
from statistics import median

import numpy as np

from betaalign_plugin.alignment import Layout
from betaalign_plugin.engines.draft import INSERTED, Columns

_CHANCE = 0.05  # that two strangers of the usual length share a k-mer


def side_by_side(texts: Sequence[str], states: int, align: Callable[[list[str]], Layout]) -> Layout:
    """An aligner stacks whatever is too short to show homology, so it gets one group of relatives at a time."""
    columns, width = dict[str, Columns](), 0
    for group in _groups(texts, states):
        layout = align(group) if group[1:] else Layout.gapless(1, len(group[0]))
        columns |= {text: width + own for text, own in zip(group, layout.columns, strict=True)}
        width += layout.width
    return Layout([columns[text] for text in texts], width)


def _groups(texts: Sequence[str], states: int) -> list[list[str]]:
    """From the longest down, each joins a group with whose first it shares a k-mer, or starts one."""
    size = math.ceil(math.log(median(map(len, texts)) ** 2 / _CHANCE, states))
    groups, group_of = list[list[str]](), dict[str, list[str]]()
    for text in sorted(texts, key=len, reverse=True):
        kmers = [text[start : start + size] for start in range(len(text) - size + 1)]
        if not (group := next(filter(None, map(group_of.get, kmers)), None)):
            groups.append(group := [])
            group_of |= dict.fromkeys(kmers, group)
        group.append(text)
    return groups


def with_own_columns(columns: Columns, own: Columns) -> Columns:
    """A row is left out of its own profile, so what it alone brought to the frame seems inserted. That goes back to
    its `own` columns, where later rows find it, as far as the order allows.
    """
    before = np.maximum.accumulate(columns)
    after = np.minimum.accumulate(np.where(columns == INSERTED, own.max() + 1, columns)[::-1])[::-1]
    return np.where((columns == INSERTED) & (before < own) & (own < after), own, columns)
