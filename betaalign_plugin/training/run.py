"""One training run: rounds of fresh families, then the confidence model, validation and the encoder."""

import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import dataclass, replace
from enum import IntEnum
from pathlib import Path

import numpy as np
import torch

from betaalign_plugin import __version__
from betaalign_plugin.engines.model import Model, Tensors, part, substitution_of
from betaalign_plugin.engines.substitution import Substitution
from betaalign_plugin.errors import ModelError, require_device
from betaalign_plugin.formats import binary_output
from betaalign_plugin.training.checkpoint import Checkpoint, Progress
from betaalign_plugin.training.confidence import Cases, cases_of, fit_confidence_model, new_confidence_model
from betaalign_plugin.training.data import Data, Truth, general_substitution
from betaalign_plugin.training.embeddings.tuning import with_tuned_encoder
from betaalign_plugin.training.examples import Examples, examples_of, shuffled_batches
from betaalign_plugin.training.network import Network
from betaalign_plugin.training.optimiser import Optimiser
from betaalign_plugin.training.validation import validate

ROUND = 128  # families
_REPLAYS = 3  # a family costs more to prepare than to learn from, so it serves in several rounds
_BATCHES_PER_STEP = 4
_RATE, _RATE_FROM_A_MODEL, _WARM_UP_STEPS = 0.005, 0.0007, 40
_NETWORK_SHARE = 0.85  # of the minutes; the confidence model and validation take the rest
_NETWORK_SHARE_WITH_TUNING, _FAMILIES_PER_TUNING_STEP = 0.6, 24
_CHECKPOINT_SECONDS = 15
_VALIDATIONS = 5
_CONFIDENCE_FOLDER_SHARE = 0.3  # it must learn to tell real families from simulated ones


class _Stream(IntEnum):
    """Each use of random numbers has seeds of its own."""

    FAMILY, COLUMNS, SHUFFLE, SUBSTITUTION, CONFIDENCE, VALIDATION = range(6)


@dataclass(frozen=True)
class Plan:
    """Training ends at the minutes or at the families, whichever comes first."""

    data: Data
    start: Model | None = None
    minutes: float | None = None
    families: int | None = None
    seed: int = 0
    device: str = "cpu"
    threads: int = 1
    rate: float | None = None  # the peak learning rate

    @property
    def tunes_encoder(self) -> bool:
        return bool(self.data.alignments and self.start and self.start.embedding_model)


def train(
    plan: Plan,
    output: Path,
    resume: bool = False,
    show: Callable[[float, float], object] = max,
    review: Callable[[Model], Model] = lambda model: model,
) -> Model:
    """Write what `review` makes of the model, and return it. `show` is told the share done and each round's loss."""
    require_device(plan.device)
    # Threads take whole families and batches, so that their number does not change any sum.
    torch.set_num_threads(1)
    torch.manual_seed(plan.seed)
    checkpoint = Checkpoint(output, [plan.data.digest, plan.seed, plan.start and plan.start.digest])
    checkpoint.check(resume)
    with ThreadPoolExecutor(plan.threads) as pool:
        run = _Run(plan, checkpoint, resume, pool)
        run.learn(show)
        model = review(run.finish())
    with binary_output(output) as stream:
        stream.write(model.to_bytes())
    checkpoint.path.unlink()
    return model


class _Run:
    def __init__(self, plan: Plan, checkpoint: Checkpoint, resume: bool, pool: Executor) -> None:
        self.plan, self.checkpoint, self.pool = plan, checkpoint, pool
        self.began = time.monotonic()
        self.network, self.confidence_model = Network(), new_confidence_model()
        if plan.start:
            _load(self.network, part(plan.start.tensors, "network"))
            _load(self.confidence_model, part(plan.start.tensors, "judge"))
        self.optimiser = Optimiser(self.network, plan.device)
        if resume:
            self.progress, tensors = checkpoint.load()
            try:
                self.optimiser.restore(
                    {name: torch.tensor(array) for name, array in part(tensors, "optimiser").items()}
                )
                self.substitution = substitution_of(plan.data.alphabet, tensors)
            except (LookupError, RuntimeError, ValueError) as error:
                raise ModelError(f"{checkpoint.path}: a damaged checkpoint") from error
            self.began -= self.progress.seconds
        else:
            self.progress = Progress()
            count = int(np.clip(min(plan.families or np.inf, 1000 * (plan.minutes or np.inf)), 200, 5000))
            truths = (plan.data.draw((plan.seed, _Stream.SUBSTITUTION, k)) for k in range(count))
            self.substitution = (
                plan.start.substitution if plan.start else general_substitution(truths, plan.data.alphabet)
            )
            self._save()

    def learn(self, show: Callable[[float, float], object]) -> None:
        progress, saved = self.progress, time.monotonic()
        earlier = range(max(progress.rounds - _REPLAYS + 1, 0), progress.rounds)
        window = deque(map(self._examples, earlier), _REPLAYS)
        while not progress.rounds or self._done(progress.rounds) < 1:
            before = self._done(progress.rounds)
            window.append(self._examples(progress.rounds))
            loss = self._learn_from([examples for families in window for examples in families])
            progress.rounds += 1
            done = self._done(progress.rounds)
            due = int(before * _VALIDATIONS) < int(done * _VALIDATIONS) < _VALIDATIONS and progress.rounds >= 20
            self._log(loss, validate(self._model(), self._held_out(100), self.pool)["column_score"] if due else "")
            show(done, loss)
            if done == 1 or time.monotonic() - saved > _CHECKPOINT_SECONDS:
                self._save()
                saved = time.monotonic()

    def finish(self) -> Model:
        plan, seen = self.plan, self.progress.rounds * ROUND
        network = self._model().network

        def cases(number: int) -> Cases:
            seed = (plan.seed, _Stream.CONFIDENCE, number)
            return cases_of(
                plan.data.draw(seed, folder_share=_CONFIDENCE_FOLDER_SHARE),
                self.substitution,
                network,
                np.random.default_rng(seed),
            )

        # A confidence model fitted to a few families would be worse than the one that came with the model.
        if (count := min(seen // 12, 5000)) >= 300 or not plan.start:
            families = list(self.pool.map(cases, range(max(count, 20))))
            fit_confidence_model(
                self.confidence_model, families, 0.002 if plan.start else 0.01, np.random.default_rng(plan.seed)
            )
        held_out = self._held_out(min(max(seen // 50, 10), 400))
        notes = {
            "version": __version__,
            "scenario": plan.data.scenario and plan.data.scenario.text,
            "alignments": len(plan.data.alignments),
            "families": seen,
            "seed": plan.seed,
            "validation": (figures := validate(self._model(), held_out, self.pool)),
            "validation_before": plan.start and validate(plan.start, held_out, self.pool),
        }
        self.progress.log[-1][-1] = figures["column_score"]
        self.checkpoint.write_log(self.progress)
        model = self._model()
        if plan.tunes_encoder:
            model = with_tuned_encoder(model, plan.data, seen // _FAMILIES_PER_TUNING_STEP, plan.seed, self.pool)
        return replace(model, notes={**notes, **model.notes})

    def _done(self, rounds: float) -> float:
        share = _NETWORK_SHARE_WITH_TUNING if self.plan.tunes_encoder else _NETWORK_SHARE
        by_time = (time.monotonic() - self.began) / (60 * share * (self.plan.minutes or np.inf))
        return min(max(by_time, rounds * ROUND / (self.plan.families or np.inf)), 1)

    def _examples(self, round_: int) -> list[Examples]:
        seed, max_rows = self.plan.seed, self.plan.data.max_rows(self._done(round_))

        def prepare(number: int) -> Examples:
            truth = self.plan.data.draw((seed, _Stream.FAMILY, round_, number), max_rows)
            return examples_of(truth, self.substitution, np.random.default_rng((seed, _Stream.COLUMNS, round_, number)))

        return list(self.pool.map(prepare, range(ROUND)))

    def _learn_from(self, families: list[Examples]) -> float:
        """One pass over the examples. Returns the loss per column."""
        progress, peak = self.progress, self.plan.rate or (_RATE_FROM_A_MODEL if self.plan.start else _RATE)
        batches = shuffled_batches(families, np.random.default_rng((self.plan.seed, _Stream.SHUFFLE, progress.rounds)))
        loss = 0.0
        for first in range(0, len(batches), _BATCHES_PER_STEP):
            progress.steps += 1
            left = 1.01 - self._done(progress.rounds + first / len(batches))
            rate = peak * min(progress.steps / _WARM_UP_STEPS, 1, left / 0.85)
            loss += self.optimiser.step(batches[first : first + _BATCHES_PER_STEP], rate, self.pool)
        return loss / max(sum(len(examples.tokens) for examples in families), 1)

    def _held_out(self, count: int) -> list[Truth]:
        return [self.plan.data.draw((0, _Stream.VALIDATION, k), held_out=True) for k in range(count)]

    def _model(self) -> Model:
        tensors = _arrays("network", self.network.state_dict()) | _arrays("judge", self.confidence_model.state_dict())
        untrained, notes = (self.plan.start.tensors, self.plan.start.notes) if self.plan.start else ({}, {})
        return Model(
            self.plan.data.alphabet,
            {**untrained, **tensors, **substitution_tensors(self.substitution)},
            {"context": notes["context"]} if "context" in notes else {},
        )

    def _log(self, loss: float, column_score: float | str) -> None:
        seconds = round(time.monotonic() - self.began, 1)
        self.progress.log.append([self.progress.rounds * ROUND, seconds, round(loss, 5), column_score])

    def _save(self) -> None:
        self.progress.seconds = time.monotonic() - self.began
        self.checkpoint.save(
            self.progress, _arrays("optimiser", self.optimiser.state()) | substitution_tensors(self.substitution)
        )


def substitution_tensors(substitution: Substitution) -> dict[str, np.ndarray]:
    return {f"substitution.{name}": getattr(substitution, name) for name in ("frequencies", "exchange")}


def _arrays(prefix: str, tensors: dict[str, torch.Tensor]) -> dict[str, np.ndarray]:
    return {f"{prefix}.{name}": tensor.cpu().numpy() for name, tensor in tensors.items()}


def _load(module: torch.nn.Module, tensors: Tensors) -> None:
    try:
        module.load_state_dict({name: torch.tensor(array) for name, array in tensors.items()})
    except RuntimeError as error:
        raise ModelError("the model to start from has layers of another size") from error
