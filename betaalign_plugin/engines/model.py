"""A model is one safetensors file: plain arrays and text, so loading it runs no code."""

import json
from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import field
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open

from betaalign_plugin import _kernel
from betaalign_plugin.alphabet import ALPHABETS, Alphabet
from betaalign_plugin.engines.confidence import ConfidenceModel
from betaalign_plugin.engines.decoder.candidates import EVIDENCE
from betaalign_plugin.engines.embeddings.encoder import encoder_of
from betaalign_plugin.engines.embeddings.esm_files import ESM2, Weights
from betaalign_plugin.engines.embeddings.scorer import EmbeddingModel
from betaalign_plugin.engines.pairwise import FEATURES
from betaalign_plugin.engines.substitution import Substitution
from betaalign_plugin.errors import ModelError, require_extra
from betaalign_plugin.immutable import immutable

if TYPE_CHECKING:
    from betaalign_plugin.engines.embeddings.language_model import LanguageModel

MODEL_FORMAT = 1
SHIPPED_MODELS = (*ALPHABETS, "protein-esm")
_SHIPPED = Path(__file__).parent.parent / "models"
_LARGEST_FILE = 256 * 2**20
Tensors = Mapping[str, NDArray[Any]]


@immutable
class Model:
    alphabet: Alphabet
    tensors: Tensors  # under "network.", "judge.", "substitution." and, if it has one, "context."
    notes: Mapping[str, Any] = field(default_factory=dict)  # how it was trained, and its validation figures
    network: _kernel.Network = field(init=False)
    confidence_model: ConfidenceModel = field(init=False)
    substitution: Substitution = field(init=False)
    embedding_model: EmbeddingModel | None = field(init=False, default=None)
    weights: Weights | None = field(init=False, default=None)  # of the language model that its encoder reads

    def __post_init__(self) -> None:
        if not all(np.all(np.abs(tensor, dtype=np.float32) < 1e6) for tensor in self.tensors.values()):
            raise ValueError("a weight is out of range")
        object.__setattr__(self, "network", _kernel.Network(part(self.tensors, "network")))
        object.__setattr__(self, "substitution", substitution_of(self.alphabet, self.tensors))
        object.__setattr__(self, "confidence_model", ConfidenceModel(part(self.tensors, "judge")))
        if self.network.feature_count != FEATURES or not self.confidence_model.reads(EVIDENCE):
            raise ValueError("a layer has the wrong shape")
        if pinned := dict(self.notes.get("context", {})).get("language_model"):
            object.__setattr__(self, "weights", ESM2[pinned])
        elif tensors := part(self.tensors, "context"):
            object.__setattr__(self, "embedding_model", _embedding_model_of(self.alphabet, tensors))

    def with_language_model(self, folder: Path | None = None, device: str = "cpu") -> Self:
        """A model that reads ESM-2 is its decoder alone until this loads it, from the folder or from Hugging Face."""
        if not self.weights:
            return self
        require_extra("esm", "torch", "transformers")
        folder = self.weights.locate(folder)
        from betaalign_plugin.engines.embeddings.language_model import LanguageModel

        language_model = LanguageModel(folder, device)
        try:
            return self._with(
                "embedding_model", _embedding_model_of(self.alphabet, part(self.tensors, "context"), language_model)
            )
        except (LookupError, ValueError, TypeError) as error:
            raise ModelError(f"a damaged model: its encoder does not fit {self.weights.name}") from error

    def with_substitution(self, substitution: Substitution) -> Self:
        return self._with("substitution", substitution)

    def _with(self, name: str, value: object) -> Self:
        model = copy(self)
        object.__setattr__(model, name, value)
        return model

    def without_embeddings(self) -> "Model":
        tensors = {name: tensor for name, tensor in self.tensors.items() if not name.startswith("context.")}
        return Model(self.alphabet, tensors, {name: note for name, note in self.notes.items() if name != "context"})

    @property
    def digest(self) -> str:
        """Of the decoder, which is all that `betaalign train` changes."""
        return sha256(self.without_embeddings().to_bytes()).hexdigest()

    def to_bytes(self) -> bytes:
        return pack("model", MODEL_FORMAT, {"alphabet": self.alphabet.name, **self.notes}, self.tensors)


def model_files(names: Sequence[str | Path]) -> list[Path]:
    """Those that are not the names of shipped models."""
    return [Path(name) for name in names if name not in SHIPPED_MODELS]


def load_model(name_or_path: str | Path) -> Model:
    path = _SHIPPED / f"{name_or_path}.safetensors" if name_or_path in SHIPPED_MODELS else Path(name_or_path)
    if not path.exists():
        raise ModelError(f"{name_or_path}: neither a file nor a shipped model ({', '.join(SHIPPED_MODELS)})")
    notes, tensors = unpack(path, "model", MODEL_FORMAT)
    try:
        return Model(ALPHABETS[notes.pop("alphabet")], tensors, notes)
    except (LookupError, ValueError, TypeError) as error:
        raise ModelError(f"{path}: a damaged model: {error}") from error


def part(tensors: Tensors, prefix: str) -> dict[str, NDArray[Any]]:
    return {name.partition(".")[2]: tensor for name, tensor in tensors.items() if name.startswith(f"{prefix}.")}


def _embedding_model_of(
    alphabet: Alphabet, tensors: Tensors, language_model: "LanguageModel | None" = None
) -> EmbeddingModel:
    encoder, beside = encoder_of(part(tensors, "encoder")), part(tensors, "profile_encoder")
    confidence_model = ConfidenceModel(part(tensors, "judge"))
    return EmbeddingModel(alphabet, encoder, confidence_model, language_model, encoder_of(beside) if beside else None)


def substitution_of(alphabet: Alphabet, tensors: Tensors) -> Substitution:
    frequencies, exchange = (tensors[f"substitution.{name}"].astype(float) for name in ("frequencies", "exchange"))
    states = len(alphabet.states)
    if (frequencies.shape, exchange.shape) != ((states,), (states, states)) or min(*frequencies, *exchange.flat) < 1e-9:
        raise ValueError("its substitution rates do not fit its alphabet")
    return Substitution(alphabet, frequencies, exchange)


def pack(kind: str, version: int, notes: Mapping[str, Any], tensors: Tensors) -> bytes:
    from safetensors.numpy import save

    # One entry, because safetensors writes several in a random order.
    header = json.dumps({"kind": kind, "format": version, **notes})
    return save({name: np.array(tensor, order="C") for name, tensor in tensors.items()}, {"betaalign": header})


def kind_of(path: Path) -> str | None:
    """What a file says that it holds; None if it is none of ours."""
    try:
        with safe_open(path, "numpy") as file:
            return str(json.loads((file.metadata() or {})["betaalign"])["kind"])
    except (OSError, SafetensorError, ValueError, LookupError, TypeError, RecursionError):
        return None


def unpack(path: Path, kind: str, version: int, largest: int = _LARGEST_FILE) -> tuple[dict[str, Any], Tensors]:
    try:
        if not path.is_file() or path.stat().st_size > largest:
            raise ValueError("not a plain file of a fitting size")
        with safe_open(path, "numpy") as file:
            notes = dict(json.loads((file.metadata() or {}).get("betaalign", "{}")))
            if notes.pop("kind", None) != kind:
                raise ValueError("it holds something else")
            tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
    except (OSError, SafetensorError, ValueError, TypeError, RecursionError) as error:
        raise ModelError(f"{path}: cannot be read as a BetaAlign {kind}: {error}") from error
    if (found := notes.pop("format", None)) != version:
        raise ModelError(f"{path}: a {kind} of format {found}, but this version reads format {version}")
    return notes, tensors
