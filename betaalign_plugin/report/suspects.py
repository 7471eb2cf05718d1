"""Sequences that stand out from their family, and may not belong in it."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from betaalign_plugin.alignment import Alignment
from betaalign_plugin.alignment.confidence import Floats
from betaalign_plugin.report.columns import Census

_SHORT, _LONG = 0.5, 2  # times the median length
_AMBIGUOUS = 0.2  # of a row's letters
_OUTLYING = 0.7  # times the median, and
_DEVIATIONS = 4  # so many median deviations below it


@dataclass(frozen=True)
class Suspect:
    row: int
    reasons: list[str]


def suspects(alignment: Alignment, census: Census, reversed_rows: Collection[int]) -> list[Suspect]:
    """Those with the most reasons first."""
    lengths = np.array([len(record.letters) for record in alignment.records])
    identity, confidence, ambiguous = np.transpose([_means(alignment, census, row) for row in range(len(lengths))])
    length, usual_identity, usual_confidence = (np.median(x[lengths > 0]) for x in (lengths, identity, confidence))
    unlike, doubtful = (_far_below(values, lengths > 0) for values in (identity, confidence))
    turned = set(reversed_rows)

    def reasons(row: int) -> Iterator[str]:
        if row in turned:
            yield "reverse-complemented before aligning"
        if not lengths[row]:
            yield "empty"
        elif not _SHORT * length <= lengths[row] <= _LONG * length:
            yield f"{'short' if lengths[row] < length else 'long'}: {lengths[row]:,} letters, median {length:,.0f}"
        if unlike[row]:
            yield f"unlike the others: {identity[row]:.0%} identity, median {usual_identity:.0%}"
        if doubtful[row]:
            yield f"doubtfully aligned: confidence {confidence[row]:.2f}, median {usual_confidence:.2f}"
        if ambiguous[row] > _AMBIGUOUS:
            yield f"ambiguous: {ambiguous[row]:.0%} of its letters"
        if "*" in alignment.records[row].letters.rstrip("*"):
            yield "a stop (*) inside"

    found = [Suspect(row, listed) for row in range(len(lengths)) if (listed := list(reasons(row)))]
    return sorted(found, key=lambda suspect: -len(suspect.reasons))


def _means(alignment: Alignment, census: Census, row: int) -> tuple[float, float, float]:
    """Over a row's residues: the share of their partners that have the same letter, confidence, and ambiguity."""
    states, columns = census.states(alignment.records[row].letters), alignment.layout.columns[row]
    known = states < len(census.alphabet.states)
    alike = (census.counts[states, columns] - 1) / np.maximum(census.depth[columns] - 1, 1)
    return _mean(alike[known]), _mean(alignment.residue_confidence(row)), _mean(~known)


def _mean(values: NDArray[np.floating] | NDArray[np.bool_]) -> float:
    return float(values.sum() / max(len(values), 1))


def _far_below(values: Floats, counted: NDArray[np.bool_]) -> NDArray[np.bool_]:
    median = np.median(values[counted])
    deviation = np.median(np.abs(values[counted] - median))
    return np.asarray(counted & (values < min(_OUTLYING * median, median - _DEVIATIONS * deviation)))
