"""The coding regions that GenBank and EMBL files annotate."""

from collections.abc import Iterable, Iterator
from io import StringIO
from itertools import islice

import numpy as np
from Bio import SeqIO
from Bio.SeqFeature import SeqFeature
from numpy.typing import NDArray

from betaalign_plugin.alignment.reference import DASH, Letters
from betaalign_plugin.errors import Warn
from betaalign_plugin.formats.text import without_blank_lines


def features_in(text: str, format_name: str) -> Iterator[SeqFeature]:
    """Of the first record."""
    if " CDS " in text:
        for record in islice(SeqIO.parse(StringIO(without_blank_lines(text)), format_name.lower()), 1):
            yield from record.features


def phases_of(features: Iterable[SeqFeature], row: Letters, warn: Warn) -> NDArray[np.int8]:
    """Each column's place in its codon from left to right, or -1. The features count the row's bases."""
    phases, present = np.full(len(row), -1, np.int8), row != DASH
    try:
        phases[present] = _phases_of_bases(features, int(present.sum()))
    except (ValueError, AssertionError, IndexError):
        warn("its features cannot be read, so gaps are placed without regard to its genes")
    return phases


def _phases_of_bases(features: Iterable[SeqFeature], length: int) -> NDArray[np.int8]:
    """Where genes overlap, the first counts."""
    phases = np.full(length, -1, np.int8)
    for feature in reversed([feature for feature in features if feature.type == "CDS" and feature.location]):
        done = 1 - int(feature.qualifiers.get("codon_start", [1])[0])
        for part in feature.location.parts:  # type: ignore[union-attr]
            read = (done + np.arange(len(part))) % 3
            if not part.ref:
                phases[int(part.start) : int(part.end)] = (2 - read)[::-1] if part.strand == -1 else read
            done += len(part)
    return phases
