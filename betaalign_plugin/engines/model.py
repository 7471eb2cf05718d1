"""A model is one safetensors file: plain arrays and text, so loading it runs no code."""

import json
from collections.abc import Mapping
from copy import copy
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open

from betaalign_plugin import _kernel
from betaalign_plugin.alphabet import ALPHABETS, Alphabet
from betaalign_plugin.engines.candidates import EVIDENCE
from betaalign_plugin.engines.family import FEATURES
from betaalign_plugin.engines.substitution import Floats, Substitution
from betaalign_plugin.errors import ModelError

MODEL_FORMAT = 1
_SHIPPED = Path(__file__).parent.parent / "models"
_LARGEST_FILE = 256 * 2**20
Tensors = Mapping[str, NDArray[Any]]


@dataclass(frozen=True, eq=False)
class Model:
    alphabet: Alphabet
    tensors: Tensors  # under "network.", "judge." and "substitution."
    notes: Mapping[str, Any] = field(default_factory=dict)  # how it was trained, and its validation figures
    network: _kernel.Network = field(init=False)
    substitution: Substitution = field(init=False)

    def __post_init__(self) -> None:
        if not all(np.all(np.abs(tensor) < 1e6) for tensor in self.tensors.values()):
            raise ValueError("a weight is out of range")
        object.__setattr__(self, "network", _kernel.Network(part(self.tensors, "network")))
        object.__setattr__(self, "substitution", substitution_of(self.alphabet, self.tensors))
        if self.network.feature_count != FEATURES or self.judge(np.zeros((2, EVIDENCE), np.float32)).shape != (2,):
            raise ValueError("a layer has the wrong shape")

    def judge(self, evidence: NDArray[np.float32]) -> Floats:
        """Each column's probability of being exactly right."""
        values = evidence
        for layer in ("judge.0", "judge.2"):
            values = np.maximum(values @ self.tensors[f"{layer}.weight"].T + self.tensors[f"{layer}.bias"], 0)
        logits = values @ self.tensors["judge.4.weight"][0] + self.tensors["judge.4.bias"]
        return 0.5 + 0.5 * np.tanh(logits / 2, dtype=np.float64)  # type: ignore[no-any-return]

    def with_substitution(self, substitution: Substitution) -> Self:
        model = copy(self)
        object.__setattr__(model, "substitution", substitution)
        return model

    @property
    def digest(self) -> str:
        return sha256(self.to_bytes()).hexdigest()

    def to_bytes(self) -> bytes:
        return pack("model", MODEL_FORMAT, {"alphabet": self.alphabet.name, **self.notes}, self.tensors)


def load_model(name_or_path: str | Path) -> Model:
    path = _SHIPPED / f"{name_or_path}.safetensors" if name_or_path in ALPHABETS else Path(name_or_path)
    if not path.exists():
        raise ModelError(f"{name_or_path}: neither a file nor a shipped model ({', '.join(ALPHABETS)})")
    notes, tensors = unpack(path, "model", MODEL_FORMAT)
    try:
        return Model(ALPHABETS[notes.pop("alphabet")], tensors, notes)
    except (LookupError, ValueError, TypeError) as error:
        raise ModelError(f"{path}: a damaged model: {error}") from error


def part(tensors: Tensors, prefix: str) -> dict[str, NDArray[Any]]:
    return {name.partition(".")[2]: tensor for name, tensor in tensors.items() if name.startswith(f"{prefix}.")}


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
