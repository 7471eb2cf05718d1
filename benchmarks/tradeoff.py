"""The section that plots accuracy against CPU time, for BetaAlign and its peers."""

from pathlib import Path
from typing import NamedTuple

from benchmarks.bench import OURS, Bench
from benchmarks.figure import STYLES, save_numbers, save_plot
from benchmarks.real import ESM
from benchmarks.table import Row

_SIMULATED = (OURS, "PRANK", "MAFFT", "MUSCLE3", "MUSCLE5")
# Each set's score, and its aligners.
PANELS = {
    "dna-short": ("cs", _SIMULATED),
    "dna-long": ("cs", _SIMULATED),
    "rfam": ("sp", (*_SIMULATED, "MAFFT L-INS-i")),
    "protein-short": ("cs", _SIMULATED),
    "protein-long": ("cs", _SIMULATED),
    "balibase": ("sp", (OURS, ESM, "MAFFT", "MUSCLE3", "MUSCLE5", "MAFFT L-INS-i", "FAMSA")),
}
_SCORE_NAMES = {"cs": "Right columns (%)", "sp": "Right pairs (%)"}


class Point(NamedTuple):
    set: str
    aligner: str
    families: int
    invalid: int
    score: float
    cpu_seconds: float


def tradeoff(bench: Bench) -> list[Row]:
    """Writes the plot and its numbers, and adds no row. With `bench.reuse`, peers that have numbers are not run."""
    path = bench.plots / "accuracy-by-time.png"
    points = _stored(path.with_suffix(".tsv")) if bench.reuse else {}
    for name, (metric, aligners) in PANELS.items():
        families = len(bench.family_set(name).inputs)
        for aligner in aligners:
            if aligner == OURS or (name, aligner) not in points or points[name, aligner].families != families:
                result = bench.result(aligner, name)
                score, seconds = round(result.mean(metric), 4), round(result.cpu_seconds, 2)
                points[name, aligner] = Point(name, aligner, families, result.invalid, score, seconds)
                save_numbers(path, Point._fields, points.values())  # a run that is stopped can go on
    _draw(path, points)
    return []


def _stored(path: Path) -> dict[tuple[str, str], Point]:
    lines = [line.split("\t") for line in path.read_text().splitlines()[1:]] if path.exists() else []
    return {
        (name, aligner): Point(name, aligner, int(families), int(invalid), float(score), float(seconds))
        for name, aligner, families, invalid, score, seconds in lines
    }


def _draw(path: Path, points: dict[tuple[str, str], Point]) -> None:
    from matplotlib.figure import Figure

    plot, legend = Figure(figsize=(10, 6), layout="constrained"), {}
    for (name, (metric, aligners)), panel in zip(PANELS.items(), plot.subplots(2, 3, sharex=True).flat, strict=False):
        for aligner in aligners:
            point = points[name, aligner]
            (legend[aligner],) = panel.plot(
                point.cpu_seconds / point.families, 100 * point.score, **STYLES[aligner], linestyle="", markersize=9
            )
        panel.set(title=name, xscale="log", xlabel="CPU seconds per family", ylabel=_SCORE_NAMES[metric])
        panel.margins(0.15)
        panel.xaxis.set(major_formatter="{x:g}", minor_formatter="")
        panel.tick_params(labelbottom=True)
        panel.grid(alpha=0.3)
    plot.legend(legend.values(), legend, loc="outside upper center", ncols=4, frameon=False)
    save_plot(path, plot)
