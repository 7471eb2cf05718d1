"""`python -m benchmarks.guide_ablation SET_DIR`: what each part of the guide model is worth."""

import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from betaalign_plugin import _kernel
from betaalign_plugin.alignment import Alignment, Record
from betaalign_plugin.alignment.extended import Block, Layout
from betaalign_plugin.alignment.reference import Reference
from betaalign_plugin.engines.model import load_model
from betaalign_plugin.formats import read_alignment, sequence_files
from betaalign_plugin.formats.reference import read_reference
from betaalign_plugin.guiding import alphabet_of
from betaalign_plugin.guiding.batch import Batch, Slots
from betaalign_plugin.guiding.guide_model import GuideModel
from betaalign_plugin.guiding.placement import place
from betaalign_plugin.guiding.settings import SETTINGS
from betaalign_plugin.scoring import score
from betaalign_plugin.training.guide.encoders import WarpEncoder
from betaalign_plugin.training.guide.fitting import Steps, exported, repeatable, train_warp
from betaalign_plugin.training.guide.sequences import Sequences, examples
from betaalign_plugin.training.guide.vae import Vae, train_vae
from betaalign_plugin.training.guide.warps import maximise_elbo, new_encoder, warped_columns
from betaalign_plugin.training.guide.weighting import Family

ELBO_STEPS, ELBO_RATE = 60, 1e-2  # for a warp that has no pre-training


def warp_alone(encoder: WarpEncoder, vae: Vae, batch: Batch) -> Slots:
    """The path that keeps closest to the warp, whatever the letters."""
    sequences, rows = Sequences.of(batch), len(batch.lengths)
    centres = warped_columns(encoder, vae, sequences)[sequences.present].numpy()
    odds, moves = np.ones((rows, 1, vae.width), np.float32), np.full((rows, 3, vae.width), 0.5, np.float32)
    rules = {"extension": 0.5, "flank": 0.5, "fragment": 0, "pull": 1e3, "spread": 0.1}
    return _kernel.profile_paths(batch.codes, batch.lengths, centres, odds, moves, **rules, draws=0, seed=0)[0]


def alignment_of(records: Sequence[Record], slots: Slots, width: int) -> Alignment:
    headers, lengths = [record.header for record in records], np.array([len(record.letters) for record in records])
    letters = np.frombuffer("".join(record.letters for record in records).encode(), np.uint8)
    block = Block(headers, lengths, letters, slots[None], np.ones(len(slots), np.float32), np.zeros(len(records)))
    longest = np.zeros((1, width + 1), np.intp)
    block.make_room(longest)
    rows = [row.tobytes().decode() for table in Layout(longest[0], 0).added_rows(block, letters) for row in table]
    return Alignment.from_rows(headers, rows)


def variants(reference: Reference, records: Sequence[Record]) -> Iterator[tuple[str, Slots]]:
    """The first random numbers go to the same steps as in a fit, so the default here is the command's."""
    alphabet = alphabet_of(reference)
    batch, default = Batch.of([record.letters for record in records], alphabet), SETTINGS[alphabet.name]
    family = Family(reference, load_model(alphabet.name).substitution)
    steps = Steps.of(family)
    vae = train_vae(family, steps.vae)
    attentive = train_warp(new_encoder(family), vae, family, steps)
    model = exported(reference, family, vae, attentive)

    yield "Each sequence stretched evenly", model.slots[warp_alone(new_encoder(family), vae, batch)]
    for name, attention in (("basic ELBO", False), ("ELBO with Ψ", True)):
        encoder = new_encoder(family, attention)
        maximise_elbo(encoder, vae, examples(family, vae, 256)[0], ELBO_STEPS, ELBO_RATE)
        yield f"The warp alone, {name}", model.slots[warp_alone(encoder, vae, batch)]
    basic = train_warp(new_encoder(family, attention=False), vae, family, steps)
    yield "The warp alone, pre-trained, basic ELBO", model.slots[warp_alone(basic, vae, batch)]
    yield "The warp alone, pre-trained, ELBO with Ψ", model.slots[warp_alone(attentive, vae, batch)]

    def without(name: str) -> GuideModel:
        return GuideModel(reference, alphabet, {**model.tensors, name: np.zeros_like(model.tensors[name])})

    for name, variant, settings in (
        ("+ monotone decoding of the VAE's letters", model, replace(default, vae_share=1, relatives_share=0, passes=1)),
        ("+ a second pass", model, replace(default, vae_share=1, relatives_share=0)),
        ("+ the reference's letter counts", model, replace(default, relatives_share=0)),
        ("+ more weight for close relatives: the default", model, default),
        ("The default, with the identity for the warp", without("warp.speed"), replace(default, pull=0)),
        ("The default, with a VAE that ignores its latent", without("vae.decoder.4.weight"), default),
    ):
        yield name, place(variant, batch, settings).slots


def main(folder: Path) -> None:
    scores = defaultdict(list)
    for path in sequence_files(folder / "ref"):
        reference, truth = read_reference(folder / "guide" / path.name), read_alignment(path)
        with repeatable(0):
            for name, slots in variants(reference, truth.records):
                scores[name].append(score(alignment_of(truth.records, slots, reference.width), truth))
    print("| Model | SP | TC |\n| --- | --- | --- |")
    for name, families in scores.items():
        _, sp, tc = np.mean(families, axis=0)
        print(f"| {name} | {sp:.4f} | {tc:.4f} |")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
