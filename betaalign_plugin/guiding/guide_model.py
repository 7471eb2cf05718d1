"""A fitted guide model: one safetensors file that holds the reference and all that was learned from it."""

import json
from pathlib import Path

import numpy as np

from betaalign_plugin.alignment.markup import Markup
from betaalign_plugin.alignment.reference import Reference
from betaalign_plugin.alphabet import ALPHABETS, Alphabet
from betaalign_plugin.engines.model import Tensors, pack, part, substitution_of, unpack
from betaalign_plugin.engines.substitution import DISTANCES, Substitution
from betaalign_plugin.errors import ModelError
from betaalign_plugin.guiding.batch import Batch, Singles, Slots
from betaalign_plugin.guiding.networks import Vae, Warp
from betaalign_plugin.guiding.relatives import Relatives

_KIND, _FORMAT = "guide model", 1


class GuideModel:
    def __init__(self, reference: Reference, alphabet: Alphabet, tensors: Tensors) -> None:
        self.reference, self.alphabet, self.tensors = reference, alphabet, tensors
        self.columns = tensors["columns"]  # those of the reference that new residues can go to
        self.warp_error = float(tensors["warp_error"])  # in columns
        self.vae, self.warp = Vae(part(tensors, "vae"), len(self.columns)), Warp(part(tensors, "warp"))
        self.relatives = Relatives(tensors["relatives.rows"], tensors["relatives.weights"], len(alphabet.states))
        self.substitution = substitution_of(alphabet, tensors)
        self.background = self.substitution.frequencies.astype(np.float32)
        # The reference's slot for each of the model's. An insertion stays beside the column that it follows.
        self.slots: Slots = np.append(0, 2 * self.columns[:, None] + [1, 2]).astype(np.int32)

    def evolution(self, distance: float) -> Singles:
        return evolution(self.substitution, distance)

    def to_bytes(self) -> bytes:
        text = json.dumps([self.reference.headers, self.reference.markup]).encode("ascii")
        held = {"reference.letters": self.reference.letters, "reference.text": np.frombuffer(text, np.uint8)}
        return pack(_KIND, _FORMAT, {"alphabet": self.alphabet.name}, {**self.tensors, **held})


def evolution(substitution: Substitution, distance: float) -> Singles:
    """States by states: the chance that the second becomes the first."""
    joint = substitution.joint[np.searchsorted(DISTANCES, distance)]
    return (joint / joint.sum(axis=0)).astype(np.float32)  # type: ignore[no-any-return]


def load_guide_model(path: Path) -> GuideModel:
    notes, stored = unpack(path, _KIND, _FORMAT)
    tensors = dict(stored)
    try:
        headers, markup = json.loads(tensors.pop("reference.text").tobytes())
        reference = Reference(headers, tensors.pop("reference.letters"), [Markup(*line) for line in markup])
        _check_reference(reference)
        _check_tensors(tensors, reference.width)
        model = GuideModel(reference, ALPHABETS[notes["alphabet"]], tensors)
        _check_layers(model)
    except (LookupError, ValueError, TypeError, AttributeError, RecursionError) as error:
        raise ModelError(f"{path}: a damaged guide model: {error}") from error
    return model


def _check_reference(reference: Reference) -> None:
    residues, rows = reference.letters, range(len(reference.headers))
    texts = [*reference.headers, *(line.kind + line.tag + line.text for line in reference.markup)]
    "".join(texts).encode("utf-8", "surrogateescape")
    if (
        (residues.dtype.name, residues.ndim, len(residues)) != ("uint8", 2, len(rows))
        or not residues.tobytes().translate(None, b"*?-").isalpha()
        or any("\n" in text for text in texts)
        or any(line.kind in ("GR", "GC") and len(line.text) != reference.width for line in reference.markup)
        or any(
            line.row is not None and (type(line.row) is not int or line.row not in rows) for line in reference.markup
        )
    ):
        raise ValueError("its reference is not an alignment")


def _check_tensors(tensors: Tensors, width: int) -> None:
    columns, weights = tensors["columns"], tensors["relatives.weights"]
    if not all(np.all(np.abs(tensor) < 1e8) for tensor in tensors.values()) or weights.min() < 1e-6:
        raise ValueError("a weight is out of range")
    if tensors["warp_error"] < 0.1 or tensors["warp.features.length"] < 0.1:
        raise ValueError("a length is out of range")
    if columns.dtype != np.int32 or np.any(np.diff(columns, prepend=-1, append=width) <= 0):
        raise ValueError("its columns are not the reference's")


def _check_layers(model: GuideModel) -> None:
    batch, shape = Batch.of([model.alphabet.states], model.alphabet), (len(model.background) + 1, len(model.columns))
    predicted = model.vae(batch.stretched(len(model.columns)))
    if not np.isfinite(model.warp(batch, predicted)).all():
        raise ValueError("a weight is out of range")
    if predicted.shape[1:] != shape or model.tensors["relatives.rows"].shape[1:] != shape[1:]:
        raise ValueError("a layer has the wrong shape")
