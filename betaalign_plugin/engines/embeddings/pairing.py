"""What base pairing says of each residue of an RNA family."""

from collections.abc import Sequence
from hashlib import shake_128
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from betaalign_plugin import _kernel
from betaalign_plugin.alphabet import Profile
from betaalign_plugin.engines.embeddings.encoder import Table
from betaalign_plugin.engines.pairwise import Fit
from betaalign_plugin.engines.substitution import Ints
from betaalign_plugin.parallel import ONE_THREAD, Work

# Log weights of pairs of A, C, G, U and a gap: about twice a pair's share of a stack's free energy.
_PAIRS = np.array(
    [
        [-3, -3, -3, 1.7, -2],
        [-3, -3, 4.3, -3, -2],
        [-3, 4.3, -3, 0.7, -2],
        [1.7, -3, 0.7, -3, -2],
        [-2, -2, -2, -2, 0],
    ],
    np.float32,
)
_OWN_WEIGHTS = np.where(_PAIRS > 0, np.exp(_PAIRS), 0.02)[:4, :4]
_FEWEST_COLUMNS, _GLANCE_COLUMNS, _GLANCE_SPAN = 30, 300, 150
_SURPRISE = 4.5  # of two scores that each spread by about 1 in simulated families
_SURPRISE_PER_COLUMN = 1 / 60  # long DNA has conserved regions too, and long RNA has more to show
_LEAST_PAIRING = 1e-4
_PERIOD, _CODE = 64, 16
FEATURES = 27 + _CODE
# Columns near each other have unrelated codes, so two residues' partners have like codes if they share a column.
_BITS = np.unpackbits(np.frombuffer(shake_128(b"columns").digest(_PERIOD * _CODE // 8), np.uint8))
_COLUMN_CODES = _BITS.reshape(_PERIOD, _CODE).astype(np.float32) * 2 - 1
_SHUFFLES = np.frombuffer(shake_128(b"shuffles").digest(8 * _GLANCE_COLUMNS), "<u4").reshape(2, -1)


class AlignedRna(NamedTuple):
    present: NDArray[np.bool_]  # columns by rows
    profiles: Sequence[Profile]
    weights: NDArray[np.floating]  # of the rows, summing to 1

    @classmethod
    def of(cls, fit: Fit) -> "AlignedRna":
        return cls(fit.progressive, fit.profiles, fit.weights)

    def table(self) -> Table:
        """Columns by rows by the four states and the gap."""
        table = np.zeros((*self.present.shape, 5), np.float32)
        table.transpose(1, 0, 2)[self.present.T, :4] = np.concatenate(self.profiles)
        table[..., 4] = ~self.present
        return table


def structure_in(family: AlignedRna) -> float:
    """1 or more if the rows fold together far better than with their columns shuffled, which random bases do not."""
    table = family.table()[family.present @ family.weights > 0.5][:_GLANCE_COLUMNS]
    if len(table) < _FEWEST_COLUMNS:
        return 0
    residues = np.einsum("crs,r->cs", table[..., :4], family.weights.astype(np.float32))
    # Gaps come in runs, which shuffling would break up, so each counts as the bases of its column.
    table[..., :4] += table[..., 4:] * (residues / residues.sum(axis=1, keepdims=True))[:, None]
    table[..., 4] = 0
    real, *shuffled = (
        _kernel.log_structures(0.6 * _common_pairs(columns, family.weights, _GLANCE_SPAN))
        for columns in (table, *table[_SHUFFLES[:, : len(table)].argsort(axis=1)])
    )
    folding = (real - np.mean(shuffled)) / np.sqrt(np.mean(shuffled) + 3)
    # Conserved columns stand together in real RNA. So they do in other DNA, which is why that is not enough.
    conservation = np.square(residues).sum(axis=1) / np.square(residues.sum(axis=1))
    scores = (conservation - conservation.mean()) / (conservation.std() + 1e-3)
    clustering = (scores[1:] @ scores[:-1] + scores[2:] @ scores[:-2]) / np.sqrt(2 * len(scores))
    return float((folding + min(clustering, 3)) / max(_SURPRISE, len(table) * _SURPRISE_PER_COLUMN))


def pairing_features(family: AlignedRna, least_share: float = 0, work: Work = ONE_THREAD) -> list[Table]:
    """Per row, residues by features: the residue, its own fold, that in the light of the family's, and its column.

    The family's fold leaves out the columns that under `least_share` of it has.
    """
    table, occupancy = family.table(), family.present @ family.weights
    folded = occupancy >= min(least_share, occupancy.max())
    common = _kernel.pair_probabilities(_common_pairs(table[folded], family.weights, _kernel.LONGEST_SPAN))
    places, nearby = np.maximum(folded.cumsum() - 1, 0), _blurred(common)
    shares = np.einsum("crs,r->cs", table, family.weights.astype(np.float32))
    per_column = np.hstack([_Pairs.of(common).summary()[places] * folded[:, None], shares])

    def features(row: int, _: Work) -> Table:
        profile, present = family.profiles[row], family.present[:, row]
        columns, weights = places[present], _banded(profile @ _OWN_WEIGHTS, profile, _kernel.LONGEST_SPAN)
        reach = _ahead(columns, weights.shape[1]) - columns[:, None]
        support = nearby.take(columns[:, None] * nearby.shape[1] + reach, mode="clip") * (reach < nearby.shape[1])
        own = _Pairs.of(_kernel.pair_probabilities(weights))
        informed = _Pairs.of(_kernel.pair_probabilities(weights * (0.3 + 2 * np.sqrt(np.minimum(support, 1)))))
        partners = informed.partners_codes(columns)
        return np.hstack([profile, own.summary(), informed.summary(), per_column[present], partners])

    return list(work.map(features, range(len(family.profiles))))


def _common_pairs(table: Table, weights: NDArray[np.floating], span: int) -> Table:
    mine = (table @ _PAIRS * weights[:, None].astype(np.float32)).reshape(len(table), -1)
    return np.asarray(np.exp(_banded(mine, table.reshape(len(table), -1), span) + 0.5))


def _ahead(values: NDArray[Any], span: int) -> NDArray[Any]:
    """Entry [i, ..., n] is values[i + n], or zero past the end."""
    padded = np.concatenate([values, np.zeros((span - 1, *values.shape[1:]), values.dtype)])
    return sliding_window_view(padded, span, axis=0)


def _banded(mine: Table, yours: Table, span: int) -> Table:
    """Entry [i, n] is the dot product of mine[i] and yours[i + n]."""
    return np.asarray(mine[:, None] @ _ahead(yours, min(span, len(mine))))[:, 0]


def _blurred(band: Table) -> Table:
    """A row's pair may lie a column or two off the family's."""
    padded, (length, span) = np.pad(band, ((1, 1), (2, 2))), band.shape
    shifts = [(i, j - i) for i in (-1, 0, 1) for j in (-1, 0, 1)]
    return 0.7 * band + 0.3 * sum(padded[1 + i : 1 + i + length, 2 + n : 2 + n + span] for i, n in shifts)


class _Pairs(NamedTuple):
    """The base pairs that are worth counting."""

    length: int
    left: Ints
    right: Ints
    chance: Table

    @classmethod
    def of(cls, band: Table) -> "_Pairs":
        left, reach = np.divmod(cells := np.flatnonzero(band > _LEAST_PAIRING), band.shape[1])
        return cls(len(band), left, left + reach, band.take(cells))

    def summary(self) -> Table:
        """Towards either end: the chance of a partner, the same by its log distance, and the likeliest partner's."""
        table = np.zeros((2, 3, self.length), np.float32)
        by_distance = self.chance * (np.log1p(self.right - self.left, dtype=np.float32) - 3)
        for side, (total, far, best) in zip((self.left, self.right), table, strict=True):
            np.add.at(total, side, self.chance)
            np.add.at(far, side, by_distance)
            np.maximum.at(best, side, self.chance)
        return table.reshape(6, -1).T

    def partners_codes(self, columns: Ints) -> Table:
        """For each residue, the expected code of its partner's column."""
        table = np.zeros(self.length * _PERIOD, np.float32)
        for own, other in ((self.left, self.right), (self.right, self.left)):
            np.add.at(table, own * _PERIOD + columns[other] % _PERIOD, self.chance)
        return table.reshape(-1, _PERIOD) @ _COLUMN_CODES
