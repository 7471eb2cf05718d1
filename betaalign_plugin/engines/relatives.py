"""Find each sequence's closest relatives among the rows of an alignment, and weigh them."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from betaalign_plugin import _kernel
from betaalign_plugin.engines.similarity import Comparison, Similarity, Table
from betaalign_plugin.engines.substitution import Ints

_RELATIVES = 8
CLOSE = 0.5  # substitutions per site, within which k-mers find a protein's relatives
_CLOSE_BASES = 0.25
_SHARPNESS = 4  # the power of its likeness that a relative weighs; in k-mers of proteins that is there already


class Relatives(NamedTuple):
    """For each query."""

    members: Ints  # their places, the closest first
    weights: Table  # of those, the closest having 1
    distance: Table  # to the closest
    strength: Table  # of that likeness


class RelativeSearch:
    """Close relatives are sought among all members, by k-mers; remote ones among the first few, by local alignment."""

    def __init__(self, similarity: Similarity, members: Ints, candidates: int) -> None:
        self._similarity, self._members, self._candidates = similarity, members, members[:candidates]
        self._count = min(_RELATIVES, len(self._candidates))

    @cached_property
    def _index(self) -> _kernel.SharedKmers:
        return self._similarity.index(self._members)

    def __call__(self, similarity: Similarity, queries: Ints, own: Ints) -> Relatives:
        """`own` has each query's place among the members, or -1."""
        if similarity.remembers(np.append(self._members, queries)):
            return self._among_candidates(similarity, queries)
        places, comparison = similarity.nearest(self._index, queries, own, self._count)
        found = _weighed(places, comparison, places == own[:, None], _SHARPNESS if similarity.states == 4 else 1)
        is_close = (found.distance <= (_CLOSE_BASES if similarity.states == 4 else CLOSE)) & (found.strength >= 1)
        if not similarity.by_kmers and not is_close.all():
            better = self._among_candidates(similarity, queries[~is_close])
            for field in Relatives._fields:
                getattr(found, field)[~is_close] = getattr(better, field)
        return found

    def _among_candidates(self, similarity: Similarity, queries: Ints) -> Relatives:
        comparison, is_own = similarity(queries, self._candidates), queries[:, None] == self._candidates
        places = np.argsort(-comparison.shared * ~is_own, axis=1, kind="stable")[:, : self._count]
        chosen = np.arange(len(queries))[:, None], places
        return _weighed(places, Comparison(*(table[chosen] for table in comparison)), is_own[chosen], _SHARPNESS)


def _weighed(places: Ints, comparison: Comparison, is_own: np.ndarray, sharpness: float) -> Relatives:
    shared = comparison.shared * ~is_own
    weights = np.minimum(shared / (shared[:, :1] + 1e-9), 1) ** sharpness
    return Relatives(places, weights, comparison.distances[:, 0].copy(), comparison.strength[:, 0] * ~is_own[:, 0])
