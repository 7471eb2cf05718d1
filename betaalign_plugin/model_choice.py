"""The models of a run: which engine they belong to, and which of them a family gets."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from betaalign_plugin.alphabet import ALPHABETS, PROTEIN
from betaalign_plugin.engines.context.weights import FILES
from betaalign_plugin.engines.model import SHIPPED_MODELS, Model, kind_of, load_model
from betaalign_plugin.errors import ModelError, UsageError, require_extra
from betaalign_plugin.intake import Family

if TYPE_CHECKING:
    from betaalign_plugin.transformer.engine import TransformerEngine

DEVICES = ("auto", "cpu", "cuda")
DECODINGS = ("constrained", "free")


def model_files(names: Sequence[str | Path]) -> list[Path]:
    """Those that are not the names of shipped models."""
    return [Path(name) for name in names if name not in SHIPPED_MODELS]


class Models:
    """Either the paper's transformers, or models of the cursor decoder."""

    def __init__(self, names: Sequence[str | Path], device: str, decoding: str, esm_dir: Path | None) -> None:
        for option, value, choices in (("device", device, DEVICES), ("decoding", decoding, DECODINGS)):
            if value not in choices:
                raise UsageError(f"--{option} must be one of {', '.join(choices)}, not {value!r}")
        self.transformer = _transformer(names, device, decoding)
        given = [] if self.transformer else [(str(name), load_model(name)) for name in names]
        reads_esm, on_gpu = any(model.weights for _, model in given), device == "cuda"
        if esm_dir and not reads_esm:
            raise UsageError("--esm-dir is for a model that reads ESM-2, such as --model protein-esm")
        if on_gpu and not (reads_esm or self.transformer):
            raise UsageError("--device cuda is for protein-esm and transformers; other models run on the CPU")
        self._given = [(name, model.with_language_model(esm_dir, "cuda" if on_gpu else "cpu")) for name, model in given]
        self._shipped = cache(load_model)
        self.files = [*model_files(names), *(esm_dir / name for name in FILES if esm_dir)]
        # A GPU cannot be shared with a fork, and a transformer decodes many families at once instead.
        self.may_fork = not (on_gpu or self.transformer)

    def load_all(self) -> None:
        """Now, where they would else be loaded by each process that is forked."""
        for name in () if self._given or self.transformer else ALPHABETS:
            self._shipped(name)

    def fitting(self, family: Family) -> tuple[list[str], list[Model]]:
        """The decoder's models for the family's residues, with their names."""
        if self.transformer:
            raise UsageError("a transformer cannot align in parts")
        alphabet = PROTEIN if family.genes else family.alphabet
        if not self._given:
            return [alphabet.name], [self._shipped(alphabet.name)]
        if fitting := [(name, model) for name, model in self._given if model.alphabet is alphabet]:
            return [name for name, _ in fitting], [model for _, model in fitting]
        name, model = self._given[0]
        need = "codons are aligned as protein" if family.genes else f"the sequences are {alphabet.name}"
        raise ModelError(f"{need}, but the model '{name}' is a {model.alphabet.name} model")


def _transformer(names: Sequence[str | Path], device: str, decoding: str) -> "TransformerEngine | None":
    transformers = [path for path in model_files(names) if path.is_file() and kind_of(path) == "transformer"]
    if not transformers:
        if decoding == "free":
            raise UsageError("--decoding free needs a transformer as --model, from `betaalign fairseq import`")
        return None
    if len(transformers) < len(names):
        raise ModelError("a transformer cannot be pooled with other models; each --model must be a transformer's file")
    require_extra("transformer", "torch")
    from betaalign_plugin.transformer.engine import TransformerEngine

    return TransformerEngine(names, device, decoding == "free")
