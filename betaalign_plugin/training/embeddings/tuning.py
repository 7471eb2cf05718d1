"""Tune a model's encoder on a curator's alignments, and keep the result only if it aligns those held out better."""

from concurrent.futures import Executor
from dataclasses import replace

import numpy as np
import torch

from betaalign_plugin.alphabet import NUCLEOTIDE
from betaalign_plugin.engines.embeddings.encoder import NATURAL, encoder_of
from betaalign_plugin.engines.embeddings.profiles import STATES, Homologues, features_alone
from betaalign_plugin.engines.model import Model, part
from betaalign_plugin.engines.substitution import Substitution
from betaalign_plugin.training.data import Data, Truth
from betaalign_plugin.training.embeddings.families import draw_rows
from betaalign_plugin.training.embeddings.fitting import alignment_loss, descend
from betaalign_plugin.training.embeddings.lessons import Excerpt, Lesson
from betaalign_plugin.training.embeddings.network import Network
from betaalign_plugin.training.embeddings.trials import Trial

_LESSONS, _RATE = 6, 4e-4  # in a step
_MOST_TRIALS = 200
_KINSHIP, _RELATED = 2, 0.35  # the second is the identity from which a row informs another's profile


def with_tuned_encoder(model: Model, data: Data, steps: int, seed: int, pool: Executor) -> Model:
    before = encoder_of(tensors := part(part(model.tensors, "context"), "encoder"))
    network, substitution = Network.of(tensors), model.substitution

    def lesson(rng: np.random.Generator) -> Lesson:
        if model.alphabet is NUCLEOTIDE:
            return Lesson.of_trial(
                Trial.of(draw_rows(data.alignments, NUCLEOTIDE, range(2, 7), rng), substitution), rng
            )
        return _protein_lesson(draw_rows(data.alignments, model.alphabet, range(2, 25), rng), substitution)

    def loss(step: int, _: np.random.Generator) -> torch.Tensor:
        lessons = list(pool.map(lesson, (rng := np.random.default_rng((seed, step))).spawn(_LESSONS)))
        features = [row.features[:, : before.features] for own in lessons for row in own.rows]
        residues = sum(map(len, features))
        # What it takes for natural must stay as it was, since that decides which families it gets.
        features += [rng.permutation(own) for own in features[:2]]
        embeddings, known = network(features), torch.from_numpy(np.concatenate(before(features, 1)))
        drift: torch.Tensor = (embeddings - known)[:, NATURAL].square().mean()
        return alignment_loss(embeddings[:residues], lessons, pool) + drift / 10

    descend(network, loss, steps, _RATE, decay=0)
    after = encoder_of(network.tensors())

    def scores(number: int) -> list[float]:
        truth = draw_rows(data.held_out, model.alphabet, range(2, 9), np.random.default_rng(number))
        trial = Trial.of(truth, substitution)
        return [trial.right_pairs(trial.fit(encoder).progressive.T) for encoder in (before, after)]

    draws = min(2 * steps + 10, _MOST_TRIALS)
    old, new = np.mean(list(pool.map(scores, range(draws))), axis=0).round(4).tolist()
    tuned = {f"context.encoder.{name}": tensor for name, tensor in network.tensors().items() if new > old}
    context = {**model.notes.get("context", {}), "tuning": {"draws": draws, "sp_before": old, "sp": new}}
    return replace(model, tensors={**model.tensors, **tuned}, notes={**model.notes, "context": context})


def _protein_lesson(truth: Truth, substitution: Substitution) -> Lesson:
    """Of the first two rows. Each other row informs the one that it is closer to, so none gives the answer away."""
    columns = [np.flatnonzero(row).astype(np.int32) for row in truth.present]
    homologues, rows = Homologues.of(truth.sequences, columns, truth.present.shape[1]), []
    identities = np.array([(homologues.table[2:, columns[row]] == truth.sequences[row]).mean(axis=1) for row in (0, 1)])
    for row, codes in enumerate(truth.sequences[:2]):
        relatives = 2 + np.flatnonzero(identities[row] > np.maximum(identities[1 - row], _RELATED))
        features = (
            homologues.features(codes, columns[row], relatives, _KINSHIP) if len(relatives) else features_alone(codes)
        )
        rows.append(Excerpt(codes, features[:, :STATES], features, columns[row], features[:, :0]))
    return Lesson.of_proteins(rows, substitution)
