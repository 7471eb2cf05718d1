"""What a language model says of the training proteins. It is slow to get, so it is kept in files."""

from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from hashlib import sha256
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from betaalign_plugin.alphabet import Codes
from betaalign_plugin.formats import binary_output

if TYPE_CHECKING:
    from betaalign_plugin.engines.embeddings.language_model import LanguageModel

States = NDArray[np.float16]  # residues by features
_PROTEINS_PER_FILE = 200


def states_of(proteins: Sequence[Codes], language_model: "LanguageModel", cache: Path, pool: Executor) -> list[States]:
    def read(some: Sequence[Codes]) -> Iterator[States]:
        path = cache / f"states-{language_model.width}-{sha256(np.concatenate(some).data).hexdigest()[:16]}.npy"
        if not path.exists():
            found: dict[int, States] = {}
            for batch in language_model.batches([len(codes) for codes in some]):
                tables = language_model.states([some[number] for number in batch])
                found |= {number: table.half().cpu().numpy() for number, table in zip(batch, tables, strict=True)}
            with binary_output(path) as stream:
                np.save(stream, np.concatenate([found[number] for number in range(len(some))]))
        return iter(np.split(np.load(path, "r"), np.cumsum([len(codes) for codes in some])[:-1]))

    files = [proteins[start : start + _PROTEINS_PER_FILE] for start in range(0, len(proteins), _PROTEINS_PER_FILE)]
    return list(chain.from_iterable(pool.map(read, files)))
