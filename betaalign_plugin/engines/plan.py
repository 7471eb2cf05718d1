"""Look at a family, and decide how it is aligned."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

import numpy as np

from betaalign_plugin import _kernel
from betaalign_plugin.alphabet import Codes
from betaalign_plugin.engines.embeddings.scorer import Embedder
from betaalign_plugin.engines.parameters import DECODER_LENGTH, DECODER_ROWS
from betaalign_plugin.engines.rows import Row
from betaalign_plugin.engines.segments import Segmenter
from betaalign_plugin.engines.similarity import SAMPLE, STRONG, Similarity, medoids
from betaalign_plugin.engines.substitution import Ints

_COVERS = 0.6  # of the full length
_ONE_INDEL = 40  # residues that a short sequence may have lost at once, without being a fragment
_SCATTERED = 0.7  # short sequences share at most this much with each other, of what they share with longer ones

_CLOSE = 0.5  # substitutions per site, within which letters alone place a fragment surely
_FAMILY_SHARE = 1 / 3  # of the sequences, for a group to be the family that others are measured against
_SHORTEST_TOLD = 40  # residues, under which even an exact piece may not be significant
_STAGGER, _STAGGER_PAIRS = 0.3, 12  # the share of a sequence that sticks out, and the pairs that are looked at
_SATURATED_LENGTHS, _EVEN = (400, 3000), 1.06  # shorter ones may be structured RNA
_GATE_ROWS = 8
_POOL_ROWS, _POOL_LETTERS = 600, 150_000  # among which representatives are chosen
_REPRESENTATIVES = 96


class Route(StrEnum):
    """How the backbone is aligned."""

    DECODER = "decoder"
    SEGMENTS = "segments"
    CLADES = "clades"
    SATURATED = "saturated"
    CONSISTENCY = "consistency"
    REPRESENTATIVES = "representatives"


@dataclass(frozen=True, eq=False)
class Plan:
    route: Route
    backbone: Ints  # rising
    placed: Ints  # on the backbone, in this order
    full_length: int
    family: Ints  # sequences that clearly belong together, if there are enough of them
    groups: Ints  # each sequence's, of those that are alike; 0 is the family's, and -1 stands for a fragment
    pool: Ints  # the sequences that inform the representatives
    vouched_for: Ints  # those that need not show their homology
    checked: Ints  # the rows of the backbone that could be misplaced, or strangers

    @property
    def embeds(self) -> bool:
        return self.route in (Route.CONSISTENCY, Route.REPRESENTATIVES)

    def is_fragment(self, row: Row) -> bool:
        return bool(len(row) < _least_length(self.full_length))

    def __str__(self) -> str:
        return f"{self.route}+placement" if len(self.placed) else str(self.route)


def make_plan(rows: Sequence[Row], similarity: Similarity, segmenter: Segmenter, embedder: Embedder | None) -> Plan:
    """For distinct rows, which have lost their runs of unknown residues."""
    lengths, everyone = similarity.lengths, np.arange(len(rows))
    full_length = _full_length(similarity)
    covers = lengths >= _least_length(full_length)
    unbroken = np.array([not row.breaks for row in rows])
    if _are_staggered(everyone[covers], similarity):  # none covers the family, so it grows from the longest
        covers = everyone == lengths.argmax()
        embedder = None
    groups = np.full(len(rows), -1)
    groups[covers] = similarity.groups(everyone[covers])
    family = everyone[groups == 0]
    if len(family) < max(_FAMILY_SHARE * covers.sum(), min(2, covers.sum())):
        family = everyone[:0]

    backbone, pool = everyone[covers & unbroken], everyone[:0]
    if embedder and not covers.all():
        # A domain that stands alone, with no close relative to lead it, does better by consistency than on a profile.
        short = similarity.shuffled(everyone[~covers & unbroken & (lengths > embedder.SHORTEST)])[:_POOL_ROWS]
        if len(rows) <= DECODER_ROWS or not _are_scattered(short, everyone[covers], similarity):
            distances = similarity(short, similarity.shuffled(everyone[covers])[:_POOL_ROWS]).distances
            backbone = np.union1d(backbone, short[distances.min(axis=1) > _CLOSE])
    if embedder and _is_remote_and_natural(backbone, similarity, embedder):
        route = Route.CONSISTENCY
        if len(backbone) > DECODER_ROWS:
            route, (backbone, pool) = Route.REPRESENTATIVES, _representatives(backbone, similarity, full_length)
    else:
        fits = covers & (lengths <= max(full_length / _COVERS, DECODER_LENGTH))
        if _is_clear(family, similarity):
            fits &= groups == 0
        backbone = everyone[fits & unbroken]
        if not len(backbone):
            backbone = np.array([np.argmax(lengths * fits)])
        is_long = segmenter.is_long([rows[row] for row in backbone])
        route = Route.CLADES if len(backbone) > DECODER_ROWS else Route.SEGMENTS if is_long else Route.DECODER
        if route is Route.CLADES and _is_saturated(backbone, similarity):
            route, family = Route.SATURATED, family[:0]
    placed = similarity.shuffled(np.delete(everyone, backbone))
    placed = placed[np.argsort(-np.minimum(lengths[placed], full_length), kind="stable")]
    vouched_for = family
    if route is Route.CONSISTENCY:  # natural proteins can be somewhat alike by their composition alone
        strength = np.sort(similarity(family, family).strength, axis=1)
        vouched_for = family[strength[:, -2] >= STRONG] if len(family) > 1 else family[:0]
    elif route is Route.REPRESENTATIVES:
        vouched_for = family[:0]
    checked = backbone
    if route in (Route.DECODER, Route.CONSISTENCY):  # all pairs are aligned in full, so only odd rows can go astray
        usual = np.zeros(len(rows), bool)
        usual[vouched_for] = np.abs(lengths[vouched_for] - full_length) <= max(_ONE_INDEL, full_length / 4)
        checked = backbone[~usual[backbone]]
    return Plan(route, backbone, placed, full_length, family, groups, pool, vouched_for, checked)


def _least_length(full_length: int | Ints) -> Any:
    return np.minimum(_COVERS * full_length, np.maximum(full_length - _ONE_INDEL, 0.34 * full_length))


def _full_length(similarity: Similarity) -> int:
    """The median, unless sequences of about that length are scattered pieces of longer ones."""
    lengths = similarity.lengths
    rows = np.arange(len(lengths))
    while True:
        median = int(np.sort(lengths[rows])[len(rows) // 2])
        longer = rows[_least_length(lengths[rows]) > median]
        usual = rows[lengths[rows] >= _COVERS * median]
        if not len(longer) or not _are_scattered(np.setdiff1d(usual, longer), longer, similarity):
            return median
        rows = longer


def _are_scattered(short: Ints, longer: Ints, similarity: Similarity) -> bool:
    """Whether short sequences are pieces from all over the longer ones, and so share less with each other."""
    if not len(short):
        return False
    short = similarity.shuffled(short)[:SAMPLE]
    with_longer = similarity(short, similarity.shuffled(longer)[:SAMPLE])
    if np.median(with_longer.strength.max(axis=1)) < 1 and np.median(similarity.lengths[short]) >= _SHORTEST_TOLD:
        return False
    with_each_other = similarity(short, short).shared[~np.eye(len(short), dtype=bool)].sum() / max(len(short) - 1, 1)
    return bool(with_each_other <= _SCATTERED * np.median(with_longer.shared, axis=1).sum())


def _are_staggered(rows: Ints, similarity: Similarity) -> bool:
    """Whether sequences of about one length are like reads: some do not overlap, and others only at their ends."""
    sample = similarity.shuffled(rows)[:SAMPLE]
    alike = similarity(sample, sample).strength >= 1
    pairs = sample[np.argwhere(np.triu(alike, 1))]
    if alike.all() or not len(pairs):
        return False
    tried = [
        _dovetail(*(similarity.sequences[row] for row in pair), similarity.states)
        for pair in pairs[:: 1 + len(pairs) // _STAGGER_PAIRS]
    ]
    return sum(tried) > len(tried) / 3


def _dovetail(a: Codes, b: Codes, states: int) -> bool:
    """Whether each sticks out at an end of the other, and anchors run through nearly all of their overlap."""
    anchors = _kernel.anchors(a, b, states)
    if not len(anchors):
        return False
    before, after = anchors[0, :2], np.array([len(a), len(b)]) - anchors[-1, :2] - anchors[-1, 2]
    anchored = len(a) - before[0] - after[0]
    sticks_out = min(np.ptp(before), np.ptp(after)) > _STAGGER * min(len(a), len(b))
    return bool(sticks_out and before.argmin() != after.argmin() and before.min() + after.min() < anchored / 2)


def _is_clear(family: Ints, similarity: Similarity) -> bool:
    """Whether even distant members are strongly alike, so that a sequence like none of them is hardly one more."""
    return len(family) > 1 and _typical_strength(family, similarity, 0.25) >= STRONG


def _is_saturated(rows: Ints, similarity: Similarity) -> bool:
    """Nucleotides with no likeness between most pairs, but of so even a length that they can have had few indels."""
    short, long = np.percentile(similarity.lengths[rows], [25, 75])
    is_even = _SATURATED_LENGTHS[0] <= short and long <= min(_EVEN * short, _SATURATED_LENGTHS[1])
    return bool(similarity.states == 4 and is_even and _typical_strength(rows, similarity, 0.5) < 1)


def _typical_strength(rows: Ints, similarity: Similarity, quantile: float) -> float:
    sample = similarity.shuffled(rows)[:SAMPLE]
    strength = similarity(sample, sample).strength[~np.eye(len(sample), dtype=bool)]
    return float(np.sort(strength)[int(len(strength) * quantile)])


def _is_remote_and_natural(rows: Ints, similarity: Similarity, embedder: Embedder) -> bool:
    if len(rows) < 2:
        return False
    sample = similarity.shuffled(rows)[:SAMPLE]
    distances = similarity(sample, sample).distances
    nearest = np.partition(distances, 1, axis=1)[:, 1]
    mean = distances.sum() / (len(sample) * (len(sample) - 1))
    varied = sample[medoids(distances, _GATE_ROWS, np.ones(len(sample)))]
    return embedder.helps(varied, mean, nearest.max(), len(rows))


def _representatives(rows: Ints, similarity: Similarity, full_length: int) -> tuple[Ints, Ints]:
    pool = similarity.shuffled(rows)[: min(max(_POOL_LETTERS // full_length, _REPRESENTATIVES), _POOL_ROWS)]
    merits = np.minimum(similarity.lengths[pool] / full_length, 1) ** 2
    return np.sort(pool[medoids(similarity(pool, pool).distances, _REPRESENTATIVES, merits)]), pool
