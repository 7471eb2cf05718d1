"""Find the new sequences that run against the reference, and turn them if that is asked for."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from betaalign_plugin.adding.chunks import Chunk
from betaalign_plugin.adding.stream import Placing
from betaalign_plugin.alignment.blocks import Block
from betaalign_plugin.alignment.reference import Reference
from betaalign_plugin.alphabet import NUCLEOTIDE
from betaalign_plugin.engines.model import load_model
from betaalign_plugin.engines.similarity import ROUGH_SKETCH, Similarity
from betaalign_plugin.engines.substitution import Substitution
from betaalign_plugin.parallel import Work
from betaalign_plugin.prepare.direction import reverse_complement

_WITNESSES = 16  # rows of the reference
_CLEARLY = 1.2  # times the likeness of the other strand
_SURE_BITS = 0.5  # per base; an inverted repeat gives the wrong strand some too


@cache
def _substitution() -> Substitution:
    return load_model(NUCLEOTIDE.name).substitution


class Stranded(Placing):
    """Wraps the engine that is made from the first sequences, once those are turned."""

    def __init__(
        self,
        reference: Reference,
        first: Sequence[str],
        engine: Callable[[Sequence[str]], Placing],
        turns: bool,
        work: Work,
    ) -> None:
        rows = sorted({record.letters.upper() for record in reference.records} - {""})
        self._witnesses = [NUCLEOTIDE.encode(letters) for letters in rows[:: 1 + len(rows) // _WITNESSES]]
        self._substitution, self.turns = _substitution(), turns
        self._engine = inner = engine(_turned(first, self._against(first, range(len(first)), work)) if turns else first)
        self.reference, self.alphabet, self.route = reference, NUCLEOTIDE, inner.route
        self.given, self.align_insertions = inner.given, inner.align_insertions

    def place(self, chunk: Chunk, draws: int, work: Work) -> Block:
        against = self._against(chunk.sequences, range(len(chunk.sequences)), work) if self.turns else []
        block = self._engine.place(chunk._replace(sequences=_turned(chunk.sequences, against)), draws, work)
        if not self.turns:
            doubtful = ~block.related | (block.bits < _SURE_BITS * block.lengths)
            against = self._against(chunk.sequences, np.flatnonzero(doubtful).tolist(), work)
        return replace(block, against=against)

    def _against(self, sequences: Sequence[str], among: Sequence[int], work: Work) -> list[int]:
        if not (among := [row for row in among if sequences[row]]):
            return []
        forward, count = [sequences[row] for row in among], len(self._witnesses)
        both = list(map(NUCLEOTIDE.encode, [*forward, *map(reverse_complement, forward)]))
        similarity = Similarity(self._witnesses, self._substitution, work, kmers=5 * ROUGH_SKETCH)
        strength = similarity.with_sequences(both, work)(count + np.arange(len(both)), np.arange(count)).strength
        as_given, turned = strength.max(axis=1).reshape(2, -1)
        return [among[number] for number in np.flatnonzero((turned >= 1) & (turned > _CLEARLY * as_given))]


def _turned(sequences: Sequence[str], against: Sequence[int]) -> list[str]:
    turned = list(sequences)
    for row in against:
        turned[row] = reverse_complement(turned[row])
    return turned
