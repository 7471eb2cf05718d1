"""What the protein encoder reads: each residue, and what a sequence's relatives have in its column."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from numpy.typing import NDArray

from betaalign_plugin.alphabet import PROTEIN, Codes
from betaalign_plugin.engines.embeddings.encoder import Table
from betaalign_plugin.engines.substitution import Ints

STATES = len(PROTEIN.states)
GAP, UNSEEN = STATES, STATES + 1  # the second is past a sequence's ends, or an ambiguous residue
# The profile; the residue; and the column's entropy, coverage, deletions, insertions after it, and the mean entropy.
FEATURES = 2 * STATES + 5
_ALONE = np.hstack([PROTEIN.shares, PROTEIN.shares, np.zeros((len(PROTEIN.shares), 5))], dtype=np.float32)


def features_alone(codes: Codes) -> Table:
    return _ALONE[codes]


class Homologues:
    """Aligned proteins."""

    def __init__(self, table: NDArray[np.uint8]) -> None:
        self.table = table  # rows by columns
        self._residues_before = np.pad(
            (table < GAP).cumsum(axis=1, dtype=np.min_scalar_type(table.shape[1])), ((0, 0), (1, 0))
        )

    @classmethod
    def of(cls, sequences: Sequence[Codes], columns: Sequence[NDArray[np.integer]], width: int) -> Self:
        """A negative column leaves a residue out."""
        table = np.full((len(sequences), width), UNSEEN, np.uint8)
        for row, codes, own in zip(table, sequences, columns, strict=True):
            if len(held := own[own >= 0]):
                row[held[0] : held[-1]] = GAP
                row[held] = np.where(codes < STATES, codes, UNSEEN)[own >= 0]
        return cls(table)

    def features(
        self,
        codes: Codes,
        columns: NDArray[np.integer],
        relatives: Ints,
        kinship: float,
        seen: NDArray[np.bool_] | bool = True,
    ) -> Table:
        """Of a sequence in these columns. A relative of no identity would weigh e to the `kinship` less.

        `seen` may say, for each relative and each residue, whether it counts there.
        """
        table = np.vstack(
            [np.where(codes < STATES, codes, UNSEEN), np.where(seen, self.table[np.ix_(relatives, columns)], UNSEEN)]
        )
        cells, held = table + np.arange(len(codes)) * (UNSEEN + 1), table < GAP
        overlap = held.sum(axis=1) + 1e-3
        identity = ((table == table[0]) & held).sum(axis=1) / overlap
        # Position-based weights (Henikoff and Henikoff 1994), so that near copies share one vote.
        counts = np.bincount(cells.ravel(), minlength=len(codes) * (UNSEEN + 1)).reshape(len(codes), -1)
        kinds = np.maximum((counts[:, :STATES] > 0).sum(axis=1, keepdims=True), 1)
        votes = (1 / (np.maximum(counts, 1) * kinds)).ravel()[cells]
        weights = (votes * held).sum(axis=1) / overlap * np.exp(kinship * (identity - 1)) + 1e-9
        weights /= weights.sum()

        shares = np.bincount(cells.ravel(), weights.repeat(len(codes)), counts.size).reshape(counts.shape)
        profile = shares[:, :STATES] + 1e-6 * PROTEIN.shares[codes]
        profile /= profile.sum(axis=1, keepdims=True)
        entropy, reached = -(profile * np.log(profile + 1e-9)).sum(axis=1), 1 + 1e-6 - shares[:, UNSEEN]
        before = self._residues_before[relatives]
        seen = np.broadcast_to(seen, (len(relatives), len(codes)))
        inserts = (before[:, columns[1:]] > before[:, columns[:-1] + 1]) & seen[:, 1:] & seen[:, :-1]
        insertions = np.append(weights[1:] @ inserts, 0)
        traits = (
            entropy / 2,
            reached - weights[0],
            2 * shares[:, GAP] / reached,
            2 * insertions / reached,
            entropy.mean() / 2,
        )
        return np.hstack(
            [profile, PROTEIN.shares[codes], np.column_stack(np.broadcast_arrays(*traits))], dtype=np.float32
        )
