"""The two experiments of the paper on spatial transformations, each as a figure and a few numbers.

python -m benchmarks.guide_experiments synthetic FIGURE
python -m benchmarks.guide_experiments ww SET_DIR FIGURE
"""

from pathlib import Path

import numpy as np
import torch
import typer
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from benchmarks.guide_ablation import alignment_of, warp_alone
from betaalign_plugin.alignment import Alignment
from betaalign_plugin.alignment.reference import Reference
from betaalign_plugin.alphabet import PROTEIN
from betaalign_plugin.engines.model import load_model
from betaalign_plugin.formats import read_alignment
from betaalign_plugin.formats.reference import read_reference
from betaalign_plugin.guiding.batch import Batch
from betaalign_plugin.scoring import score
from betaalign_plugin.training.guide.cpab import warp
from betaalign_plugin.training.guide.fitting import Steps, repeatable
from betaalign_plugin.training.guide.gp import interpolate
from betaalign_plugin.training.guide.layers import one_hot
from betaalign_plugin.training.guide.sequences import Sequences
from betaalign_plugin.training.guide.vae import train_vae
from betaalign_plugin.training.guide.warps import maximise_elbo, mean_velocities, new_encoder, pretrain
from betaalign_plugin.training.guide.weighting import Family

SYNTHETIC = ["ALDA-LDA", "A-DADLD-", "-LDADL-A", "ALD--LDA"]
DENSITY_ROWS, SHOWN_ROWS = 60, 15

app = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)


@app.command()
def synthetic(figure: Path) -> None:
    """Four sequences of three letters: the VAE learns their alignment, and a warp of 8 cells finds it again."""
    names = [f"s{row}" for row in range(1, 5)]
    reference = Reference(names, np.array([list(row.encode()) for row in SYNTHETIC], np.uint8))
    records, width = reference.records, reference.width
    batch = Batch.of([record.letters for record in records], PROTEIN)
    sequences = Sequences.of(batch)
    with repeatable(0):
        family = Family(reference, load_model("protein").substitution)
        vae = train_vae(family, 300)
        for title, pretraining, rate in (("Basic ELBO", 0, 5e-3), ("Pre-trained, then basic ELBO", 300, 3e-4)):
            encoder = new_encoder(family, attention=False, cells=8)
            pretrain(encoder, vae, family, pretraining)
            maximise_elbo(encoder, vae, sequences, 600, rate)
            found = alignment_of(records, warp_alone(encoder, vae, batch), width)
            print(f"{title}: SP {score(found, Alignment.from_rows(names, SYNTHETIC)).sp:.2f}", *found.rows())

    plot = Figure(figsize=(10, 4.2), layout="constrained")
    curves, tables = plot.subfigures(1, 2, width_ratios=[3, 1])
    sites = warp(sequences.places, mean_velocities(encoder, vae, sequences)) * width + 0.5
    grid = torch.linspace(0, width + 1, 200)
    for row, panels in enumerate(curves.subplots(4, 3, sharex=True, sharey=True)):
        own = sequences.present[row]
        letters = one_hot(sequences.codes[row, own][None], family.states).transpose(1, 2)
        (mean,), (variance,) = interpolate(sites[row, own][None], letters, grid[None])
        for letter, panel in zip("ADL", panels, strict=True):
            chance, spread = mean[:, PROTEIN.states.index(letter)], variance.sqrt()
            panel.fill_between(grid, chance - spread / 2, chance + spread / 2, color="tab:purple", alpha=0.2, lw=0)
            panel.plot(grid, chance, color="tab:purple")
            panel.set(title=letter if row == 0 else "", xticks=range(1, width + 1), ylim=(-0.1, 1.2))
            panel.grid(axis="x", alpha=0.3)
        panels[0].set_ylabel(names[row])
    curves.supxlabel("Column", fontsize="medium")
    above, below = tables.subplots(2)
    show(above, "Input", [record.letters for record in records], lettered=True)
    show(below, "Warped", list(found.rows()), lettered=True)
    plot.savefig(figure, dpi=90)


@app.command()
def ww(folder: Path, figure: Path) -> None:
    """The VAE learns from the reference, the warp from 60 other sequences, and the rest are the test."""
    reference, truth = read_reference(folder / "guide" / "WW.fa"), read_alignment(folder / "ref" / "WW.fa")
    headers, rows = [record.header for record in truth.records], list(truth.rows())
    parts = {"Density": slice(DENSITY_ROWS), "Test": slice(DENSITY_ROWS, None)}
    truths = {name: Alignment.from_rows(headers[part], rows[part]) for name, part in parts.items()}
    batches = {name: Batch.of([record.letters for record in part.records], PROTEIN) for name, part in truths.items()}
    plot = Figure(figsize=(12, 4.4), layout="constrained")
    panels = plot.subplots(2, 3)
    for (name, part), panel in zip(truths.items(), panels[:, 0], strict=True):
        show(panel, f"{name} rows", [record.letters for record in part.records])
    with repeatable(0):
        family = Family(reference, load_model("protein").substitution)
        steps = Steps.of(family)
        vae = train_vae(family, steps.vae)
        for column, title in enumerate(("ELBO with Ψ", "Pre-trained, then ELBO with Ψ"), 1):
            encoder = new_encoder(family)
            if column == 2:
                pretrain(encoder, vae, family, steps.pretraining)
            maximise_elbo(encoder, vae, Sequences.of(batches["Density"]), 600, 3e-3)
            for (name, part), panel in zip(truths.items(), panels[:, column], strict=True):
                found = alignment_of(part.records, warp_alone(encoder, vae, batches[name]), family.width)
                label = f"{title}: SP {score(found, part).sp:.3f}"
                print(f"{name}, {len(part.records)} rows. {label}")
                show(panel, label, list(found.rows()))
    plot.savefig(figure, dpi=90)


def show(panel: Axes, title: str, rows: list[str], lettered: bool = False) -> None:
    shown = np.array([list(row.ljust(max(map(len, rows)), "-")) for row in rows[:SHOWN_ROWS]])
    shown = shown[:, (shown != "-").any(axis=0)]
    codes = np.ma.masked_array(np.vectorize(PROTEIN.states.find)(shown), shown == "-")
    panel.imshow(codes, cmap="tab20", vmin=0, vmax=19, alpha=0.7, aspect="auto")
    for (row, column), letter in np.ndenumerate(shown):
        if lettered:
            panel.text(column, row, letter.strip("-"), ha="center", va="center")
    panel.set_title(title, fontsize="medium")
    panel.set_axis_off()


if __name__ == "__main__":
    app(prog_name="python -m benchmarks.guide_experiments")
