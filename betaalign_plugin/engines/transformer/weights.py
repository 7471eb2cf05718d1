"""An imported transformer: its architecture, dictionaries and weights, in one safetensors file."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import PositiveInt, TypeAdapter, ValidationError

from betaalign_plugin.alphabet import NUCLEOTIDE, PROTEIN, Alphabet
from betaalign_plugin.engines.model import Tensors, pack, unpack
from betaalign_plugin.engines.transformer.languages import DASH, PIPE, Source, Target, spelling
from betaalign_plugin.errors import InputError, ModelError, quoted, some

KIND = "transformer"
TRANSFORMER_FORMAT = 1
SPECIAL_TOKENS = ("<s>", "<pad>", "</s>", "<unk>")  # fairseq puts these before a dictionary's own
PAD, END, UNKNOWN = 1, 2, 3
_LARGEST_FILE = 8 * 2**30


@dataclass(frozen=True)
class Scope:
    """What a model's training data held, as far as that is known."""

    rows: tuple[PositiveInt, ...] = ()
    longest: PositiveInt | None = None  # letters of one sequence
    segment_size: PositiveInt | None = None


@dataclass(frozen=True)
class Stack:
    """The encoder or the decoder."""

    layers: PositiveInt
    width: PositiveInt
    hidden: PositiveInt
    heads: PositiveInt
    norm_first: bool
    learned_positions: bool
    positions: PositiveInt  # of the longest sentence, with its end mark


@dataclass(frozen=True)
class Architecture:
    encoder: Stack
    decoder: Stack
    activation: Literal["relu", "gelu"]
    scaled_embedding: bool
    normed_embedding: bool

    def shapes(self, source_tokens: int, target_tokens: int) -> Iterator[tuple[str, tuple[int, ...]]]:
        """The name and shape of every weight."""
        yield "decoder.output_projection.weight", (target_tokens, self.decoder.width)
        for side, stack, tokens in (("encoder", self.encoder, source_tokens), ("decoder", self.decoder, target_tokens)):
            width = stack.width
            yield f"{side}.embed_tokens.weight", (tokens, width)
            if stack.learned_positions:
                yield f"{side}.embed_positions.weight", (stack.positions + PAD + 1, width)
            if stack.norm_first:
                yield from _with_bias(f"{side}.layer_norm", width)
            if self.normed_embedding:
                yield from _with_bias(f"{side}.layernorm_embedding", width)
            memories = {"self_attn": width} | ({"encoder_attn": self.encoder.width} if side == "decoder" else {})
            for layer in (f"{side}.layers.{number}" for number in range(stack.layers)):
                for block, memory in memories.items():
                    for part, inputs in (("q", width), ("k", memory), ("v", memory), ("out", width)):
                        yield from _with_bias(f"{layer}.{block}.{part}_proj", width, inputs)
                    yield from _with_bias(f"{layer}.{block}_layer_norm", width)
                yield from _with_bias(f"{layer}.fc1", stack.hidden, width)
                yield from _with_bias(f"{layer}.fc2", width, stack.hidden)
                yield from _with_bias(f"{layer}.final_layer_norm", width)


@dataclass(frozen=True)
class Description:
    architecture: Architecture
    source_tokens: tuple[str, ...]
    target_tokens: tuple[str, ...]
    scope: Scope


class Transformer:
    """Its languages and its alphabet follow from its dictionaries. Raises ValueError if the parts do not fit."""

    def __init__(self, description: object, tensors: Tensors) -> None:
        try:
            self._description = described = TypeAdapter(Description).validate_python(description)
        except ValidationError as error:
            fault = error.errors()[0]
            raise ValueError(f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}") from error
        self.architecture, self.scope, self.tensors = described.architecture, described.scope, tensors
        self.source_tokens, self.target_tokens = described.source_tokens, described.target_tokens
        self.source = Source.CONCAT if PIPE in self.source_tokens else Source.CRISSCROSS
        self.target = Target.SPACES if DASH in self.target_tokens else Target.PAIRS
        spelled = {cell for token in self.target_tokens if len(token) == self.target.cells for cell in token}
        self.letters = "".join(token for token in self.source_tokens if token in spelled and token.isupper())
        self.alphabet: Alphabet = PROTEIN if set(self.letters) & set("EFILPQ") else NUCLEOTIDE
        if not self.letters or DASH not in spelled or not {PIPE, DASH} & set(self.source_tokens):
            raise ValueError("its dictionaries are not those of Concat or Crisscross, and of Spaces or Pairs")
        self._check_weights()

    def _check_weights(self) -> None:
        others = set(self.tensors)
        for name, shape in self.architecture.shapes(len(self.source_tokens), len(self.target_tokens)):
            if name not in others:
                raise ValueError(f"it lacks the weight {name}")
            others.remove(name)
            if (tensor := self.tensors[name]).shape != shape:
                raise ValueError(f"{name} has the shape {tensor.shape}, but its settings and dictionaries give {shape}")
            if tensor.dtype != np.float32 or not np.all(np.abs(tensor) < 1e6):
                raise ValueError(f"{name} is out of range")
        if others:
            raise ValueError(f"it has weights that are not supported: {some(sorted(others))}")
        for stack in (self.architecture.encoder, self.architecture.decoder):
            if stack.width % stack.heads or stack.width % 2 or stack.width < 4:
                raise ValueError(f"a width of {stack.width} with {stack.heads} heads is not supported")

    @cached_property
    def source_numbers(self) -> dict[str, int]:
        return {token: number for number, token in enumerate(self.source_tokens)}

    @cached_property
    def target_numbers(self) -> dict[str, int]:
        return {token: number for number, token in enumerate(self.target_tokens)}

    def source_sentence(self, sequences: Sequence[str]) -> list[int]:
        return [*(self.source_numbers[token] for token in self.source.write(sequences)), END]

    def most_columns(self, rows: int) -> int:
        return (self.architecture.decoder.positions - 1) * self.target.cells // rows

    def spelled(self, sequences: Sequence[str]) -> tuple[str, ...]:
        """The sequences in the model's own letters. Raises InputError if it cannot take them."""
        rows, known = len(sequences), (2,) if self.target is Target.PAIRS else self.scope.rows
        if known and rows not in known:
            raise InputError(f"it aligns {' or '.join(map(str, known))} sequences, not {rows:,}")
        table = spelling(self.alphabet, self.letters)
        spelled = tuple(sequence.translate(table) for sequence in sequences)
        if foreign := set("".join(spelled)) - set(self.letters):
            raise InputError(f"its dictionary lacks the letter {quoted(min(foreign))}")
        windows = [letters[: self.scope.segment_size] for letters in spelled]
        longest = max(map(len, windows))
        tokens = rows * longest if self.source is Source.CRISSCROSS else sum(map(len, windows)) + rows - 1
        for need, stack in (
            (tokens, self.architecture.encoder),
            (rows * longest // self.target.cells, self.architecture.decoder),
        ):
            if need >= stack.positions:
                raise InputError(
                    f"its sentences hold {stack.positions - 1:,} tokens, and these sequences need {need:,}; "
                    "a model that was trained on short segments takes any length"
                )
        return spelled

    def to_bytes(self) -> bytes:
        return pack(KIND, TRANSFORMER_FORMAT, asdict(self._description), self.tensors)


def load_transformer(path: Path) -> Transformer:
    description, tensors = unpack(path, KIND, TRANSFORMER_FORMAT, _LARGEST_FILE)
    try:
        return Transformer(description, tensors)
    except ValueError as error:
        raise ModelError(f"{path}: a damaged model: {error}") from error


def _with_bias(name: str, *shape: int) -> Iterator[tuple[str, tuple[int, ...]]]:
    yield f"{name}.weight", shape
    yield f"{name}.bias", shape[:1]
