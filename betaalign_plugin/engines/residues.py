"""Calibrate what each route knows of single residues.

The logistic regressions were fitted to HOMSTRAD and Rfam families, and to `benchmarks/validation.py`'s sets.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from betaalign_plugin.alignment.confidence import Floats, Singles, Tally, batches_of, certainty_from
from betaalign_plugin.engines.draft import Draft

_BY_EMBEDDINGS = 0.81, 0.78, 0.24  # the intercept, and the slopes of the agreement and of the column's confidence
_BY_CONSISTENCY = -0.5, 1.14, 0.36  # the intercept, and the slopes of the agreement and of the logarithm of the rows
_BY_CONTEXT = (
    -1.15,
    0.8,
    -0.28,
    0.26,
)  # the same of the confidence, and the logarithms of the gaps nearby and of the way to an end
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


def with_context(draft: Draft) -> Draft:
    """Sequences and structures disagree most near the family's gaps and a protein's ends, however sure the HMM is."""
    columns, certainty = list(draft.columns.values()), [draft.certainty[row] for row in draft.columns]
    tally = Tally(draft.confidence)
    tally.add_rows(columns, certainty)
    starts, stops = (np.bincount([own[end] - end for own in columns], minlength=draft.width + 1) for end in (0, -1))
    usual = (2 * tally.depth >= (starts - stops).cumsum()[:-1]).cumsum()
    edges = np.zeros(draft.width)
    for own in columns:
        gaps = np.flatnonzero(np.diff(usual[own]) != 1)
        edges[own[gaps]] += 1
        edges[own[gaps + 1]] += 1
    edges /= np.maximum(tally.depth, 1)
    (intercept, by_confidence, by_gaps, by_end), confidence = _BY_CONTEXT, list[Singles]()
    for rows in batches_of(columns):
        places, lengths = np.concatenate(columns[rows]), np.array([len(own) for own in columns[rows]])
        before = np.arange(len(places)) - (lengths.cumsum() - lengths).repeat(lengths)
        after = lengths.repeat(lengths) - 1 - before
        steps = range(-_NEARBY, _NEARBY + 1)
        nearby = sum(edges[places[np.arange(len(places)) + np.clip(step, -before, after)]] for step in steps)
        logits = intercept + by_confidence * _logit(tally.of_residues(places, np.concatenate(certainty[rows])))
        logits += by_gaps * np.log(nearby / len(steps) + 0.01)
        logits += by_end * np.log1p(np.minimum(before, after).clip(max=_FAR_FROM_AN_END))
        confidence += np.split(_logistic(logits), lengths.cumsum()[:-1])
    return replace(
        draft, certainty=dict(zip(draft.columns, certainty_from(confidence, columns, draft.width), strict=True))
    )


def _logit(shares: NDArray[np.floating]) -> NDArray[np.floating]:
    return np.log((shares + 0.01) / (1.01 - shares))


def _logistic(values: NDArray[np.floating]) -> Singles:
    return np.asarray(1 / (1 + np.exp(-values)), np.float32)
