"""From the VAE's prediction and the reference's counts to a profile HMM for each new sequence."""

import numpy as np

from betaalign_plugin.guiding.batch import Singles
from betaalign_plugin.guiding.guide_model import GuideModel
from betaalign_plugin.guiding.relatives import Counts
from betaalign_plugin.guiding.settings import Settings

_TINY = 1e-6


def smoothed(residues: Singles, rows: Singles, evolution: Singles, pseudocount: float) -> Singles:
    """Each column's shares of the residues, drawn towards what they would evolve into where they rest on few rows."""
    present = residues.sum(axis=1, keepdims=True) + _TINY
    seen = rows[:, None] * present
    result: Singles = np.matmul(evolution, residues)
    result += residues * (seen / pseudocount)
    result *= 1 / (present * (1 + seen / pseudocount))
    return result


def residue_odds(predicted: Singles, counts: Counts, model: GuideModel, settings: Settings) -> Singles:
    """Sequences by states by columns: how much likelier a residue is in a column than by chance."""
    residues = settings.vae_share * predicted[:, :-1] + (1 - settings.vae_share) * counts.residues
    odds = smoothed(residues, counts.rows, model.evolution(settings.distance), settings.pseudocount)
    odds *= 1 / model.background[:, None]
    odds += 1e-3
    return odds


def gap_moves(predicted: Singles, counts: Counts, loops: Singles, settings: Settings) -> Singles:
    """Sequences by 3 by columns: the chances that a gap opens, that one goes on, and that an insertion follows."""
    gaps, before = predicted[:, -1], np.pad(counts.gaps[:, :-1], ((0, 0), (1, 0)))
    doubt = settings.gap_pseudocount / counts.rows
    opening = settings.opening + settings.loops * loops + settings.vae_gaps * gaps * gaps
    staying = settings.staying + (1 - settings.staying) * gaps
    moves = np.empty((len(gaps), 3, len(loops)), np.float32)
    moves[:, 0] = (counts.openings + doubt * opening) / (1 - before + doubt)
    moves[:, 1] = (counts.gaps - counts.openings + doubt * staying) / (before + doubt)
    moves[:, 2] = doubt * (settings.inserting + settings.loops * loops) / (1 - counts.gaps + doubt)
    return np.clip(moves, 1e-5, 1 - 1e-4, out=moves)
