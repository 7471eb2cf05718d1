"""A family's way to its alignment: plan, align a backbone, check it, place the rest, and say what does not belong."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from betaalign_plugin.alignment import Layout, most_columns
from betaalign_plugin.alignment.confidence import Singles
from betaalign_plugin.alphabet import Codes
from betaalign_plugin.engines.check import check
from betaalign_plugin.engines.consistency import align_proteins, align_rna
from betaalign_plugin.engines.draft import Draft
from betaalign_plugin.engines.embeddings.embedder import Embedder
from betaalign_plugin.engines.growth import with_placed
from betaalign_plugin.engines.guide_tree import GuideTree, build_tree, linkage_tree
from betaalign_plugin.engines.joining import with_copies_joined
from betaalign_plugin.engines.placement import Placer
from betaalign_plugin.engines.plan import Route, make_plan
from betaalign_plugin.engines.progressive import align_clades
from betaalign_plugin.engines.relatedness import Relatedness, relatedness_of, split_by
from betaalign_plugin.engines.repeats import with_nested_gaps
from betaalign_plugin.engines.residues import with_context
from betaalign_plugin.engines.rows import Decoded, Row, distinct_rows
from betaalign_plugin.engines.saturation import align_saturated, saturated_tree
from betaalign_plugin.engines.segments import Segmenter
from betaalign_plugin.engines.similarity import LENIENT, Similarity, Table
from betaalign_plugin.engines.substitution import Floats
from betaalign_plugin.engines.unknown_runs import find_runs, with_runs, without_runs
from betaalign_plugin.immutable import immutable
from betaalign_plugin.parallel import Work

_FAR_TOO_WIDE = 3  # times the limit; joining copies would not spare such an alignment its packing


@immutable
class Aligned:
    """With the rows as they were given."""

    layout: Layout
    confidence: Floats
    certainty: Sequence[Singles]
    ensemble: Iterable[Layout]
    relatedness: Relatedness
    unpacked_width: int | None  # if insertions had to be packed


class Job:
    """One family. Its rows are its distinct sequences, sorted by content, without their runs of unknown residues."""

    def __init__(self, sequences: Sequence[Codes], segmenter: Segmenter, work: Work) -> None:
        self.segmenter, self.work, model = segmenter, work, segmenter.decoder.models[0]
        distinct, self.places = distinct_rows([Row(codes) for codes in sequences])
        runs = [find_runs(row.codes, model.alphabet) for row in distinct]
        rows = [without_runs(row.codes, own) for row, own in zip(distinct, runs, strict=True)]
        if not any(map(len, rows)):  # nothing is known, so the longest run serves as a sequence
            longest = max(range(len(rows)), key=lambda row: len(distinct[row]))
            rows[longest], runs[longest] = distinct[longest], []
        # Rows with nothing known come last, and are left out until the runs are laid.
        self.order = sorted(range(len(rows)), key=lambda row: not len(rows[row]))
        numbers = [*np.argsort(self.order).tolist(), -1]
        self.places = [numbers[place] for place in self.places]
        self.rows, self._runs = [rows[row] for row in self.order], [runs[row] for row in self.order]
        known = [row for row in self.rows if len(row)]
        self._similarity = Similarity([row.codes for row in known], model.substitution, work)
        self._embedder = Embedder.of(segmenter.decoder.models, known, work)
        self.plan = make_plan(known, self._similarity, segmenter, self._embedder)
        if self.plan.route is Route.SATURATED:
            self._similarity = Similarity(self._similarity.sequences, model.substitution, work, LENIENT)

    def align(self, score_all: bool = False) -> Aligned:
        return self.complete(self.align_backbone(self.backbone_tree()), score_all)

    def use_backbone(self, distinct: Sequence[int]) -> None:
        """That of a split job, whose plan another processor may have rounded otherwise."""
        backbone = np.argsort(self.order)[distinct]
        others = np.concatenate([self.plan.backbone, self.plan.placed])
        route, placed = Route.CLADES if self.plan.embeds else self.plan.route, others[~np.isin(others, backbone)]
        self.plan = replace(self.plan, route=route, backbone=backbone, placed=placed, checked=backbone)

    @cached_property
    def _placer(self) -> Placer:
        embedder, substitution = (
            self._embedder if self.plan.embeds else None,
            self.segmenter.decoder.models[0].substitution,
        )
        return Placer(self.rows, self.plan, self._similarity, substitution, embedder, self.work)

    def backbone_tree(self, given: GuideTree | None = None) -> GuideTree:
        """From a tree with a leaf for each sequence, or else built."""
        rows, similarity = self.plan.backbone, self._similarity
        if given:
            numbers = {row: number for number, row in enumerate(rows.tolist())}
            return given.pruned([numbers.get(place, -1) for place in self.places])
        if self.plan.route not in (Route.CLADES, Route.SATURATED):
            return linkage_tree(similarity(rows, rows).distances)
        order = rows.searchsorted(similarity.shuffled(rows))

        def distances(some: list[int], others: list[int]) -> Table:
            return similarity(rows[some], rows[others]).distances

        if self.plan.route is Route.CLADES:
            return build_tree(order, distances, self.work)
        return saturated_tree([self.rows[row] for row in rows], order, distances, self._placer.substitution, self.work)

    def whole_tree(self, tree: GuideTree) -> GuideTree:
        """The backbone's tree with a leaf for each sequence. Those that are placed stand by their closest relative."""
        hosts = np.zeros(len(self.rows) + 1, np.intp)
        hosts[self.plan.backbone] = np.arange(tree.rows)
        candidates = self._similarity.shuffled(self.plan.backbone)[:256]
        for batch in np.array_split(self.plan.placed, 1 + len(self.plan.placed) // 4096):
            hosts[batch] = hosts[candidates[self._similarity(batch, candidates).shared.argmax(axis=1)]]
        groups: list[list[int]] = [[] for _ in range(tree.rows)]
        for sequence, place in enumerate(self.places):
            groups[hosts[place]].append(sequence)
        return tree.relabelled(groups)

    def align_backbone(self, tree: GuideTree, draws: int = 0) -> Decoded:
        rows, decoder = [self.rows[row] for row in self.plan.backbone], self.segmenter.decoder
        if self.plan.route is Route.CLADES:
            return align_clades(rows, tree, self.segmenter, self.work, draws)
        if self.plan.route is Route.SATURATED:
            return align_saturated(rows, tree, self._placer.substitution, self.work, draws, decoder.seed)
        if self._embedder and self.plan.route is Route.REPRESENTATIVES:
            return align_proteins(self._placer, self._embedder, tree, draws, decoder.seed)
        if self.plan.route is Route.STRUCTURE and (reader := decoder.models[0].embedding_model):
            return align_rna(self._placer, reader.encoder, tree, draws, decoder.seed)
        rows, decoder = [replace(row, leaf=leaf) for leaf, row in enumerate(rows)], replace(decoder, tree=tree)
        if self._embedder and self.plan.route is Route.CONSISTENCY:
            return decoder(rows, draws, self.work.threads, self._embedder.by_model(self.plan.backbone))
        return replace(self.segmenter, decoder=decoder).align(rows, self.work, draws)

    def complete(self, backbone: Decoded, score_all: bool = False) -> Aligned:
        """Check the aligned backbone, and add the other rows."""
        plan = self.plan
        draft, misplaced, bits = self._draft(backbone), plan.placed[:0], dict[int, float]()
        if len(plan.backbone) > 1 and len(plan.checked):
            draft, misplaced, bits = check(draft, plan.checked, self._placer)
        if len(plan.backbone) > 1 and score_all and len(others := np.setdiff1d(plan.backbone, list(bits))):
            bits |= {found.row: found.bits for found in self._placer.place(draft, others)}
        draft, placed_bits = with_placed(draft, misplaced, plan.placed, self._placer)
        if not plan.embeds and (len(plan.placed) or plan.route is not Route.DECODER):
            draft = with_nested_gaps(draft, self.rows, len(self._placer.substitution.shares))
        if plan.route is Route.REPRESENTATIVES:
            draft = with_context(draft, self.rows, self.work)
        relatedness = relatedness_of(draft, bits | placed_bits, self._placer)
        foreign = list(self._foreign(relatedness, draft))

        def finished(draft: Draft) -> tuple[Draft, int | None]:
            draft, unpacked_width = draft.beside(foreign), None
            if draft.width > self._most_columns:
                packed = draft.packed(self.rows)
                draft, unpacked_width = (packed, draft.width) if packed.width < draft.width else (draft, None)
            return (with_runs(draft, self.rows, self._runs) if any(self._runs) else draft), unpacked_width

        def sample(number: int, layout: Layout) -> Layout:
            seed = self.segmenter.decoder.seed * 1009 + number + 1
            start = self._draft(Decoded.sure(layout))
            kept = np.array([row for row in plan.placed.tolist() if row in draft.columns], np.intp)
            return self._layout(finished(with_placed(start, misplaced, kept, self._placer, seed)[0])[0])

        whole, unpacked_width = finished(draft)
        ensemble = (sample(*each) for each in enumerate(backbone.ensemble))
        certainty = [whole.certainty.get(place, np.zeros(0, np.float32)) for place in self.places]
        return Aligned(
            self._layout(whole), whole.confidence, certainty, ensemble, relatedness.at(self.places), unpacked_width
        )

    @property
    def _most_columns(self) -> int:
        return most_columns(len(self.places), self._similarity.lengths.max())

    def _draft(self, backbone: Decoded) -> Draft:
        """A profile is made of the first rows, so those should be a fair sample."""
        rows = self.plan.backbone
        draft = Draft.of(rows.tolist(), backbone).among(self._similarity.shuffled(rows).tolist())
        will_be_packed = draft.width > _FAR_TOO_WIDE * self._most_columns
        if self.plan.route in (Route.CLADES, Route.REPRESENTATIVES, Route.STRUCTURE) and not will_be_packed:
            return with_copies_joined(draft, self.rows, self._placer.substitution, self.plan.embeds)
        return draft

    def _foreign(self, relatedness: Relatedness, draft: Draft) -> Iterable[Draft]:
        """The rows that do not fit the alignment, each group aligned by itself."""
        left = np.array([row for row in self.plan.placed.tolist() if row not in draft.columns], np.intp)
        for group in split_by(left, relatedness.groups[left]):
            if len(group) == 1:
                length = len(self.rows[group[0]])
                yield Draft.of(group, Decoded.sure(Layout.gapless(1, length)))
                continue
            aligned = Job([self.rows[row].codes for row in group], self.segmenter, self.work).align()
            columns = dict(zip(group, aligned.layout.columns, strict=True))
            yield Draft(columns, aligned.confidence, dict(zip(group, aligned.certainty, strict=True)))

    def _layout(self, draft: Draft) -> Layout:
        empty: NDArray[np.int32] = np.zeros(0, np.int32)
        return Layout([draft.columns.get(place, empty) for place in self.places], draft.width)
