"""Look at a family, and decide how it is aligned."""

from collections.abc import Sequence
from enum import StrEnum

import numpy as np

from betaalign_plugin.engines.embeddings.embedder import Embedder
from betaalign_plugin.engines.model import Model
from betaalign_plugin.engines.pairwise import estimate_family
from betaalign_plugin.engines.parameters import DECODER_LENGTH, DECODER_ROWS
from betaalign_plugin.engines.relatives import CLOSE
from betaalign_plugin.engines.rows import Row
from betaalign_plugin.engines.segments import Segmenter
from betaalign_plugin.engines.similarity import SAMPLE, STRONG, Similarity, Table, medoids
from betaalign_plugin.engines.substitution import Floats, Ints
from betaalign_plugin.engines.survey import COVERS, ONE_INDEL, Survey, are_scattered, are_tight
from betaalign_plugin.immutable import immutable

_SATURATED_LENGTHS, _EVEN = (400, 3000), 1.06  # shorter ones may be structured RNA
_GATE_ROWS = 8
_OVERWHELMING = 4 * STRONG  # the strength of a typical member's likeness to its closest relative
_ORIGINALS, _NEAR_COPY = 12, 0.004  # substitutions per site
_STAND_IN = 0.2  # a whole sequence this close leads one with runs of N as well as the backbone would
_POOL_ROWS, _POOL_RESIDUES = 400, 100_000  # among which representatives are chosen
_ALL_PAIRS_ROWS, REPRESENTATIVES = 12, 96  # past the first, profiles bring more than fitting each pair does


class Route(StrEnum):
    """How the backbone is aligned."""

    DECODER = "decoder"
    SEGMENTS = "segments"
    CLADES = "clades"
    SATURATED = "saturated"
    STRUCTURE = "structure"
    CONSISTENCY = "consistency"
    REPRESENTATIVES = "representatives"


@immutable
class Plan:
    route: Route
    backbone: Ints  # rising
    placed: Ints  # on the backbone, in this order
    full_length: int
    family: Ints  # sequences that clearly belong together, if there are enough of them
    groups: Ints  # each sequence's, of those that are alike; 0 is the family's, and -1 stands for a fragment
    pool: Ints  # the sequences that inform the representatives
    vouched_for: Ints  # those that need not show their homology
    checked: Ints  # the rows of the backbone that could be misplaced, or strangers

    @property
    def embeds(self) -> bool:
        return self.route in (Route.CONSISTENCY, Route.REPRESENTATIVES)

    def __str__(self) -> str:
        return f"{self.route}+placement" if len(self.placed) else str(self.route)


def make_plan(rows: Sequence[Row], similarity: Similarity, segmenter: Segmenter, embedder: Embedder | None) -> Plan:
    """For distinct rows, which have lost their runs of unknown residues."""
    survey = Survey.of(rows, similarity)
    lengths, family, full_length = similarity.lengths, survey.family, survey.full_length
    pool = vouched_for = family[:0]
    groups = survey.groups.copy()
    if embedder and _is_remote_and_natural(backbone := _with_lone_domains(survey, embedder), similarity, embedder):
        if len(lone := backbone[groups[backbone] < 0]):
            groups[lone] = groups.max() + 1 + similarity.groups(lone)
        if len(backbone) > _ALL_PAIRS_ROWS:
            route, (backbone, pool) = Route.REPRESENTATIVES, _representatives(backbone, similarity, full_length)
        else:  # natural proteins can be somewhat alike by their composition alone, so only a strong likeness vouches
            strong = (similarity(family, backbone).strength >= STRONG) & (family[:, None] != backbone)
            route, vouched_for = Route.CONSISTENCY, family[strong.any(axis=1)]
    else:
        backbone = _without_near_copies(_full_length_members(survey), similarity)
        if len(backbone) > _ALL_PAIRS_ROWS and _is_remote_rna(backbone, similarity, segmenter.decoder.models[0]):
            route, backbone = Route.STRUCTURE, np.sort(_pool(backbone, similarity, full_length))
        elif len(backbone) <= DECODER_ROWS:
            route = Route.SEGMENTS if segmenter.is_long([rows[row] for row in backbone]) else Route.DECODER
        elif _is_saturated(backbone, similarity):
            route, family = Route.SATURATED, family[:0]
        else:
            route = Route.CLADES
        vouched_for = family

    usual = np.zeros(len(rows), bool)
    if route in (Route.DECODER, Route.CONSISTENCY):  # all pairs are aligned in full, so only odd rows can go astray
        usual[vouched_for] = np.abs(lengths[vouched_for] - full_length) <= max(ONE_INDEL, full_length / 4)
    placed = _longest_first(np.delete(np.arange(len(rows)), backbone), similarity, full_length)
    return Plan(route, backbone, placed, full_length, family, groups, pool, vouched_for, backbone[~usual[backbone]])


def plan_placement(given: Ints, others: Ints, similarity: Similarity, embedder: Embedder | None) -> Plan:
    """For rows that are aligned already, and others to place among them."""
    lengths, none = similarity.lengths, given[:0]
    full_length = int(np.sort(lengths[given])[len(given) // 2])
    rows = np.concatenate([given, others[lengths[others] > Embedder.SHORTEST]])
    embeds = embedder and _is_remote_and_natural(rows, similarity, embedder)
    placed = _longest_first(others, similarity, full_length)
    groups = np.full(len(lengths), -1)
    return Plan(
        Route.REPRESENTATIVES if embeds else Route.CLADES, given, placed, full_length, given, groups, *[none] * 3
    )


def _longest_first(rows: Ints, similarity: Similarity, full_length: int) -> Ints:
    rows = similarity.shuffled(rows)
    return rows[np.argsort(-np.minimum(similarity.lengths[rows], full_length), kind="stable")]


def _with_lone_domains(survey: Survey, embedder: Embedder) -> Ints:
    """A short protein with no close relative to lead it does better by consistency than on a profile."""
    similarity, backbone = survey.similarity, np.flatnonzero(survey.covers & survey.unbroken)
    if survey.covers.all() or survey.is_staggered:
        return backbone
    short = np.flatnonzero(~survey.covers & survey.unbroken & (similarity.lengths > embedder.SHORTEST))
    short, longer = (similarity.shuffled(rows)[:_POOL_ROWS] for rows in (short, np.flatnonzero(survey.covers)))
    if len(survey.covers) > DECODER_ROWS and are_scattered(short, longer, similarity):
        return backbone
    return np.union1d(backbone, short[similarity(short, longer).distances.min(axis=1) > CLOSE])


def _full_length_members(survey: Survey) -> Ints:
    """Without fragments, strangers and what is far too long; and without runs of N, unless no close one is whole."""
    lengths = survey.similarity.lengths
    fits = survey.covers & (lengths <= max(survey.full_length / COVERS, DECODER_LENGTH))
    if _is_clear(survey.family, survey.similarity):
        fits &= survey.groups == 0
    members = np.flatnonzero(fits & survey.unbroken)
    members = members if len(members) else np.array([np.argmax(lengths * fits)])
    if len(broken := np.setdiff1d(np.flatnonzero(fits), members, assume_unique=True)):
        # By k-mers, since each run would cost a local alignment a long gap.
        sample = survey.similarity.shuffled(members)[:_POOL_ROWS]
        nearest = survey.similarity.shared_kmers(broken, sample).distances.min(axis=1)
        return np.union1d(members, broken[nearest > _STAND_IN])
    return members


def _without_near_copies(rows: Ints, similarity: Similarity) -> Ints:
    """Of many long sequences, those that all but equal one of a few are quicker to place, and go as well."""
    if len(rows) <= DECODER_ROWS or not similarity.by_kmers:
        return rows
    originals = _varied(rows, similarity, _ORIGINALS)
    return np.union1d(originals, rows[similarity(rows, originals).distances.min(axis=1) > _NEAR_COPY])


def _varied(rows: Ints, similarity: Similarity, count: int) -> Ints:
    """So many medoids of a sample."""
    sample = similarity.shuffled(rows)[:SAMPLE]
    return np.asarray(sample[medoids(similarity(sample, sample).distances, count, np.ones(len(sample)))])


def _is_clear(family: Ints, similarity: Similarity) -> bool:
    """Whether distant members are strongly alike, or neighbours far more so. One like none is then hardly a member."""
    if len(family) < 2:
        return False
    strengths = _strengths(family, similarity)
    return _quantile(strengths, 0.25) >= STRONG or _quantile(strengths.max(axis=1), 0.5) >= _OVERWHELMING


def _is_saturated(rows: Ints, similarity: Similarity) -> bool:
    """Nucleotides with no likeness between most pairs, but of so even a length that they can have had few indels."""
    short, long = np.percentile(similarity.lengths[rows], [25, 75])
    is_even = _SATURATED_LENGTHS[0] <= short and long <= min(_EVEN * short, _SATURATED_LENGTHS[1])
    is_remote = similarity.states == 4 and is_even and _quantile(_strengths(rows, similarity), 0.5) < 1
    return bool(is_remote and not are_tight(rows, similarity))


def _strengths(rows: Ints, similarity: Similarity) -> Table:
    """For each of a sample, with each of the others."""
    sample = similarity.shuffled(rows)[:SAMPLE]
    return similarity(sample, sample).strength[~np.eye(len(sample), dtype=bool)].reshape(len(sample), -1)


def _quantile(values: Table, share: float) -> float:
    return float(np.sort(values, axis=None)[int(values.size * share)])


def _is_remote_and_natural(rows: Ints, similarity: Similarity, embedder: Embedder) -> bool:
    if len(rows) < 2:
        return False
    sample = similarity.shuffled(rows)[:SAMPLE]
    distances = similarity(sample, sample).distances
    nearest = np.partition(distances, 1, axis=1)[:, 1]
    mean = distances.sum() / (len(sample) * (len(sample) - 1))
    varied = sample[medoids(distances, _GATE_ROWS, np.ones(len(sample)))]
    return embedder.helps(varied, mean, nearest.max(), len(rows))


def _is_remote_rna(rows: Ints, similarity: Similarity, model: Model) -> bool:
    if not model.embedding_model or similarity.states != 4 or similarity.by_kmers:
        return False
    varied = _varied(rows, similarity, _GATE_ROWS)
    family = estimate_family([similarity.sequences[row] for row in varied], model.substitution)
    return model.embedding_model.is_remote_rna(family.fit(1, family.hmms))


def _pool(rows: Ints, similarity: Similarity, full_length: int) -> Ints:
    pool = similarity.shuffled(rows)[: min(max(_POOL_RESIDUES // full_length, REPRESENTATIVES), _POOL_ROWS)]
    similarity.remember(pool)
    return pool


def merits_of(lengths: Ints, full_length: int) -> Floats:
    """For choosing medoids: a fragment stands for little of its family."""
    return np.asarray(np.minimum(lengths / full_length, 1) ** 2)


def _representatives(rows: Ints, similarity: Similarity, full_length: int) -> tuple[Ints, Ints]:
    pool = _pool(rows, similarity, full_length)
    merits = merits_of(similarity.lengths[pool], full_length)
    return np.sort(pool[medoids(similarity(pool, pool).distances, REPRESENTATIVES, merits)]), pool
