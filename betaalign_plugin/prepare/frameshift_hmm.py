"""What one relative has to say on the phases of a gene, by a pair HMM with frameshifts."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from betaalign_plugin import _kernel
from betaalign_plugin.alphabet import Codes
from betaalign_plugin.immutable import immutable
from betaalign_plugin.prepare.codon_odds import CodonOdds, Floats
from betaalign_plugin.prepare.readings import STOPPED, UNKNOWN, WHOLE, Reading, in_frame, window_sums

_MOVES = {"frameshift": 2**-9, "gap_open": 0.01, "gap_extend": 0.6, "overhang": 2**-7}
_STOP, _STOP_IN_FLANK = 2**-6, 2**-3
_PARTIAL_END, _PARTIAL_END_OF_WHOLE = 2**-2, 2**-7
_NARROW_BEAM, _WIDE_BEAM = 18, 120  # nats
_LEAST_COVER = 0.85  # of the shorter gene
_PERIODS, _REPEAT_WINDOW, _REPEAT_IDENTITY = (3, 6, 9), 24, 0.56


class Vote(NamedTuple):
    homology: float  # log odds
    aligned: Floats  # bases by phases: posteriors inside the alignment
    flanks: Floats  # and beyond it
    pairs: Floats  # expected counts, codons by the voter's codons

    @property
    def covered(self) -> Floats:
        return np.asarray(self.aligned.sum(axis=1, keepdims=True))


@immutable
class FrameshiftHmm:
    gene: Reading
    odds: CodonOdds

    def glance(self, voter: Reading) -> Vote:
        """In a narrow beam, unless that loses its way at a long gap in a gene that may well have a frameshift."""
        vote = self._align(voter, self.odds.usual, _NARROW_BEAM)
        if self.gene.weight >= WHOLE:
            return vote
        is_lost = vote.aligned.sum() < _LEAST_COVER * min(len(self._bases), len(voter.codons))
        return self._align(voter, self.odds.usual, _WIDE_BEAM) if is_lost and vote.homology > _NARROW_BEAM else vote

    def vote(self, voter: Reading) -> Vote:
        """With the odds that suit the pair."""
        pairs = self._align(voter, self.odds.usual, _NARROW_BEAM).pairs
        return self._align(voter, self.odds.fitted(pairs), _WIDE_BEAM)

    def _align(self, voter: Reading, odds: Floats, beam: float) -> Vote:
        cursors = self._cursors
        total, *counts = _kernel.phase_posteriors(self._bases, cursors, voter.codons, odds, _MOVES | {"beam": beam})
        return Vote(total - (cursors[0] + cursors[1]).max(), *counts)

    @cached_property
    def _bases(self) -> Codes:
        """A run of like codons matches other such runs out of frame, so it is no ground to doubt an open frame."""
        bases = self.gene.bases
        if self.gene.weight == STOPPED:
            return bases
        matches = np.zeros(len(bases), np.intp)
        for period in _PERIODS:
            matches[:-period] += bases[period:] == bases[:-period]
        repeats = window_sums(matches, 0, _REPEAT_WINDOW - 1) >= _REPEAT_IDENTITY * _REPEAT_WINDOW * len(_PERIODS)
        return np.where(window_sums(repeats, _REPEAT_WINDOW + _PERIODS[0], 0) > 0, np.uint8(UNKNOWN), bases)

    @cached_property
    def _cursors(self) -> Floats:
        """At each: the log weights of an alignment's start and of its end, and the weight of the codon before."""
        length = len(self.gene.bases)
        stops = np.zeros((length // 3 + 1, 3))  # the inner ones, by the cursor at which they end
        stops.flat[3:length] = self.gene.stops[:-1]
        costs = np.log(_STOP_IN_FLANK) * stops.cumsum(axis=0)
        before, after = costs.ravel()[: length + 1], (costs[-1] - costs).ravel()[: length + 1]
        partial = np.log(_PARTIAL_END if self.gene.weight < WHOLE else _PARTIAL_END_OF_WHOLE)
        overhang = np.log(_MOVES["overhang"])
        flank = overhang * (np.arange(length + 1) > 2) + partial * (in_frame(length + 1) > 0)
        starts, ends = flank + before, flank[::-1] + after
        if self.gene.stops[-1:].any():  # a final stop is no overhang, and speaks for its frame
            ends[-4] -= overhang
            ends[length % 3 :: 3] -= np.log(_STOP_IN_FLANK)
        return np.array([starts, ends, _STOP ** stops.ravel()[: length + 1]])
