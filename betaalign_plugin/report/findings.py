"""All that a report says of one family."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Self

import numpy as np
from numpy.typing import NDArray

from betaalign_plugin.alignment import Alignment
from betaalign_plugin.alignment.confidence import Floats
from betaalign_plugin.alphabet import Alphabet
from betaalign_plugin.immutable import immutable
from betaalign_plugin.report.columns import Census, bars
from betaalign_plugin.report.regions import SURE, Region, doubtful_regions, sample_count
from betaalign_plugin.report.suspects import Suspect, suspects

_OUTLINE_WIDTH = 40


@dataclass(frozen=True)
class Summary:
    """A family's line in a folder's index."""

    alphabet: str
    rows: int
    columns: int
    pairs: float | None  # the expected share of all residue pairs that are right, if there are any
    confidence: float  # the mean of the columns
    sure: float  # the share of columns whose `pairs` is SURE or more
    suspects: int
    outline: str  # `pairs` from left to right, as text


@immutable
class Report:
    name: str
    summary: Summary
    alignment: Alignment
    census: Census
    pairs: Floats  # per column, the expected share of its residue pairs that are right; NaN under two residues
    regions: list[Region]
    suspects: list[Suspect]
    samples: int
    models: Sequence[str]
    route: str
    kept: NDArray[np.bool_] | None
    warnings: Sequence[str]

    @classmethod
    def of(
        cls,
        name: str,
        alignment: Alignment,
        alphabet: Alphabet,
        samples: Iterable[Alignment],
        *,
        models: Sequence[str],
        route: str = "",
        kept: NDArray[np.bool_] | None = None,
        reversed_rows: Collection[int] = (),
        warnings: Sequence[str] = (),
    ) -> Self:
        """From an alignment before any masking, whose columns are then `kept` or not. Few `samples` are read."""
        assert alignment.scores
        confidence, pairs, _ = alignment.scores
        layouts = [sample.layout for sample in islice(samples, sample_count(alignment.records))]
        census = Census.of(alignment, alphabet)
        regions = doubtful_regions(alignment, census, pairs, layouts)
        odd = suspects(alignment, census, reversed_rows)
        summary = Summary(
            alphabet.name,
            len(alignment.records),
            alignment.layout.width,
            census.pooled(pairs),
            float(confidence.mean()),
            float((pairs >= SURE).mean()),
            len(odd),
            bars(pairs, _OUTLINE_WIDTH),
        )
        return cls(name, summary, alignment, census, pairs, regions, odd, len(layouts), models, route, kept, warnings)
