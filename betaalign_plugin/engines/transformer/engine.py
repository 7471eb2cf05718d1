"""The engine for imported transformers."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
import torch

from betaalign_plugin.alignment import Alignment, Layout
from betaalign_plugin.alphabet import Alphabet
from betaalign_plugin.engines.engine import Engine, Request, Result
from betaalign_plugin.engines.transformer.network import Network
from betaalign_plugin.engines.transformer.translation import BEAM, translate
from betaalign_plugin.engines.transformer.weights import Transformer, load_transformer
from betaalign_plugin.errors import BetaAlignError, InputError, ModelError, UsageError, Warn
from betaalign_plugin.parallel import Work
from betaalign_plugin.prepare.intake import Family

_READ_AHEAD = 256  # families
_Problem = tuple[Alphabet, tuple[str, ...]]  # a family's sequences, without the empty ones


class TransformerEngine(Engine):
    """Models take turns: a family goes to the next if one cannot take it or, decoding freely, writes invalid rows."""

    def __init__(self, paths: Sequence[str | Path], device: str = "cpu", free: bool = False, beam: int = BEAM) -> None:
        if device == "cuda" and not torch.cuda.is_available():
            raise BetaAlignError("the device is cuda, but torch finds no CUDA device")
        self._names, self._free, self._beam = [str(path) for path in paths], free, beam
        self._models = [load_transformer(Path(path)) for path in paths]
        self._networks = [Network(model, "cuda" if device == "cuda" else "cpu") for model in self._models]
        self._ready: dict[_Problem, tuple[int, list[str]] | None] = {}  # the model that aligned each, and the rows
        self._tally = Counter[int | None]()
        self.files, self.may_fork = list(map(Path, paths)), False  # it decodes many families at once instead

    def check_options(self, **options: object) -> None:
        if given := [f"`{name}`" for name, value in options.items() if value is not None]:
            raise UsageError(f"a transformer has no confidence, samples or tree, so it takes no {' or '.join(given)}")

    def align(self, family: Family, request: Request, warn: Warn) -> Result:
        problem, names = _problem(family), []
        rows: Sequence[str] = problem[1]
        if len(rows) > 1:
            self._check(problem)
            if problem not in self._ready:
                self.prepare([family])
            if not (result := self._ready[problem]):
                self._tally[None] += 1
                raise ModelError("free decoding gave no valid alignment; constrained decoding always does")
            number, rows = result
            self._tally[number] += 1
            names, longest, scope = [self._names[number]], max(map(len, problem[1])), self._models[number].scope
            if scope.longest and min(longest, scope.segment_size or longest) > scope.longest:
                warn(
                    f"the model '{names[0]}' learned from sequences of up to {scope.longest:,} letters, "
                    f"so with {longest:,} its alignment may be poor"
                )
        layout = Alignment.from_rows([""] * len(rows), rows).layout
        columns = iter(layout.columns)
        placed = [next(columns) if record.letters else np.zeros(0, np.int32) for record in family.residues[0]]
        return Result(family, family.alignment(Layout(placed, layout.width)), names, route="transformer")

    def prepare(self, families: Iterable[Family], threads: int = 1) -> None:
        """Decode these in batches now, so that `align` finds them done."""
        self._ready = dict.fromkeys(map(_problem, families))
        for number, (model, network) in enumerate(zip(self._models, self._networks, strict=True)):
            taken = {}
            for problem in (problem for problem, result in self._ready.items() if not result and len(problem[1]) > 1):
                with suppress(InputError):
                    taken[problem] = _spelled(model, problem)
            work = Work(threads if network.device.type == "cpu" else 1)
            results = translate(model, network, list(taken.values()), work, self._free, self._beam)
            self._ready |= {problem: (number, rows) for problem, rows in zip(taken, results, strict=True) if rows}

    def schedule(self, stems: Sequence[str], read: Callable[[str], Family], threads: int) -> Iterator[str]:
        """A bad file is left for its own turn to report."""
        for start in range(0, len(stems), _READ_AHEAD):
            batch, families = stems[start : start + _READ_AHEAD], []
            for stem in batch:
                with suppress(BetaAlignError, OSError):
                    families.append(read(stem))
            self.prepare(families, threads)
            yield from batch

    def closing_remark(self) -> str | None:
        """After free decoding, a line on how many of the families that a model could take got a valid alignment."""
        if not self._free or not (total := self._tally.total()):
            return None
        valid = total - self._tally[None]
        shares = ", ".join(f"{self._tally[number]:,} by {name}" for number, name in enumerate(self._names))
        return f"coverage {valid / total:.1%}: {valid:,} of {total:,} families are valid ({shares})"

    def _check(self, problem: _Problem) -> None:
        causes = []
        for name, model in zip(self._names, self._models, strict=True):
            try:
                _spelled(model, problem)
            except InputError as error:
                causes.append(f"the model '{name}' cannot take this family: {error}")
            else:
                return
        raise ModelError("; ".join(causes))


def _problem(family: Family) -> _Problem:
    records, alphabet = family.residues
    return alphabet, tuple(record.letters for record in records if record.letters)


def _spelled(model: Transformer, problem: _Problem) -> tuple[str, ...]:
    alphabet, sequences = problem
    if alphabet is not model.alphabet:
        raise InputError(f"it is a {model.alphabet.name} model, and the sequences are {alphabet.name}")
    return model.spelled(sequences)
