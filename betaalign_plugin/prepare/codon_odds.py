"""The odds that two codons are homologous, for a few kinds of relative. A base is 0 to 3, or 4 if it is unknown."""

from functools import cached_property
from itertools import product

import numpy as np
from numpy.typing import NDArray

from betaalign_plugin.immutable import immutable

Floats = NDArray[np.float64]
_TRANSITION = 2.5  # its rate, against a transversion's
_CHEMISTRY = 0.4  # the log of a replacement's rate rises by this much for each point of BLOSUM62
# Conserved genes differ at their synonymous sites long before their amino acids do.
_OMEGAS = (0.04, 0.35)
_DISTANCES = (0.015, 0.05, 0.12, 0.28, 0.6, 1.3, 3, 8, 20)  # in neutral substitutions per base
_USUAL = ((0.35, 0.28), (0.35, 1.3), (0.04, 20))  # omegas and distances
_SITES = {0.25: 0.55, 1: 0.3, 3.5: 0.15}  # a multiple of omega, and its share of the sites
_UNRELATED = 0.005  # the share of codons that face each other by chance


@immutable
class CodonOdds:
    meanings: str  # of AAA, AAC, AAG and so on
    gc_share: float

    @cached_property
    def usual(self) -> Floats:
        """For a relative of which nothing is known yet."""
        tables = dict(zip(product(_OMEGAS, _DISTANCES), self._tables, strict=True))
        return np.asarray(np.mean([tables[kind] for kind in _USUAL], axis=0))

    def fitted(self, pairs: Floats) -> Floats:
        """The table that best explains these counts of pairs."""
        return np.asarray(self._tables[(self._logs @ pairs.ravel()).argmax()])

    @cached_property
    def _logs(self) -> Floats:
        return np.log(self._tables).reshape(len(self._tables), -1)

    @cached_property
    def _tables(self) -> Floats:
        """By the model of Goldman and Yang (1994). Chance is the bases' composition, which favours no frame."""
        bases = np.array([1 - self.gc_share, self.gc_share, self.gc_share, 1 - self.gc_share]) / 2
        shares = np.vstack([np.eye(4), bases])
        shares, root = np.kron(np.kron(shares, shares), shares), np.sqrt(np.kron(np.kron(bases, bases), bases))
        tables = np.full((len(_OMEGAS), len(_DISTANCES), 64, 64), _UNRELATED)
        for (kind, omega), (factor, share) in product(enumerate(_OMEGAS), _SITES.items()):
            flow = self._exchange(omega * factor) * np.outer(root, root) * 64 / (2 + _TRANSITION)
            rates, vectors = np.linalg.eigh(flow - np.diag(flow @ root / root))
            vectors /= root[:, None]
            tables[kind] += share * (vectors * np.exp(np.outer(_DISTANCES, rates))[:, None]) @ vectors.T
        return np.asarray(shares @ tables.reshape(-1, 64, 64) @ shares.T)

    def _exchange(self, omega: float) -> Floats:
        codons = np.arange(64)[:, None] >> np.array([4, 2, 0]) & 3
        changes = codons[:, None] ^ codons  # 2 for a transition
        mutations = ((changes > 0).sum(axis=2) == 1) * _TRANSITION ** (changes == 2).sum(axis=2)
        meanings = np.array(list(self.meanings))
        return np.asarray(mutations * np.where(meanings[:, None] == meanings, 1, omega * self._chemistry))

    @cached_property
    def _chemistry(self) -> Floats:
        from Bio.Align import substitution_matrices

        blosum = substitution_matrices.load("BLOSUM62")
        rows = [blosum.alphabet.index(meaning) for meaning in self.meanings]
        return np.asarray(np.exp(_CHEMISTRY * np.array(blosum)[np.ix_(rows, rows)]))
