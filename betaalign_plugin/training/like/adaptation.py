"""Fine-tune a model on an estimated scenario, and keep the result only if it is clearly better."""

from collections.abc import Callable, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np

from betaalign_plugin.alignment import index_of
from betaalign_plugin.engines.decoder.search import Decoder
from betaalign_plugin.engines.model import Model
from betaalign_plugin.engines.rows import Row
from betaalign_plugin.engines.substitution import Substitution
from betaalign_plugin.formats import text_output
from betaalign_plugin.training import run
from betaalign_plugin.training.checkpoint import scenario_path
from betaalign_plugin.training.data import Truth

_RATE = 0.002
_TRAINING_SHARE = 0.85  # of the minutes; the comparison takes the rest
_FEWEST_FAMILIES, _MOST_FAMILIES = 100, 1000  # to compare on
_STANDARD_ERRORS = 2.33  # luck alone passes once in a hundred runs
_STREAM = 100  # of random numbers, apart from those of the run and of the estimate


@dataclass(frozen=True)
class Comparison:
    """Two models' mean column error on the same families."""

    families: int
    error_before: float
    error_after: float
    standard_error: float  # of the difference

    @property
    def gained(self) -> bool:
        return self.error_before - self.error_after > _STANDARD_ERRORS * self.standard_error

    def __str__(self) -> str:
        return (
            f"column error {self.error_before:.2%} before training and {self.error_after:.2%} after, "
            f"on {self.families:,} new simulations; standard error of the difference {self.standard_error:.2%}"
        )


def compare(before: Model, after: Model, truths: Sequence[Truth], pool: Executor) -> Comparison:
    def errors(truth: Truth) -> list[float]:
        layouts = [Decoder([model])(list(map(Row, truth.sequences))).layout for model in (before, after)]
        return [1 - truth.holds(index_of(layout.present()).T).sum() / truth.present.shape[1] for layout in layouts]

    old, new = np.array(list(pool.map(errors, truths))).T
    return Comparison(len(old), float(old.mean()), float(new.mean()), float((old - new).std(ddof=1) / len(old) ** 0.5))


def adapt(
    plan: run.Plan, substitution: Substitution, output: Path, resume: bool, show: Callable[[float, float], object]
) -> Comparison:
    """Write the plan's scenario, and its starting model fine-tuned with this substitution table, or else as it was."""
    start, scenario = plan.start, plan.data.scenario
    assert start and scenario

    def review(tuned: Model) -> Model:
        count = min(max(tuned.notes["families"] // 10, _FEWEST_FAMILIES), _MOST_FAMILIES)
        truths = [plan.data.draw((plan.seed, _STREAM, number)) for number in range(count)]
        with ThreadPoolExecutor(plan.threads) as pool:
            comparison = compare(start, tuned, truths, pool)
        with text_output(scenario_path(output)) as stream:
            stream.write(scenario.text)
        chosen = replace(tuned, notes={**tuned.notes, "validation_before": None}) if comparison.gained else start
        return replace(chosen, notes={**chosen.notes, "comparison": asdict(comparison)})

    refitted = replace(start, tensors={**start.tensors, **run.substitution_tensors(substitution)})
    minutes = plan.minutes and plan.minutes * _TRAINING_SHARE
    model = run.train(replace(plan, start=refitted, minutes=minutes, rate=_RATE), output, resume, show, review)
    return Comparison(**model.notes["comparison"])
