"""The section that plots column error against the number of rows, like the paper's Figure 4, and what plots share."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from benchmarks.bench import OURS, Bench
from benchmarks.sets import SHORT
from benchmarks.table import Table
from betaalign_plugin.cli.console import say
from betaalign_plugin.formats import binary_output, text_output
from betaalign_plugin.formats.output import make_folder

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# Okabe and Ito's colours. Each aligner also has its own shape.
_STYLES = {OURS: ("#0072b2", "o"), "PRANK": ("#e69f00", "s"), "MUSCLE3": ("#009e73", "D"), "MAFFT": ("#d55e00", "^")}
_ROWS = range(2, 11)


def figure(bench: Bench) -> Table:
    """Also writes the plot and its numbers."""
    from matplotlib.figure import Figure

    yield "Set", "Aligner", *(f"{rows} rows" for rows in _ROWS)
    plot, numbers = Figure(figsize=(9, 3.6), layout="constrained"), []
    for name, panel in zip(SHORT, plot.subplots(1, len(SHORT)), strict=True):
        for aligner, (colour, marker) in _STYLES.items():
            results = {rows: bench.result(aligner, name, rows) for rows in _ROWS}
            panel.plot(
                _ROWS, [100 * result.error for result in results.values()], label=aligner, color=colour, marker=marker
            )
            yield f"`{name}`", aligner, *(f"{result.error:.1%}" for result in results.values())
            numbers += [(name, aligner, rows, f"{r.error:.4f}", r.invalid) for rows, r in results.items()]
        panel.set(title=name, xlabel="Rows", ylabel="Column error (%)", xticks=_ROWS, ylim=(0, None))
        panel.legend(frameon=False)
    path = bench.plots / "error-by-rows.png"
    save_numbers(path, ("set", "aligner", "rows", "error", "invalid"), numbers)
    save_plot(path, plot)


def save_numbers(plot: Path, header: Sequence[str], lines: Iterable[Sequence[object]]) -> None:
    """As TSV, beside the plot."""
    make_folder(plot.parent)
    with text_output(plot.with_suffix(".tsv")) as stream:
        stream.writelines("\t".join(map(str, line)) + "\n" for line in (header, *lines))


def save_plot(path: Path, plot: "Figure") -> None:
    with binary_output(path) as image:
        plot.savefig(image, format="png", dpi=120)
    say(f"wrote {path}")
