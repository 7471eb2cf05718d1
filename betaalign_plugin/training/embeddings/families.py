"""Real alignments, split by family."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from betaalign_plugin.alignment import Alignment
from betaalign_plugin.alphabet import Alphabet
from betaalign_plugin.errors import InputError
from betaalign_plugin.training.data import Data, Truth, part_of

_DEEP = 120  # families
_ATTEMPTS = 200


@dataclass(frozen=True)
class Split:
    """The confidence model must see families that the encoder has not, and many of them with many rows."""

    encoder: list[Alignment]
    for_confidence: list[Alignment]
    validation: list[Alignment]

    @property
    def families(self) -> list[Alignment]:
        return self.encoder + self.for_confidence + self.validation

    @classmethod
    def of(cls, data: Data) -> Self:
        by_depth = sorted(data.alignments, key=lambda alignment: -len(alignment.records))
        for_confidence = by_depth[:_DEEP:2] + by_depth[_DEEP::10]
        return cls(
            [alignment for alignment in by_depth if alignment not in for_confidence], for_confidence, data.held_out
        )


def weight_of(family: Alignment) -> float:
    """More rows count for more, up to a point."""
    return math.sqrt(min(len(family.records), 24) - 1)


def draw_rows(alignments: Sequence[Alignment], alphabet: Alphabet, rows: range, rng: np.random.Generator) -> Truth:
    """Some rows of a family, the likelier the more it has."""
    chances = np.array(list(map(weight_of, alignments)))
    for _ in range(_ATTEMPTS):
        alignment = alignments[rng.choice(len(alignments), p=chances / chances.sum())]
        if truth := part_of(alignment, alphabet, int(rng.integers(rows.start, rows.stop)), rng):
            return truth
    raise InputError("nothing to learn from: the sequences of the families are identical")
