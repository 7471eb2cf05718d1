"""Warp a batch, then alternate between its paths through the columns and the profiles that those suggest."""

import numpy as np
from numpy.typing import NDArray

from betaalign_plugin import _kernel
from betaalign_plugin.guiding.batch import Batch, Singles, Slots
from betaalign_plugin.guiding.guide_model import GuideModel
from betaalign_plugin.guiding.profile import gap_moves, residue_odds
from betaalign_plugin.guiding.settings import Settings
from betaalign_plugin.immutable import immutable


@immutable
class Placement:
    slots: Slots
    certainty: Singles  # the posterior of each residue's slot
    bits: NDArray[np.float64]  # each sequence's log-odds of belonging to the family
    samples: Slots  # draws by residues


def place(model: GuideModel, batch: Batch, settings: Settings, draws: int = 0, seed: int = 0) -> Placement:
    """Slots are among the reference's columns, not the model's."""
    width, gap, relatives = len(model.columns), len(model.background), model.relatives
    centres = model.warp(batch, model.vae(batch.stretched(width)))
    slots = 2 * np.rint(centres).clip(0, width - 1).astype(np.int32) + 1
    scores: list[NDArray[np.float64]] = []
    for left in reversed(range(settings.passes)):
        rows = batch.aligned(slots, width, gap)
        predicted, counts = model.vae(rows), relatives.near(rows, settings.focus, settings.relatives_share)
        odds = residue_odds(predicted, counts, model, settings)
        if scores:
            odds **= settings.power
        moves = gap_moves(predicted, counts, relatives.loops, settings)
        slots, certainty, score, samples = _kernel.profile_paths(
            batch.codes,
            batch.lengths,
            centres,
            odds,
            moves,
            extension=settings.extension,
            flank=settings.flank,
            fragment=settings.fragment,
            pull=settings.pull,
            spread=settings.spread * model.warp_error,
            draws=0 if left else draws,
            seed=seed,
        )
        scores.append(score)
    # Later profiles are sharpened, and fitted to the sequence's own path, so only the first gives a fair score.
    bits = np.where(batch.lengths > 0, scores[0] / np.log(2), 0)
    return Placement(model.slots[slots], certainty, bits, model.slots[samples])
