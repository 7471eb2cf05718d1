"""A reference alignment, held as it was given, for new sequences to be aligned to."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from betaalign_plugin.alignment import Layout, Record
from betaalign_plugin.alignment.markup import Markup, marked_columns
from betaalign_plugin.immutable import immutable

DASH = ord("-")
Letters = NDArray[np.uint8]  # ASCII


@immutable
class Reference:
    headers: Sequence[str]
    letters: Letters  # rows by columns, with DASH for a gap. Columns without a residue are kept.
    markup: Sequence[Markup] = ()
    phases: NDArray[np.int8] | None = None  # each column's place in a codon of an annotated gene, or -1

    @property
    def width(self) -> int:
        return int(self.letters.shape[1])

    @cached_property
    def records(self) -> list[Record]:
        rows = (row.tobytes().translate(None, b"-").decode("ascii") for row in self.letters)
        return [Record(header, row) for header, row in zip(self.headers, rows, strict=True)]

    @property
    def layout(self) -> Layout:
        return Layout.of(self.letters != DASH)

    @cached_property
    def consensus(self) -> NDArray[np.bool_]:
        """The columns that are not insertions, by the RF line, or else by A2M's use of case."""
        for line in self.markup:
            if (line.kind, line.tag) == ("GC", "RF"):
                return marked_columns(line)
        lower, upper = is_lower(self.letters).any(axis=0), is_upper(self.letters).any(axis=0)
        return np.where(upper.any() and not (lower & upper).any(), ~lower, True)


def is_lower(letters: Letters) -> NDArray[np.bool_]:
    return (letters >= ord("a")) & (letters <= ord("z"))


def is_upper(letters: Letters) -> NDArray[np.bool_]:
    return (letters >= ord("A")) & (letters <= ord("Z"))
