"""A gene with a phase for each base, which is its position in its codon, and how far that reading can be trusted."""

from dataclasses import replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from betaalign_plugin import _kernel
from betaalign_plugin.alphabet import NUCLEOTIDE, Codes
from betaalign_plugin.immutable import immutable

Phases = NDArray[np.uint8]  # from 0 to 2
Flags = NDArray[np.bool_]
UNKNOWN = 4  # any base but A, C, G and T
# The weight of a gene's vote: a reference; whole codons without an inner stop; a frame without one; any other.
TRUSTED, WHOLE, OPEN, STOPPED = 2, 1, 0.3, 0.2
_ATG = NUCLEOTIDE.encode("ATG").tobytes()
_SHIFT, _WHOLE_END = 2.6, 0.3  # in a reading by stops alone, each is worth so many
_AROUND_FAULT = 60  # bases whose frame a stop or a frameshift leaves in doubt


def in_frame(length: int, frame: int = 0) -> Phases:
    """With a codon that starts at base `frame`."""
    return (np.arange(-frame, length - frame, dtype=np.int32) % 3).astype(np.uint8)


def places_of(phases: Phases) -> NDArray[np.int32]:
    """For each base, three times the number of its codon, plus its phase."""
    places = phases.astype(np.int32)
    places[1:] += 3 * np.cumsum(phases[1:] <= phases[:-1], dtype=np.int32)
    return places


def jumps_of(phases: Phases) -> NDArray[np.intp]:
    """The bases whose phase does not follow from the one before."""
    return np.flatnonzero((phases[:-1] + 1) % 3 != phases[1:]) + 1


def window_sums(counts: Flags | NDArray[np.intp], before: int, after: int) -> NDArray[np.intp]:
    """For each place, the sum from so many places before it to so many after."""
    sums = np.concatenate([np.zeros(before + 1, bool), counts, np.zeros(after, bool)]).cumsum()
    return np.asarray(sums[before + after + 1 :] - sums[: len(counts)])


@immutable
class Reading:
    bases: Codes
    stops: Flags  # for each base that has two after it, whether the three spell a stop
    phases: Phases
    weight: float
    doubted: Flags  # the bases on which it has no vote

    @classmethod
    def alone(cls, bases: Codes, stop_codons: Flags, is_trusted: bool) -> Self:
        """In the frame with the best signs. `stop_codons` has an axis for each base of a codon."""
        stops = stop_codons[bases[:-2], bases[1:-1], bases[2:]]
        reading = cls(bases, stops, in_frame(len(bases)), TRUSTED, np.zeros(len(bases), bool))
        return reading if is_trusted else reading.in_frame(int(reading.signs_by_turn().argmax()))

    def signs(self, whole_end: float = _WHOLE_END) -> NDArray[np.float64]:
        """Bases by phases: -1 for an inner stop, 1 for ATG at the start or a stop at the end, less for whole ends."""
        signs = np.zeros((len(self.bases), 3))
        signs[:-3, 0] -= self.stops[:-1]
        whole = whole_end * (len(self.bases) % 3 == 0)
        signs[0, 0] += whole + (self.bases[:3].tobytes() == _ATG)
        signs[-1, 2] += whole + self.stops[-1:].any()
        return signs

    def signs_by_turn(self, whole_end: float = _WHOLE_END) -> NDArray[np.float64]:
        """Their sum, if 0, 1 or 2 were taken from every phase."""
        signs = self.signs(whole_end)
        bases, phases = signs.nonzero()
        return np.bincount((self.phases[bases] - phases) % 3, signs[bases, phases], 3).astype(float)

    def inner_stops(self, frame: int) -> int:
        return int(np.count_nonzero(self.stops[frame:-1:3]))

    def in_frame(self, frame: int) -> Self:
        length = len(self.bases)
        weight = STOPPED if self.inner_stops(frame) else OPEN if frame or length % 3 else WHOLE
        return replace(self, phases=in_frame(length, frame), weight=weight, doubted=np.full(length, weight == STOPPED))

    def around_stops(self) -> Self:
        """With frameshifts where stops abound, for want of better. It has no say near those, or near other stops."""
        if self.weight > STOPPED:
            return self
        phases = _kernel.best_phases(self.signs(), _SHIFT)
        faults = np.zeros(len(phases), bool)
        faults[jumps_of(phases)] = True
        faults[:-3] |= self.stops[:-1] & (phases[:-3] == 0)
        return replace(self, phases=phases, doubted=window_sums(faults, _AROUND_FAULT, _AROUND_FAULT) > 0)

    @property
    def has_final_stop(self) -> bool:
        return bool(self.stops[-1:].any() and self.phases[-1] == 2)

    @cached_property
    def codons(self) -> Codes:
        """The bases of whole codons, as a relative sees them."""
        places = places_of(self.phases)
        padded = np.full(places[-1] // 3 * 3 + 3, UNKNOWN, np.uint8)
        padded[places] = np.where(self.doubted, UNKNOWN, self.bases)
        return padded[:-3] if self.has_final_stop and len(padded) > 3 else padded
