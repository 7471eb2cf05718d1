"""One model aligns many families at once, whole or segment by segment (the paper's section 2.2)."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from betaalign_plugin.alignment import without_gaps
from betaalign_plugin.engines.transformer.languages import is_valid
from betaalign_plugin.engines.transformer.network import Network
from betaalign_plugin.engines.transformer.search import Window, search
from betaalign_plugin.engines.transformer.weights import Transformer
from betaalign_plugin.parallel import Work

BEAM = 5  # fairseq-generate's default
_BATCH_LIMITS = {"cpu": (24, 2**28), "cuda": (256, 2**31)}  # windows, and bytes for their keys and values


def translate(
    model: Transformer, network: Network, families: Sequence[Sequence[str]], work: Work, free: bool, beam: int = BEAM
) -> list[list[str] | None]:
    """The rows of each family, which is in the model's letters; None where free decoding wrote invalid ones."""
    parts: dict[int, list[list[str]]] = {number: [] for number in range(len(families))}
    cursors = {number: [0] * len(family) for number, family in enumerate(families)}

    def decode(batch: list[tuple[int, Window]], _work: Work) -> list[list[str]]:
        return search(model, network, [window for _, window in batch], beam, free)

    while cursors:
        windows = {number: _window(families[number], own, model.scope.segment_size) for number, own in cursors.items()}
        batches = list(_batches(model, windows, beam, *_BATCH_LIMITS[network.device.type]))
        for batch, results in zip(batches, work.map(decode, batches), strict=True):
            for (number, window), rows in zip(batch, results, strict=True):
                starts, used = cursors.pop(number), [len(without_gaps(row)) for row in rows]
                prefixes = [letters[:length] for letters, length in zip(window.sequences, used, strict=True)]
                if not any(used) or not is_valid(rows, prefixes if model.scope.segment_size else window.sequences):
                    del parts[number]
                    continue
                parts[number].append(rows)
                if any(window.cut) or tuple(map(without_gaps, rows)) != window.sequences:
                    cursors[number] = [start + length for start, length in zip(starts, used, strict=True)]
    return [
        ["".join(pieces) for pieces in zip(*parts[number], strict=True)] if number in parts else None
        for number in range(len(families))
    ]


def _window(sequences: Sequence[str], starts: Sequence[int], size: int | None) -> Window:
    size = size or max(map(len, sequences))
    rows = list(zip(sequences, starts, strict=True))
    return Window(
        tuple(letters[start : start + size] for letters, start in rows),
        tuple(start + size < len(letters) for letters, start in rows),
    )


def _batches(
    model: Transformer, windows: dict[int, Window], beam: int, most: int, cache_bytes: int
) -> Iterator[list[tuple[int, Window]]]:
    """Windows of equally many rows and similar lengths. They do not depend on the threads, so results do not."""

    def size(entry: tuple[int, Window]) -> tuple[int, int]:
        return len(entry[1].sequences), max(map(len, entry[1].sequences))

    decoder = model.architecture.decoder
    for rows, group in groupby(sorted(windows.items(), key=size, reverse=True), lambda entry: size(entry)[0]):
        entries = list(group)
        while entries:
            cached = 8 * decoder.layers * decoder.width * (beam + 1) * rows * size(entries[0])[1]
            count = min(max(cache_bytes // cached, 1), most)
            yield entries[:count]
            del entries[:count]
