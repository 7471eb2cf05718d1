"""Alignments that a user gives, made ready to place sequences on."""

from collections.abc import Sequence
from dataclasses import replace
from hashlib import blake2b

import numpy as np
from numpy.typing import NDArray

from betaalign_plugin.alignment.reference import DASH, Reference
from betaalign_plugin.alphabet import Alphabet, Codes
from betaalign_plugin.engines.draft import Columns, Draft
from betaalign_plugin.engines.embeddings.embedder import Embedder
from betaalign_plugin.engines.model import Model
from betaalign_plugin.engines.placement import Placer
from betaalign_plugin.engines.plan import plan_placement
from betaalign_plugin.engines.rows import Row
from betaalign_plugin.engines.similarity import ROUGH_SKETCH, Similarity
from betaalign_plugin.engines.unknown_runs import find_runs, without_runs
from betaalign_plugin.parallel import Work

SAMPLE_ROWS, SAMPLE_RESIDUES = 800, 1_500_000  # that make a profile
_FEWEST = 8
_THOROUGH_RESIDUES = 30_000  # of which a language model reads all


def sample_of(
    reference: Reference, alphabet: Alphabet, most_rows: int = SAMPLE_ROWS, most_residues: int = SAMPLE_RESIDUES
) -> tuple[list[Row], list[Columns]]:
    """Distinct rows with their columns: some at random, and then some that fill the columns which those lack."""
    present = reference.letters != DASH
    by_content = {blake2b(row.data, digest_size=8).digest(): number for number, row in enumerate(reference.letters)}
    order = np.array([by_content[key] for key in sorted(by_content)])
    count = max(min(most_rows, present[order].sum(axis=1).cumsum().searchsorted(most_residues)), _FEWEST)
    chosen = order[:count]
    lacking = present[:, ~present[chosen].any(axis=0)]
    fillers, gains = np.unique(lacking.argmax(axis=0)[lacking.any(axis=0)], return_counts=True)
    chosen = np.append(chosen, fillers[np.argsort(-gains, kind="stable")][: count // 4])
    table = alphabet.encode(reference.letters[chosen].tobytes().decode()).reshape(len(chosen), -1)
    rows, columns, held = [], [], table.min(axis=0) < len(alphabet.states)
    for number, line in zip(chosen, table, strict=True):
        codes, own = line[present[number]], np.flatnonzero(present[number]).astype(np.int32)
        # A run stays where nothing else holds its columns, or they could take no residue.
        runs = [run for run in find_runs(codes, alphabet) if held[own[slice(*run)]].all()]
        held[own] = True
        if len(row := without_runs(codes, runs)):
            rows.append(row)
            columns.append(np.delete(own, np.r_[:0, *(slice(*run) for run in runs)]))
    return rows, columns


def draft_of(columns: Sequence[Columns], width: int, first_row: int = 0) -> Draft:
    certainty = {row: np.ones(len(own), np.float32) for row, own in enumerate(columns, first_row)}
    return Draft(dict(enumerate(columns, first_row)), np.ones(width), certainty, np.arange(width, dtype=np.int32))


def placer_for(
    rows: Sequence[Row], given: int, models: Sequence[Model], work: Work, phases: NDArray[np.int8] | None = None
) -> Placer:
    """For rows of which the first so many are aligned."""
    sequences: list[Codes] = [row.codes for row in rows]
    similarity = Similarity(sequences, models[0].substitution, work, kmers=ROUGH_SKETCH)
    embedder = Embedder.of(models, rows, work, thorough=sum(map(len, rows)) <= _THOROUGH_RESIDUES)
    plan = plan_placement(np.arange(given), np.arange(given, len(rows)), similarity, embedder)
    placer = Placer(rows, plan, similarity, models[0].substitution, embedder, work, phases)
    return placer if plan.embeds else replace(placer, embedder=None)
