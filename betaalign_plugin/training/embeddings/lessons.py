"""What an encoder learns from: sequences with their features, and the pair HMMs that should align them."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from betaalign_plugin import _kernel
from betaalign_plugin.alphabet import Codes, Profile
from betaalign_plugin.engines.draft import Columns
from betaalign_plugin.engines.embeddings.encoder import protein_hmms
from betaalign_plugin.engines.substitution import Substitution
from betaalign_plugin.immutable import immutable
from betaalign_plugin.training.embeddings.trials import Trial

_CUT_CHANCE, _MOST_CUT = 0.15, 0.5
_PROTEIN_TILT, _RNA_TILT = 4, 1e4  # superposed structures are often a residue off


class Excerpt(NamedTuple):
    """Of a sequence. Each array has an entry for each residue."""

    codes: Codes
    profile: Profile
    features: NDArray[Any]
    columns: Columns  # the true ones, or UNKNOWN, or FOREIGN
    targets: NDArray[Any]  # a teacher's embeddings, or NaN; with no teacher, there are no channels

    def part(self, residues: slice) -> "Excerpt":
        return Excerpt._make(array[residues] for array in self)

    def with_piece(self, place: int, piece: "Excerpt") -> "Excerpt":
        arrays: Iterable[tuple[Any, Any]] = zip(self, piece, strict=True)
        return Excerpt._make(np.concatenate([own[:place], more, own[place:]]) for own, more in arrays)

    def maybe_cut(self, rng: np.random.Generator) -> "Excerpt":
        """Some lose an end."""
        if rng.random() > _CUT_CHANCE:
            return self
        kept = len(self.codes) - int(rng.uniform(0, _MOST_CUT) * len(self.codes))
        return self.part(slice(kept) if rng.random() < 0.5 else slice(-kept, None))


def present_of(rows: Sequence[Excerpt]) -> NDArray[np.bool_]:
    """As rows by columns. A residue without a column gets one of its own, after that of the last residue with one."""
    places, room = [], 1 + sum(len(row.codes) for row in rows)
    for row, start in zip(rows, np.cumsum([1, *(len(row.codes) for row in rows)]), strict=False):
        last = np.maximum.accumulate(np.maximum(row.columns, -1), dtype=np.intp)
        places.append(last * room + (row.columns < 0) * (start + np.arange(len(last))))
    columns = np.unique(np.concatenate(places))
    return np.array([np.isin(columns, own) for own in places])


@immutable
class Lesson:
    rows: Sequence[Excerpt]
    hmms: _kernel.PairHmms  # of all pairs
    tilt: float  # see `native/hmm/gradient.hpp`

    @classmethod
    def of_proteins(cls, rows: Sequence[Excerpt], substitution: Substitution) -> Self:
        return cls(
            rows, protein_hmms([row.codes for row in rows], [row.profile for row in rows], substitution), _PROTEIN_TILT
        )

    @classmethod
    def of_trial(cls, trial: Trial, rng: np.random.Generator) -> Self:
        """Up to four of its rows, under the family's own pair HMMs."""
        family, chosen = trial.family, np.sort(rng.permutation(len(trial.present))[:4]).tolist()
        rows = [
            Excerpt(
                family.sequences[row],
                family.profiles[row],
                trial.features[row],
                np.flatnonzero(trial.present[row]).astype(np.int32),
                trial.features[row][:, :0],
            )
            for row in chosen
        ]
        return cls(rows, family.hmms.among(chosen), _RNA_TILT)
