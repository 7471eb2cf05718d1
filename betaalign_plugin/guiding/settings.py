"""The numbers that are not fitted to a family. They were tuned on families split from the training alignments."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Settings:
    passes: int = 2  # each finds the latent and the relatives from the last path, and the first from the warp
    # Residues
    distance: float = 2.4  # how far a column's residues are evolved to make pseudocounts
    pseudocount: float = 500.0
    vae_share: float = 0.3
    relatives_share: float = 0.6
    focus: float = 30.0  # how fast a row's weight grows with its identity to the new sequence
    power: float = 1.4  # sharpens the odds after the first pass
    # Gaps
    gap_pseudocount: float = 2.0
    opening: float = 0.015
    staying: float = 0.62
    vae_gaps: float = 0.8  # how far the VAE's chance of a gap raises that of opening one
    inserting: float = 0.025
    extension: float = 0.7
    loops: float = 0.2  # how much likelier gaps and insertions are near the reference's own
    flank: float = 0.007
    fragment: float = 0.25
    # The warp
    pull: float = 0.1
    spread: float = 2.0  # in units of the warp's error on the reference


SETTINGS = {
    "protein": Settings(),
    "nucleotide": Settings(pseudocount=10, vae_share=0.8, relatives_share=0.3, power=1, staying=0.5, spread=3),
}
