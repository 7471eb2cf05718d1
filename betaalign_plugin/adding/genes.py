"""Add genes to an alignment of codons, by way of their translations."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from betaalign_plugin.adding.chunks import Chunk
from betaalign_plugin.adding.placement import Adder
from betaalign_plugin.adding.stream import Placing
from betaalign_plugin.alignment import Layout, Record, as_bytes
from betaalign_plugin.alignment.blocks import Block, Slots
from betaalign_plugin.alignment.reference import DASH, Letters, Reference
from betaalign_plugin.alphabet import NUCLEOTIDE, PROTEIN
from betaalign_plugin.engines.segments import Segmenter
from betaalign_plugin.parallel import Work
from betaalign_plugin.prepare.codon_alignments import as_proteins, columns_of_bases
from betaalign_plugin.prepare.codons import Genes, GeneticCode

_TRUSTED = 16  # rows of the reference, which tell the frames
_STOP = ord("*")


class GeneAdder(Placing):
    """Its blocks have three letters for each codon, with gaps for the bases that one lacks."""

    def __init__(
        self, reference: Reference, code: GeneticCode, first: Sequence[str], segmenter: Segmenter, work: Work
    ) -> None:
        self.reference, self.alphabet, self._code = reference, NUCLEOTIDE, code
        proteins = as_proteins(reference, NUCLEOTIDE, code)
        rows = range(0, len(proteins.headers), 1 + len(proteins.headers) // _TRUSTED)
        codons = (reference.letters[row].reshape(-1, 3) for row in rows)
        self._trusted = [Record("", own[(own != DASH).all(axis=1)].tobytes().decode()) for own in codons]
        self._adder = Adder(proteins, PROTEIN, self._translated(self._read(first)[0]), segmenter, work)
        self.given, self.route = self._adder.given.repeat(3), self._adder.route
        self.align_insertions: Callable[[list[str]], Layout] | None = self._align
        last = proteins.letters[:, -1]
        has_stops = 2 * (last == _STOP).sum() > (last != DASH).sum()
        self._stop_slot = 2 * np.flatnonzero(self._adder.given)[-1] + 1 if has_stops else 0

    def place(self, chunk: Chunk, draws: int, work: Work) -> Block:
        genes, faults = self._read(chunk.sequences)
        block = self._adder.place(chunk._replace(sequences=self._translated(genes)), draws, work)
        slots, ends = block.slots.copy(), block.lengths.cumsum()[block.lengths > 1] - 1
        stops = ends[block.letters[ends] == _STOP]
        slots[:, stops] = np.where(slots[:, stops - 1] < self._stop_slot, self._stop_slot, slots[:, stops])
        gaps, right = block.doubts
        return replace(
            block,
            lengths=3 * block.lengths,
            letters=np.concatenate(genes),
            slots=_of_bases(slots),
            certainty=block.certainty.repeat(3),
            doubts=(_of_bases(gaps), right.repeat(3)),
            faults=faults,
        )

    def _read(self, sequences: Sequence[str]) -> tuple[list[Letters], list[str]]:
        count = len(self._trusted)
        genes = Genes.read([*self._trusted, *(Record("", letters) for letters in sequences)], self._code, count)
        padded = []
        for letters, places in zip(sequences, genes.places[count:], strict=True):
            padded.append(np.full(3 * (places[-1] // 3 + 1) if letters else 0, DASH, np.uint8))
            padded[-1][places] = as_bytes(letters)
        return padded, genes.faults_texts()[count:]

    def _translated(self, genes: Sequence[Letters]) -> list[str]:
        return [self._code.translated(bases).tobytes().decode() if len(bases) else "" for bases in genes]

    def _align(self, insertions: list[str]) -> Layout:
        assert self._adder.align_insertions
        layout = self._adder.align_insertions(self._translated(list(map(as_bytes, insertions))))
        return Layout([columns_of_bases(own) for own in layout.columns], 3 * layout.width)


def _of_bases(slots: Slots) -> Slots:
    spread: Slots = 3 * slots[..., None] + (slots[..., None] & 1) * np.array([-2, 0, 2], np.int32)
    return spread.reshape(*slots.shape[:-1], 3 * slots.shape[-1])
