"""The decoder's network in torch. native/network.hpp runs the same computation without it."""

import torch
from torch import Tensor, nn

from betaalign_plugin._kernel import HEADS
from betaalign_plugin.engines.pairwise import FEATURES


class Network(nn.Module):
    """Reads a table of pair features, and gives each row's log odds of a residue given the rows before it."""

    def __init__(self, pair_width: int = 32, row_width: int = 64, rounds: int = 2) -> None:
        super().__init__()
        self.embed = nn.Linear(FEATURES, pair_width)
        self.rounds = nn.ModuleList(_Round(pair_width, row_width) for _ in range(rounds))
        self.own = nn.Linear(row_width, row_width)
        self.others = nn.Linear(HEADS * pair_width, row_width)
        self.verdict = nn.Linear(row_width, 1)

    def forward(self, features: Tensor, tokens: Tensor) -> Tensor:
        """From columns x rows x rows x features, and columns x rows of booleans, to columns x rows."""
        rows = tokens.shape[1]
        others = 1 - torch.eye(rows, device=tokens.device)
        pairs = self.embed(features)
        state = features.new_zeros(*tokens.shape, self.own.in_features)
        for number, round_ in enumerate(self.rounds):
            pairs, state = round_(pairs, state, number * HEADS, others[:, None, :])
        by_token = torch.stack([tokens, ~tokens], dim=1).repeat_interleave(HEADS // 2, dim=1)
        decided = by_token[:, None] * others.tril()[:, None, :]
        pooled = _pool(pairs, pairs.relu(), len(self.rounds) * HEADS, decided)
        logits: Tensor = self.verdict((self.own(state) + self.others(pooled)).relu())
        return logits.squeeze(-1)


class _Round(nn.Module):
    """Pools each row's pairs into the row, and feeds the rows back into the pairs."""

    def __init__(self, pair_width: int, row_width: int) -> None:
        super().__init__()
        self.gather = nn.Linear(HEADS * pair_width, row_width)
        self.update = nn.Linear(row_width, row_width)
        self.scatter = nn.Linear(row_width, 2 * pair_width)
        self.mix = nn.Linear(pair_width, pair_width)

    def forward(self, pairs: Tensor, state: Tensor, channel: int, visible: Tensor) -> tuple[Tensor, Tensor]:
        active = pairs.relu()
        state = state + self.update(self.gather(_pool(pairs, active, channel, visible)).relu())
        mine, yours = self.scatter(state).chunk(2, dim=-1)
        return pairs + self.mix(active) + mine[:, :, None] + yours[:, None], state


def _pool(pairs: Tensor, values: Tensor, channel: int, visible: Tensor) -> Tensor:
    """Attention with a few of the pairs' channels as logits. An empty slot lets a head count, or see nothing."""
    weights = pairs[..., channel : channel + HEADS].mT.contiguous().clamp(-20, 20).exp() * visible
    return ((weights / (1 + weights.sum(dim=-1, keepdim=True))) @ values).flatten(-2)
