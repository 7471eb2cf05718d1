"""Roughly where places of one long sequence lie in another, in time that grows with their length."""

import numpy as np
from numpy.typing import NDArray

from betaalign_plugin import _kernel
from betaalign_plugin.engines.decoder.search import Decoder
from betaalign_plugin.engines.pairwise import sure_partners
from betaalign_plugin.engines.rows import Row
from betaalign_plugin.engines.substitution import Ints

_WINDOW = 1200  # residues between two anchors, past which more anchors are sought
_FLANK = 12  # residues of the anchors on either side, which tie down the ends of what lies between
_DISTANCES = {"nucleotide": 0.4, "protein": 1.0}  # in substitutions per site, of what no anchor holds
_HOPELESS = 200_000  # residues without an anchor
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
        return _by_hmm(row, centre, wanted, decoder), np.zeros(len(wanted), bool)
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
            found = _by_hmm(row[start[1] : stop[1]], centre[start[0] : stop[0]], wanted[inside] - start[0], decoder)
        else:
            continue
        cursors[inside] = start[1] + found
    return np.maximum.accumulate(cursors), firm


def _by_hmm(row: Row, centre: Row, wanted: Ints, decoder: Decoder) -> Ints:
    if not len(row) or max(len(row), len(centre)) > _HOPELESS:
        return np.asarray(wanted * len(row) // len(centre))
    substitution = decoder.models[0].substitution
    distance = _DISTANCES[substitution.alphabet.name]
    partners = np.append(sure_partners((centre.codes, row.codes), substitution, distance), len(row))
    matched = np.flatnonzero(partners >= 0)
    return np.asarray(np.interp(wanted, matched, partners[matched]), np.intp)
