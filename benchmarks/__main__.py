"""`python -m benchmarks SETS_DIR`."""

import os
import platform
import sys
import sysconfig
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from benchmarks import accuracy, adding, cost, large, revising
from benchmarks.bench import Bench, read_stored
from benchmarks.bias import bias
from benchmarks.confidence import confidence, letter_confidence
from benchmarks.figure import figure
from benchmarks.frameshifts import frameshifts
from benchmarks.like import like
from benchmarks.masking import masking
from benchmarks.processes import run
from benchmarks.report import page
from benchmarks.table import Table, markdown
from betaalign_plugin.cli.console import say
from betaalign_plugin.errors import BetaAlignError

# A section makes one table.
SECTIONS: dict[str, Callable[[Bench], Table]] = {
    "real": accuracy.real,
    "leads": accuracy.leads,
    "simulated": accuracy.simulated,
    "untidy": accuracy.untidy,
    "speed": accuracy.speed,
    "confidence": confidence,
    "letter-confidence": letter_confidence,
    "parts": accuracy.parts,
    "large": large.large,
    "viral": adding.viral,
    "add": adding.add,
    "many": adding.many,
    "merge": revising.merge,
    "refine": revising.refine,
    "codons": accuracy.codons,
    "frameshifts": frameshifts,
    "masking": masking,
    "bias": bias,
    "start-up": cost.start_up,
    "threads": cost.threads,
    "guide": adding.guide,
    "language-model": accuracy.language_model,
    "largest": large.largest,
    "like": like,
    "page": page,
    "figure": figure,
}
_INSTALLED_PROGRAM = Path(sysconfig.get_path("scripts"), "betaalign")

app = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)


@app.command()
def benchmark(
    sets: Annotated[Path, typer.Argument(metavar="SETS_DIR", help="A folder of sets, each with in/ and ref/.")],
    only: Annotated[
        list[str] | None, typer.Option(metavar="SECTION", help=f"One or more, with commas, of: {', '.join(SECTIONS)}.")
    ] = None,
    families: Annotated[int | None, typer.Option(min=1, metavar="N", help="Use each set's first N families.")] = None,
    scale: Annotated[float, typer.Option(min=0.001, max=1, metavar="X", help="Shrink the simulated large sets.")] = 1,
    plots: Annotated[Path, typer.Option(metavar="DIR", help="Where plots and their numbers go.")] = Path("build"),
    peers: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="Stored scores, which spare running the slow peers.")
    ] = None,
    program: Annotated[
        Path, typer.Option(metavar="FILE", show_default="this environment's", help="The betaalign to measure.")
    ] = _INSTALLED_PROGRAM,
) -> None:
    """Measure BetaAlign beside its peers, and print a Markdown table for each section."""
    chosen = [name for names in only or SECTIONS for name in names.split(",")]
    if unknown := set(chosen) - SECTIONS.keys():
        raise typer.BadParameter(f"no section {min(unknown)!r}; choose from {', '.join(SECTIONS)}")
    if {"bias", "figure"} & set(chosen) and not find_spec("matplotlib"):
        raise BetaAlignError("the plots need matplotlib: pip install '.[benchmarks]'")
    version = run([program, "--version"]).out.strip()
    extent = f"the first {families} families of each set" if families else "whole sets"
    extent += f", simulated sets at {scale:g} of their size" if scale < 1 else ""
    print(f"{version} on {platform.system()} {platform.machine()} with {os.cpu_count()} cores, {extent}.")
    with TemporaryDirectory() as scratch:
        bench = Bench(sets.resolve(), Path(scratch), program, plots, families, scale, read_stored(peers or ()))
        for name in chosen:
            print(f"\n{name}:\n")
            for line in markdown(SECTIONS[name](bench)):
                print(line, flush=True)


if __name__ == "__main__":
    try:
        app(prog_name="python -m benchmarks")
    except (BetaAlignError, OSError) as error:
        say(f"benchmarks: error: {error}")
        sys.exit(1)
