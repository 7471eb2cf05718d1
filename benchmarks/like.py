"""The section on `train --like`. It learns from some families, and is scored on others."""

from benchmarks.bench import OURS, Bench
from benchmarks.indelible import simulate_set
from benchmarks.processes import checked
from benchmarks.table import Table, noting_failures, seconds

_SETS = ("dna-slippage", "protein-loops", "dna-decay")
_SEEN, _SEED = 100, 10
_TRAINING_FAMILIES = 4000  # repeats exactly, and takes a fraction of the minutes allowed


def like(bench: Bench) -> Table:
    yield "Set", "Shipped model", "Adapted", "CPU s of training"
    for name in _SETS:
        folder = bench.new_folder()
        seen, model = simulate_set(name, _SEEN, folder, _SEED), folder / "model"
        options = ["--families", str(_TRAINING_FAMILIES), "--threads", "2"]
        training = checked([bench.program, "train", "--like", seen.folder / "in", "-o", model, *options])
        both = (bench.result(aligner, name) for aligner in (OURS, f"{OURS} --model {model}"))
        errors = (noting_failures(f"{result.error:.2%}", result.invalid) for result in both)
        yield f"`{name}`", *errors, seconds(training.cpu_seconds)
