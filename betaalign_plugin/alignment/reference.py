"""A reference alignment, held as it was given, for new sequences to be aligned to."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from betaalign_plugin.alignment import Record

DASH = ord("-")
Letters = NDArray[np.uint8]  # ASCII


class Markup(NamedTuple):
    """A line of Stockholm annotation."""

    kind: str  # GF, GS, GR or GC; empty for a comment
    row: int | None  # for GS and GR
    tag: str
    text: str  # for GR and GC, one character a column


@dataclass(frozen=True, eq=False)
class Reference:
    headers: Sequence[str]
    letters: Letters  # rows by columns, with DASH for a gap. Columns without a residue are kept.
    markup: Sequence[Markup] = ()

    @property
    def width(self) -> int:
        return int(self.letters.shape[1])

    @property
    def records(self) -> list[Record]:
        rows = (row.tobytes().decode("ascii").replace("-", "") for row in self.letters)
        return [Record(header, row) for header, row in zip(self.headers, rows, strict=True)]

    @cached_property
    def consensus(self) -> NDArray[np.bool_]:
        """The columns that are not insertions, by the RF line, or else by A2M's use of case."""
        for line in self.markup:
            if (line.kind, line.tag) == ("GC", "RF"):
                return np.array([mark not in ".-_~" for mark in line.text])
        lower, upper = is_lower(self.letters).any(axis=0), is_upper(self.letters).any(axis=0)
        return np.where(upper.any() and not (lower & upper).any(), ~lower, True)


def is_lower(letters: Letters) -> NDArray[np.bool_]:
    return (letters >= ord("a")) & (letters <= ord("z"))


def is_upper(letters: Letters) -> NDArray[np.bool_]:
    return (letters >= ord("A")) & (letters <= ord("Z"))
