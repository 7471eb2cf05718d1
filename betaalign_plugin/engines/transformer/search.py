"""Beam search over a batch of families with equally many rows, by fairseq's rules. A `Grammar` says what may follow."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import Protocol

import torch
from torch import Tensor

from betaalign_plugin.engines.transformer.languages import DASH
from betaalign_plugin.engines.transformer.network import Network
from betaalign_plugin.engines.transformer.weights import END, PAD, UNKNOWN, Transformer
from betaalign_plugin.errors import ModelError


@dataclass(frozen=True)
class Window:
    """The letters that one sentence holds: a whole family, or its next segment."""

    sequences: tuple[str, ...]
    cut: tuple[bool, ...]  # which of them go on after it


class Grammar(Protocol):
    enough: float  # a family's search ends once so many sentences are finished

    def moves(self, step: int) -> tuple[Tensor, Tensor]:
        """The token of each move, and whether it is allowed; both hypotheses by moves."""

    def advance(self, step: int, parents: Tensor, moves: Tensor) -> None: ...

    def rows(self, window: Window, moves: list[int]) -> list[str]:
        """What a finished sentence spells."""


class Free:
    """Any token, as in the paper, up to the length of the longest valid alignment."""

    def __init__(self, model: Transformer, windows: Sequence[Window], beam: int, device: torch.device) -> None:
        self.enough: float = beam
        self._model, rows = model, len(windows[0].sequences)
        columns = [min(sum(map(len, window.sequences)), model.most_columns(rows)) for window in windows]
        self._last = torch.tensor(columns, device=device).repeat_interleave(beam)[:, None] * rows // model.target.cells
        self._tokens = torch.arange(len(model.target_tokens), device=device).expand(len(self._last), -1)

    def moves(self, step: int) -> tuple[Tensor, Tensor]:
        return self._tokens, torch.where(self._tokens == END, step > 0, (self._tokens != PAD) & (step < self._last))

    def advance(self, step: int, parents: Tensor, moves: Tensor) -> None:
        pass

    def rows(self, window: Window, moves: list[int]) -> list[str]:
        return self._model.target.read([self._model.target_tokens[move] for move in moves], len(window.sequences))


class Constrained:
    """Each row has a cursor, and a cell is its next letter or a gap. The last move ends the sentence."""

    def __init__(self, model: Transformer, windows: Sequence[Window], beam: int, device: torch.device) -> None:
        def for_each_hypothesis(values: object) -> Tensor:
            return torch.tensor(values, device=device).repeat_interleave(beam, 0)

        self.enough = math.inf
        self._rows, self._cells = len(windows[0].sequences), model.target.cells
        self._most_columns = model.most_columns(self._rows)
        symbols = DASH + model.letters
        width = 1 + max(len(letters) for window in windows for letters in window.sequences)
        self._letters = for_each_hypothesis(
            [[list(map(symbols.index, row.ljust(width, DASH))) for row in window.sequences] for window in windows]
        )
        self._lengths = (self._letters > 0).sum(2)
        self._cut = for_each_hypothesis([window.cut for window in windows])
        # A dictionary of Pairs that was counted from data may lack a rare pair, which fairseq then calls unknown.
        tokens = [model.target_numbers.get("".join(cells), UNKNOWN) for cells in product(symbols, repeat=self._cells)]
        self._tokens = torch.tensor(tokens, device=device).view([len(symbols)] * self._cells)
        self._patterns = list(product((False, True), repeat=self._cells))
        self._takes = torch.tensor(self._patterns, device=device)  # moves by cells: true for a letter
        self._cursors = torch.zeros_like(self._lengths)
        self._filled = torch.zeros_like(self._lengths[:, 0])  # letters in the latest column

    def moves(self, step: int) -> tuple[Tensor, Tensor]:
        column, row = divmod(step * self._cells, self._rows)
        own, left = slice(row, row + self._cells), self._lengths - self._cursors
        upcoming = self._letters[:, own].gather(2, self._cursors[:, own, None]).mT
        tokens = self._tokens[(upcoming * self._takes).unbind(2)]

        # A gap must leave room for the rest of its row, and no column may be all gaps.
        may_gap = left[:, None, own] < self._most_columns - column
        allowed = torch.where(self._takes, upcoming > 0, may_gap).all(2)
        may_be_empty = left[:, own.stop :].any(1) | ((self._filled > 0) & (row > 0))
        allowed &= self._takes.any(1) | may_be_empty[:, None]

        # A segment ends on a gap-free column, or where it has used up a row that goes on.
        segment_ends = (self._cut.any(1) & (self._filled == self._rows)) | (self._cut & (left == 0)).any(1)
        may_end = (segment_ends | ~left.any(1)) & (row == 0)
        return torch.cat([tokens, torch.full_like(tokens[:, :1], END)], 1), torch.cat([allowed, may_end[:, None]], 1)

    def advance(self, step: int, parents: Tensor, moves: Tensor) -> None:
        row, takes = step * self._cells % self._rows, self._takes[moves % len(self._takes)]
        self._cursors = self._cursors[parents]
        self._cursors[:, row : row + self._cells] += takes
        self._cursors.clamp_(max=self._lengths)  # a dead hypothesis may make any move
        self._filled = self._filled[parents] * (row > 0) + takes.sum(1)

    def rows(self, window: Window, moves: list[int]) -> list[str]:
        takes = [take for move in moves for take in self._patterns[move]]
        return [
            "".join(next(letters) if take else DASH for take in takes[row :: self._rows])
            for row, letters in enumerate(map(iter, window.sequences))
        ]


@torch.inference_mode()
def search(model: Transformer, network: Network, windows: Sequence[Window], beam: int, free: bool) -> list[list[str]]:
    """For each window, the rows of the sentence with the highest mean log-probability."""
    device, count = network.device, len(windows)
    grammar: Grammar = (Free if free else Constrained)(model, windows, beam, device)
    state = network.encode([model.source_sentence(window.sequences) for window in windows])
    scores = torch.full((count, beam), -math.inf, device=device)
    scores[:, 0] = 0
    latest = torch.full((count * beam, 1), END, device=device)  # fairseq starts a sentence with its end mark
    history, first = latest[:, :0], torch.arange(count, device=device)[:, None] * beam
    finished: list[list[tuple[float, list[int]]]] = [[] for _ in windows]
    while scores.isfinite().any():
        step = history.shape[1]
        tokens, allowed = grammar.moves(step)
        gains = network.decode(latest, state)[:, 0].log_softmax(1).gather(1, tokens).where(allowed, -math.inf)
        # Twice the beam, so that enough go on even if each hypothesis ends here.
        totals, places = (scores.view(-1, 1) + gains).view(count, -1).topk(2 * beam)
        parents, moves = first + places // tokens.shape[1], places % tokens.shape[1]
        ends = tokens[parents, moves] == END
        for family, rank in (ends & totals.isfinite())[:, :beam].nonzero().tolist():
            if len(finished[family]) < grammar.enough:
                mean = totals[family, rank].item() / (step + 1)
                finished[family].append((mean, history[parents[family, rank]].tolist()))
        done = torch.tensor([len(sentences) >= grammar.enough for sentences in finished], device=device)
        scores, ranks = totals.masked_fill(ends | done[:, None], -math.inf).topk(beam)
        parents, moves = parents.gather(1, ranks).flatten(), moves.gather(1, ranks).flatten()
        latest, history = tokens[parents, moves, None], torch.cat([history[parents], moves[:, None]], 1)
        state.select(parents)
        grammar.advance(step, parents, moves)
    if not all(finished):
        raise ModelError("the model's scores are not numbers")
    return [grammar.rows(window, max(sentences)[1]) for window, sentences in zip(windows, finished, strict=True)]
