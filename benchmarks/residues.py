"""The section on whether the confidences of residues and of pairs hold."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from benchmarks.bench import Bench
from benchmarks.table import Row
from betaalign_plugin.aligner import Aligner
from betaalign_plugin.alignment import Alignment, Layout, as_bytes
from betaalign_plugin.alignment.reference import is_upper
from betaalign_plugin.formats import read_records
from betaalign_plugin.scoring.calibration import auroc, calibration_error
from betaalign_plugin.scoring.residues import agreement, partners

_SETS = ("dna-short", "protein-short", "dna-wide", "protein-wide", "balibase", "rfam")
_FIELD_SETS = ("balibase-large", "homfam", "untidy", "curated-dna")
_LEAST_PAIRS = 0.9


class Residues(NamedTuple):
    """The upper-case ones of a reference."""

    claimed: np.ndarray
    agreement: np.ndarray  # with the reference
    pairs: np.ndarray  # as claimed for the column
    partners: np.ndarray  # among these residues: in both alignments, in ours, and in the reference


def residues_of(test: Alignment, reference: Alignment) -> Residues:
    numbers = {record.header: row for row, record in enumerate(test.records)}
    rows = [numbers[record.header] for record in reference.records]
    core = np.concatenate([is_upper(as_bytes(record.letters)) for record in reference.records])
    ours = Layout([np.concatenate([test.layout.columns[row] for row in rows])], test.width)
    truth = Layout([np.concatenate(reference.layout.columns)], reference.width)
    among = partners(*(Layout([each.columns[0][core]], each.width) for each in (ours, truth)))
    claimed = np.concatenate([test.residue_confidence(row) for row in rows])
    return Residues(
        claimed[core], agreement(ours, truth)[core], test.scores.pairs[ours.columns[0][core]], np.transpose(among)
    )


def residue_confidence(bench: Bench) -> Iterator[Row]:
    """AUROC is for a residue agreeing with the reference in at least half of its partners."""
    aligner = Aligner()
    for name in (*_SETS, *_FIELD_SETS):
        families = bench.family_set(name)
        each = [
            residues_of(aligner.align(read_records(path)).alignment, families.reference(path))
            for path in families.inputs
        ]
        claimed, true, pairs, counts = map(np.concatenate, zip(*each, strict=True))
        error, area = calibration_error(claimed, true), auroc(claimed, true >= 0.5)
        yield Row("Calibration error of residues", name, "at most 0.05", f"{error:.4f}", "", error <= 0.05)
        yield Row("Confidence AUROC of residues", name, "at least 0.90", f"{area:.4f}", "", area >= 0.9)
        right, kept, _ = counts[pairs >= _LEAST_PAIRS].sum(axis=0)
        recall, precision = right / counts[:, 2].sum(), right / max(kept, 1)
        cell, met = f"{recall:.1%} of true pairs, {precision:.1%} right", recall >= 0.6 and precision >= 0.97
        yield Row(f"Kept by `--min-confidence {_LEAST_PAIRS}`", name, "60% of true pairs, 97% right", cell, "", met)
