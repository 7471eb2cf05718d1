"""Drop the columns that are likely to be wrong, and hide such residues."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from betaalign_plugin.alignment import AlignedRows, View, as_bytes
from betaalign_plugin.alignment.confidence import ColumnScores, ResidueScores
from betaalign_plugin.alignment.markup import Markup
from betaalign_plugin.alignment.reference import DASH, Letters, is_lower
from betaalign_plugin.alphabet import NUCLEOTIDE, Alphabet
from betaalign_plugin.errors import InputError, Warn, record_label, some
from betaalign_plugin.immutable import immutable

Kept = NDArray[np.bool_]  # per column
DECIMALS = 4  # that the tables show; thresholds go by those, so that the two agree


def confident_columns(alignment: AlignedRows, least: float, warn: Warn, codons: bool = False) -> Kept:
    """Those in which at least this share of the pairs is expected to be right."""
    scores = alignment.scores
    assert scores is not None
    pairs = np.nan_to_num(scores.pairs.round(DECIMALS), nan=-1)
    kept: Kept = (pairs.reshape(-1, 3).min(axis=1).repeat(3) if codons else pairs) >= least
    if not kept.any():
        best = f"the highest is {pairs.max():.4f}" if pairs.max() >= 0 else "none has two residues"
        raise InputError(f"no column has a confidence of {least:g} or more in its pairs; {best}")
    rows = enumerate(zip(alignment.headers(), alignment.rows(), Masked(alignment, kept).rows(), strict=True))
    if emptied := [
        record_label(at, header) for at, (header, row, rest) in rows if row.strip("-") and not rest.strip("-")
    ]:
        warn(f"only gaps are left of {some(emptied)}")
    return kept


@immutable
class Masked(View):
    """Some of an alignment's columns."""

    kept: Kept

    @cached_property
    def originals(self) -> NDArray[np.intp]:
        return np.flatnonzero(self.kept)

    @cached_property
    def _places(self) -> NDArray[np.intp]:
        return np.where(self.kept, self.kept.cumsum() - 1, -1)

    @property
    def width(self) -> int:
        return len(self.originals)

    @property
    def markup(self) -> Sequence[Markup]:
        return [line.moved(self._places, self.width) for line in self.whole.markup]

    @property
    def confidence(self) -> NDArray[np.float64] | None:
        return None if self.whole.confidence is None else self.whole.confidence[self.kept]

    @property
    def scores(self) -> ColumnScores | None:
        return (scores := self.whole.scores) and ColumnScores(*(values[self.kept] for values in scores))

    def rows(self, start: int = 0, stop: int | None = None) -> Iterator[str]:
        columns = self.originals[start:stop]
        within = columns - columns[0]
        return (as_bytes(row)[within].tobytes().decode() for row in self.whole.rows(columns[0], columns[-1] + 1))

    def residue_scores(self) -> Iterator[ResidueScores | None]:
        for scores in self.whole.residue_scores():
            if scores:
                kept = self.kept[scores.columns]
                scores = ResidueScores(
                    scores.positions[kept], self._places[scores.columns[kept]], scores.confidence[kept]
                )
            yield scores


@immutable
class WithoutDoubtfulResidues(View):
    """Those under a confidence become unknown residues, in their own case. A codon becomes NNN as a whole. So does
    any that lacks a base or is a stop, in a reference's rows too, since codeml and HyPhy take neither.
    """

    least: float
    alphabet: Alphabet
    translate: Callable[[Letters], Letters] | None  # for codons

    def rows(self, start: int = 0, stop: int | None = None) -> Iterator[str]:
        small, capital = b"nN" if self.alphabet is NUCLEOTIDE else b"xX"
        for row, scores in zip(self.whole.rows(), self.whole.residue_scores(), strict=True):
            residues, hidden = as_bytes(row).copy(), np.zeros(len(row), bool)
            if scores:
                hidden[scores.columns] = scores.confidence.astype(float).round(DECIMALS) < self.least
            if self.translate:
                is_broken = (residues == DASH).reshape(-1, 3).sum(axis=1) % 3 > 0
                hidden = is_broken | (self.translate(residues) == ord("*")) | hidden.reshape(-1, 3).any(axis=1)
            units = residues.reshape(len(hidden), -1)
            units[hidden] = np.where(is_lower(units[hidden]).any(axis=1, keepdims=True), small, capital)
            yield residues[start:stop].tobytes().decode()
