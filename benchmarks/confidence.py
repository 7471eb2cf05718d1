"""The section on whether confidences hold. It reads the tables of the runs that the other sections score."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.bench import OURS, Aligned, Bench
from benchmarks.sets import WITH_CONFIDENCE
from benchmarks.table import Table, noting_failures
from betaalign_plugin.alignment import Alignment, Layout, as_bytes
from betaalign_plugin.alignment.reference import is_upper
from betaalign_plugin.formats.confidence import read_confidence
from betaalign_plugin.formats.names import split_header
from betaalign_plugin.scoring import correct_columns
from betaalign_plugin.scoring.calibration import auroc, calibration_error
from betaalign_plugin.scoring.residues import agreement, by_row, partners

_LEAST_PAIRS = 0.9


class Residues(NamedTuple):
    """The upper-case ones of a reference."""

    claimed: np.ndarray
    agreement: np.ndarray  # with the reference
    pairs: np.ndarray  # as claimed for the column
    partners: np.ndarray  # among these residues: in both alignments, in ours, and in the reference


def confidence(bench: Bench) -> Table:
    """A residue's AUROC is for agreeing with the reference in at least half of its partners."""
    yield "Set", "Columns", "Residues", f"True pairs kept at {_LEAST_PAIRS}", "Kept pairs that are right"
    for name in WITH_CONFIDENCE:
        ours = bench.result(OURS, name)
        residues = (_residues(family, ours.output) for family in ours.valid)
        claimed, true, pairs, counts = map(np.concatenate, zip(*residues, strict=True))
        right, kept, _ = counts[pairs >= _LEAST_PAIRS].sum(axis=0)
        yield (
            noting_failures(f"`{name}`", ours.invalid),
            _of_columns(ours.valid, ours.output),
            f"{calibration_error(claimed, true):.3f} / {auroc(claimed, true >= 0.5):.3f}",
            f"{right / counts[:, 2].sum():.1%}",
            f"{right / max(kept, 1):.1%}",
        )


def _of_columns(families: list[Aligned], output: Path) -> str:
    """Of those with an upper-case residue. There is no figure if a reference has only some of the rows."""
    if any(len(family.test.records) > len(family.reference.records) for family in families):
        return ""
    judged = []
    for family in families:
        test, reference = family.test, family.reference
        core = np.unique(_in_order(test.layout.columns, family)[_core(reference)])
        claimed = read_confidence(output / f"{family.name}.tsv", test.width)["confidence"]
        judged.append((claimed[core], correct_columns(test, reference)[core]))
    claimed, correct = map(np.concatenate, zip(*judged, strict=True))
    return f"{calibration_error(claimed, correct):.3f} / {auroc(claimed, correct):.3f}"


def _residues(family: Aligned, output: Path) -> Residues:
    test, core = family.test, _core(family.reference)
    ours = Layout([_in_order(test.layout.columns, family)], test.width)
    truth = Layout([np.concatenate(family.reference.layout.columns)], family.reference.width)
    among = partners(*(Layout([each.columns[0][core]], each.width) for each in (ours, truth)))
    listed = np.loadtxt(output / f"{family.name}.residues.tsv", skiprows=1, usecols=4, delimiter="\t", comments=None)
    claimed = _in_order(by_row(listed, test.layout), family)
    pairs = read_confidence(output / f"{family.name}.tsv", test.width)["pairs"]
    return Residues(claimed[core], agreement(ours, truth)[core], pairs[ours.columns[0][core]], np.transpose(among))


def _core(reference: Alignment) -> np.ndarray:
    return is_upper(as_bytes("".join(record.letters for record in reference.records)))


def _in_order(values: Sequence[np.ndarray], family: Aligned) -> np.ndarray:
    """From an array for each of our rows, those of the reference's rows end to end."""
    named = {split_header(record.header)[0]: own for record, own in zip(family.test.records, values, strict=True)}
    return np.concatenate([named[split_header(record.header)[0]] for record in family.reference.records])
