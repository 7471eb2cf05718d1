"""The section on how aligners bend the statistics of gaps, like the paper's Figure 11."""

from pathlib import Path

import numpy as np

from benchmarks.bench import OURS, Bench, Result
from benchmarks.figure import save_numbers, save_plot
from benchmarks.peers import installed
from benchmarks.table import Table, noting_failures
from betaalign_plugin.scoring.gap_features import FEATURES, Deviation, deviations, features

_SET = "protein-domains"
_PEERS = ("PRANK", "MUSCLE5", "MUSCLE3", "MAFFT L-INS-i", "MAFFT")
_DARKEST = 40  # percent
Bias = dict[str, Deviation]


def bias(bench: Bench) -> Table:
    """Also writes the heat map and its numbers."""
    results = {aligner: bench.result(aligner, _SET) for aligner in (OURS, *installed(*_PEERS))}
    biases = {aligner: _bias(result) for aligner, result in results.items()}
    path = bench.plots / "bias.png"
    lines = [(aligner, name, *one.rounded()) for aligner, bias in biases.items() for name, one in bias.items()]
    save_numbers(path, ("aligner", "feature", *Deviation._fields), lines)
    _draw(path, biases)
    yield "Aligner", "Largest deviation", "In"
    for aligner, result in results.items():
        deviation, name = _worst(biases[aligner])
        yield aligner, noting_failures(f"{deviation:+.1%}", result.invalid), f"`{name}`"


def _bias(result: Result) -> Bias:
    return deviations(
        [features(family.test.layout) for family in result.valid],
        [features(family.reference.layout) for family in result.valid],
    )


def _worst(bias: Bias) -> tuple[float, str]:
    common = [(one.deviation or 0, name) for name, one in bias.items() if not one.rare]
    return max(common, key=lambda pair: abs(pair[0]), default=(np.nan, "none"))


def _draw(path: Path, biases: dict[str, Bias]) -> None:
    from matplotlib.figure import Figure

    rare = {name for name, one in biases[OURS].items() if one.rare}
    # No aligner can change the length of a row.
    names = sorted((name for name in FEATURES if not name.endswith("est_row")), key=rare.__contains__)
    shares = [[bias[name].deviation if bias else None for bias in biases.values()] for name in names]
    percent = 100 * np.array(shares, float)
    plot = Figure(figsize=(8.5, 7.5), layout="constrained")
    panel = plot.subplots()
    image = panel.imshow(percent, cmap="RdBu_r", vmin=-_DARKEST, vmax=_DARKEST, aspect="auto")
    for (row, column), value in np.ndenumerate(percent):
        ink = "white" if abs(value) > 0.6 * _DARKEST else "black"
        panel.text(column, row, f"{value:+.1f}" if value else "0", ha="center", va="center", color=ink, size=9)
    panel.axhline(len(names) - len(rare) - 0.5, color="black")
    panel.set_xticks(range(len(biases)), [aligner.replace(" ", "\n") for aligner in biases])
    panel.set_yticks(range(len(names)), [f"{name} (rare)" if name in rare else name for name in names])
    panel.xaxis.tick_top()
    plot.colorbar(image, label=f"Deviation from the truth on {_SET} (%)", extend="both", shrink=0.6)
    save_plot(path, plot)
