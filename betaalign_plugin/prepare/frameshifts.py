"""Find the frameshifts that neither a record's length nor a stop gives away, such as two that cancel."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from betaalign_plugin.prepare.codons import Codons, Genes, GeneticCode, codons_of
from betaalign_plugin.prepare.direction import panel_of

_WORD = 4  # codons
_HITS, _REACH = 4, 20  # so many words of other records within so many codons are no accident


def shifted_stretches(genes: Genes) -> Iterator[tuple[int, int]]:
    """Each record that has, in another frame, what its relatives have in frame; and the position of that, from 1."""
    panel = panel_of([codons.view(np.uint8) for codons in genes.codons])
    in_frame = [_words(genes.codons[row], genes.code)[0] for row in panel]
    words, counts = np.unique(np.concatenate(in_frame), return_counts=True)
    usual = np.append(words[counts >= min(2, len(panel) - 1)], np.iinfo(np.int64).max)
    for row, record in enumerate(genes.records):
        starts = []
        for offset in (1, 2):
            words, places = _words(codons_of(record.letters[offset:]), genes.code)
            if (hits := usual[usual.searchsorted(words)] == words).sum() < _HITS:
                continue
            places = np.sort(places[hits & ~np.isin(words, _words(genes.codons[row], genes.code)[0])])
            dense = np.flatnonzero(places[_HITS - 1 :] - places[: 1 - _HITS] <= _REACH)
            starts += (3 * places[dense[:1]] + offset + 1).tolist()
        if starts:
            yield row, min(starts)


def _words(codons: Codons, code: GeneticCode) -> tuple[NDArray[np.int64], NDArray[np.intp]]:
    """The distinct words of known codons, so that a repeat counts once, and where each first starts."""
    numbers = np.where(code.letters[codons] == ord("X"), np.nan, codons)
    words = np.correlate(np.append(numbers, [np.nan] * _WORD), float(len(code.letters)) ** np.arange(_WORD))
    places = np.flatnonzero(words >= 0)
    distinct, firsts = np.unique(words[places].astype(np.int64), return_index=True)
    return distinct, places[firsts]
