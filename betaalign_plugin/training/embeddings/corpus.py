"""The proteins that the two protein encoders learn from, as each of them reads them."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from betaalign_plugin import _kernel
from betaalign_plugin.alphabet import PROTEIN, Codes
from betaalign_plugin.engines.draft import Columns
from betaalign_plugin.engines.embeddings.profiles import STATES, features_alone
from betaalign_plugin.engines.substitution import Ints
from betaalign_plugin.immutable import immutable
from betaalign_plugin.training.embeddings.flanks import extensions
from betaalign_plugin.training.embeddings.lessons import Excerpt
from betaalign_plugin.training.embeddings.relatives import Kin
from betaalign_plugin.training.embeddings.states import States

_ALONE_CHANCE, _MOST_RELATIVES = 0.35, 120
_LONGEST_PIECE = 250  # of a protein that is not aligned


@immutable
class Protein:
    flanked: Codes  # as the language model read it
    own: Ints  # the places of its residues in that
    states: States

    def for_teacher(self, columns: Columns) -> Excerpt:
        padded = np.full(len(self.flanked), _kernel.FOREIGN, np.int32)
        padded[self.own] = columns
        return Excerpt(self.flanked, PROTEIN.shares[self.flanked], self.states, padded, self.states[:, :0])


class Corpus:
    """For the small encoder, whose targets are the teacher's embeddings. A stand-in inherits those of its protein."""

    def __init__(
        self,
        kin: Mapping[bytes, Kin],
        targets: Mapping[bytes, NDArray[np.float16]],
        unaligned: Sequence[Codes],
    ) -> None:
        self._kin, self._targets, self._unaligned = kin, targets, unaligned

    def domain(self, codes: Codes, columns: Columns, depth: int, rng: np.random.Generator) -> Excerpt:
        """With a profile of up to `depth` relatives, and maybe among pieces of other proteins."""
        excerpt = self._excerpt(codes, columns, depth, rng).maybe_cut(rng)
        for place, size in extensions(len(excerpt.codes), rng):
            excerpt = excerpt.with_piece(place, self.piece(depth // 2, rng, size))
        return excerpt

    def piece(self, depth: int, rng: np.random.Generator, size: int = _LONGEST_PIECE) -> Excerpt:
        """Of a protein that aligns with nothing."""
        codes = self._unaligned[int(rng.integers(len(self._unaligned)))]
        excerpt = self._excerpt(codes, np.full(len(codes), _kernel.FOREIGN, np.int32), depth, rng)
        start = rng.integers(max(len(excerpt.codes) - size, 0) + 1)
        columns = np.full_like(excerpt.columns, _kernel.FOREIGN)
        return excerpt._replace(columns=columns).part(slice(start, start + size))

    def shuffled(self, rng: np.random.Generator) -> Excerpt:
        """Half of them also lose their composition, as simulated sequences do."""
        piece = self.piece(0, rng)
        pool = piece.codes if rng.random() < 0.5 else np.concatenate([self.piece(0, rng).codes for _ in range(8)])
        codes = rng.choice(pool, len(piece.codes))
        return piece._replace(codes=codes, features=features_alone(codes), targets=np.full_like(piece.targets, np.nan))

    def _excerpt(self, codes: Codes, columns: Columns, depth: int, rng: np.random.Generator) -> Excerpt:
        member, features = self._kin[codes.tobytes()].draw(depth, rng)
        places, targets = member.places, self._targets[codes.tobytes()]
        inherited = np.where(places[:, None] < 0, np.nan, targets[places])
        return Excerpt(
            member.codes,
            features[:, :STATES],
            features,
            np.where(places < 0, _kernel.UNKNOWN, columns[places]),
            inherited,
        )


def random_depth(rng: np.random.Generator) -> int:
    return 0 if rng.random() < _ALONE_CHANCE else int(_MOST_RELATIVES ** rng.random())
