"""Some of the user's families, and their alignment by the model to be adapted."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from betaalign_plugin.alphabet import Alphabet, Codes
from betaalign_plugin.engines.decoder.search import Decoder
from betaalign_plugin.engines.model import Model
from betaalign_plugin.engines.parameters import DECODER_ROWS
from betaalign_plugin.engines.routes import Job
from betaalign_plugin.engines.segments import Segmenter
from betaalign_plugin.errors import InputError, located
from betaalign_plugin.formats import infer_alphabet, read_records, sequence_files
from betaalign_plugin.parallel import Work
from betaalign_plugin.prepare.intake import LIMITS
from betaalign_plugin.training.data import Truth

_MOST_RESIDUES = 300_000
_LONGEST = 2000  # residues of a row
_SAMPLES = 16


class Sample:
    """Random files of a folder, with at most as many rows of each as are decoded at once."""

    def __init__(self, folder: Path, seed: int) -> None:
        self.folder = folder
        self.families: list[list[Codes]] = []
        rng, paths, residues = np.random.default_rng(seed), sequence_files(folder), 0
        examples: dict[Alphabet, Path] = {}
        for path in (paths[place] for place in rng.permutation(len(paths))):
            records = read_records(path, LIMITS)
            with located(path):
                self.alphabet = infer_alphabet(records)
            examples.setdefault(self.alphabet, path)
            if len(examples) > 1:
                raise InputError(" and ".join(f"{source} is {kind.name}" for kind, source in examples.items()))
            rows = sorted({self.alphabet.encode(record.letters[:_LONGEST]).tobytes() for record in records} - {b""})
            if len(rows) > 1:
                chosen = [np.frombuffer(rows[row], np.uint8) for row in rng.permutation(len(rows))[:DECODER_ROWS]]
                self.families.append(chosen)
                if (residues := residues + sum(map(len, chosen))) > _MOST_RESIDUES:
                    break
        if not self.families:
            raise InputError(f"{folder}: no file holds two different sequences; each file must be one family")


def aligned(model: Model, family: Sequence[Codes]) -> tuple[Truth, bool]:
    """The model's alignment up to the end of the first row that was cut short, and whether its encoder made it."""
    job = Job(family, Segmenter(Decoder([model], _SAMPLES)), Work())
    backbone = job.align_backbone(job.backbone_tree())
    decoded = job.complete(backbone)
    ends = [columns[-1] + 1 for columns in decoded.layout.columns if len(columns) >= _LONGEST]
    present = decoded.layout.present()[:, : min(ends, default=None)]
    sequences = [codes[:length] for codes, length in zip(family, present.sum(axis=1), strict=True)]
    return Truth(sequences, present), backbone.by_embeddings
