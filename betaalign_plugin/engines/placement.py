"""Align single sequences to a profile of an alignment, weighted towards their relatives (as in UPP and WITCH)."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from betaalign_plugin import _kernel
from betaalign_plugin.engines.draft import INSERTED, Columns, Draft
from betaalign_plugin.engines.embeddings.scorer import EMBEDDED_DISTANCE, EMBEDDED_GAPS, Embedder
from betaalign_plugin.engines.pairwise import usual_gap_weights
from betaalign_plugin.engines.plan import Plan, Route
from betaalign_plugin.engines.rows import Row
from betaalign_plugin.engines.saturation import SATURATED_DISTANCE, SATURATED_GAPS
from betaalign_plugin.engines.similarity import STRONG, Similarity
from betaalign_plugin.engines.substitution import DISTANCES, Floats, Ints, Substitution
from betaalign_plugin.parallel import Work

PROFILE_ROWS = 2000  # the first so many rows of an alignment make its profile
_RELATIVES = 8
_CANDIDATES, _CANDIDATE_CELLS = 64, 3e10  # relatives are sought among at least so many rows, and more if that is cheap
_CLOSEST = 0.02  # substitutions per site, so that a read may have errors
_LETTER_WEIGHT = 0.85  # more than between two sequences, as a profile says more; it shows remote homology better
# Bits per residue, past that length, that the composition of a long stranger can bring.
_NOISE, _QUIET_LENGTH = 0.04, 1000
_BATCH_LETTERS = 300_000
_NONE = np.zeros(0, np.float32)


@dataclass(frozen=True, eq=False)
class Placement:
    row: int
    columns: Columns  # of each residue, or INSERTED
    bits: float  # the log odds of homology
    relative: int  # the closest
    significant: bool  # whether that one alone shows homology
    residues: Columns  # these three list the posterior probabilities of a residue in a column
    places: Columns
    probabilities: NDArray[np.float32]

    def doubts(self) -> tuple[Columns, Floats, Floats]:
        """Some columns, each with a chance that this row is right there; and for each residue, that of no column."""
        chosen = self.columns[self.residues] == self.places
        matched = self.columns[self.columns != INSERTED]
        gapped = np.append(matched, INSERTED)[matched.searchsorted(self.places)] != self.places
        right = np.where(chosen, self.probabilities, 1.0 - self.probabilities)[chosen | gapped]
        unmatched = 1 - np.bincount(self.residues, self.probabilities, len(self.columns))
        return self.places[chosen | gapped], right, np.maximum(unmatched, 0)


@dataclass(frozen=True, eq=False)
class Placer:
    rows: Sequence[Row]
    plan: Plan
    similarity: Similarity
    substitution: Substitution
    embedder: Embedder | None
    work: Work

    def place(self, draft: Draft, queries: Ints, seed: int = 0) -> Iterator[Placement]:
        """A query that is in the draft is left out of its own profile. A seed other than 0 draws at random."""
        if not len(queries):
            return
        members, lengths = np.fromiter(draft.columns, np.intp)[:PROFILE_ROWS], self.similarity.lengths
        profile, used = draft.only(members.tolist())
        kept = np.append(used, INSERTED).astype(np.int32)
        affordable = _CANDIDATE_CELLS / (lengths[queries].sum() * lengths[members].mean())
        # Each candidate needs its context, so then the representatives and as many again have to do.
        candidates = members[: max(_CANDIDATES, 2 * len(self.plan.backbone) if self.embedder else int(affordable))]
        contexts = self.embedder.of_rows(candidates) if self.embedder else []
        given = [
            (self.rows[row].codes, self.rows[row].breaks, contexts[number] if number < len(contexts) else _NONE)
            for number, row in enumerate(members)
        ]
        shares = self.substitution.shares
        placer = _kernel.Placer(given, list(profile.columns.values()), profile.width, shares)
        own_rows = {row: number for number, row in enumerate(profile.columns)}
        done = 0
        for batch in np.split(queries, np.flatnonzero(np.diff(lengths[queries].cumsum() // _BATCH_LETTERS)) + 1):
            yield from self._place_batch(placer, batch, candidates, own_rows, kept, seed and seed + (done << 12))
            self.work.progress("placement", done := done + len(batch), len(queries))

    def _place_batch(
        self, placer: _kernel.Placer, batch: Ints, candidates: Ints, own_rows: dict[int, int], kept: Columns, seed: int
    ) -> Iterator[Placement]:
        comparison, each = self.similarity(batch, candidates), np.arange(len(batch))
        shared = comparison.shared * (batch[:, None] != candidates)
        relatives = np.argsort(-shared, axis=1, kind="stable")[:, :_RELATIVES]
        closest = relatives[:, 0]
        distances = np.clip(comparison.distances[each, closest], _CLOSEST, DISTANCES[-1])
        weights = (shared[each[:, None], relatives] / (shared[each, closest, None] + 1e-9)) ** 4
        # The farther off its relatives are, the more the whole family has to say.
        family = np.clip(distances, 0.1, 0.5)[:, None]
        weights *= (1 - family) / np.maximum(weights.sum(axis=1, keepdims=True), 1)
        if self.plan.route is Route.SATURATED:
            odds, tables = self.substitution.odds, np.full(len(batch), DISTANCES.searchsorted(SATURATED_DISTANCE))
            gaps = np.tile(SATURATED_GAPS, (len(batch), 1))
        elif self.embedder:
            odds = self.substitution.odds[[np.searchsorted(DISTANCES, EMBEDDED_DISTANCE)]] ** _LETTER_WEIGHT
            tables, gaps = np.zeros(len(batch), int), np.tile(EMBEDDED_GAPS, (len(batch), 1))
        else:
            odds, tables, gaps = self.substitution.odds, DISTANCES.searchsorted(distances), usual_gap_weights(distances)
        strength = comparison.strength[each, closest] * (candidates[closest] != batch)
        vouched_for = np.isin(batch, self.plan.vouched_for)
        contexts = self.embedder.of_rows(batch) if self.embedder else [_NONE] * len(batch)
        rows = [self.rows[row] for row in batch]
        columns, log_odds, residues, places, probabilities = placer.place(
            [(row.codes, self._breaks(row), context) for row, context in zip(rows, contexts, strict=True)],
            relatives,
            np.hstack([weights, family]),
            [own_rows.get(row, -1) for row in batch.tolist()],
            (strength < STRONG) & ~vouched_for,
            odds,
            tables,
            gaps,
            seed,
            self.work.threads,
        )
        columns, places = kept[columns], kept[places]
        starts = np.append(0, self.similarity.lengths[batch].cumsum())
        entries = residues.searchsorted(starts)
        for number, row in enumerate(batch.tolist()):
            own = slice(*entries[number : number + 2])
            yield Placement(
                row,
                columns[starts[number] : starts[number + 1]],
                log_odds[number] / math.log(2) - _NOISE * max(len(rows[number]) - _QUIET_LENGTH, 0),
                candidates[closest[number]],
                strength[number] >= 1,
                residues[own] - starts[number],
                places[own],
                probabilities[own],
            )

    def _breaks(self, row: Row) -> Sequence[int]:
        """A fragment's ends are free. Embeddings know by themselves how other proteins end."""
        if self.embedder and not self.plan.is_fragment(row):
            return row.breaks
        return sorted({0, *row.breaks, len(row)})
