"""Calibrate what each route knows of single residues."""

import numpy as np
from numpy.typing import NDArray

from betaalign_plugin.alignment.confidence import Singles
from betaalign_plugin.engines.substitution import Floats


def confidence_by_posteriors(
    present: NDArray[np.bool_], agreement: Singles, confidence: Floats, in_context: bool
) -> list[Singles]:
    """From tables of rows by columns. The confidence says whether a column is right, and the pairs who moves if not."""
    values = np.float32(confidence) + np.float32(1 - confidence) * agreement
    return [own[has] for own, has in zip(values, present, strict=True)]
