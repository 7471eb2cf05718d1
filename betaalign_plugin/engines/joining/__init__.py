"""Join the copies of an insertion, an overhang or an exon that stand in different columns.

They may never have met: clades are merged without their insertions, and consistency runs through only a few rows. A
guest is a row with such a copy, and its host one that has the same where more rows do.
"""

from collections.abc import Container, Sequence

from betaalign_plugin.engines.draft import Draft
from betaalign_plugin.engines.joining.copies import find_copies
from betaalign_plugin.engines.joining.moves import Moves
from betaalign_plugin.engines.joining.reordering import swapped
from betaalign_plugin.engines.rows import Row
from betaalign_plugin.engines.substitution import Substitution

_ROUNDS = 16  # a host may itself have moved, and a swap takes a round


def with_copies_joined(draft: Draft, rows: Sequence[Row], substitution: Substitution) -> Draft:
    changed: Container[int] = draft.columns
    has_swapped = False
    for _ in range(_ROUNDS):
        moves = Moves(draft, rows, substitution)
        for copy in find_copies(draft, moves.depth.copy(), moves.consensus, len(substitution.frequencies)):
            if copy.guest in changed or copy.host in changed:
                moves.consider(copy)
        swaps = (swapped(draft, *blocks) for blocks in moves.obstacles if not has_swapped)
        has_swapped = bool(reordered := next(filter(None, swaps), None))
        if not (reordered or moves.keys):
            break
        draft = reordered or moves.done()
        changed = draft.columns if moves.obstacles else moves.keys
    return draft
