"""Find the circular genomes that start elsewhere than their relatives: one end matches the others' opposite end."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from betaalign_plugin import _kernel
from betaalign_plugin.alphabet import Codes
from betaalign_plugin.parallel import ONE_THREAD, Work

_SHORTEST = 100  # bases
_WHOLE = 0.8  # of the other's length, which each of two whole genomes has
_SAME_START = 20  # bases apart
_PROOF = 32  # bases of exact matches across the ends
_END, _FLANK, _LONGEST_ALIGNED = 1000, 10, 3000
_SHARED_OUT = 5000  # bases, from which a genome is worth handing to a thread


def find_rotations(sequences: Sequence[Codes], work: Work) -> dict[int, int]:
    """For each such record, the position that most of the others start at; in a tie, that of the first."""
    lengths = np.array([len(codes) for codes in sequences])
    rising = np.sort(lengths)
    usual = rising[np.searchsorted(rising.cumsum(), rising.sum() / 2)]
    whole = np.flatnonzero((lengths >= max(_WHOLE * usual, _SHORTEST)) & (_WHOLE * lengths <= usual)).tolist()

    longest = sequences[max(whole, key=lengths.__getitem__, default=0)]

    def starts_of(reference: int) -> dict[int, int]:
        def start_of(row: int, _: Work) -> int:
            return row != reference and _start_in(sequences[row], sequences[reference], longest)

        return dict(zip(whole, (work if usual > _SHARED_OUT else ONE_THREAD).map(start_of, whole), strict=True))

    if len(whole) < 2 or not any((starts := starts_of(whole[0])).values()):
        return {}
    shifts = np.array([-start % lengths[row] for row, start in starts.items()])
    alike = np.diff(np.sort(shifts).searchsorted([shifts - _SAME_START, shifts + _SAME_START]), axis=0)
    if commonest := int(alike.argmax()):
        starts = starts_of(whole[commonest])
    return {row: int(start) for row, start in starts.items() if start}


def _start_in(codes: Codes, reference: Codes, longest: Codes) -> int:
    """0 unless the record wraps round."""
    main = _outer_anchors(reference, codes)
    if not len(main):
        return 0
    first, last = main[0, :2], main[-1, :2] + main[-1, 2]
    if (tail := _kernel.anchors(reference[: first[0]], codes[last[1] :], 4))[:, 2].sum() >= _PROOF:
        before, after, across = last, tail[0, :2] + (0, last[1]), codes[last[1] :]
    elif (head := _kernel.anchors(reference[last[0] :], codes[: first[1]], 4))[:, 2].sum() >= _PROOF:
        before, after = head[-1, :2] + head[-1, 2] + (last[0], 0), first
        across = codes[: first[1]]
    else:
        return 0
    if _is_terminal_repeat(across, longest):
        return 0
    # Between two anchors, the record runs through the reference's end and into its start.
    ending, starting = reference[before[0] - _FLANK :], reference[: after[0] + _FLANK]
    start = max(before[1] - _FLANK, 0)
    return int(start + _seam(codes[start : after[1] + _FLANK], ending, starting)) % len(codes)


def _outer_anchors(reference: Codes, codes: Codes) -> NDArray[np.int32]:
    """Where both ends match, what lies between them need not be read."""
    if min(len(reference), len(codes)) > 4 * _END:
        heads, tails = (_kernel.anchors(reference[end], codes[end], 4) for end in (np.s_[:_END], np.s_[-_END:]))
        if len(heads) and len(tails):
            return np.vstack([heads, tails + np.array([len(reference) - _END, len(codes) - _END, 0], np.int32)])
    return _kernel.anchors(reference, codes, 4)


def _is_terminal_repeat(stretch: Codes, genome: Codes) -> bool:
    """Whether both halves of a genome have it, as those of a linear retrovirus do."""
    copies = np.zeros(len(stretch), int)
    for half in np.array_split(genome, 2):
        for start, _, length in _kernel.anchors(stretch, half, 4).tolist():
            copies[start : start + length] += 1
    return bool((copies == 2).sum() >= _PROOF)


def _seam(between: Codes, ending: Codes, starting: Codes) -> int:
    joined = np.concatenate([ending, starting])
    if max(len(joined), len(between)) > _LONGEST_ALIGNED:
        return len(between) * len(ending) // len(joined)
    from Bio.Align import PairwiseAligner

    aligner = PairwiseAligner(mismatch_score=-1, open_gap_score=-4, extend_gap_score=-0.5)
    theirs, ours = aligner.align(joined.astype(np.int32), between.astype(np.int32))[0].coordinates
    return round(float(np.interp(len(ending), theirs, ours)))
