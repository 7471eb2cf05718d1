"""Where the decoder looks in the source while it writes an alignment (the paper's Figure 8)."""

from typing import BinaryIO

import numpy as np
import torch
from numpy.typing import NDArray

from betaalign_plugin.alignment import Alignment
from betaalign_plugin.engines.transformer.languages import spelling
from betaalign_plugin.engines.transformer.network import Network
from betaalign_plugin.engines.transformer.segments import segments, whole
from betaalign_plugin.engines.transformer.weights import END, UNKNOWN, Transformer
from betaalign_plugin.errors import InputError
from betaalign_plugin.immutable import immutable

_MOST_LABELS = 160  # on an axis; a longer sentence gets numbers
_LABEL_INCHES = 0.085


@immutable
class AttentionMap:
    source: list[str]
    target: list[str]
    weights: NDArray[np.float32]  # target by source tokens: the mean over all layers and heads

    def draw(self, stream: BinaryIO, format: str) -> None:
        from matplotlib.figure import Figure

        width, height = (2 + _LABEL_INCHES * min(len(side), _MOST_LABELS) for side in (self.source, self.target))
        figure = Figure((width + 1, height), layout="constrained")
        axes = figure.subplots()
        figure.colorbar(axes.imshow(self.weights, aspect="auto", interpolation="nearest"), label="Mean attention")
        for axis, tokens, label in ((axes.xaxis, self.source, "Source"), (axes.yaxis, self.target, "Target")):
            axis.set_label_text(f"{label} token")
            if len(tokens) <= _MOST_LABELS:
                axis.set_ticks(range(len(tokens)), tokens, fontsize=6, family="monospace")
        figure.savefig(stream, format=format, dpi=120)


@torch.inference_mode()
def attention_map(model: Transformer, alignment: Alignment) -> AttentionMap:
    """Of the whole alignment or, for a segmented model, of its first segment."""
    rows = [row for row, record in zip(alignment.rows(), alignment.records, strict=True) if record.letters]
    if len(rows) < 2:
        raise InputError("it needs two or more sequences")
    model.spelled(whole(rows)[0])
    rows = [row.translate(spelling(model.alphabet, model.letters)) for row in rows]
    sequences, rows = next(segments(rows, size)) if (size := model.scope.segment_size) else whole(rows)
    if len(rows[0]) > (most := model.most_columns(len(rows))):
        raise InputError(f"its sentences hold {most:,} columns of these rows, not {len(rows[0]):,}")
    network, target = Network(model), model.target.write(rows)
    state = network.encode([model.source_sentence(sequences)])
    state.attention = []
    network.decode(torch.tensor([[END, *(model.target_numbers.get(token, UNKNOWN) for token in target)]]), state)
    weights = torch.cat(state.attention).mean((0, 1)).numpy()
    return AttentionMap([*model.source.write(sequences), "$"], [*target, "$"], weights)
