"""Calibrate what each route knows of single residues.

The logistic regressions were fitted to HOMSTRAD and Rfam families, and to `benchmarks/validation.py`'s sets.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from betaalign_plugin.alignment.confidence import Floats, Singles, Tally, certainty_from
from betaalign_plugin.engines.draft import Batch, Draft
from betaalign_plugin.engines.rows import Row
from betaalign_plugin.parallel import Work

_BY_EMBEDDINGS = 0.81, 0.78, 0.24  # the intercept, and the slopes of the agreement and of the column's confidence
_BY_CONSISTENCY = -0.5, 1.14, 0.36  # the intercept, and the slopes of the agreement and of the logarithm of the rows
# The intercept, and the slopes of the confidence and of the logarithms of the gaps nearby and of the way to an end.
_BY_CONTEXT = -1.15, 0.8, -0.28, 0.26
_NEARBY, _FAR_FROM_AN_END = 2, 15  # residues


def confidence_by_posteriors(
    present: NDArray[np.bool_], agreement: Singles, confidence: Floats, by_embeddings: bool
) -> list[Singles]:
    """From tables of rows by columns."""
    if by_embeddings:
        intercept, by_agreement, by_column = _BY_EMBEDDINGS
        values = _logistic(intercept + by_agreement * _logit(agreement) + by_column * _logit(confidence))
    else:  # the decoder's confidence says whether a column is right, and the pairs say who moves if it is not
        values = (confidence + (1 - confidence) * agreement).astype(np.float32)
    return [own[has] for own, has in zip(values, present, strict=True)]


def confidence_by_consistency(agreement: Sequence[Singles]) -> list[Singles]:
    intercept, by_agreement, by_rows = _BY_CONSISTENCY
    return [_logistic(intercept + by_agreement * _logit(own) + by_rows * np.log(len(agreement))) for own in agreement]


def with_context(draft: Draft, rows: Sequence[Row], work: Work) -> Draft:
    """Sequences and structures disagree most near the family's gaps and a protein's ends, however sure the HMM is."""
    tally, edges, usual = Tally(draft.confidence), np.zeros(draft.width), (draft.occupancy(rows) >= 0.5).cumsum()
    for batch in draft.batches():
        tally.add(batch.columns, batch.gathered(draft.certainty))
        gaps = np.flatnonzero(np.diff(usual.take(batch.columns)) != 1)
        gaps = gaps[batch.owners(gaps) == batch.owners(gaps + 1)]
        edges += np.bincount(batch.columns[np.append(gaps, gaps + 1)], minlength=draft.width)
    edges = (edges / np.maximum(tally.depth, 1)).astype(np.float32)

    def confidence_of(batch: Batch, _: Work) -> dict[int, Singles]:
        intercept, by_confidence, by_gaps, by_end = _BY_CONTEXT
        residues, own = np.arange(len(batch.columns)), edges.take(batch.columns)
        first, last = batch.for_residues(batch.starts[:-1]), batch.for_residues(batch.starts[1:] - 1)
        nearby = [own.take((residues + step).clip(first, last)) for step in range(-_NEARBY, _NEARBY + 1)]
        to_an_end = np.minimum(residues - first, last - residues)
        logits = intercept + by_confidence * _logit(tally.of_residues(batch.columns, batch.gathered(draft.certainty)))
        logits += by_gaps * np.log(np.mean(nearby, axis=0) + 0.01)
        logits += by_end * np.log1p(np.minimum(to_an_end, _FAR_FROM_AN_END), dtype=np.float32)
        return batch.by_row(_logistic(logits))

    confidence = [own for some in work.map(confidence_of, list(draft.batches())) for own in some.values()]
    certainty = certainty_from(confidence, list(draft.columns.values()), draft.width)
    return replace(draft, certainty=dict(zip(draft.columns, certainty, strict=True)))


def _logit(shares: NDArray[np.floating]) -> NDArray[np.floating]:
    return np.log((shares + 0.01) / (1.01 - shares))


def _logistic(values: NDArray[np.floating]) -> Singles:
    return np.asarray(1 / (1 + np.exp(-values)), np.float32)
