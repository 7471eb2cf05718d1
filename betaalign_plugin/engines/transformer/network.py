"""fairseq's `transformer` in plain torch, for inference. Weights keep fairseq's names."""

import math
from dataclasses import dataclass, field

import torch
from torch import Tensor
from torch.nn import functional

from betaalign_plugin.engines.transformer.weights import PAD, Architecture, Transformer

KeysValues = tuple[Tensor, Tensor]  # each batch by heads by positions by width of a head
_SPARE_POSITIONS = 32  # the cache grows by so many at once


@dataclass
class State:
    """What the decoder keeps between steps. Each source sentence may have several hypotheses, which share it."""

    source: list[KeysValues]  # per layer
    visible: Tensor  # false at the source's padding
    past: dict[int, Tensor] = field(default_factory=dict)  # per layer, each hypothesis's keys and values, stacked
    position: int = 0
    attention: list[Tensor] | None = None  # where it is a list, each layer adds its weights on the source

    def remember(self, layer: int, new: KeysValues) -> KeysValues:
        """Add the latest positions of a layer, and return all that it has."""
        latest = torch.stack(new)
        past = self.past.get(layer, latest[..., :0, :])
        if past.shape[-2] < self.position:
            past = self.past[layer] = functional.pad(past, (0, 0, 0, latest.shape[-2] + _SPARE_POSITIONS))
        past[..., self.position - latest.shape[-2] : self.position, :] = latest
        keys, values = past[..., : self.position, :]
        return keys, values

    def select(self, parents: Tensor) -> None:
        """Each hypothesis takes its parent's past. Most are their own parents, and are not copied."""
        (moved,) = (parents != torch.arange(len(parents), device=parents.device)).nonzero().T
        for past in self.past.values():
            past[:, moved, :, : self.position] = past[:, parents[moved], :, : self.position]


class Network:
    def __init__(self, model: Transformer, device: str = "cpu") -> None:
        self.device = torch.device(device)
        self._plan: Architecture = model.architecture
        self._stacks = {"encoder": self._plan.encoder, "decoder": self._plan.decoder}
        self._weights = {name: torch.from_numpy(array).to(self.device) for name, array in model.tensors.items()}
        self._activation = functional.gelu if self._plan.activation == "gelu" else functional.relu

    def encode(self, sentences: list[list[int]]) -> State:
        width = max(map(len, sentences))
        tokens = torch.tensor([words + [PAD] * (width - len(words)) for words in sentences], device=self.device)
        visible = (tokens != PAD)[:, None, None]
        x = self._embed("encoder", tokens, 0)
        for number in range(self._plan.encoder.layers):
            layer = f"encoder.layers.{number}"
            block = f"{layer}.self_attn"
            inner = self._before(block, x)
            x = self._after(block, x + self._attend(block, inner, self._keys_values(block, inner), visible))
            x = self._feed_forward(layer, x)
        x = self._optional_norm("encoder.layer_norm", x)
        blocks = (f"decoder.layers.{number}.encoder_attn" for number in range(self._plan.decoder.layers))
        return State([self._keys_values(block, x) for block in blocks], visible)

    def decode(self, tokens: Tensor, state: State) -> Tensor:
        """The logits after each of these tokens (hypotheses by positions), which follow those of earlier calls."""
        x = self._embed("decoder", tokens, state.position)
        seen = torch.arange(state.position + tokens.shape[1], device=self.device)
        causal = seen <= seen[state.position :, None]
        state.position = len(seen)
        for number, source in enumerate(state.source):
            layer = f"decoder.layers.{number}"
            block = f"{layer}.self_attn"
            inner = self._before(block, x)
            past = state.remember(number, self._keys_values(block, inner))
            x = self._after(block, x + self._attend(block, inner, past, causal))

            block = f"{layer}.encoder_attn"
            by_sentence = self._before(block, x).reshape(len(state.visible), -1, x.shape[-1])
            found = self._attend(block, by_sentence, source, state.visible, state.attention)
            x = self._feed_forward(layer, self._after(block, x + found.view_as(x)))
        return self._linear("decoder.output_projection", self._optional_norm("decoder.layer_norm", x))

    def _embed(self, side: str, tokens: Tensor, start: int) -> Tensor:
        x = self._weights[f"{side}.embed_tokens.weight"][tokens]
        width = x.shape[-1]
        positions = torch.arange(tokens.shape[1], device=self.device) + start + PAD + 1  # as fairseq counts them
        if (learned := self._weights.get(f"{side}.embed_positions.weight")) is not None:
            places = learned[positions]
        else:
            rates = torch.exp(torch.arange(width // 2, dtype=torch.float) * -(math.log(10000) / (width // 2 - 1)))
            angles = positions[:, None] * rates.to(self.device)
            places = torch.cat([angles.sin(), angles.cos()], 1)
        scale = math.sqrt(width) if self._plan.scaled_embedding else 1
        return self._optional_norm(f"{side}.layernorm_embedding", scale * x + places)

    def _keys_values(self, block: str, x: Tensor) -> KeysValues:
        return self._heads(f"{block}.k_proj", x), self._heads(f"{block}.v_proj", x)

    def _heads(self, name: str, x: Tensor) -> Tensor:
        heads = self._stacks[_side(name)].heads
        return self._linear(name, x).view(*x.shape[:2], heads, -1).transpose(1, 2).contiguous()

    def _attend(
        self, block: str, x: Tensor, memory: KeysValues, visible: Tensor, record: list[Tensor] | None = None
    ) -> Tensor:
        queries, (keys, values) = self._heads(f"{block}.q_proj", x), memory
        if record is not None:
            record.append((queries @ keys.mT / math.sqrt(keys.shape[-1])).where(visible, -math.inf).softmax(-1))
        found = functional.scaled_dot_product_attention(queries, keys, values, visible)
        return self._linear(f"{block}.out_proj", found.transpose(1, 2).flatten(2))

    def _feed_forward(self, layer: str, x: Tensor) -> Tensor:
        hidden = self._activation(self._linear(f"{layer}.fc1", self._before(f"{layer}.final", x)))
        return self._after(f"{layer}.final", x + self._linear(f"{layer}.fc2", hidden))

    def _before(self, block: str, x: Tensor) -> Tensor:
        return self._optional_norm(f"{block}_layer_norm", x) if self._stacks[_side(block)].norm_first else x

    def _after(self, block: str, x: Tensor) -> Tensor:
        return x if self._stacks[_side(block)].norm_first else self._optional_norm(f"{block}_layer_norm", x)

    def _optional_norm(self, name: str, x: Tensor) -> Tensor:
        weight = self._weights.get(f"{name}.weight")
        return x if weight is None else functional.layer_norm(x, weight.shape, weight, self._weights[f"{name}.bias"])

    def _linear(self, name: str, x: Tensor) -> Tensor:
        return functional.linear(x, self._weights[f"{name}.weight"], self._weights.get(f"{name}.bias"))


def _side(name: str) -> str:
    return name.partition(".")[0]
