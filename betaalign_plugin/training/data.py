"""True alignments to learn from: fresh simulations, a folder of them, or both."""

from collections.abc import Iterable, Sequence
from hashlib import sha256
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from betaalign_plugin.alignment import GAP, Alignment, Index, index_of
from betaalign_plugin.alphabet import Alphabet, Codes
from betaalign_plugin.engines.parameters import DECODER_ROWS
from betaalign_plugin.engines.substitution import Substitution
from betaalign_plugin.errors import InputError, located
from betaalign_plugin.formats import infer_alphabet, read_alignment, sequence_files
from betaalign_plugin.immutable import immutable
from betaalign_plugin.simulation import Scenario, simulate

_FOLDER_SHARE = 0.12  # of the families, when a scenario is given too
_HELD_OUT = 10  # one file in so many is kept for validation
_LONGEST = 1000  # columns of a family; a longer one is cut to a window
_ATTEMPTS = 200


@immutable
class Truth:
    """Two or more distinct sequences, and their alignment."""

    sequences: list[Codes]
    present: NDArray[np.bool_]  # rows by columns

    def holds(self, columns: Index) -> NDArray[np.bool_]:
        """Which of these columns, each a place for every row, are exactly true."""
        true = set(map(bytes, index_of(self.present).T))
        return np.array([bytes(column) in true for column in columns], bool)


class Data:
    def __init__(self, scenario: Scenario | None, folder: Path | None) -> None:
        self.scenario = scenario
        alignments = {path: read_alignment(path) for path in sequence_files(folder)} if folder else {}
        self.alphabet = _common_alphabet(scenario, alignments)
        usable = [alignment for alignment in alignments.values() if len(alignment.records) > 1]
        if folder and len(usable) < 2:
            raise InputError(f"{folder}: needs two or more alignments of several rows, as some are kept for validation")
        texts = [scenario.text if scenario else "", *(row for alignment in usable for row in alignment.rows())]
        self.digest = sha256("\n".join(texts).encode()).hexdigest()
        self.held_out = usable[::_HELD_OUT]
        self.alignments = [alignment for place, alignment in enumerate(usable) if place % _HELD_OUT]

    def max_rows(self, progress: float) -> int:
        """The curriculum's cap, at a share of the training from 0 to 1."""
        if self.scenario:
            left = progress * sum(stage.share for stage in self.scenario.stages)
            for stage in self.scenario.stages:
                if (left := left - stage.share) <= 0:
                    return min(stage.max_rows or DECODER_ROWS, DECODER_ROWS)
        return DECODER_ROWS

    def draw(
        self,
        seed: Sequence[int],
        max_rows: int = DECODER_ROWS,
        held_out: bool = False,
        folder_share: float = _FOLDER_SHARE,
    ) -> Truth:
        rng = np.random.default_rng(seed)
        given = self.held_out if held_out else self.alignments
        for _ in range(_ATTEMPTS):
            if self.scenario and not (given and rng.random() < folder_share):
                alignment = simulate(self.scenario, rng, max_rows)
                truth = part_of(alignment, self.alphabet, max_rows, rng)
            else:
                rows = int(rng.integers(2, max_rows + 1))
                truth = part_of(given[rng.integers(len(given))], self.alphabet, rows, rng)
            if truth:
                return truth
        raise InputError("nothing to learn from: the sequences of the families are identical")


def general_substitution(truths: Iterable[Truth], alphabet: Alphabet) -> Substitution:
    """The rates that explain the changes between close rows."""
    states = len(alphabet.states)
    counts = np.eye(states) * states + 0.2
    for truth in truths:
        table = np.full(truth.present.shape, states)
        table[truth.present] = np.minimum(np.concatenate(truth.sequences), states)
        for row, other in zip(table, np.roll(table, 1, axis=0), strict=True):
            both = (row < states) & (other < states)
            if (row == other)[both].sum() > 0.6 * both.sum():
                np.add.at(counts, (row[both], other[both]), 1)
    joint = (counts + counts.T) / (2 * counts.sum())
    frequencies = joint.sum(axis=1)
    scale = np.sqrt(np.outer(frequencies, frequencies))
    values, vectors = np.linalg.eigh(joint / scale)
    # The matrix logarithm undoes repeated hits. Its noise must not make a change impossible.
    rates = (vectors * np.log(np.maximum(values, 0.01))) @ vectors.T
    return Substitution(alphabet, frequencies, np.maximum(rates / scale, 0.3 * joint / scale**2))


def _common_alphabet(scenario: Scenario | None, alignments: dict[Path, Alignment]) -> Alphabet:
    examples: dict[Alphabet, object] = {scenario.alphabet: "the scenario"} if scenario else {}
    for path, alignment in alignments.items():
        with located(path):
            examples.setdefault(infer_alphabet(alignment.records), path)
    if len(examples) > 1:
        raise InputError(" and ".join(f"{source} is {alphabet.name}" for alphabet, source in examples.items()))
    return next(iter(examples))


def part_of(alignment: Alignment, alphabet: Alphabet, rows: int, rng: np.random.Generator) -> Truth | None:
    """Random rows in a random window, without the empty and repeated ones, which the decoder never sees."""
    start = rng.integers(max(alignment.index.shape[1] - _LONGEST, 0) + 1)
    distinct = {}
    for row in rng.permutation(len(alignment.records))[:rows]:
        places = alignment.index[row, start : start + _LONGEST]
        codes = alphabet.encode(alignment.records[row].letters)[places[places != GAP]]
        if len(codes):
            distinct[codes.tobytes()] = codes, places != GAP
    if len(distinct) < 2:
        return None
    present = np.array([present for _, present in distinct.values()])
    return Truth([codes for codes, _ in distinct.values()], present[:, present.any(axis=0)])
