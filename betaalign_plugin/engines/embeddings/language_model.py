"""ESM-2's hidden states for each residue. Only `protein-esm` imports this, and with it torch."""

from collections.abc import Iterator, Sequence
from itertools import chain, pairwise
from pathlib import Path

import numpy as np
import torch
from transformers import EsmModel, EsmTokenizer
from transformers.utils import logging

from betaalign_plugin import _kernel
from betaalign_plugin.alphabet import PROTEIN, Codes
from betaalign_plugin.engines.embeddings.encoder import Table
from betaalign_plugin.errors import require_device
from betaalign_plugin.parallel import Work

WINDOW, _OVERLAP = 1022, 256  # residues; the model was trained on no more at once
_DEPTHS = (1 / 2, 3 / 4, 1)  # of the layers that are read
_BATCH_RESIDUES = {"cpu": 1024, "cuda": 65536}


class _KernelLinear(torch.nn.Module):
    """On a processor, the kernel's layer is quicker than torch's."""

    def __init__(self, linear: torch.nn.Linear) -> None:
        super().__init__()
        self._linear = _kernel.Linear(linear.weight.detach(), linear.bias.detach())

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        return torch.from_numpy(self._linear(inputs.flatten(0, -2).numpy())).reshape(*inputs.shape[:-1], -1)


class LanguageModel:
    def __init__(self, folder: Path, device: str) -> None:
        require_device(device)
        logging.set_verbosity_error()  # it would list the weights of the unused head
        logging.disable_progress_bar()
        self.device = device
        network = EsmModel.from_pretrained(folder, use_safetensors=True, add_pooling_layer=False, dtype=torch.float32)
        for name, layer in list(network.named_modules()):
            if device == "cpu" and isinstance(layer, torch.nn.Linear):
                network.set_submodule(name, _KernelLinear(layer))
        self._network, self._tokenizer = network.to(device), EsmTokenizer(folder / "vocab.txt")
        residues = [*PROTEIN.states, *(residue.replace("J", "X") for residue in PROTEIN.sets)]
        self._tokens = np.array(self._tokenizer.convert_tokens_to_ids(residues))
        self._layers = [round(depth * self._network.config.num_hidden_layers) for depth in _DEPTHS]
        self.width = len(self._layers) * self._network.config.hidden_size

    def read(self, sequences: Sequence[Codes], encoder: _kernel.Encoder, work: Work) -> list[Table]:
        """What the encoder makes of the states, for sequences of any length."""
        plans = [windows(len(codes)) for codes in sequences]
        pieces = [codes[stretch] for codes, plan in zip(sequences, plans, strict=True) for stretch, _ in plan]

        def read_batch(batch: list[int], _: Work) -> list[Table]:
            torch.set_num_threads(1)  # threads take whole batches, so that their number does not change any sum
            return encoder([own.cpu().numpy() for own in self.states([pieces[number] for number in batch])], 1)

        threads, batches = torch.get_num_threads(), list(self.batches(list(map(len, pieces))))
        found = dict(zip(chain(*batches), chain(*work.stage("ESM-2", read_batch, batches)), strict=True))
        torch.set_num_threads(threads)
        ordered = (found.pop(number) for number in range(len(pieces)))
        return [np.concatenate([next(ordered)[kept] for _, kept in plan]) for plan in plans]

    def batches(self, lengths: Sequence[int]) -> Iterator[list[int]]:
        """The numbers of sequences of like length, as many as go through the model at once."""
        batch: list[int] = []
        for number in np.argsort(lengths, kind="stable").tolist():
            if batch and (len(batch) + 1) * lengths[number] > _BATCH_RESIDUES[self.device]:
                yield batch
                batch = []
            batch.append(number)
        if batch:
            yield batch

    @torch.no_grad()
    def states(self, batch: Sequence[Codes]) -> list[torch.Tensor]:
        """Residues by features, for sequences of at most WINDOW residues."""
        tokenizer = self._tokenizer
        table = np.full((len(batch), max(map(len, batch)) + 2), tokenizer.pad_token_id)
        for row, codes in zip(table, batch, strict=True):
            row[: len(codes) + 2] = np.r_[tokenizer.cls_token_id, self._tokens[codes], tokenizer.eos_token_id]
        tokens = torch.from_numpy(table).to(self.device)
        hidden = self._network(tokens, tokens != tokenizer.pad_token_id, output_hidden_states=True).hidden_states
        layers = [torch.nn.functional.layer_norm(hidden[layer], hidden[layer].shape[-1:]) for layer in self._layers]
        return [row[1 : len(codes) + 1] for row, codes in zip(torch.cat(layers, dim=-1), batch, strict=True)]


def windows(length: int) -> list[tuple[slice, slice]]:
    """Overlapping stretches that cover a sequence, and the part of each that is farthest from the cuts."""
    count = -(-max(length - _OVERLAP, 1) // (WINDOW - _OVERLAP))
    starts = np.linspace(0, max(length - WINDOW, 0), count).round().astype(int).tolist()
    seams = [0, *((start + following + WINDOW) // 2 for start, following in pairwise(starts)), length]
    return [
        (slice(start, start + WINDOW), slice(first - start, last - start))
        for start, (first, last) in zip(starts, pairwise(seams), strict=True)
    ]
