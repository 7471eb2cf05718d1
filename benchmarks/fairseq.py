"""The paper's transformer beside MAFFT and the default engine: python -m benchmarks.fairseq FOLDER"""

import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from benchmarks.fairseq_training import BETAALIGN, SIZES, Training, checked
from benchmarks.peers import align_with_peer
from betaalign_plugin.aligner import Aligner
from betaalign_plugin.alignment import Alignment
from betaalign_plugin.alphabet import PROTEIN
from betaalign_plugin.cli.console import say
from betaalign_plugin.engines.engine import Request
from betaalign_plugin.engines.transformer.engine import TransformerEngine
from betaalign_plugin.engines.transformer.translation import BEAM
from betaalign_plugin.errors import BetaAlignError, ModelError, ignore
from betaalign_plugin.formats import read_alignment, sequence_files
from betaalign_plugin.options import AlignOptions
from betaalign_plugin.prepare.intake import Family
from betaalign_plugin.scoring import score

TEST_SETS = {2: "PD1", 3: "PD4"}
_TEST_SEED = 2023
_HEAD = "| Aligner | Decoding | Coverage | CS | Coverage, with indels | CS, with indels |\n" + "| --- " * 6 + "|"
Results = list[Alignment | None]

app = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)


@app.command()
def benchmark(
    folder: Annotated[Path, typer.Argument(help="For data and models. What is finished there is used again.")],
    size: Annotated[str, typer.Option(help=f"Of the training: {', '.join(SIZES)}.")] = "cpu",
    families: Annotated[int, typer.Option(min=1, help="Of each test set.")] = 1000,
    jobs: Annotated[int, typer.Option(min=1, help="Processes side by side.")] = 1,
    peers: Annotated[bool, typer.Option(help="Also run MAFFT and the default engine.")] = True,
) -> None:
    """Simulate, export, train with fairseq, import and align, and print Markdown tables."""
    if size not in SIZES:
        raise typer.BadParameter(f"choose from {', '.join(SIZES)}", param_hint="--size")
    training = Training(folder / size, SIZES[size])
    training.run(jobs)
    print("| Transformer | Updates | CPU minutes | Wall minutes |\n| --- | --- | --- | --- |")
    for course in training.courses:
        cpu, wall = (training.cost(course)[kind] / 60 for kind in ("cpu", "wall"))
        print(f"| {course.name} | {sum(training.size.updates[course.rows]):,} | {cpu:.1f} | {wall:.1f} |")
    for rows in training.size.updates:
        test = folder / TEST_SETS[rows]
        options = f"--scenario {TEST_SETS[rows]} --count {families} --seed {_TEST_SEED}"
        checked([*BETAALIGN, "simulate", *options.split(), "-o", test])
        truths = [read_alignment(path) for path in sequence_files(test / "ref")[:families]]
        gapped = np.array([not truth.layout.present().all() for truth in truths])
        print(f"\n{TEST_SETS[rows]}: {families:,} families of {rows} rows, {gapped.sum():,} with indels.\n\n{_HEAD}")
        for name, decoding, results in _contestants(training, rows, truths, test / "in" if peers else None):
            pairs = zip(results, truths, strict=True)
            scores = np.array([score(result, truth).cs if result else np.nan for result, truth in pairs])
            print(f"| {name} | {decoding} | {_cells(scores)} | {_cells(scores[gapped])} |", flush=True)


def _contestants(
    training: Training, rows: int, truths: Sequence[Alignment], peer_inputs: Path | None
) -> Iterator[tuple[str, str, Results]]:
    models = {course.name: training.model(course) for course in training.courses if course.rows == rows}
    device = training.size.device
    for name, model in models.items():
        yield name, "constrained", _translated([model], device, False, BEAM, truths)
        yield name, "constrained, greedy", _translated([model], device, False, 1, truths)
        yield name, "free", _translated([model], device, True, BEAM, truths)
    if len(models) > 1:
        yield "All three in turn", "free", _translated(list(models.values()), device, True, BEAM, truths)
    yield "Gaps at the ends", "", list(map(_padded, truths))
    if peer_inputs:
        yield "MAFFT", "", [align_with_peer("MAFFT", path)[0] for path in sequence_files(peer_inputs)[: len(truths)]]
        aligner = Aligner(AlignOptions(alphabet="protein"))
        yield "Default engine", "", [aligner.align(truth.records).alignment for truth in truths]


def _translated(models: Sequence[Path], device: str, free: bool, beam: int, truths: Sequence[Alignment]) -> Results:
    engine, families = TransformerEngine(models, device, free, beam), [Family(each.records, PROTEIN) for each in truths]
    engine.prepare(families)
    results: Results = []
    for family in families:
        try:
            results.append(engine.align(family, Request(), ignore).alignment)
        except ModelError:
            results.append(None)
    return results


def _padded(truth: Alignment) -> Alignment:
    width = max(len(record.letters) for record in truth.records)
    return Alignment.from_pairs((record.header, record.letters.ljust(width, "-")) for record in truth.records)


def _cells(scores: np.ndarray) -> str:
    """Coverage, and as in the paper the mean CS of the valid alignments."""
    valid = scores[~np.isnan(scores)]
    return f"{len(valid) / len(scores):.1%} | {valid.mean():.4f}" if len(valid) else "0.0% | none"


if __name__ == "__main__":
    try:
        app(prog_name="python -m benchmarks.fairseq")
    except (BetaAlignError, OSError) as error:
        say(f"benchmarks: error: {error}")
        sys.exit(1)
