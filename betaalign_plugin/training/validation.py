"""Figures on families that training never sees."""

from collections.abc import Sequence
from concurrent.futures import Executor

import numpy as np

from betaalign_plugin.alignment import index_of
from betaalign_plugin.engines.decoder.search import Decoder
from betaalign_plugin.engines.model import Model
from betaalign_plugin.engines.rows import Row
from betaalign_plugin.scoring.calibration import calibration_error
from betaalign_plugin.training.data import Truth


def validate(model: Model, truths: Sequence[Truth], pool: Executor) -> dict[str, float]:
    decoded = list(pool.map(Decoder([model]), [list(map(Row, truth.sequences)) for truth in truths]))
    right = [truth.holds(index_of(one.layout.present()).T) for truth, one in zip(truths, decoded, strict=True)]
    scores = [found.sum() / truth.present.shape[1] for truth, found in zip(truths, right, strict=True)]
    confidence = np.concatenate([one.confidence for one in decoded])
    return {
        "families": len(truths),
        "column_score": round(float(np.mean(scores)), 4),
        "calibration_error": round(calibration_error(confidence, np.concatenate(right)), 4),
    }
