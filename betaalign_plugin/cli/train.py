"""`betaalign train`."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from betaalign_plugin.alphabet import Alphabet
from betaalign_plugin.cli.console import say, warn
from betaalign_plugin.engines.model import Model, load_model
from betaalign_plugin.errors import ModelError, OutputError, ignore, require_extra, require_msasim
from betaalign_plugin.formats import check_distinct, check_writable, sequence_files
from betaalign_plugin.formats.output import is_standard_output
from betaalign_plugin.parallel import available_cores

_DEFAULT_MINUTES = 10


class Device(StrEnum):
    cpu = "cpu"
    cuda = "cuda"


def train(
    output: Annotated[Path, typer.Option("--output", "-o", metavar="MODEL", help="The model file to write.")],
    scenario: Annotated[
        str | None, typer.Option(metavar="NAME_OR_TOML", help="Learn from fresh simulations of this scenario.")
    ] = None,
    alignments: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Learn from the true alignments in this folder.")
    ] = None,
    like: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Adapt a model to the unaligned families in this folder.")
    ] = None,
    start: Annotated[
        str | None,
        typer.Option(
            "--from",
            metavar="MODEL",
            help="Start from a model file or a model's name, or from shipped: the one that fits the data.",
        ),
    ] = None,
    minutes: Annotated[
        float | None,
        typer.Option(help=f"Train for about this long.  [default: {_DEFAULT_MINUTES}, without --families]"),
    ] = None,
    families: Annotated[
        int | None, typer.Option(min=1, help="Train on this many families. Unlike --minutes, it repeats exactly.")
    ] = None,
    resume: Annotated[bool, typer.Option("--resume", help="Go on from this command's last checkpoint.")] = False,
    seed: Annotated[int, typer.Option(min=0, max=2**32 - 1, help="Seed of the random numbers.")] = 0,
    threads: Annotated[int | None, typer.Option(min=1, help="Threads to use.  [default: all cores]")] = None,
    device: Annotated[Device, typer.Option(help="Where the network learns.")] = Device.cpu,
    quiet: Annotated[bool, typer.Option("--quiet", "-q", help="Print only errors.")] = False,
) -> None:
    """Train a model on simulations, on true alignments, or on both; or adapt one to your own families."""
    if bool(like) == bool(scenario or alignments):
        raise typer.BadParameter("give --scenario, --alignments or both, or else --like")
    if minutes is not None and not 0 < minutes < math.inf:
        raise typer.BadParameter("must be more than 0", param_hint="--minutes")
    require_extra("train", "torch")
    require_msasim()

    from betaalign_plugin.simulation import load_scenario
    from betaalign_plugin.training.checkpoint import Checkpoint, scenario_path
    from betaalign_plugin.training.data import Data
    from betaalign_plugin.training.like.estimate import estimate
    from betaalign_plugin.training.like.sample import Sample

    if is_standard_output(output):
        raise OutputError("a model cannot go to standard output, because its checkpoint and log lie beside it")
    outputs, folder = [output, scenario_path(output)] if like else [output], like or alignments
    for path in outputs:
        check_writable(path)
    given = [Path(name) for name in (scenario, start) if name and Path(name).is_file()]
    check_distinct([*given, *(sequence_files(folder) if folder else [])], outputs)
    Checkpoint(output, []).check(resume)
    minutes, threads = minutes or (None if families else _DEFAULT_MINUTES), threads or available_cores()
    model: Model | None
    if like:
        began, sample = time.monotonic(), Sample(like, seed)
        model = _starting_model(start or "shipped", sample.alphabet)
        if not quiet:
            say(f"{like}: estimating a scenario from {len(sample.families):,} of its families")
        data, substitution = estimate(sample, model, seed, threads, ignore if quiet else warn)
        minutes = minutes and max(minutes - (time.monotonic() - began) / 60, minutes / 2)
    else:
        data = Data(load_scenario(scenario) if scenario else None, alignments)
        model = _starting_model(start, data.alphabet) if start else None

    from betaalign_plugin.training import run
    from betaalign_plugin.training.like.adaptation import adapt

    plan = run.Plan(data, model, minutes, families, seed, device.value, threads)
    if like:
        with _progress(quiet) as show:
            comparison = adapt(plan, substitution, output, resume, show)
        if not comparison.gained:
            warn(f"no clear gain, so {output} keeps the {'starting' if start else 'shipped'} weights ({comparison})")
        elif not quiet:
            say(f"{output}: {comparison}")
        return
    with _progress(quiet) as show:
        notes = run.train(plan, output, resume, show).notes
    if not quiet:
        figures, before = notes["validation"], notes["validation_before"]
        earlier = f" ({before['column_score']:.4f} before training)" if before else ""
        say(f"{output}: column score {figures['column_score']:.4f} on {figures['families']} held-out draws{earlier}")
        if plan.tunes_encoder:
            draws, old, new = (notes["context"]["tuning"][name] for name in ("draws", "sp_before", "sp"))
            kept = "the tuned one is kept" if new > old else "it stays as it was"
            say(f"{output}: the encoder's SP is {new:.4f} on {draws} held-out draws ({old:.4f} before tuning); {kept}")


def _starting_model(name: str, alphabet: Alphabet) -> Model:
    model = load_model(alphabet.name if name == "shipped" else name)
    if model.alphabet is not alphabet:
        raise ModelError(f"the data is {alphabet.name}, but the model to start from is {model.alphabet.name}")
    return model


@contextmanager
def _progress(quiet: bool) -> Iterator[Callable[[float, float], None]]:
    from tqdm import tqdm

    with tqdm(total=1, disable=quiet or None, bar_format="{l_bar}{bar}| {elapsed}<{remaining}{postfix}") as bar:

        def show(done: float, loss: float) -> None:
            bar.n = done
            bar.set_postfix(loss=f"{loss:.4f}")

        yield show
