"""Add sequences to a reference alignment with a VAE and a warp, which are fitted to it once."""

from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager

import numpy as np

from betaalign_plugin.adding.chunks import Chunk, alphabet_of, chunks_of
from betaalign_plugin.adding.stream import Placing, extended_by
from betaalign_plugin.alignment import as_bytes
from betaalign_plugin.alignment.blocks import Block
from betaalign_plugin.alignment.extended import Extended
from betaalign_plugin.alignment.reference import Reference
from betaalign_plugin.alphabet import Alphabet
from betaalign_plugin.errors import require_extra
from betaalign_plugin.formats.letters import Row
from betaalign_plugin.formats.reading import stream_rows
from betaalign_plugin.guiding.batch import Batch
from betaalign_plugin.guiding.guide_model import GuideModel
from betaalign_plugin.guiding.placement import place
from betaalign_plugin.guiding.settings import SETTINGS
from betaalign_plugin.guiding.sizes import chunk_size
from betaalign_plugin.parallel import Work

__all__ = ["Guide", "checked_chunks", "extend", "fit_guide", "stream_rows"]
RELATED_BITS = 10


class Guide(Placing):
    def __init__(self, model: GuideModel, seed: int) -> None:
        self.reference, self.alphabet, self._model, self._seed = model.reference, model.alphabet, model, seed
        self.given, self.align_insertions = np.ones(model.reference.width, bool), None
        self.route = "guide"

    def place(self, chunk: Chunk, draws: int, work: Work) -> Block:
        batch = Batch.of(chunk.sequences, self.alphabet)
        found = place(self._model, batch, SETTINGS[self.alphabet.name], draws, self._seed << 32 | chunk.first)
        slots, residues = np.vstack([found.slots, found.samples]), as_bytes("".join(chunk.sequences))
        related, doubts = found.bits >= RELATED_BITS, (found.slots[:0], found.certainty[:0])
        return Block(chunk.headers, batch.lengths, residues, slots, found.certainty, found.bits, related, doubts)


def fit_guide(reference: Reference, alphabet: Alphabet | None = None, seed: int = 0) -> GuideModel:
    require_extra("train", "torch")
    from betaalign_plugin.training.guide.fitting import fit

    return fit(reference, alphabet or alphabet_of(reference), seed)


def checked_chunks(
    rows: Iterable[Row], reference: Reference, alphabet: Alphabet, guess: bool = True
) -> Iterator[Chunk]:
    return chunks_of(rows, chunk_size(reference), alphabet, guess)


def extend(
    model: GuideModel,
    chunks: Iterable[Chunk],
    *,
    keep_length: bool = False,
    draws: int = 0,
    seed: int = 0,
    threads: int = 1,
) -> AbstractContextManager[Extended]:
    return extended_by(Guide(model, seed), chunks, keep_length=keep_length, draws=draws, threads=threads)
