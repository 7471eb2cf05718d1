"""The coding regions that GenBank and EMBL files annotate."""

from collections.abc import Iterable
from io import StringIO

import numpy as np
from Bio import SeqIO
from Bio.SeqFeature import SeqFeature
from numpy.typing import NDArray

from betaalign_plugin.errors import Warn
from betaalign_plugin.formats.text import without_blank_lines


def phases_in(text: str, format_name: str, length: int, warn: Warn) -> NDArray[np.int8]:
    """Of the first record."""
    try:
        features = (
            next(SeqIO.parse(StringIO(without_blank_lines(text)), format_name.lower())).features
            if " CDS " in text
            else []
        )
        return phases_of(features, length)
    except (ValueError, AssertionError, IndexError, StopIteration):
        warn("its features cannot be read, so gaps are placed without regard to its genes")
        return phases_of([], length)


def phases_of(features: Iterable[SeqFeature], length: int) -> NDArray[np.int8]:
    """Each base's place in its codon from left to right, or -1. Where genes overlap, the first counts."""
    phases = np.full(length, -1, np.int8)
    for feature in reversed([feature for feature in features if feature.type == "CDS" and feature.location]):
        done = 1 - int(feature.qualifiers.get("codon_start", [1])[0])
        for part in feature.location.parts:  # type: ignore[union-attr]
            read = (done + np.arange(len(part))) % 3
            if not part.ref:
                phases[int(part.start) : int(part.end)] = (2 - read)[::-1] if part.strand == -1 else read
            done += len(part)
    return phases
