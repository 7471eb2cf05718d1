"""What every engine takes and returns."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from betaalign_plugin.alignment import Layout
from betaalign_plugin.alignment.confidence import Singles
from betaalign_plugin.alphabet import Codes, Profile
from betaalign_plugin.engines.substitution import Floats
from betaalign_plugin.immutable import immutable


@immutable
class Row:
    """A sequence, or the consensus of an aligned group with each state's share in each of its columns."""

    codes: Codes
    profile: Profile | None = None
    breaks: tuple[int, ...] = ()  # the cursors where runs of unknown residues were taken out
    leaf: int = -1  # in the guide tree
    is_outgroup: bool = False  # then it informs the others, and where its own residues go does not matter

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, places: slice | NDArray[np.intp]) -> "Row":
        profile = None if self.profile is None else self.profile[places]
        return Row(self.codes[places], profile, leaf=self.leaf, is_outgroup=self.is_outgroup)


@immutable
class Decoded:
    layout: Layout
    confidence: Floats
    residues: Sequence[Singles]  # the confidence of each row's
    ensemble: Iterable[Layout] = ()
    by_embeddings: bool = False  # whether an encoder made it, in place of the decoder's network

    @classmethod
    def by_columns(cls, layout: Layout, confidence: Floats, pairs: Floats) -> "Decoded":
        """Where nothing tells a column's residues apart."""
        return cls(layout, confidence, [pairs[own].astype(np.float32) for own in layout.columns])

    @classmethod
    def sure(cls, layout: Layout) -> "Decoded":
        return cls.by_columns(layout, np.ones(layout.width), np.ones(layout.width))

    @classmethod
    def gapless(cls, rows: int, length: int, draws: int) -> "Decoded":
        layout = Layout.gapless(rows, length)
        return replace(cls.sure(layout), ensemble=[layout] * draws)

    def at(self, places: Sequence[int]) -> "Decoded":
        """With these of its rows. A place of -1 stands for an empty one."""

        def chosen(layout: Layout) -> Layout:
            columns = [*layout.columns, np.zeros(0, np.int32)]
            return Layout([columns[place] for place in places], layout.width)

        residues = [*self.residues, np.zeros(0, np.float32)]
        residues = [residues[place] for place in places]
        return replace(self, layout=chosen(self.layout), residues=residues, ensemble=map(chosen, self.ensemble))

    def without_first(self) -> "Decoded":
        """Also without the columns that only that row has."""

        def trimmed(layout: Layout) -> tuple[Layout, NDArray[np.intp]]:
            present = layout.present()[1:]
            used = np.flatnonzero(present.any(axis=0))
            return Layout.of(present[:, used]), used

        (layout, used), ensemble = trimmed(self.layout), (trimmed(each)[0] for each in self.ensemble)
        return Decoded(layout, self.confidence[used], self.residues[1:], ensemble, self.by_embeddings)


def distinct_rows(rows: Sequence[Row]) -> tuple[list[Row], list[int]]:
    """The last of each distinct row, sorted, and the place of each given row among them; -1 for an empty one."""
    keys = [row.codes.tobytes() for row in rows]
    by_key = dict(zip(keys, rows, strict=True))
    place_of = {key: place for place, key in enumerate(sorted(by_key.keys() - {b""}))}
    return [by_key[key] for key in place_of], [place_of.get(key, -1) for key in keys]
