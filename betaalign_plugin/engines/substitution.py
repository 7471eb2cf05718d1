"""A reversible substitution model, tabulated on a grid of evolutionary distances."""

from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from betaalign_plugin.alphabet import Alphabet, Profile
from betaalign_plugin.immutable import immutable

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]

DISTANCES = np.geomspace(0.005, 3.5, 36)  # in substitutions per site
GAMMA_SHAPE = 1.5  # of the rates across sites


@immutable
class Substitution:
    alphabet: Alphabet
    frequencies: Floats
    exchange: Floats  # symmetric; the diagonal is ignored

    @cached_property
    def spectrum(self) -> tuple[Floats, Floats]:
        """Decay rates r and vectors V, so that two states at distance t occur together as V exp(-rt) V'."""
        root = np.sqrt(self.frequencies)
        flow = self.exchange * np.outer(root, root)
        np.fill_diagonal(flow, 0)
        leaving = flow @ root / root
        rates, vectors = np.linalg.eigh((np.diag(leaving) - flow) / (leaving @ self.frequencies))
        return np.maximum(rates, 0), vectors * root[:, None]

    @cached_property
    def joint(self) -> Floats:
        """Distances by states by states: how often two states face each other."""
        rates, vectors = self.spectrum
        kept = (1 + np.outer(DISTANCES, rates) / GAMMA_SHAPE) ** -GAMMA_SHAPE
        return np.maximum((vectors * kept[:, None, :]) @ vectors.T, 1e-12)

    @cached_property
    def odds(self) -> NDArray[np.float32]:
        """Distances by codes by codes: the odds of homology against chance."""
        weights = self.alphabet.membership / (self.alphabet.membership @ self.frequencies)[:, None]
        return np.clip(weights @ self.joint @ weights.T, 1e-5, 1e5).astype(np.float32)

    @cached_property
    def shares(self) -> Profile:
        """Codes by states: an ambiguity code is split by the states' frequencies."""
        shares = self.alphabet.membership * self.frequencies
        return np.asarray(shares / shares.sum(axis=1, keepdims=True), np.float32)

    def grid_places(self, matches: Floats) -> Floats:
        """For each table of matched states, the posterior mean place of its distance on the grid."""
        fit = matches.reshape(len(matches), -1) @ np.log(self.joint).reshape(len(DISTANCES), -1).T
        fit += 0.5 * np.log(DISTANCES)
        posterior = np.exp(fit - fit.max(axis=1, keepdims=True))
        return posterior @ np.arange(len(DISTANCES)) / posterior.sum(axis=1)  # type: ignore[no-any-return]

    def adapted(self, matches: Floats, places: Floats, pseudocount: float) -> Self:
        """With each exchange rate scaled by how much more often than expected it was seen."""
        seen = matches.sum(axis=0)
        sites = np.bincount(np.rint(places).astype(int), matches.sum(axis=(1, 2)), len(DISTANCES))
        expected = (sites @ self.joint.reshape(len(DISTANCES), -1)).reshape(seen.shape)
        # Repeated hits at one site flatten the ratio, which the exponent makes up for.
        ratio = ((seen + seen.T + pseudocount) / (2 * expected + pseudocount)) ** 1.25
        return type(self)(self.alphabet, self.frequencies, self.exchange * ratio)


def distance_at(places: Floats) -> Floats:
    return DISTANCES[0] * (DISTANCES[1] / DISTANCES[0]) ** places  # type: ignore[no-any-return]
