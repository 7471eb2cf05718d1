"""From any list of sequences to an alignment, by the route that suits their number and length."""

from collections.abc import Sequence
from dataclasses import replace

from betaalign_plugin.alignment import Layout
from betaalign_plugin.alphabet import Codes
from betaalign_plugin.engines.guide_tree import GuideTree, build_tree
from betaalign_plugin.engines.parameters import DECODER_ROWS
from betaalign_plugin.engines.progressive import align_many
from betaalign_plugin.engines.rows import Decoded, Row, distinct_rows, on_distinct
from betaalign_plugin.engines.segments import Segmenter
from betaalign_plugin.parallel import Work

_FULL_EFFORT_ROWS = 64


def align_codes(
    sequences: Sequence[Codes], segmenter: Segmenter, work: Work, *, tree: GuideTree | None = None, draws: int = 0
) -> Decoded:
    """`tree` has a leaf for each sequence. It is not needed, nor used, where all rows are decoded at once."""
    rows, alphabet = [Row(codes) for codes in sequences], segmenter.decoder.alphabet

    def align_distinct(distinct: list[Row]) -> Decoded:
        if len(distinct) <= DECODER_ROWS:
            return segmenter.align(distinct, work, draws)
        if tree:
            guide = tree_of_distinct(tree, distinct_rows(rows)[1])
        else:
            guide = build_tree([row.codes for row in distinct], len(alphabet.states), work)

        # A few samples per clade do nearly as well as many, and a large family has thousands of clades.
        decoder = replace(segmenter.decoder, effort=min(max(_FULL_EFFORT_ROWS / len(distinct), 1 / 8), 1))

        def drawn(number: int) -> Layout:
            sampler = replace(segmenter, decoder=replace(decoder, seed=decoder.seed + number))

            def sample(rows: Sequence[Row], share: Work) -> Decoded:
                (layout,) = sampler.align(rows, share, 1).ensemble
                return Decoded(layout, layout.present().any(axis=0).astype(float))

            return align_many(distinct, guide, alphabet, sample, work).layout

        panel = decoder.panel(distinct, guide, work)
        best = align_many(distinct, guide, alphabet, replace(segmenter, decoder=decoder).align, work, panel)
        return replace(best, ensemble=map(drawn, range(draws)))

    return on_distinct(rows, draws, align_distinct)


def guide_tree(sequences: Sequence[Codes], states: int, work: Work) -> GuideTree:
    """The tree that `align_codes` would build, with a leaf for each sequence."""
    distinct, places = distinct_rows([Row(codes) for codes in sequences])
    groups: list[list[int]] = [[] for _ in distinct]
    for row, place in enumerate(places):
        groups[place].append(row)
    return build_tree([row.codes for row in distinct], states, work).relabelled(groups)


def tree_of_distinct(tree: GuideTree, places: Sequence[int]) -> GuideTree:
    """Keeps one leaf of each distinct row: the first that a join takes, whatever the order of the rows."""
    groups: list[list[int]] = [[] for _ in places]
    seen = {-1}
    for leaf in (node for pair in tree.joins for node in pair if node < tree.rows):
        if places[leaf] not in seen:
            seen.add(places[leaf])
            groups[leaf].append(places[leaf])
    return tree.relabelled(groups)
