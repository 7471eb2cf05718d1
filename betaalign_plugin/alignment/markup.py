"""Stockholm's annotation, and how it follows columns that move."""

import string
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

BLANK = "."
_BRACKETS = dict(zip("<([{" + string.ascii_uppercase, ">)]}" + string.ascii_lowercase, strict=True))


class Markup(NamedTuple):
    """A line of annotation."""

    kind: str  # GF, GS, GR or GC; empty for a comment
    row: int | None  # for GS and GR
    tag: str
    text: str  # for GR and GC, one character a column

    @property
    def is_track(self) -> bool:
        return self.kind in ("GR", "GC")

    def moved(self, places: NDArray[np.integer], width: int) -> "Markup":
        """With each column's mark at its new place. A place of -1 drops the mark, and the base pair that it is in."""
        if not self.is_track:
            return self
        marks, kept = np.array(list(self.text)), places >= 0
        if self.tag.startswith("SS") and not kept.all():
            for pair in base_pairs(self.text):
                kept[pair] = kept[pair].all()
        text = np.full(width, BLANK)
        text[places[kept]] = marks[kept]
        return self._replace(text="".join(text.tolist()))


def base_pairs(structure: str) -> list[list[int]]:
    """The columns that pair in WUSS notation. A protein's structure has none."""
    waiting: dict[str, list[int]] = {closing: [] for closing in _BRACKETS.values()}
    pairs = []
    for column, mark in enumerate(structure):
        if mark in _BRACKETS:
            waiting[_BRACKETS[mark]].append(column)
        elif waiting.get(mark):
            pairs.append([waiting[mark].pop(), column])
    return pairs


def marked_columns(line: Markup) -> NDArray[np.bool_]:
    return np.array([mark not in ".-_~" for mark in line.text])
