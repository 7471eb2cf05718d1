"""Find the phase of every base of a family's genes.

Bases alone cannot tell which of two genes has lost its frame. So each gene is first read by its stops, and is trusted
as far as that reading looks like a gene. Then its closest and soundest relatives in a panel vote on its phases.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from betaalign_plugin import _kernel
from betaalign_plugin.alphabet import Codes
from betaalign_plugin.immutable import immutable
from betaalign_plugin.prepare.codon_odds import CodonOdds
from betaalign_plugin.prepare.direction import panel_of
from betaalign_plugin.prepare.frameshift_hmm import FrameshiftHmm
from betaalign_plugin.prepare.readings import OPEN, STOPPED, TRUSTED, UNKNOWN, WHOLE, Phases, Reading

Readings = dict[int, Reading]  # by row
_VOTERS, _ROUNDS = 6, 3
_SHORTEST_KMER, _BATCH = 9, 1024
_LEAST_HOMOLOGY = 8  # nats
_SIGN = 6  # nats: the worth of a start or a final stop in choosing between open frames
_DISSENT = 0.1  # the posterior of other phases that makes a gene a suspect
_DOUBT = 0.02  # a voter rules out no phase by more than this
_JUMP = 2.0  # the cost of a change of frame, for the weightiest vote
_RAGGED_END = 9  # bases that cannot tell a frameshift from a partial codon
_odds = lru_cache(maxsize=8)(CodonOdds)


def find_phases(genes: Sequence[Codes], meanings: str, trusted: int = 0) -> list[Phases]:
    """`meanings` are those of AAA, AAC, AAG and so on. The first `trusted` genes are in frame from their first base."""
    keys = [np.minimum(gene, UNKNOWN).tobytes() for gene in genes]
    references, distinct = set(keys[:trusted]), sorted(set(keys) - {b""})
    stop_codons = np.pad(np.array([meaning == "*" for meaning in meanings]).reshape(4, 4, 4), (0, 1))
    readings = [Reading.alone(np.frombuffer(key, np.uint8), stop_codons, key in references) for key in distinct]
    if len(readings) > 1:
        readings = _by_vote(readings, _odds(meanings, _gc_share(readings)))
    turn = 0 if trusted else _best_turn(readings)
    phases = {key: (reading.phases + turn) % 3 for key, reading in zip(distinct, readings, strict=True)}
    return [phases.get(key, np.zeros(0, np.uint8)) for key in keys]


def _by_vote(readings: Sequence[Reading], odds: CodonOdds) -> list[Reading]:
    """The panel's members are put right first, so that a fault in one does not spread."""
    members: Readings = {}
    for weight in (TRUSTED, WHOLE, OPEN, STOPPED):
        peers = [row for row, reading in enumerate(readings) if reading.weight == weight]
        members |= {peers[place]: readings[peers[place]] for place in panel_of([readings[row].bases for row in peers])}
    drafts = {row: member.around_stops() for row, member in members.items()}
    if any(member.weight < WHOLE for member in members.values()):
        drafts = _Panel(drafts, odds).in_best_frames()
    panel = _Panel(dict(drafts), odds)
    for _ in range(_ROUNDS):
        if not panel.amend(drafts):
            break
    others = {row: reading for row, reading in enumerate(readings) if row not in members}
    judged = {row: panel.reread(others[row], voters, voters[:1]) for row, voters in panel.voters_of(others)}
    # Stops alone are no proof of a frameshift.
    judged |= {row: own for row, own in panel.members.items() if own is not drafts[row] or own.weight > STOPPED}
    return [judged.get(row, reading) for row, reading in enumerate(readings)]


@immutable
class _Panel:
    members: Readings
    odds: CodonOdds

    def voters_of(self, genes: Readings) -> Iterator[tuple[int, list[int]]]:
        """For each gene, the members that share the most k-mers with it, for their weight."""
        rows, members = list(genes), np.array(list(self.members))
        targets = [member.bases for member in self.members.values()]
        weights = np.array([member.weight for member in self.members.values()])
        kmer = max(_SHORTEST_KMER, max(map(len, targets)).bit_length() // 2 + 3)
        index = _kernel.SharedKmers(targets, UNKNOWN, kmer, 1, 1)
        for start in range(0, len(rows), _BATCH):
            batch = rows[start : start + _BATCH]
            shared, sizes = index.counts([genes[row].bases for row in batch], 1)
            chance = np.outer(sizes, index.sizes) / 4**kmer
            ranks = np.argsort(-np.maximum(shared - chance, 1) * weights**2, kind="stable")
            for row, ranked in zip(batch, members[ranks], strict=True):
                yield row, ranked[ranked != row][:_VOTERS].tolist()

    def in_best_frames(self) -> Readings:
        """Short or GC-rich genes are open in several frames. In the true one, their relatives align best."""
        frames = {
            row: [member.in_frame(frame) for frame in range(3) if not member.inner_stops(frame)]
            for row, member in self.members.items()
            if member.weight in (WHOLE, OPEN)
        }
        best = dict(self.members)
        for row, voters in self.voters_of({row: best[row] for row, own in frames.items() if len(own) > 1}):
            hmms = [FrameshiftHmm(self.members[voter], self.odds) for voter in voters]
            fits = [
                _SIGN * reading.signs_by_turn()[0]
                + sum(max(hmm.glance(reading).homology, _LEAST_HOMOLOGY) for hmm in hmms)
                for reading in frames[row]
            ]
            best[row] = frames[row][np.argmax(fits)]
        return best

    def amend(self, drafts: Readings) -> bool:
        """Has each member's draft reread by the others, the least sound first. Returns whether any phase changed."""
        has_changed = False
        for row, voters in reversed(list(self.voters_of(drafts))):
            # The closest relative may share a frameshift, so the farthest is asked as well.
            reading = self.reread(drafts[row], voters, [voters[0], *voters[1:][-1:]])
            has_changed |= not np.array_equal(reading.phases, self.members[row].phases)
            self.members[row] = reading
        return has_changed

    def reread(self, gene: Reading, rows: list[int], screens: list[int]) -> Reading:
        """The same reading, if it is open and the screens agree, or if the voters in `rows` know nothing of it."""
        if gene.weight == TRUSTED:
            return gene
        hmm, own, voters = FrameshiftHmm(gene, self.odds), np.eye(3)[gene.phases], [self.members[row] for row in rows]
        dissents = ((hmm.glance(self.members[row]).aligned * (1 - own)).max() for row in screens)
        if gene.weight > STOPPED and all(dissent < _DISSENT for dissent in dissents):
            return gene
        votes = [(voter.weight, vote) for voter in voters if (vote := hmm.vote(voter)).homology >= _LEAST_HOMOLOGY]
        if not votes:
            return gene
        # A logarithmic opinion pool, in which a sure voter counts for more than a vague one.
        covered = np.max([vote.covered for _, vote in votes], axis=0)
        gains = gene.weight * covered * np.log1p(own / _DOUBT) * ~gene.doubted[:, None]
        for weight, vote in votes:
            gains += weight * vote.covered * np.log1p((vote.aligned + vote.flanks) / _DOUBT)
        if 2 * sum(member.weight >= WHOLE for member in self.members.values()) < len(self.members):  # mostly partial
            gains[:_RAGGED_END] = gains[-_RAGGED_END:] = 0
        phases = _kernel.best_phases(gains, _JUMP * max(weight for weight, _ in votes))
        # An open frame that runs from the first base to a stop is what the cell reads, wherever its relatives end.
        has_other_tail = phases[0] == 0 and (phases != gene.phases)[-_RAGGED_END:].any()
        is_complete = gene.weight == WHOLE and gene.has_final_stop and has_other_tail
        if is_complete or (gene.weight > STOPPED and np.array_equal(phases, gene.phases)):
            return gene
        return replace(gene, phases=phases, weight=min(gene.weight, OPEN), doubted=gene.doubted & (covered[:, 0] < 0.5))


def _best_turn(readings: Sequence[Reading]) -> int:
    """Short fragments can be whole codons in a wrong frame, and win the vote. What to add to every phase, if so."""
    stops = np.zeros(3)
    for reading in readings:
        stops += np.bincount(reading.phases[:-3][reading.stops[:-1]], minlength=3)
    if stops[0] <= stops.min() + 1:
        return 0
    return int(-np.argmax(sum(reading.signs_by_turn(whole_end=0) for reading in readings)) % 3)


def _gc_share(readings: Sequence[Reading]) -> float:
    """Rounded, so that families share their tables."""
    counts = sum((np.bincount(reading.bases, minlength=UNKNOWN + 1) for reading in readings), np.ones(UNKNOWN + 1))
    return float(np.clip(round(counts[1:3].sum() / counts[:UNKNOWN].sum(), 1), 0.2, 0.8))
