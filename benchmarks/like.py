"""The section on `train --like`. It learns from some families, and is scored on others."""

from collections.abc import Iterator

from benchmarks.bench import OURS, Bench
from benchmarks.indelible import simulate_set
from benchmarks.processes import run
from benchmarks.table import Row, noting_failures, ratio
from betaalign_plugin.errors import BetaAlignError

_SETS = ("dna-slippage", "protein-loops", "dna-decay")
_SEEN, _SEED = 100, 10
_TRAINING_FAMILIES = 4000  # repeats exactly, and takes a fraction of the minutes allowed
_MOST_CPU_SECONDS, _MOST_ERROR = 1200, 0.9


def like(bench: Bench) -> Iterator[Row]:
    for name in _SETS:
        folder = bench.new_folder()
        seen, model = simulate_set(name, _SEEN, folder, _SEED), folder / "model"
        options = ["--families", str(_TRAINING_FAMILIES), "--threads", "2"]
        training = run([bench.program, "train", "--like", seen.folder / "in", "-o", model, *options])
        if training.status:
            raise BetaAlignError(training.err.strip())
        shipped, adapted = bench.result(OURS, name), bench.result(f"{OURS} --model {model}", name)
        cell = f"{adapted.error:.2%}{ratio(adapted.error, shipped.error)}, {training.cpu_seconds:.0f} s of training"
        yield Row(
            "Column error after `train --like`",
            name,
            f"at most {_MOST_ERROR:.2f}x, in {_MOST_CPU_SECONDS:,} CPU seconds",
            noting_failures(cell, adapted),
            noting_failures(f"the shipped model {shipped.error:.2%}", shipped),
            adapted.error <= _MOST_ERROR * shipped.error and training.cpu_seconds <= _MOST_CPU_SECONDS,
        )
