"""Roughly where places of one long sequence lie in another, in time that grows with their length."""

import numpy as np
from numpy.typing import NDArray

from betaalign_plugin import _kernel
from betaalign_plugin.engines.decoder.search import Decoder
from betaalign_plugin.engines.pairwise import sure_partners
from betaalign_plugin.engines.rows import Row
from betaalign_plugin.engines.substitution import Ints

_WINDOW = 1200  # residues of each row that are aligned at once where anchors fail
_FLANK = 12  # residues of the anchors on either side, which tie down the ends of what lies between
_DISTANCE = 0.4  # in substitutions per site, of what lies between two anchors
_LOOSE = 150
_SLIP = 6  # residues by which two stretches may differ, and still be told to run side by side


def cursors_in(row: Row, centre: Row, wanted: Ints, decoder: Decoder) -> tuple[Ints, NDArray[np.bool_]]:
    """The cursor in the row for each of some rising cursors in the centre, and whether anchors make it firm.

    Where both have many residues between two anchors, those may be unrelated, and only a third row knows their order.
    Where they differ in length, they may be copies of a repeat, and each row might match another one.
    """
    states = len(decoder.alphabet.states)
    anchors = _kernel.anchors(centre.codes, row.codes, states)
    if not len(anchors):
        return _without_anchors(row, centre, wanted, decoder), np.zeros(len(wanted), bool)
    # Stretch k lies between anchors k - 1 and k.
    starts = np.vstack([(0, 0), anchors[:, :2] + anchors[:, 2:]])
    stops = np.vstack([anchors[:, :2], (len(centre), len(row))])
    corners = np.stack([starts, stops], axis=1).reshape(-1, 2)
    cursors = np.interp(wanted, *corners.T).round().astype(np.intp)
    stretches = np.searchsorted(stops[:, 0], wanted)
    between = wanted > starts[stretches, 0]
    shorter, longer = np.sort(stops - starts, axis=1).T
    firm = ~between | (shorter < np.where(longer - shorter > _SLIP, _FLANK, _LOOSE))[stretches]
    for stretch in np.unique(stretches[between]):
        start, stop = starts[stretch], stops[stretch]
        sizes, inside = stop - start, between & (stretches == stretch)
        if sizes.max() > _WINDOW:  # it may have anchors of its own: shorter k-mers, or ones that recur outside it
            found, _ = cursors_in(
                row[start[1] : stop[1]], centre[start[0] : stop[0]], wanted[inside] - start[0], decoder
            )
        elif sizes.max() > 100 or abs(sizes[0] - sizes[1]) > _SLIP:
            start, stop = np.maximum(start - _FLANK, 0), stop + _FLANK
            pair = centre.codes[start[0] : stop[0]], row.codes[start[1] : stop[1]]
            partners = np.append(sure_partners(pair, decoder.models[0].substitution, _DISTANCE), len(pair[1]))
            matched = np.flatnonzero(partners >= 0)
            found = np.interp(wanted[inside] - start[0], matched, partners[matched]).astype(np.intp)
        else:
            continue
        cursors[inside] = start[1] + found
    return np.maximum.accumulate(cursors), firm


def _without_anchors(row: Row, centre: Row, wanted: Ints, decoder: Decoder) -> Ints:
    """Align a window of each, keep the first half, and go on from there."""
    track = np.full(len(centre) + 1, len(row))
    at = np.zeros(2, int)
    while at[0] < len(centre) and at[1] < len(row):
        left = np.array([len(centre), len(row)]) - at
        last = left.max() <= _WINDOW or left.min() <= _WINDOW // 3
        ours, theirs = (start + _window(size, last) for start, size in zip(at, left, strict=True))
        our_columns, their_columns = decoder.rough(centre[ours], row[theirs]).columns
        cursors = np.append(theirs, theirs[-1] + 1)[np.searchsorted(their_columns, our_columns)]
        track[at[0] : ours[-1] + 1] = np.interp(np.arange(at[0], ours[-1] + 1), ours, cursors)
        if last:
            break
        half = np.sort(np.concatenate([our_columns, their_columns]))[(len(ours) + len(theirs)) // 2]
        at += np.searchsorted(our_columns, half), np.searchsorted(their_columns, half)
    return track[wanted]


def _window(size: int, last: bool) -> Ints:
    """The first residues; or, when the other row is all but used up, those at both ends, where its residues may lie."""
    if last and size > _WINDOW:
        return np.r_[: _WINDOW // 2, size - _WINDOW // 2 : size]  # type: ignore[no-any-return]
    return np.arange(min(size, _WINDOW))
