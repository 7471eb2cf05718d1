"""How alike the sequences of a family are where they overlap, without aligning them."""

import math
from collections.abc import Sequence
from copy import copy
from functools import cached_property
from hashlib import blake2b
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from betaalign_plugin import _kernel
from betaalign_plugin.alphabet import NUCLEOTIDE, Codes
from betaalign_plugin.engines.substitution import DISTANCES, Ints, Substitution
from betaalign_plugin.parallel import Work

Table = NDArray[np.float32]
SAMPLE = 48  # sequences that stand for a large family
_FIRST_LOOK = 16  # of those, among which most others find a relative
_ALL_PAIRS = 256  # up to so many sequences are compared once and for all
_QUICK_CELLS, _LONGEST_SCORED = 2e9, 5000  # of local alignments
_CHANCE_BITS, _SIGNIFICANT_BITS = -6.7, 8  # beyond log2 of a pair's cells: the usual score, and one in 10,000's
_SKETCH_KMERS, _SKETCH_HITS = 40_000, 1e9
ROUGH_SKETCH = 2000  # k-mers, which do for finding relatives, though not for a tree
_CLOSE = 0.12  # substitutions per site; farther apart, k-mers give a worse tree
Band = tuple[int, int]  # as `_kernel.local_scores` takes it
_NO_BAND, _BAND_SAMPLE, _BANDED_RESIDUES = (2**31 - 1, 0), 12, 10_000
_BAND_ERROR = 0.02  # by which a band may lengthen the distances
_LEAST_LINKS = 0.02  # of the pairs between two clusters
STRONG = 3  # a strength that leaves no doubt


class Scoring(NamedTuple):
    """Of local alignments."""

    distance: float  # that the scores suit
    per_bit: int
    gap_open: int
    gap_extend: int


_PROTEINS, _BASES = Scoring(1.3, 3, 18, 2), Scoring(0.6, 3, 18, 2)  # with about BLOSUM62's gap costs
LENIENT = Scoring(2, 16, 100, 4)  # ranks nearly saturated nucleotides better, but tells nothing of significance


class Comparison(NamedTuple):
    """Queries by targets."""

    shared: Table  # a local alignment score or a count of k-mers, beyond chance
    distances: Table  # about the substitutions per site, over the shorter of the two
    strength: Table  # 1 or more if the likeness is no accident


class Similarity:
    """By Smith-Waterman scores; or by shared k-mers, where those are much quicker and say as much."""

    def __init__(
        self,
        sequences: Sequence[Codes],
        substitution: Substitution,
        work: Work,
        scoring: Scoring | None = None,
        kmers: int = _SKETCH_KMERS,
    ) -> None:
        self.sequences, self._substitution, self._threads = sequences, substitution, work.threads
        self.lengths = np.array([len(codes) for codes in sequences])
        self.states = len(substitution.frequencies)
        self._of_bases = substitution.alphabet.name == NUCLEOTIDE.name
        longest, usual, count = self.lengths.max(), np.sort(self.lengths)[len(sequences) // 2], len(sequences)
        self.by_kmers = usual > _LONGEST_SCORED or longest > (
            max(_LONGEST_SCORED, 3 * usual) if self._of_bases else 10 * _LONGEST_SCORED
        )
        self._scoring = scoring or (_BASES if self._of_bases else _PROTEINS)
        self._tables: tuple[Table, ...] = ()
        self._places = np.zeros(0, np.intp)  # in those
        self._kmers_of = _kmer_sampling(self.lengths, self._of_bases, kmers)
        if not (self.by_kmers or scoring) and max(count, 32) * min(count, _ALL_PAIRS) * usual**2 > _QUICK_CELLS:
            sample = self.shuffled(np.flatnonzero(self.lengths >= usual))[:SAMPLE]
            self.by_kmers = np.median(self.shared_kmers(sample, sample).distances) <= _CLOSE
        self._band = _NO_BAND
        if not self.by_kmers and count * usual >= _BANDED_RESIDUES:
            self._band = self._narrowest_band(int(usual))
        if count <= _ALL_PAIRS:
            self.remember(np.arange(count))

    def __call__(self, queries: Ints, targets: Ints) -> Comparison:
        if self.remembers(queries) and self.remembers(targets):
            return Comparison(*(table[self._places[queries, None], self._places[targets]] for table in self._tables))
        return self.shared_kmers(queries, targets) if self.by_kmers else self._scores(queries, targets)

    def remember(self, rows: Ints) -> None:
        """Compare these with each other once and for all."""
        if not self.remembers(rows):
            self._tables = self(rows, rows)
            self._places = np.full(len(self.sequences), -1)
            self._places[rows] = np.arange(len(rows))

    def remembers(self, rows: Ints) -> bool:
        return bool(self._tables and (rows < len(self._places)).all() and (self._places[rows] >= 0).all())

    def with_sequences(self, more: Sequence[Codes], work: Work) -> "Similarity":
        """For comparing further sequences in the same way."""
        longer = copy(self)
        longer.sequences, longer._threads = [*self.sequences, *more], work.threads
        longer.lengths = np.append(self.lengths, np.fromiter(map(len, more), np.intp))
        return longer

    def shuffled(self, rows: Ints) -> Ints:
        """An order by content is as good as random, and the same for any order of the input."""
        return rows[self._hashes[rows].argsort(kind="stable")]

    def groups(self, rows: Ints) -> Ints:
        """A label for each row, which those share that a chain of significant likenesses links. 0 is the commonest."""
        if self.remembers(rows) and (self(rows[:1], rows).strength >= 1).all():
            return np.zeros(len(rows), np.intp)
        labels, waiting = np.arange(len(rows)), self._hashes[rows].argsort(kind="stable")
        while len(waiting) > 1:
            sample, others = waiting[:SAMPLE], waiting[SAMPLE:]
            labels[sample] = sample[_linked(self(rows[sample], rows[sample]).strength).argmax(axis=1)]
            if not len(others):
                break
            strength = np.zeros((len(others), len(sample)), np.float32)
            strength[:, :_FIRST_LOOK] = self(rows[others], rows[sample[:_FIRST_LOOK]]).strength
            unsure = strength.max(axis=1) < STRONG
            strength[unsure, _FIRST_LOOK:] = self(rows[others[unsure]], rows[sample[_FIRST_LOOK:]]).strength
            found = strength.max(axis=1) >= 1
            labels[others[found]] = labels[sample[strength[found].argmax(axis=1)]]
            if found.mean() < 0.1:  # the rest are taken to stand alone, so that time does not grow with their square
                break
            waiting = others[~found]
        _, labels, counts = np.unique(labels, return_inverse=True, return_counts=True)
        return np.asarray(np.argsort(-counts, kind="stable").argsort()[labels])

    @cached_property
    def _hashes(self) -> NDArray[np.uint64]:
        return np.frombuffer(b"".join(blake2b(codes.data, digest_size=8).digest() for codes in self.sequences), "<u8")

    @cached_property
    def _matrix(self) -> NDArray[np.int16]:
        odds = self._substitution.odds[np.searchsorted(DISTANCES, self._scoring.distance)]
        return np.asarray(np.rint(self._scoring.per_bit * np.log2(odds)), np.int16)

    def _own_scores(self, rows: Ints) -> Table:
        if not len(rows):
            return np.zeros(0, np.float32)
        scores, lengths = self._matrix.diagonal()[np.concatenate(self._of(rows))], self.lengths[rows]
        return np.minimum(np.add.reduceat(scores, lengths.cumsum() - lengths, dtype=np.float32), _kernel.HIGHEST_SCORE)

    def _narrowest_band(self, usual: int) -> Band:
        """That loses next to nothing among a few full-length sequences."""
        least = int(0.8 * usual)
        sample = self.shuffled(np.flatnonzero(self.lengths >= least))[:_BAND_SAMPLE]
        if len(sample) < _BAND_SAMPLE:
            return _NO_BAND
        bands = [(least, 8 + usual // share) for share in (32, 8)]
        if self._scoring is LENIENT:  # all that it finds farther off is chance
            return bands[0]
        whole = self._in_band(sample, sample, _NO_BAND).distances
        for band in bands:
            if (self._in_band(sample, sample, band).distances - whole).mean() <= _BAND_ERROR * whole.mean():
                return band
        return _NO_BAND

    def _scores(self, queries: Ints, targets: Ints) -> Comparison:
        comparison = self._in_band(queries, targets, self._band)
        if self._band != _NO_BAND:  # one that seems to have no relative may only lie off the band
            lonely = (comparison.strength * (queries[:, None] != targets)).max(axis=1, initial=0) < 1
            for table, whole in zip(comparison, self._in_band(queries[lonely], targets, _NO_BAND), strict=True):
                table[lonely] = whole
                if np.array_equal(queries, targets):
                    table[:, lonely] = whole.T
        return comparison

    def _in_band(self, queries: Ints, targets: Ints, band: Band) -> Comparison:
        _, per_bit, gap_open, gap_extend = self._scoring
        both = self._of(queries), self._of(targets)
        scores = _kernel.local_scores(*both, self._matrix, (gap_open, gap_extend), band, self._threads)
        most = np.minimum.outer(self._own_scores(queries), self._own_scores(targets))
        scores = np.where(queries[:, None] == targets, most, scores)
        cells = np.add.outer(*(np.log2(self.lengths[rows], dtype=np.float32) for rows in (queries, targets)))
        chance = per_bit * np.maximum(cells + _CHANCE_BITS, 0) * (self._scoring is not LENIENT)
        shared = np.maximum(scores - chance, per_bit)
        # Scaled to match the pair HMM's distances in simulations.
        distances = np.log(np.maximum((most - chance) / shared, 1)) * (0.55 if self._of_bases else 1)
        return Comparison(shared, distances, scores / (per_bit * (cells + _SIGNIFICANT_BITS)))

    def index(self, targets: Ints) -> _kernel.SharedKmers:
        _, k, step = self._kmers_of
        return _kernel.SharedKmers(self._of(targets), self.states, k, step, self._threads)

    def nearest(self, index: _kernel.SharedKmers, queries: Ints, own: Ints, count: int) -> tuple[Ints, Comparison]:
        """By k-mers, the places of each query's closest targets but its own, and the comparison with those."""
        places, counts, sizes = index.nearest(self._of(queries), own, count, self._threads)
        return places.astype(np.intp), self._by_counts(counts, sizes[:, None], index.sizes[places])

    def shared_kmers(self, queries: Ints, targets: Ints) -> Comparison:
        index = self.index(targets)
        counts, sizes = index.counts(self._of(queries), self._threads)
        return self._by_counts(counts, sizes[:, None], index.sizes)

    def _by_counts(self, counts: Table, mine: Table, yours: Table) -> Comparison:
        variety, k, step = self._kmers_of
        chance = mine * yours * (step / variety**k)
        shared = np.maximum(counts - chance, 0.5)
        distances = np.log(np.maximum((np.minimum(mine, yours) - chance) / shared, 1)) / k
        # Chance matches come in runs, and a biased composition gives more of them.
        return Comparison(shared, distances, counts / (2 * chance + 6 * np.sqrt(chance) + k / step + 2))

    def _of(self, rows: Ints) -> list[Codes]:
        return [self.sequences[row] for row in rows.tolist()]


def _linked(strength: Table) -> NDArray[np.bool_]:
    """Which sequences a chain of likenesses links. Between two large clusters, a few weak ones are there by chance."""

    def closure(links: NDArray[np.bool_]) -> NDArray[np.bool_]:
        links |= np.eye(len(links), dtype=bool)
        for _ in range(len(links).bit_length()):
            links = links @ links
        return links

    clustered = closure(strength >= STRONG)
    means = clustered / clustered.sum(axis=1, keepdims=True)
    return closure(clustered | (means @ (strength >= 1) @ means.T >= _LEAST_LINKS))


def _kmer_sampling(lengths: Ints, of_bases: bool, kmers: int) -> tuple[float, int, int]:
    """The effective size of the alphabet, the length of a k-mer, and of how many one is kept."""
    variety, longest = (3.7 if of_bases else 14), int(lengths.max())
    k = min(math.ceil(math.log(50 * longest, variety)), 31 if of_bases else 12)
    step = max(longest / kmers, min(lengths.sum() * _ALL_PAIRS / _SKETCH_HITS, longest / 1000))
    return variety, k, 1 + int(step)


def medoids(distances: Table, count: int, merits: NDArray[np.floating]) -> Ints:
    """Greedily, those that bring the others nearest to one that is chosen. Each one's gain is scaled by its merit."""
    nearest, merits, chosen = np.full(len(distances), distances.max()), merits.copy(), []
    for _ in range(min(count, len(distances))):
        best = int(((np.maximum(nearest - distances, 0).sum(axis=1) + 1e-6) * merits).argmax())
        chosen.append(best)
        nearest, merits[best] = np.minimum(nearest, distances[best]), -1
    return np.array(chosen)
