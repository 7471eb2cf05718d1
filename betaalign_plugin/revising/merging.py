"""Join alignments, each of which keeps its columns.

Rows of either side are placed on the other's profile, and columns are matched for the most expected right pairs.
"""

from collections.abc import Sequence

import numpy as np

from betaalign_plugin import _kernel
from betaalign_plugin.adding.chunks import alphabet_of
from betaalign_plugin.aligner import Aligner
from betaalign_plugin.alignment import Alignment, Layout
from betaalign_plugin.alignment.reference import DASH, Reference
from betaalign_plugin.alphabet import NUCLEOTIDE, PROTEIN, Alphabet
from betaalign_plugin.engines.draft import Columns, Draft
from betaalign_plugin.engines.given import SAMPLE_RESIDUES, SAMPLE_ROWS, draft_of, placer_for, sample_of
from betaalign_plugin.engines.model import Model
from betaalign_plugin.engines.placement import RELATED_BITS, Matches, Placer
from betaalign_plugin.engines.relatedness import is_telling, vote_of
from betaalign_plugin.engines.rows import Row
from betaalign_plugin.engines.similarity import medoids
from betaalign_plugin.engines.substitution import Floats, Ints
from betaalign_plugin.errors import InputError, Warn, located, some
from betaalign_plugin.immutable import immutable
from betaalign_plugin.parallel import Work
from betaalign_plugin.prepare.codon_alignments import as_proteins, columns_of_bases
from betaalign_plugin.prepare.intake import LIMITS, Family, warn_of_oddities
from betaalign_plugin.product import Product
from betaalign_plugin.revising.annotation import merged_markup

_VOTERS, _POOL = 32, 128  # rows of a side that are placed, and among which those are chosen
_VOTERS_PER_ROW = 4  # of the other side
_UNPROVEN = 0.3  # the weight of a row that shows no homology


@immutable
class Merged:
    """A sample of the rows of some alignments, with all their columns."""

    draft: Draft
    places: dict[int, Columns]  # of each alignment's columns
    certainty: dict[int, Floats]  # of those
    depth: Floats  # of each column, in all rows


def merge(aligner: Aligner, parts: Sequence[Reference], names: Sequence[str], work: Work, warn: Warn) -> Product:
    engine, code = aligner.standard_engine("merge alignments"), aligner.intake.genetic_code
    alphabet = _alphabet(aligner, parts, names)
    records = [record for part in parts for record in part.records]
    LIMITS.check_rows(len(records))
    warn_of_oddities(records, warn)
    residues, family, size = list(parts), Family((), PROTEIN if code else alphabet), 3 if code else 1
    if code:
        for number, name in enumerate(names):
            with located(name):
                residues[number] = as_proteins(parts[number], alphabet, code)
    model_names, models = engine.models_for(family)
    merged, strangers = _merged(residues, family.alphabet, models, work)
    if strangers:
        warn(f"no sign of homology to the other alignments: {some([names[part] for part in strangers])}")
    width, places = size * merged.draft.width, [merged.places[part] for part in range(len(parts))]
    places = list(map(columns_of_bases, places)) if code else places
    rows = [(number, own) for number, part in enumerate(parts) for own in part.layout.columns]
    alignment = Alignment(
        records,
        Layout([places[part][own] for part, own in rows], width),
        merged.draft.confidence.repeat(size),
        [merged.certainty[part][own // size].astype(np.float32) for part, own in rows],
        merged_markup(parts, places, width, warn),
    )
    return Product(alignment=alignment, alphabet=alphabet, code=code, route="merge", models=model_names)


def _alphabet(aligner: Aligner, parts: Sequence[Reference], names: Sequence[str]) -> Alphabet:
    found = {}
    for part, name in zip(parts, names, strict=True):
        with located(name):
            found[alphabet_of(part, aligner.intake.alphabet)] = name
    if len(found) > 1:
        kinds = " and ".join(f"{name} is {alphabet.name}" for alphabet, name in found.items())
        raise InputError(f"{kinds}; if both are proteins, use `alphabet` protein")
    return next(iter(found))


def _merged(
    parts: Sequence[Reference], alphabet: Alphabet, models: Sequence[Model], work: Work
) -> tuple[Merged, list[int]]:
    """From the deepest, the closest one is joined next. Also, those that show no homology."""
    rows, waiting, share = list[Row](), {}, 2 / len(parts)
    for number, part in enumerate(parts):
        own, columns = sample_of(part, alphabet, int(share * SAMPLE_ROWS), int(share * SAMPLE_RESIDUES))
        draft, depth = draft_of(columns, part.width, len(rows)), (part.letters != DASH).sum(axis=0).astype(float)
        waiting[number] = Merged(draft, {number: draft.given}, {number: np.ones(part.width)}, depth)
        rows += own
    placer, strangers = placer_for(rows, len(rows), models, work), []
    pools = {number: np.fromiter(part.draft.columns, np.intp)[:_VOTERS] for number, part in waiting.items()}
    newest, closeness = max(waiting, key=lambda number: len(parts[number].headers)), np.zeros(len(parts))
    merged = waiting.pop(newest)
    while waiting:
        others = np.concatenate([pools[number] for number in waiting])
        owners = np.repeat(list(waiting), [len(pools[number]) for number in waiting])
        np.maximum.at(closeness, owners, placer.similarity(others, pools[newest]).strength.max(axis=1))
        newest = max(waiting, key=closeness.__getitem__)
        merged, is_related = _joined(merged, waiting.pop(newest), placer)
        strangers += [newest] * (not is_related)
    return merged, sorted(strangers)


def _joined(left: Merged, right: Merged, placer: Placer) -> tuple[Merged, bool]:
    forth, is_related = _votes(left.draft, right.draft, placer)
    back, is_related_back = _votes(right.draft, left.draft, placer)
    mine, yours = np.append(forth.residues, back.columns), np.append(forth.columns, back.residues)
    cells, cell_of = np.unique(mine.astype(np.intp) * right.draft.width + yours, return_inverse=True)
    mine, yours = np.divmod(cells, right.draft.width)
    chances = np.minimum(np.bincount(cell_of, np.append(forth.probabilities, back.probabilities), len(cells)) / 2, 1)
    chain = _kernel.heaviest_chain(mine, yours, chances * _fullness(left)[mine] * _fullness(right)[yours])
    matched = chances[cells.searchsorted(chain[:, 0].astype(np.intp) * right.draft.width + chain[:, 1])]

    moves = _interleaved(chain, left.draft.width, right.draft.width)
    width = left.draft.width + right.draft.width - len(chain)
    confidence, depth = np.ones(width), np.zeros(width)
    for side, move, own in zip((left, right), moves, (mine, yours), strict=True):
        confidence[move] = np.maximum(1 - np.bincount(own, chances, side.draft.width), 0)
        depth[move] += side.depth
    confidence[moves[0][chain[:, 0]]] = matched
    columns, places, certainty = dict[int, Columns](), dict[int, Columns](), dict[int, Floats]()
    earlier = np.ones(width)
    for side, move in zip((left, right), moves, strict=True):
        # The doubt falls on the side with fewer residues in the column.
        sureness = 1 - (1 - confidence[move]) * np.maximum(
            1 - side.depth / np.maximum(depth[move], 1), depth[move] == 1
        )
        columns |= {row: move[own] for row, own in side.draft.columns.items()}
        places |= {part: move[own] for part, own in side.places.items()}
        certainty |= {part: side.certainty[part] * sureness[own] for part, own in side.places.items()}
        earlier[move] *= side.draft.confidence
    draft = Draft(columns, confidence * earlier, left.draft.certainty | right.draft.certainty)
    draft = draft.among(placer.similarity.shuffled(np.fromiter(columns, np.intp)).tolist())
    return Merged(draft, places, certainty, depth), is_related or is_related_back


def _fullness(side: Merged) -> Floats:
    return np.asarray(side.depth / side.depth.max())


def _votes(voting: Draft, other: Draft, placer: Placer) -> tuple[Matches, bool]:
    """For pairs of columns, the mean posterior of some rows' residues; and whether those rows are related."""
    pool = np.fromiter(voting.columns, np.intp)[:_POOL]
    distances, count = placer.similarity(pool, pool).distances, min(_VOTERS, _VOTERS_PER_ROW * len(other.columns))
    chosen = medoids(distances, count, np.ones(len(pool)))
    votes, held, bits = [], np.zeros(voting.width), []
    for found in placer.place(other, pool[chosen]):
        own, (residues, columns, probabilities) = voting.columns[found.row], found.matches()
        weight = 1.0 if found.related else _UNPROVEN
        if not found.related and placer.substitution.alphabet is NUCLEOTIDE and is_telling(placer.rows[found.row], 4):
            probabilities = 0 * probabilities
        votes.append((own[residues], columns, weight * probabilities))
        held[own] += weight
        bits.append(found.bits)
    mine, yours, masses = map(np.concatenate, zip(*votes, strict=True))
    return Matches(mine[masses > 0], yours[masses > 0], (masses / held[mine])[masses > 0]), vote_of(
        bits
    ) >= RELATED_BITS


def _interleaved(chain: Ints | Columns, *widths: int) -> list[Columns]:
    """Where each side's columns go. Between two matches, the left side's come first."""
    moves = []
    for side, width in enumerate(widths):
        # The other side's lone columns before each match, and in all.
        lone = np.append(chain[:, 1 - side], widths[1 - side]) - np.arange(len(chain) + 1)
        own = np.arange(width)
        if side:
            moves.append(own + lone[chain[:, side].searchsorted(own)])
        else:
            moves.append(own + np.append(0, lone)[chain[:, side].searchsorted(own, "right")])
    return [move.astype(np.int32) for move in moves]
