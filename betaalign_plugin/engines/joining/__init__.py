"""Join the copies of an insertion, an overhang or an exon that stand in different columns.

They may never have met: clades are merged without their insertions, and consistency runs through only a few rows. A
guest is a row with such a copy, and its host one that has the same where more rows do.
"""

from collections.abc import Container, Sequence

from betaalign_plugin.engines.draft import Draft
from betaalign_plugin.engines.joining.copies import FAR, NEAR, find_copies
from betaalign_plugin.engines.joining.moves import Moves
from betaalign_plugin.engines.joining.reordering import swapped
from betaalign_plugin.engines.rows import Row
from betaalign_plugin.engines.substitution import Substitution

_ROUNDS, _MOST_ROUNDS = 6, 20  # a host may itself have moved, and each swap starts the count again
_FEW = 1e-3  # of the rows; so few moves are not worth another pass over all


def with_copies_joined(draft: Draft, rows: Sequence[Row], substitution: Substitution, is_remote: bool = False) -> Draft:
    """Among remote proteins, consistency has weighed all but long exact copies better than this can."""
    states, searches = len(substitution.frequencies), [FAR] if is_remote else [NEAR, FAR]
    changed: Container[int] = draft.columns
    last_swap, served = -2, set[int]()
    for number in range(_MOST_ROUNDS):
        moves = Moves(draft, rows, substitution)
        for copy in find_copies(draft, moves.depth.copy(), moves.consensus, states, searches):
            if copy.guest in changed or copy.host in changed:
                moves.consider(copy)
        # The round after a swap makes the moves that it has cleared the way for.
        waiting = [guest for guest in moves.obstacles if guest not in served and number > last_swap + 1]
        swaps = ((guest, reordered) for guest in waiting if (reordered := swapped(draft, *moves.obstacles[guest])))
        if swap := next(swaps, None):
            served.add(swap[0])
            draft, changed, last_swap = swap[1], draft.columns, number
        elif moves.keys and number <= last_swap + _ROUNDS:
            draft, changed = moves.done(), moves.keys.keys() | moves.obstacles.keys()
            if len(changed) < _FEW * len(draft.columns):
                break
        else:
            break
    return draft
