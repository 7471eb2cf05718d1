"""How well confidences predict which columns are right."""

import math

import numpy as np
from numpy.typing import NDArray

_BINS = 10


def calibration_error(confidence: NDArray[np.float64], correct: NDArray[np.bool_]) -> float:
    """The gap between confidence and accuracy in bins of equal width, weighted by their columns."""
    bins = np.minimum(confidence * _BINS, _BINS - 1).astype(int)
    return float(np.abs(np.bincount(bins, confidence - correct)).sum() / len(confidence))


def auroc(confidence: NDArray[np.float64], correct: NDArray[np.bool_]) -> float:
    """The chance that a right column outranks a wrong one, with ties as half; NaN without both kinds."""
    right, wrong = confidence[correct], np.sort(confidence[~correct])
    if not len(right) or not len(wrong):
        return math.nan
    return float((wrong.searchsorted(right, "left") + wrong.searchsorted(right, "right")).mean() / 2 / len(wrong))
