"""Trusted alignments, as each residue's true column."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Self
from zlib import crc32

import numpy as np

from betaalign_plugin import _kernel
from betaalign_plugin.alignment import Alignment, as_bytes
from betaalign_plugin.alignment.reference import is_lower
from betaalign_plugin.alphabet import PROTEIN, Alphabet, Codes
from betaalign_plugin.engines.draft import Columns
from betaalign_plugin.formats import read_alignment, sequence_files
from betaalign_plugin.immutable import immutable
from betaalign_plugin.training.embeddings.families import weight_of

_HELD_OUT_FOLDS = 10  # one in so many
_SHORTEST_RUN = 5  # of matches; TM-align pays little for gaps, and scatters shorter ones
_WORD = 12  # residues in a row, which make two proteins close


@immutable
class Reference:
    sequences: list[Codes]
    columns: list[Columns]  # UNKNOWN for a residue in lower case, unless all are
    chance: float  # of being drawn, beside others

    @classmethod
    def of(cls, alignment: Alignment, alphabet: Alphabet, chance: float) -> Self:
        rows = [record.letters for record in alignment.records]
        sure = [~is_lower(as_bytes(row)) for row in rows]
        is_marked = any(own.any() for own in sure)
        columns = [
            np.where(own | (not is_marked), places, _kernel.UNKNOWN).astype(np.int32)
            for own, places in zip(sure, alignment.layout.columns, strict=True)
        ]
        return cls(list(map(alphabet.encode, rows)), columns, chance)

    def pair(self, rng: np.random.Generator) -> list[tuple[Codes, Columns]]:
        return [(self.sequences[row], self.columns[row]) for row in rng.permutation(len(self.sequences))[:2]]


def of_families(alignments: Sequence[Alignment], alphabet: Alphabet) -> list[Reference]:
    """A family counts the more, the more rows it has and the more they differ."""
    return [
        Reference.of(alignment, alphabet, weight_of(alignment) * _difference(alignment) ** 3)
        for alignment in alignments
    ]


def of_scop_pairs(folder: Path, unseen: Sequence[Alignment]) -> list[Reference]:
    """Without those that are close to the unseen families, and without some folds, which settings were chosen on.

    Names end in the SCOP class, as in `d1914a1/d.49.1.1`. A superfamily counts by the root of its pairs.
    """
    pairs = [read_alignment(path) for path in sequence_files(folder)]
    superfamilies = [pair.records[0].header.partition("/")[2].rpartition(".")[0] for pair in pairs]
    sizes, forbidden = Counter(superfamilies), {word for family in unseen for word in _words(family)}
    return [
        _without_short_runs(Reference.of(pair, PROTEIN, sizes[superfamily] ** -0.5))
        for pair, superfamily in zip(pairs, superfamilies, strict=True)
        if crc32(superfamily.rpartition(".")[0].encode()) % _HELD_OUT_FOLDS and forbidden.isdisjoint(_words(pair))
    ]


def evenly(groups: Sequence[Sequence[Reference]]) -> list[Reference]:
    """All of them, with each group as likely as any other."""
    totals = [len(groups) * sum(reference.chance for reference in group) for group in groups]
    return [
        replace(one, chance=one.chance / total) for group, total in zip(groups, totals, strict=True) for one in group
    ]


def draw(references: Sequence[Reference], count: int, rng: np.random.Generator) -> list[Reference]:
    chances = np.array([reference.chance for reference in references]) + 1e-9
    return [references[number] for number in rng.choice(len(references), count, p=chances / chances.sum())]


def _without_short_runs(pair: Reference) -> Reference:
    first, second = pair.columns
    shared, mine, yours = np.intersect1d(first, second, return_indices=True)
    mine, yours = mine[shared >= 0], yours[shared >= 0]
    runs = ((np.diff(mine, prepend=0) != 1) | (np.diff(yours, prepend=0) != 1)).cumsum()
    kept, columns = mine[np.bincount(runs)[runs] >= _SHORTEST_RUN], np.full_like(first, _kernel.UNKNOWN)
    columns[kept] = first[kept]
    return replace(pair, columns=[columns, second])


def _difference(alignment: Alignment) -> float:
    """The share of unlike residues, between each row and the next."""
    table = np.array([list(row.upper()) for row in alignment.rows()])
    both = (table[1:] != "-") & (table[:-1] != "-")
    return float((table[1:] != table[:-1])[both].sum() / max(both.sum(), 1))


def _words(alignment: Alignment) -> set[str]:
    rows = [record.letters.upper() for record in alignment.records]
    return {row[start : start + _WORD] for row in rows for start in range(len(row) - _WORD + 1)}
