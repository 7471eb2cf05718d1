"""Real alignments, split by family, and made as untidy as the sequences that users have."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from betaalign_plugin.alignment import Alignment
from betaalign_plugin.alphabet import Alphabet, Codes
from betaalign_plugin.training.data import Data, Truth, part_of

_LONGEST = 1000  # letters of a row
_DEEP = 120  # families


@dataclass(frozen=True)
class Split:
    """The confidence model must see families that the encoder has not, and many of them with many rows."""

    encoder: list[Alignment]
    for_confidence: list[Alignment]
    validation: list[Alignment]

    @classmethod
    def of(cls, data: Data) -> Self:
        by_depth = sorted(data.alignments, key=lambda alignment: -len(alignment.records))
        for_confidence = by_depth[:_DEEP:2] + by_depth[_DEEP::10]
        return cls(
            [alignment for alignment in by_depth if alignment not in for_confidence], for_confidence, data.held_out
        )


def draw(
    alignments: Sequence[Alignment], alphabet: Alphabet, rows: int, foreign: Sequence[Codes], rng: np.random.Generator
) -> Truth:
    """Some rows of a family, the likelier the more it has. With `foreign` sequences, half of the draws get pieces."""
    chances = np.sqrt([min(len(alignment.records), 24) - 1 for alignment in alignments])
    while True:
        truth = part_of(alignments[rng.choice(len(alignments), p=chances / chances.sum())], alphabet, rows, rng)
        if truth:
            return _untidy(truth, foreign, rng) if foreign and rng.random() < 0.5 else truth


def _untidy(truth: Truth, foreign: Sequence[Codes], rng: np.random.Generator) -> Truth:
    """Rows lose an end, or gain terminal extensions and inserted domains that align with nothing."""
    places, letters = [], []
    for row, (codes, present) in enumerate(zip(truth.sequences, truth.present, strict=True)):
        columns = np.flatnonzero(present).astype(float)
        if rng.random() < 0.15:
            kept = np.sort(np.arange(len(codes))[:: rng.choice([1, -1])][rng.integers(len(codes) // 3 + 1) :])
            codes, columns = codes[kept], columns[kept]
        for chance, where in ((0.45, "start"), (0.45, "end"), (0.06, "inside")):
            source = foreign[int(rng.integers(len(foreign)))]
            size = min(int(np.exp(rng.uniform(np.log(4), np.log(300)))), len(source), _LONGEST - len(codes))
            if rng.random() > chance or size < 1:
                continue
            cursor = {"start": 0, "end": len(codes), "inside": int(rng.integers(len(codes)))}[where]
            codes = np.insert(codes, cursor, source[:size] if where == "start" else source[-size:])
            columns = np.insert(columns, cursor, np.full(size, np.nan))
        # An added letter has a column of its own, after that of the row's last true letter.
        added = np.isnan(columns)
        own = np.fmax.accumulate(np.r_[-1, columns])[1:]
        places.append(own + added * (row * _LONGEST + np.arange(len(codes)) + 1) / (32 * _LONGEST))
        letters.append(codes)
    columns = np.unique(np.concatenate(places))
    return Truth(letters, np.array([np.isin(columns, own) for own in places]))
