"""Structural alignments hold bare domains. The proteins that users have also hold stretches that align with nothing."""

from collections.abc import Sequence

import numpy as np

from betaalign_plugin.alphabet import Codes
from betaalign_plugin.engines.substitution import Ints

_AT_AN_END, _INSIDE = 0.3, 0.05  # the chances of such a stretch
_SHORTEST, _LONGEST = 4, 200


def extensions(length: int, rng: np.random.Generator) -> list[tuple[int, int]]:
    """Where a domain gains a stretch and how long it is, from the last to the first."""
    places = ((length, _AT_AN_END), (int(rng.integers(length)), _INSIDE), (0, _AT_AN_END))
    return [
        (place, int(np.exp(rng.uniform(np.log(_SHORTEST), np.log(_LONGEST)))))
        for place, chance in places
        if rng.random() < chance
    ]


def flanked(domain: Codes, proteins: Sequence[Codes]) -> tuple[Codes, Ints]:
    """The domain among pieces of the proteins, always the same ones; and where its residues are then."""
    rng, codes, is_own = np.random.default_rng(domain.tolist()), domain, np.ones(len(domain), bool)
    for place, size in extensions(len(domain), rng):
        source = proteins[int(rng.integers(len(proteins)))]
        piece = source[-size:] if place else source[:size]
        codes, is_own = np.insert(codes, place, piece), np.insert(is_own, place, np.zeros(len(piece), bool))
    return codes, np.flatnonzero(is_own)
