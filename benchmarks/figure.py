"""The section that plots column error against the number of rows, like the paper's Figure 4, and what plots share."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from benchmarks.bench import OURS, Bench
from benchmarks.sets import SHORT
from benchmarks.table import Row
from betaalign_plugin.cli.console import say
from betaalign_plugin.formats import binary_output, text_output
from betaalign_plugin.formats.output import make_folder

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# Okabe and Ito's colours. Each aligner also has its own shape.
STYLES = {
    aligner: {"color": colour, "marker": marker}
    for aligner, colour, marker in (
        (OURS, "#0072b2", "o"),
        (f"{OURS} --model protein-esm", "#0072b2", "*"),
        ("PRANK", "#e69f00", "s"),
        ("MAFFT", "#d55e00", "^"),
        ("MAFFT L-INS-i", "#cc79a7", "v"),
        ("MUSCLE3", "#009e73", "D"),
        ("MUSCLE5", "#000000", "P"),
        ("FAMSA", "#56b4e9", "X"),
    )
}
_ROWS = range(2, 11)


def figure(bench: Bench) -> list[Row]:
    """Writes the plot and its numbers. It has no target, so it adds no row to the table."""
    from matplotlib.figure import Figure

    plot, numbers = Figure(figsize=(9, 3.6), layout="constrained"), []
    for name, panel in zip(SHORT, plot.subplots(1, len(SHORT)), strict=True):
        for aligner in (OURS, "PRANK", "MUSCLE3", "MAFFT"):
            results = {rows: bench.result(aligner, name, rows) for rows in _ROWS}
            panel.plot(_ROWS, [100 * result.error for result in results.values()], label=aligner, **STYLES[aligner])
            numbers += [(name, aligner, rows, f"{r.error:.4f}", r.invalid) for rows, r in results.items()]
        panel.set(title=name, xlabel="Rows", ylabel="Column error (%)", xticks=_ROWS, ylim=(0, None))
        panel.legend(frameon=False)
    path = bench.plots / "error-by-rows.png"
    save_numbers(path, ("set", "aligner", "rows", "error", "invalid"), numbers)
    save_plot(path, plot)
    return []


def save_numbers(plot: Path, header: Sequence[str], lines: Iterable[Sequence[object]]) -> None:
    """As TSV, beside the plot."""
    make_folder(plot.parent)
    with text_output(plot.with_suffix(".tsv")) as stream:
        stream.writelines("\t".join(map(str, line)) + "\n" for line in (header, *lines))


def save_plot(path: Path, plot: "Figure") -> None:
    with binary_output(path) as image:
        plot.savefig(image, format="png", dpi=120)
    say(f"wrote {path}")
