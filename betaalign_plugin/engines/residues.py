"""Calibrate what each route knows of single residues.

The logistic regressions were fitted to HOMSTRAD and Rfam families, and to `benchmarks/validation.py`'s sets.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from betaalign_plugin.alignment.confidence import Floats, Singles

_BY_EMBEDDINGS = 0.81, 0.78, 0.24  # the intercept, and the slopes of the agreement and of the column's confidence
_BY_CONSISTENCY = -0.5, 1.14, 0.36  # the intercept, and the slopes of the agreement and of the logarithm of the rows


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


def _logit(shares: NDArray[np.floating]) -> NDArray[np.floating]:
    return np.log((shares + 0.01) / (1.01 - shares))


def _logistic(values: NDArray[np.floating]) -> Singles:
    return np.asarray(1 / (1 + np.exp(-values)), np.float32)
