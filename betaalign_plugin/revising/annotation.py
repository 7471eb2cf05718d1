"""What is left of Stockholm's annotation once alignments are merged or refined."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from betaalign_plugin.alignment import Layout
from betaalign_plugin.alignment.markup import BLANK, Markup, base_pairs, marked_columns
from betaalign_plugin.alignment.reference import Reference
from betaalign_plugin.engines.draft import Columns
from betaalign_plugin.errors import Warn, some

_COMPUTED = {"seq_cons"}  # from the residues of a column
_RENEWED = {"PP", "PP_cons"}
_TREES = {"NH", "TN"}


def merged_markup(parts: Sequence[Reference], places: Sequence[Columns], width: int, warn: Warn) -> list[Markup]:
    """Lines on rows stay. Those on a family or a column stay as far as the alignments that have them agree."""
    kept: list[Markup] = []
    shared: dict[tuple[str, str], dict[int, list[Markup]]] = defaultdict(lambda: defaultdict(list))
    first_row = 0
    for number, (part, own) in enumerate(zip(parts, places, strict=True)):
        for line in (line.moved(own, width) for line in part.markup if line.tag not in _RENEWED):
            if line.row is None:
                shared[line.kind, line.tag][number].append(line)
            else:
                kept.append(line._replace(row=first_row + line.row))
        first_row += len(part.headers)
    dropped, tellers = [], dict[tuple[str, str], int]()  # the alignment whose lines of a kind are kept
    for (kind, tag), by_part in shared.items():
        first, *others = by_part.values()
        if not kind:
            kept += dict.fromkeys(line for lines in by_part.values() for line in lines)
        elif tag in _COMPUTED | _TREES or (kind == "GF" and tag != "SQ" and any(own != first for own in others)):
            dropped.append(f"#={kind} {tag}")
        elif kind == "GF":
            tellers[kind, tag] = min(by_part)
        else:
            line, lost = _overlaid([lines[0] for lines in by_part.values()])
            kept.append(line)
            dropped += [f"#=GC {tag} in {lost:,} columns"] * bool(lost)
    _tell(dropped, warn)
    numbered = ((number, line) for number, part in enumerate(parts) for line in part.markup)
    return [line for number, line in numbered if tellers.get((line.kind, line.tag)) == number] + kept


def _overlaid(lines: Sequence[Markup]) -> tuple[Markup, int]:
    """With the number of columns that lose their marks."""
    width, marked = len(lines[0].text), np.array(list(map(marked_columns, lines)))
    codes = np.array([list(map(ord, line.text)) for line in lines])
    disputed = (marked & (codes != codes[marked.argmax(axis=0), np.arange(width)])).any(axis=0) & (lines[0].tag != "RF")
    agreed = [line.moved(np.where(disputed, -1, np.arange(width)), width) for line in lines]
    text = "".join(
        next((mark for mark in marks if mark != BLANK), BLANK)
        for marks in zip(*(line.text for line in agreed), strict=True)
    )
    pairs = {tuple(pair) for line in agreed for pair in base_pairs(line.text)}
    if lines[0].tag.startswith("SS") and pairs != set(map(tuple, base_pairs(text))):  # they cross
        text = agreed[0].text
    line = lines[0]._replace(text=text)
    return line, int((marked.any(axis=0) & ~marked_columns(line)).sum())


def refined_markup(given: Reference, refined: Layout, warn: Warn) -> list[Markup]:
    """A residue takes its marks along. A column's go where over half of its residues stay together."""
    if not given.markup:
        return []
    layout, kept, lost = given.layout, [], Counter[str]()
    old, new = np.concatenate(layout.columns), np.concatenate(refined.columns)
    cells, counts = np.unique(old.astype(np.intp) * refined.width + new, return_counts=True)
    sources, targets = np.divmod(cells, refined.width)
    stays = (2 * counts > np.bincount(old)[sources]) & (2 * counts > np.bincount(new)[targets])
    of_columns = np.full(given.width, -1)
    of_columns[sources[stays]] = targets[stays]
    for line in (line for line in given.markup if line.tag not in _RENEWED):
        places = of_columns
        if line.kind == "GR" and line.row is not None:
            places = np.full(given.width, -1)
            places[layout.columns[line.row]] = refined.columns[line.row]
        if line.tag in _COMPUTED:
            lost[f"#={line.kind} {line.tag}"] = int(marked_columns(line).sum())
            continue
        kept.append(line.moved(places, refined.width))
        if line.is_track:
            lost[f"#={line.kind} {line.tag}"] += int(marked_columns(line).sum() - marked_columns(kept[-1]).sum())
    _tell([f"{name} in {count:,} columns" for name, count in lost.items() if count], warn)
    return kept


def _tell(dropped: list[str], warn: Warn) -> None:
    if dropped:
        warn(f"dropped the annotation that no longer holds: {some(dropped, most=20)}")
