"""The default engine of `add`.

The first sequences grow the reference into a frame, in which their insertions have columns and they can be each other's
relatives. Every sequence is then placed on that, by itself, so any number can stream through.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from betaalign_plugin.adding.chunks import Chunk
from betaalign_plugin.adding.insertions import with_own_columns
from betaalign_plugin.adding.stream import Placing
from betaalign_plugin.alignment import Layout, as_bytes
from betaalign_plugin.alignment.blocks import Block, Slots, runs_of
from betaalign_plugin.alignment.confidence import Singles
from betaalign_plugin.alignment.reference import Reference
from betaalign_plugin.alphabet import NUCLEOTIDE, Alphabet, Codes
from betaalign_plugin.engines.draft import INSERTED, Columns
from betaalign_plugin.engines.given import SAMPLE_ROWS, draft_of, placer_for, sample_of
from betaalign_plugin.engines.growth import grow
from betaalign_plugin.engines.placement import Placements, Profile
from betaalign_plugin.engines.relatedness import is_telling
from betaalign_plugin.engines.routes import Job
from betaalign_plugin.engines.rows import Row
from betaalign_plugin.engines.segments import Segmenter
from betaalign_plugin.engines.substitution import Ints
from betaalign_plugin.engines.unknown_runs import find_runs, lay_runs, with_sure_runs, without_runs
from betaalign_plugin.parallel import Work


class Adder(Placing):
    def __init__(
        self, reference: Reference, alphabet: Alphabet, first: Sequence[str], segmenter: Segmenter, work: Work
    ) -> None:
        self.reference, self.alphabet, self._segmenter, self._work = reference, alphabet, segmenter, work
        self.align_insertions: Callable[[list[str]], Layout] | None = self._align
        rows, columns = sample_of(reference, alphabet)
        self._given_rows, models = len(rows), segmenter.decoder.models
        self._numbers = {_key(row): number for number, row in enumerate(rows)}
        newcomers = {_key(row): row for row in map(self._known_part, self._encoded(first)) if len(row)}
        rows += [newcomers[key] for key in sorted(newcomers.keys() - self._numbers.keys())]
        self._numbers |= {_key(row): number for number, row in enumerate(rows)}

        phases = np.full(reference.width, -1, np.int8) if reference.phases is None else reference.phases
        self._placer = placer = placer_for(rows, self._given_rows, models, work, phases)
        draft = draft_of(columns, reference.width)
        draft = grow(draft, placer.plan.placed.tolist(), placer, lambda found: found.related)[0]
        self._draft = draft.among([0, *placer.similarity.shuffled(np.fromiter(draft.columns, np.intp)[1:]).tolist()])
        self._profile = Profile(placer, self._draft, 1 + sum(map(len, first)) if len(first) < SAMPLE_ROWS else np.inf)
        self.given = np.zeros(draft.width, bool)
        self.given[draft.given] = True
        self._rare = ~self.given if self._given_rows == 1 else self._draft.occupancy(rows) < 0.5
        lone = np.where(~self.given & (self._draft.depth() == 1), np.arange(draft.width, dtype=np.int32), INSERTED)
        self._brought = {row: lone[own] for row, own in self._draft.columns.items() if lone[own].max() != INSERTED}
        self.route = "placement+embeddings" if placer.embedder else "placement"

    def place(self, chunk: Chunk, draws: int, work: Work) -> Block:
        codes = self._encoded(chunk.sequences)
        rows = list(map(self._known_part, codes))
        # Each distinct sequence is placed once. One that is in the frame is left out of its own profile.
        numbers, fresh, known = dict(self._numbers), list[Row](), len(self._placer.rows)
        places = []
        for row in rows:
            places.append(number := numbers.setdefault(_key(row), known + len(fresh)) if len(row) else -1)
            if number == known + len(fresh):
                fresh.append(row)
        placer = self._placer.with_rows(fresh, work)
        queries = np.array(sorted(set(places) - {-1}), np.intp)  # np.unique would import numpy.ma, which is slow
        seed = self._segmenter.decoder.seed * 1009 + (chunk.first << 12)
        lengths = np.fromiter(map(len, codes), np.int32, len(codes))
        bits, related = np.zeros(len(rows)), np.zeros(len(rows), bool)
        slots = np.full((1 + draws, lengths.sum()), 2 * len(self.given), np.int32)
        certainty, doubts = np.ones(lengths.sum(), np.float32), (np.zeros(0, np.int32), np.zeros(0, np.float32))
        each = np.where(np.less(places, 0), -1, queries.searchsorted(places))
        for path in range(1 + draws):
            found = self._profile.place(placer, queries, path and seed + path) if len(queries) else None
            belongs = self._settle(found, placer.rows) if found else related[:0]
            columns, sureness = self._whole(found, each, rows, codes)
            slots[path] = _slots(columns, lengths, len(self.given))
            if found and not path:
                certainty, doubts = sureness, _doubted_gaps(found, np.bincount(each[each >= 0]))
                bits, related = np.append(found.bits, 0)[each], np.append(belongs, False)[each]
        letters = as_bytes("".join(chunk.sequences))
        return Block(chunk.headers, lengths, letters, slots, certainty, bits, related, doubts)

    def _settle(self, found: Placements, rows: Sequence[Row]) -> NDArray[np.bool_]:
        """Say which rows are related. A copy of a row of the reference gets its columns, and a stranger none.

        A remote protein gets the benefit of the doubt, as does a sequence that is too short to show homology.
        """
        is_copy = found.rows < self._given_rows
        related = found.related | is_copy
        for number in np.flatnonzero(np.isin(found.rows, list(self._brought))).tolist():
            own = slice(*found.starts[number : number + 2])
            found.columns[own] = with_own_columns(found.columns[own], self._brought[found.rows[number]])
        for number in np.flatnonzero(is_copy | ~related).tolist():
            own, row = slice(*found.starts[number : number + 2]), found.rows[number]
            if is_copy[number]:
                found.columns[own], found.certainty[own] = self._draft.columns[row], 1
            elif self.alphabet is NUCLEOTIDE and is_telling(rows[row], len(self.alphabet.states)):
                found.columns[own], found.certainty[own] = INSERTED, 1
        return related

    def _whole(
        self, found: Placements | None, each: Ints, rows: Sequence[Row], codes: Sequence[Codes]
    ) -> tuple[Columns, Singles]:
        """The columns and certainty of all given residues, end to end."""
        nothing = np.zeros(0, np.int32), np.zeros(0, np.float32)
        pieces = (
            [(found.columns[a:b], found.certainty[a:b]) for a, b in pairwise(found.starts.tolist())] if found else []
        )
        wholes = [nothing if number < 0 else pieces[number] for number in each.tolist()]
        for number, row in enumerate(rows):
            if row.breaks:
                runs, (columns, certainty) = find_runs(codes[number], self.alphabet), wholes[number]
                wholes[number] = lay_runs(columns, row, runs, self._rare), with_sure_runs(certainty, row, runs)
        columns, certainties = zip(*wholes, strict=True)
        return np.concatenate(columns), np.concatenate(certainties)

    def _encoded(self, sequences: Sequence[str]) -> list[Codes]:
        codes = self.alphabet.encode("".join(sequences))
        return [codes[start:stop] for start, stop in pairwise(np.cumsum([0, *map(len, sequences)]).tolist())]

    def _known_part(self, codes: Codes) -> Row:
        return without_runs(codes, find_runs(codes, self.alphabet))

    def _align(self, insertions: list[str]) -> Layout:
        decoder = replace(self._segmenter.decoder, samples=None)  # here, those only count an ensemble's
        return Job(self._encoded(insertions), Segmenter(decoder), self._work).align().layout


def _key(row: Row) -> tuple[bytes, tuple[int, ...]]:
    return row.codes.tobytes(), row.breaks


def _slots(columns: Columns, lengths: NDArray[np.int32], width: int) -> Slots:
    """An insertion follows the matched residue before it, or else leads up to the first."""
    slots, ends = 2 * columns + 1, lengths.cumsum()
    firsts, counts = runs_of(inserted := columns == INSERTED, ends)
    owners = ends.searchsorted(firsts, "right")
    before = np.where(firsts + counts < ends[owners], columns.take(firsts + counts, mode="clip"), width)
    slots[inserted] = 2 * np.where(firsts > (ends - lengths)[owners], columns[firsts - 1] + 1, before).repeat(counts)
    return slots


def _doubted_gaps(found: Placements, copies: Ints) -> tuple[Slots, Singles]:
    """The slots that a row might have filled, and does not."""
    residues, columns, probabilities = found.passed_over
    rights = (1 - probabilities) ** copies[found.batch.owners(residues)].astype(np.float32)
    doubted = found.certainty[residues] < 1
    return 2 * columns[doubted] + 1, rights[doubted]
