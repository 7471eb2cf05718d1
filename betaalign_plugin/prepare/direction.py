"""Find the nucleotide records that run against their relatives, from the k-mers that they share on either strand.

A record is a row of strands: for each k-mer, 1 if it has the k-mer, -1 if it has its reverse complement, and 0 if it
has neither or both. So a hairpin, which reads the same from both ends, counts for nothing.
"""

import math
from collections.abc import Iterable, Sequence
from itertools import islice
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from betaalign_plugin import _kernel
from betaalign_plugin.alphabet import Codes
from betaalign_plugin.immutable import immutable
from betaalign_plugin.parallel import ONE_THREAD, Work

_CLEAR = 3.5  # how far shared k-mers must lean to one strand, in standard deviations
_PANEL = 32  # records that are compared with each other; the rest are compared with these
_PANEL_KMERS = 60_000  # of more, a sample is taken
_LEADS = (5, 2)  # of one direction's alignment score over the other's: the sure groups join first
_CLEAR_GAIN = 1.7  # of a turned record's alignment score, below which shared k-mers mislead
_ANCHORS = 6
_LONGEST_ALIGNED = 3000
_LETTERS = b"ACGT".ljust(256, b"N")
_COMPLEMENT = str.maketrans("ACGTURYKMBDHVacgturykmbdhv", "TGCAAYRMKVHDBtgcaayrmkvhdb")
Strands = NDArray[np.float32]  # records, or groups of them, by k-mers
Ints = NDArray[np.intp]


def reverse_complement(letters: str) -> str:
    """Keeps the case, and RNA as RNA."""
    upper, turned = letters.upper(), letters.translate(_COMPLEMENT)[::-1]
    return turned.replace("T", "U").replace("t", "u") if "U" in upper and "T" not in upper else turned


@immutable
class Directions:
    against: list[int]  # the records that run against most of their relatives, or against the first in a tie
    unknown: list[int]  # those with letters, but no relative to tell by


def find_directions(sequences: Sequence[Codes], thorough: bool = False, work: Work = ONE_THREAD) -> Directions:
    """Shared k-mers tell the clear cases at little cost. `thorough` settles the others by local alignments."""
    groups, signs = _group_by_kmers(sequences, work)
    if all(_fits_as_given(row, sequences, groups, signs) for row in _outvoted(groups, signs)[:_ANCHORS]):
        signs[:] = 1
    if thorough:
        _join_by_alignment(sequences, groups, signs)
    alone = np.flatnonzero(np.bincount(groups)[groups] == 1).tolist()
    return Directions(_outvoted(groups, signs), [row for row in alone if len(sequences[row])])


def _outvoted(groups: Ints, signs: Ints) -> list[int]:
    if signs.min() > 0:
        return []
    _, firsts, places = np.unique(groups, return_index=True, return_inverse=True)
    votes = np.bincount(places, signs) + signs[firsts] / 2
    return list(np.flatnonzero(signs * votes[places] < 0).tolist())


def _group_by_kmers(sequences: Sequence[Codes], work: Work) -> tuple[Ints, Ints]:
    """Each record's group of relatives, named by one of them, and its direction in that: 1 or -1."""
    panel = np.array(panel_of(sequences))
    sampling = _kmer_sampling([len(sequences[row]) for row in panel])
    rows, found, strands = _kernel.canonical_kmers([sequences[row] for row in panel], *sampling)
    vocabulary, places = np.unique(found, return_inverse=True)
    table = _table(rows, places, strands, (len(panel), len(vocabulary)))
    groups, signs = np.arange(len(sequences)), np.ones(len(sequences), np.intp)
    pools, signs[panel] = _pool(table[:, np.bincount(places) > 1])
    groups[panel] = panel[pools]
    if len(panel) == len(sequences):
        return groups, signs

    others, pools = np.delete(np.arange(len(sequences)), panel), np.unique(pools)
    weights = _roots(((groups[panel] == panel[pools, None]) * signs[panel]).astype(np.float32) @ table)

    def evidence_of(batch: Ints, _: Work) -> NDArray[np.float32]:
        rows, found, strands = _kernel.canonical_kmers([sequences[row] for row in batch], *sampling)
        places = vocabulary.searchsorted(found)
        known = np.append(vocabulary, -1)[places] == found
        return _evidence(_table(rows[known], places[known], strands[known], (len(batch), len(vocabulary))), weights)

    batches = np.array_split(others, math.ceil(len(others) / _PANEL))
    for batch, evidence in zip(batches, work.map(evidence_of, batches), strict=True):
        best = np.abs(evidence).argmax(axis=1)
        strongest = evidence[np.arange(len(batch)), best]
        clear = np.abs(strongest) >= _CLEAR
        groups[batch[clear]], signs[batch[clear]] = panel[pools[best[clear]]], np.sign(strongest[clear])
    return groups, signs


def _join_by_alignment(sequences: Sequence[Codes], groups: Ints, signs: Ints) -> None:
    """Join each group to the largest, if its records align better to that in one direction than in the other."""
    members: dict[int, list[int]] = {}
    for row in sorted(range(len(sequences)), key=lambda row: crc32(sequences[row].data)):
        members.setdefault(groups[row], []).append(row)
    main, *waiting = sorted(members.values(), key=len, reverse=True)
    anchors = _texts(sequences, signs, main, _ANCHORS)
    for least in _LEADS:
        left = []
        for rows in waiting:
            along, against = _scores(_texts(sequences, signs, rows, 2), anchors)
            if abs(along - against) < least:
                left.append(rows)
                continue
            groups[rows], signs[rows] = groups[main[0]], signs[rows] * (1 if along > against else -1)
            anchors += _texts(sequences, signs, rows, _ANCHORS - len(anchors))
        waiting = left


def _fits_as_given(row: int, sequences: Sequence[Codes], groups: Ints, signs: Ints) -> bool:
    """An imperfect hairpin may fit its relatives a little better when it is turned, and still align well unturned."""
    relatives = np.flatnonzero((groups == groups[row]) & (signs != signs[row])).tolist()
    relatives.sort(key=lambda other: -len(sequences[other]))  # a fragment may overlap only the longest
    if len(sequences[relatives[0]]) > _LONGEST_ALIGNED:
        return False
    turned, given = _scores(_texts(sequences, signs, [row], 1), _texts(sequences, signs, relatives, _ANCHORS))
    return turned < _CLEAR_GAIN * given


def _texts(sequences: Sequence[Codes], signs: Ints, rows: list[int], most: int) -> list[str]:
    """Some of these records that are short enough to align, each turned if its sign is -1."""
    short = islice((row for row in rows if 0 < len(sequences[row]) <= _LONGEST_ALIGNED), most)
    texts = {row: sequences[row].tobytes().translate(_LETTERS).decode() for row in short}
    return [text if signs[row] > 0 else reverse_complement(text) for row, text in texts.items()]


def _scores(texts: list[str], anchors: list[str]) -> tuple[float, float]:
    """How well the texts align to the anchors, and how well their reverse complements do."""
    if not (texts and anchors):
        return 0, 0
    from Bio.Align import PairwiseAligner

    # About the log odds of letters that are two thirds alike.
    aligner = PairwiseAligner(mode="local", mismatch_score=-0.7, open_gap_score=-3.5, extend_gap_score=-0.7)

    def score(strand: Iterable[str]) -> float:
        scores = [aligner.score(anchor, text) for text in strand for anchor in anchors]
        return float(np.mean(scores) + max(scores)) / 2

    return score(texts), score(map(reverse_complement, texts))


def panel_of(sequences: Sequence[Codes]) -> list[int]:
    """The longest records, which fragments may lie in, and a draw of the others that does not depend on their order."""
    if len(sequences) <= _PANEL:
        return list(range(len(sequences)))
    rows = [row for _, row in sorted({crc32(codes.data): row for row, codes in enumerate(sequences)}.items())]
    longest = sorted(rows, key=lambda row: -len(sequences[row]))[: _PANEL // 8]
    return list(dict.fromkeys(longest + rows[:_PANEL]))[:_PANEL]


def _kmer_sampling(lengths: Sequence[int]) -> tuple[int, int]:
    """A length at which two records share about one k-mer by chance; and of how many one is used."""
    pairs = max(max(lengths) * sum(lengths) / len(lengths), 1)
    return min(max(round(math.log(pairs, 4)), 5), 16), 1 + sum(lengths) // _PANEL_KMERS


def _table(rows: Ints, places: Ints, strands: Ints, shape: tuple[int, int]) -> Strands:
    """A k-mer counts once in a record, so that a poly-A tail does not outvote the rest."""
    seen = np.zeros((3, *shape), np.int8)
    seen[strands, rows, places] = 1
    return np.asarray(seen[1] - seen[-1], np.float32)


def _roots(table: Strands) -> Strands:
    """A group's weight for a k-mer is the root of its count, since its members repeat each other."""
    return np.asarray(np.copysign(np.sqrt(np.abs(table)), table))


def _evidence(some: Strands, others: Strands) -> NDArray[np.float32]:
    """For each pair, a sign test of their shared k-mers: positive if they run the same way."""
    return np.asarray(some @ others.T / np.sqrt(np.square(some) @ np.square(others).T + 1e-6))


def _pool(table: Strands) -> tuple[Ints, Ints]:
    """Join groups, the surest first, by adding their rows. Returns each record's group, and its direction in that."""
    groups, signs, weights = np.arange(len(table)), np.ones(len(table), np.intp), table.copy()
    evidence = _evidence(weights, weights)
    np.fill_diagonal(evidence, 0)
    while True:
        kept, joined = divmod(int(np.abs(evidence).argmax()), len(table))
        if abs(evidence[kept, joined]) < _CLEAR:
            return groups, signs
        sign, members = 1 if evidence[kept, joined] > 0 else -1, groups == joined
        signs[members] *= sign
        groups[members] = kept
        table[kept] += sign * table[joined]
        weights[kept] = _roots(table[kept])
        weights[joined] = evidence[joined] = evidence[:, joined] = 0
        evidence[kept] = evidence[:, kept] = _evidence(weights[kept], weights)
        evidence[kept, kept] = 0
