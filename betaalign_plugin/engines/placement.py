"""Align single sequences to a profile of an alignment, weighted towards their relatives (as in UPP and WITCH)."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain, repeat
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from betaalign_plugin import _kernel
from betaalign_plugin.alignment.confidence import Singles
from betaalign_plugin.alphabet import Codes
from betaalign_plugin.engines.draft import INSERTED, Batch, Columns, Draft
from betaalign_plugin.engines.embeddings.embedder import Embedder
from betaalign_plugin.engines.embeddings.encoder import EMBEDDED_DISTANCE, EMBEDDED_GAPS
from betaalign_plugin.engines.pairwise import usual_gap_weights
from betaalign_plugin.engines.plan import REPRESENTATIVES, Plan, Route
from betaalign_plugin.engines.relatives import RelativeSearch
from betaalign_plugin.engines.rows import Row
from betaalign_plugin.engines.saturation import SATURATED_DISTANCE, SATURATED_GAPS
from betaalign_plugin.engines.similarity import STRONG, Similarity
from betaalign_plugin.engines.substitution import DISTANCES, Floats, Ints, Substitution
from betaalign_plugin.engines.survey import least_length
from betaalign_plugin.immutable import immutable
from betaalign_plugin.parallel import Work

RELATED_BITS = 8
PROFILE_ROWS = 2000  # the first so many rows of an alignment make its profile
_CANDIDATES, _CANDIDATE_CELLS = 64, 3e10  # relatives are sought among at least so many rows, and more if that is cheap
_CLOSEST = 0.02  # substitutions per site, so that a read may have errors
_SUBSTITUTION_WEIGHT = 0.85  # more than between two sequences, as a profile says more; it shows remote homology better
# Bits per residue, past that length, that the composition of a long stranger can bring.
_NOISE, _QUIET_LENGTH = 0.04, 1000
# Embeddings find one in twenty unrelated natural proteins alike, so under so many bits the residues alone are asked.
_CLEAR_BY_EMBEDDINGS = 80
_BATCH_RESIDUES = 300_000
# Chosen on halves of HOMSTRAD and Rfam families.
_FAMILY_WEIGHT = 0.1, 0.7
_PLAIN_DISTANCE = 0.8  # that the odds suit, for a protein of a remote family that is placed without its embeddings
_NEW_GAPS = np.array([0.45, 0.45, 1, 1])  # times the weights between two sequences, as a profile knows the usual places
_REMOTE = 0.9  # from its closest relative, for the encoder to read a protein
_FEW_RESIDUES = 30_000  # for so few, it reads all
_NONE = np.zeros(0, np.float32)


class Matches(NamedTuple):
    residues: Columns
    columns: Columns
    probabilities: Singles


@immutable
class _Posteriors:
    columns: Columns  # of each residue, or INSERTED
    posterior: Singles  # of that
    rivals: Matches  # the posteriors of residues in other columns

    def matches(self) -> Matches:
        """The chosen ones and their rivals."""
        matched = np.flatnonzero(self.columns != INSERTED).astype(np.int32)
        residues, columns, probabilities = self.rivals
        return Matches(
            np.append(matched, residues),
            np.append(self.columns[matched], columns),
            np.append(self.posterior[matched], probabilities),
        )


@immutable
class Placement(_Posteriors):
    row: int
    bits: float  # the log odds of homology
    related: bool


@immutable
class Placements(_Posteriors):
    """Of a batch. Arrays with a value for each residue hold the rows end to end."""

    passed_over: Matches  # the rivals in whose columns their rows have a gap
    rows: Ints
    starts: Ints  # of each row, and the end of the last
    certainty: Singles  # the posterior, with the doubts of the row's relatives
    bits: Floats
    relatives: Ints  # the closest
    related: NDArray[np.bool_]  # whether the profile, or its closest relative alone, shows homology

    def __iter__(self) -> Iterator[Placement]:
        return self.of(range(len(self.rows)))

    def of(self, numbers: Iterable[int]) -> Iterator[Placement]:
        residues, columns, probabilities = self.rivals
        entries = np.append(0, np.bincount(self.batch.owners(residues), minlength=len(self.rows)).cumsum())
        for number in numbers:
            own, listed = slice(*self.starts[number : number + 2]), slice(*entries[number : number + 2])
            rivals = Matches(residues[listed] - np.int32(own.start), columns[listed], probabilities[listed])
            row, bits, related = int(self.rows[number]), self.bits[number], self.related[number]
            yield Placement(self.columns[own], self.posterior[own], rivals, row, bits, related)

    @cached_property
    def batch(self) -> Batch:
        return Batch(self.rows.tolist(), self.starts, self.columns)


@immutable
class Placer:
    """A family's rows, and how they are scored."""

    rows: Sequence[Row]
    plan: Plan
    similarity: Similarity
    substitution: Substitution
    embedder: Embedder | None
    work: Work
    phases: NDArray[np.int8] | None = None  # of the columns that a draft was given; with them, gaps are settled

    def place(self, draft: Draft, queries: Ints) -> Iterator[Placement]:
        return chain.from_iterable(self.in_batches(draft, queries))

    def in_batches(self, draft: Draft, queries: Ints, seed: int = 0) -> Iterator[Placements]:
        """A query that is in the draft is left out of its own profile. A seed other than 0 draws at random."""
        if not len(queries):
            return
        residues, done = self.similarity.lengths[queries].cumsum(), 0
        profile = Profile(self, draft, residues[-1])
        for batch in np.split(queries, np.flatnonzero(np.diff(residues // _BATCH_RESIDUES)) + 1):
            yield profile.place(self, batch, seed and seed + (done << 12))
            self.work.progress("placement", done := done + len(batch), len(queries))

    def with_rows(self, more: Sequence[Row], work: Work) -> "Placer":
        """With further rows after the family's own, which are scored in the same way."""
        rows, similarity = [*self.rows, *more], self.similarity.with_sequences([row.codes for row in more], work)
        embedder = self.embedder and self.embedder.with_rows(rows, work)
        return replace(self, rows=rows, similarity=similarity, embedder=embedder, work=work)

    def breaks(self, number: int) -> Sequence[int]:
        """A fragment's ends are free. Embeddings know how other proteins end."""
        row = self.rows[number]
        if self.embedder and len(row) >= self._least_length:
            return row.breaks
        return sorted({0, *row.breaks, len(row)})

    @cached_property
    def _least_length(self) -> float:
        return float(least_length(self.plan.full_length))

    def queries(self, batch: Ints, embedded: NDArray[np.bool_]) -> list[tuple[Codes, Sequence[int], Singles]]:
        """As the kernel takes them."""
        read = iter(self.embedder.of_rows(batch[embedded]) if self.embedder else ())
        return [
            (self.rows[row].codes, self.breaks(row), next(read) if is_embedded else _NONE)
            for row, is_embedded in zip(batch.tolist(), embedded.tolist(), strict=True)
        ]

    def pair_models(self, distances: NDArray[np.floating], embedded: NDArray[np.bool_]) -> tuple[Singles, Ints, Floats]:
        """Tables of odds; and for queries this far from their closest relatives, a table and gap weights each."""
        odds, count = self.substitution.odds, len(distances)
        if self.plan.route is Route.SATURATED:
            return odds, np.full(count, DISTANCES.searchsorted(SATURATED_DISTANCE)), np.tile(SATURATED_GAPS, (count, 1))
        if self.embedder:
            beside = odds[[np.searchsorted(DISTANCES, EMBEDDED_DISTANCE)]] ** _SUBSTITUTION_WEIGHT
            tables = np.where(embedded, len(odds), DISTANCES.searchsorted(_PLAIN_DISTANCE))
            return np.concatenate([odds, beside]), tables, np.tile(_NEW_GAPS * EMBEDDED_GAPS, (count, 1))
        return odds, DISTANCES.searchsorted(distances), _NEW_GAPS * usual_gap_weights(distances)


class Profile:
    """The first rows of a draft, ready for queries of about so many residues in all."""

    def __init__(self, placer: Placer, draft: Draft, query_residues: float) -> None:
        members = np.fromiter(draft.columns, np.intp)[:PROFILE_ROWS]
        part, used = draft.only(members.tolist())
        self._columns = np.append(used, INSERTED).astype(np.int32)
        self._own_rows = {row: number for number, row in enumerate(part.columns)}
        affordable = int(_CANDIDATE_CELLS / (query_residues * placer.similarity.lengths[members].mean()))
        # Each candidate needs its embedding, so in a remote family the representatives have to do.
        candidates = REPRESENTATIVES if placer.embedder else max(_CANDIDATES, affordable)
        self._members, self._search = members, RelativeSearch(placer.similarity, members, candidates)
        self._is_thorough = query_residues <= _FEW_RESIDUES
        embeddings = placer.embedder.of_rows(members[:candidates]) if placer.embedder else []
        given = [
            ((placer.rows[row].codes, placer.rows[row].breaks, embedding), part.columns[row], draft.certainty[row])
            for row, embedding in zip(members.tolist(), chain(embeddings, repeat(_NONE)), strict=False)
        ]
        phases = np.zeros(0)
        if placer.phases is not None:
            phases = np.full(draft.width, _kernel.ADDED)
            phases[draft.given] = placer.phases
            phases = phases[used]
        self._kernel = _kernel.Placer(given, part.width, placer.substitution.shares, phases, placer.work.threads)

    def place(self, placer: Placer, batch: Ints, seed: int = 0) -> Placements:
        own = np.array([self._own_rows.get(row, -1) for row in batch.tolist()])
        relatives, weights, distances, strength = self._search(placer.similarity, batch, own)
        distances = np.clip(distances, _CLOSEST, DISTANCES[-1])
        # The farther off its relatives are, the more the whole family has to say.
        family = np.clip(distances, *_FAMILY_WEIGHT)[:, None]
        weights *= (1 - family) / np.maximum(weights.sum(axis=1, keepdims=True), 1)
        embedded = np.zeros(len(batch), bool)
        if placer.embedder:
            embedded = (distances > _REMOTE) | placer.embedder.knows(batch) | self._is_thorough
        in_doubt = (strength < STRONG) & ~np.isin(batch, placer.plan.vouched_for)
        odds, tables, gap_weights = placer.pair_models(distances, embedded)
        columns, posterior, inherited, log_odds, *matches = self._kernel.place(
            placer.queries(batch, embedded),
            relatives=relatives,
            weights=np.hstack([weights, family]),
            own_rows=own,
            in_doubt=in_doubt & ~embedded,
            odds=odds,
            tables=tables,
            gap_weights=gap_weights,
            seed=seed,
            threads=placer.work.threads,
        )
        lengths = placer.similarity.lengths[batch]
        bits = log_odds / math.log(2) - _NOISE * np.maximum(lengths - _QUIET_LENGTH, 0)
        if (doubtful := embedded & in_doubt & (bits < _CLEAR_BY_EMBEDDINGS)).any():
            bits[doubtful] = self.place(replace(placer, embedder=None), batch[doubtful]).bits
        rivals, passed_over = (Matches(own, self._columns[places], chances) for own, places, chances in matches)
        return Placements(
            self._columns[columns],
            posterior,
            rivals,
            passed_over,
            batch,
            np.append(0, lengths.cumsum()),
            posterior * inherited,
            bits,
            self._members[relatives[:, 0]],
            (bits >= RELATED_BITS) | (strength >= 1),
        )
