"""`python -m benchmarks SETS_DIR`."""

import os
import platform
import sys
import sysconfig
from collections.abc import Callable, Iterable
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from benchmarks import codons, cost, field, large, masking, quality, real, report, residues
from benchmarks.bench import Bench
from benchmarks.bias import bias
from benchmarks.figure import figure
from benchmarks.like import like
from benchmarks.processes import run
from benchmarks.table import HEAD, Row
from benchmarks.tradeoff import tradeoff
from betaalign_plugin.cli.console import say
from betaalign_plugin.errors import BetaAlignError

# A section is a function from the bench to rows of the table. They run in this order.
SECTIONS: dict[str, Callable[[Bench], Iterable[Row]]] = {
    "accuracy": quality.accuracy,
    "few-rows": quality.few_rows,
    "validity": quality.validity,
    "real": real.real,
    "field": field.field,
    "full-length": field.full_length,
    "language-model": real.language_model,
    "language-model-wide": real.language_model_wide,
    "confidence": quality.confidence,
    "speed": cost.speed,
    "start-up": cost.start_up,
    "threads": cost.threads,
    "memory": cost.memory,
    "genome": large.genome,
    "segments": large.segments,
    "wide": large.wide,
    "balifam": large.balifam,
    "many-genomes": large.many_genomes,
    "many-proteins": large.many_proteins,
    "large-confidence": large.large_confidence,
    "scaling": large.scaling,
    "parts": large.parts,
    "codons": codons.codons,
    "frameshifts": codons.broken_genes,
    "masking": masking.masking,
    "bias": bias,
    "like": like,
    "report": report.page,
    "residues": residues.residue_confidence,
    "figure": figure,
    "accuracy-by-time": tradeoff,
}
_INSTALLED_PROGRAM = Path(sysconfig.get_path("scripts"), "betaalign")

app = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)


@app.command()
def benchmark(
    sets: Annotated[Path, typer.Argument(metavar="SETS_DIR", help="A folder of sets, each with in/ and ref/.")],
    only: Annotated[
        list[str] | None, typer.Option(metavar="SECTION", help=f"Repeat to choose from: {', '.join(SECTIONS)}.")
    ] = None,
    families: Annotated[int | None, typer.Option(min=1, metavar="N", help="Use each set's first N families.")] = None,
    scale: Annotated[float, typer.Option(min=0.001, max=1, metavar="X", help="Shrink the simulated large sets.")] = 1,
    plots: Annotated[Path, typer.Option(metavar="DIR", help="Where plots and their numbers go.")] = Path("build"),
    reuse: Annotated[
        bool, typer.Option("--reuse", help="For accuracy-by-time, keep the peers' numbers that DIR has.")
    ] = False,
    program: Annotated[
        Path, typer.Option(metavar="FILE", show_default="this environment's", help="The betaalign to measure.")
    ] = _INSTALLED_PROGRAM,
) -> None:
    """Measure BetaAlign beside PRANK, MUSCLE, MAFFT and FAMSA, and print a Markdown table of its targets."""
    if unknown := set(only or ()) - SECTIONS.keys():
        raise typer.BadParameter(f"no section {min(unknown)!r}; choose from {', '.join(SECTIONS)}")
    chosen = [section for name, section in SECTIONS.items() if not only or name in only]
    if {bias, figure, tradeoff} & set(chosen) and not find_spec("matplotlib"):
        raise BetaAlignError("the plots need matplotlib: pip install '.[benchmarks]'")
    version = run([program, "--version"]).out.strip()
    extent = f"the first {families} families of each set" if families else "whole sets"
    extent += f", simulated sets at {scale:g} of their size" if scale < 1 else ""
    print(f"{version} on {platform.system()} {platform.machine()} with {os.cpu_count()} cores, {extent}.\n\n{HEAD}")
    met = []
    with TemporaryDirectory() as scratch:
        bench = Bench(sets, Path(scratch), program, plots, families, scale, reuse)
        for row in (row for section in chosen for row in section(bench)):
            print(row, flush=True)
            met.append(row.met)
    print(f"\n{sum(met)} of {len(met)} targets met.")


if __name__ == "__main__":
    try:
        app(prog_name="python -m benchmarks")
    except (BetaAlignError, OSError) as error:
        say(f"benchmarks: error: {error}")
        sys.exit(1)
