"""The fitted VAE and warp encoder, at their posterior means. Their torch twins are in training/guide."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from betaalign_plugin import _kernel
from betaalign_plugin.alphabet import Codes
from betaalign_plugin.engines.model import Tensors
from betaalign_plugin.guiding.batch import Batch, Singles


class Vae:
    def __init__(self, tensors: Tensors, width: int) -> None:
        self._tensors, self._width = tensors, width
        first = tensors["encoder.0.weight"]
        self._first = np.ascontiguousarray(first.reshape(len(first), -1, width).T)

    def __call__(self, rows: Codes) -> Singles:
        """What aligned rows' latents predict: sequences by states and the gap by columns."""
        hidden = _kernel.pick_and_sum(rows, self._first) + self._tensors["encoder.0.bias"]
        latent = _means(_layers(self._tensors, ("encoder.2", "encoder.4"), np.maximum(hidden, 0)))
        logits = _layers(self._tensors, ("decoder.0", "decoder.2", "decoder.4"), latent)
        chances = np.exp(np.clip(logits, -30, 30, out=logits), out=logits).reshape(len(rows), -1, self._width)
        chances *= 1 / chances.sum(axis=1, keepdims=True)
        return chances


class Warp:
    def __init__(self, tensors: Tensors) -> None:
        self._tensors = tensors

    def __call__(self, batch: Batch, predicted: Singles) -> Singles:
        """Each residue's column, as a real number."""
        psi = self._light_attention(batch, predicted)
        latent = _means(_layers(self._tensors, ("posterior.0", "posterior.2"), psi))
        velocities = _layers(self._tensors, ("field.0", "field.2"), latent) * self._tensors["speed"]
        columns: Singles = _kernel.warp(velocities, batch.lengths) * predicted.shape[2] - np.float32(0.5)
        return columns

    def _light_attention(self, batch: Batch, predicted: Singles) -> Singles:
        rows, _, width = predicted.shape
        motifs, lengths = self._tensors["features.motifs"], np.maximum(batch.lengths, 1)
        # Positions come first in these arrays, because NumPy reduces fastest over the first axis.
        windows = sliding_window_view(batch.padded(len(motifs) // 2).T, len(motifs), axis=0)
        positions = np.arange(len(windows))[:, None]
        attention = _kernel.pick_and_sum(windows.reshape(-1, len(motifs)), motifs).reshape(len(windows), rows, -1)
        attention[positions >= lengths] = -1e4
        attention -= attention.max(axis=0)
        np.exp(np.maximum(attention, -50, out=attention), out=attention)

        values = predicted.transpose(0, 2, 1) @ self._tensors["features.values.weight"].T
        values += self._tensors["features.values.bias"]
        columns = (2 * np.minimum(positions, lengths - 1) + 1) * width // (2 * lengths)
        values = values.reshape(rows * width, -1).take(columns + np.arange(rows) * width, axis=0)
        peaks = values.max(axis=0)
        places = ((positions + 0.5) / lengths).astype(np.float32)
        values += places[:, :, None] * self._tensors["features.place"]
        pooled = np.einsum("irc,irc->rc", attention, values) / attention.sum(axis=0) + self._tensors["features.offset"]
        stretch = np.log(lengths[:, None] / self._tensors["features.length"], dtype=np.float32)
        return np.tanh(np.hstack([pooled, peaks, 5 * stretch]) / 4) * 4  # type: ignore[no-any-return]


def _layers(tensors: Tensors, names: tuple[str, ...], values: Singles) -> Singles:
    for number, name in enumerate(names):
        values = (np.maximum(values, 0) if number else values) @ tensors[f"{name}.weight"].T
        values += tensors[f"{name}.bias"]
    return values


def _means(gaussians: Singles) -> Singles:
    return gaussians[:, : gaussians.shape[1] // 2]
