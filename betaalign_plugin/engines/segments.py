"""Align a few rows of any length: cut them at confident columns, and decode each segment."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from betaalign_plugin.alignment import Layout
from betaalign_plugin.alphabet import NUCLEOTIDE
from betaalign_plugin.engines.decoder.search import Decoder
from betaalign_plugin.engines.gapless import is_gapless
from betaalign_plugin.engines.landmarks import cursors_in
from betaalign_plugin.engines.parameters import DECODER_LENGTH
from betaalign_plugin.engines.rows import Decoded, Row, distinct_rows
from betaalign_plugin.engines.substitution import Ints
from betaalign_plugin.immutable import immutable
from betaalign_plugin.parallel import ONE_THREAD, Work

_AUTOMATIC_SIZE = 500
_REACH = 50  # residues on each side of a planned cut that are aligned to find a good one
_MARGIN = 4  # columns on each side of a cut that should be sure too
_SURE = 0.8  # the confidence from which a cut is kept
_OVERLONG = 1.4  # times the size of a segment, past which rows are cut
_WIDEST_WINDOW = 6 * _REACH  # a row with more residues around a planned cut has a long insertion there
_LEAST_CONFIDENCE = 1e-3
# Added to a column's doubt, which is minus the logarithm of its confidence.
_GAPPED_DOUBT = 0.5
_OFF_CENTRE_DOUBT = 0.02  # at either end of the window's middle


@immutable
class Segmenter:
    decoder: Decoder
    size: int | None = None  # by default, only what the decoder cannot take is cut

    def align(self, rows: Sequence[Row], work: Work, draws: int = 0) -> Decoded:
        """At most DECODER_ROWS rows, which may be empty or alike. Their order does not change the result."""
        rows, places = distinct_rows(rows)
        if len(rows) < 2 or is_gapless(rows, self.decoder.alphabet is NUCLEOTIDE):
            return Decoded.gapless(len(rows), max(map(len, rows), default=0), draws).at(places)
        if not self.is_long(rows):
            return self.decoder(rows, draws, work.threads).at(places)
        cuts = self.cuts(rows, work)
        informed = self._informed(rows, cuts)
        segments = work.stage("segments", lambda part, share: informed.align(part, share, draws), cut(rows, cuts))
        return concatenate(segments).at(places)

    def is_long(self, rows: Sequence[Row]) -> bool:
        return max(map(len, rows)) > min(_OVERLONG * (self.size or np.inf), DECODER_LENGTH)

    def cuts(self, rows: Sequence[Row], work: Work) -> list[Ints]:
        """One or more sets of cursors, at about even steps along the row with the most known residues.

        A segment stays long where no cut is sure, or another row has a long insertion. It is then cut again.
        """
        size, states = self.size or _AUTOMATIC_SIZE, len(self.decoder.alphabet.states)
        known = [np.flatnonzero(row.codes < states) for row in rows]
        if max(map(len, known)) <= size:
            known = [np.arange(len(row)) for row in rows]
        centre = max(range(len(rows)), key=lambda row: len(known[row]))
        count = max(round(len(known[centre]) / size), 2)
        planned = known[centre][np.arange(1, count) * len(known[centre]) // count]
        reach = min(_REACH, len(known[centre]) // count // 2)
        wanted = (planned[:, None] + (-reach, 0, reach)).ravel()
        found, firm = zip(
            *work.map(lambda row, _: cursors_in(row, rows[centre], wanted, self.decoder), rows), strict=True
        )
        windows = np.array(found).reshape(len(rows), -1, 3)
        windows[centre] = wanted.reshape(-1, 3)
        windows = windows.transpose(1, 2, 0)
        if (anchored := np.delete(firm, centre, axis=0)[:, 1::3].all(axis=0)).any():
            windows = windows[anchored]
        candidates = work.stage("cuts", lambda window, _: self._best_cut(rows, centre, *window), list(windows))
        sure = [cursors for sureness, cursors in candidates if sureness >= _SURE]
        return sure or [max(candidates[k : k + 2], key=lambda one: one[0])[1] for k in range(0, len(candidates), 2)]

    def _informed(self, rows: Sequence[Row], cuts: Sequence[Ints]) -> "Segmenter":
        """Short segments tell too little about substitutions, so they start from what the first few tell together."""
        if not self.size or self.size >= _AUTOMATIC_SIZE:
            return self
        stops = cuts[min(2 * _AUTOMATIC_SIZE // self.size, len(cuts)) - 1]
        sample = [row[: min(stop, DECODER_LENGTH)] for row, stop in zip(rows, stops, strict=True) if stop]
        return replace(self, decoder=self.decoder.adapted(sample)) if len(sample) > 1 else self

    def _best_cut(
        self, rows: Sequence[Row], centre: int, starts: Ints, middles: Ints, stops: Ints
    ) -> tuple[float, Ints]:
        if (stops - starts).max() > _WIDEST_WINDOW:
            return 0, middles
        window = [row[start:stop] for row, start, stop in zip(rows, starts, stops, strict=True)]
        decoded = Segmenter(self.decoder).align(window, ONE_THREAD)
        present = decoded.layout.present()
        # A gap that spans a cut is seen as two, so the fullest columns are best. None need be gap-free.
        depth = present.sum(axis=0)
        doubt = -np.log(np.maximum(decoded.confidence, _LEAST_CONFIDENCE)) + _GAPPED_DOUBT * (depth < depth.max())
        kernel = np.ones(2 * _MARGIN) / _MARGIN
        doubt = np.convolve(doubt, kernel)[_MARGIN - 1 :][: len(doubt)]
        # The window's ends are not true ends, so its middle is the part to trust.
        inner = decoded.layout.columns[centre][len(window[centre]) // 4 : -(len(window[centre]) // 4)]
        best = (doubt[inner] + _OFF_CENTRE_DOUBT * np.abs(np.linspace(-1, 1, len(inner)))).argmin()
        return float(np.exp(-doubt[inner[best]])), starts + present[:, : inner[best]].sum(axis=1)


def cut(rows: Sequence[Row], cuts: Sequence[Ints]) -> list[list[Row]]:
    bounds = [np.zeros(len(rows), np.intp), *cuts, np.array([len(row) for row in rows])]
    return [
        [row[start:stop] for row, start, stop in zip(rows, starts, stops, strict=True)]
        for starts, stops in pairwise(bounds)
    ]


def concatenate(segments: Sequence[Decoded]) -> Decoded:
    def side_by_side(layouts: Sequence[Layout]) -> Layout:
        *offsets, width = np.cumsum([0, *(layout.width for layout in layouts)]).tolist()
        by_row = zip(*(layout.columns for layout in layouts), strict=True)
        return Layout([np.concatenate(list(map(np.add, pieces, offsets))) for pieces in by_row], width)

    return Decoded(
        side_by_side([segment.layout for segment in segments]),
        np.concatenate([segment.confidence for segment in segments]),
        [np.concatenate(pieces) for pieces in zip(*(segment.residues for segment in segments), strict=True)],
        map(side_by_side, zip(*(segment.ensemble for segment in segments), strict=True)),
    )
