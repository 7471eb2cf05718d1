"""The section on whether confidences hold. It reads the tables of the runs that the other sections score."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from Bio.SeqIO.FastaIO import SimpleFastaParser

from benchmarks.bench import OURS, Aligned, Bench
from benchmarks.processes import run
from benchmarks.sets import WITH_CONFIDENCE, save_fasta
from benchmarks.table import Table, noting_failures
from betaalign_plugin.alignment import Alignment, Layout, as_bytes
from betaalign_plugin.alignment.reference import is_upper
from betaalign_plugin.formats import read_alignment
from betaalign_plugin.formats.confidence import read_confidence
from betaalign_plugin.formats.names import split_header
from betaalign_plugin.scoring import correct_columns, score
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


def letter_confidence(bench: Bench) -> Table:
    """Each aligner's residue confidence is judged on its own alignment."""
    yield "Aligner", "SP", "Calibration error", "AUROC", "CPU s"
    ours = bench.result(OURS, "balibase")
    theirs, seconds = zip(*(_by_muscle(family, bench.new_folder()) for family in ours.valid), strict=True)
    runs = {
        OURS: ([(family, _listed(family, ours.output)) for family in ours.valid], ours.cpu_seconds),
        "MUSCLE5, from 16 replicates": (theirs, sum(seconds)),
    }
    for name, (families, time) in runs.items():
        claimed, true = map(np.concatenate, zip(*(_claimed_and_true(*each) for each in families), strict=True))
        sp = np.mean([family.scores.sp for family, _ in families])
        yield (
            name,
            f"{sp:.3f}",
            f"{calibration_error(claimed, true):.3f}",
            f"{auroc(claimed, true >= 0.5):.3f}",
            f"{time:.3g}",
        )


def _by_muscle(family: Aligned, folder: Path) -> tuple[tuple[Aligned, list[np.ndarray]], float]:
    """It gives a digit for each residue, which is taken for the middle of that tenth."""
    save_fasta(folder / "in", ((record.header, record.letters) for record in family.test.records))
    steps = "-align in -stratified -output all", "-maxcc all -output best", "-letterconf all -ref best -output digits"
    seconds = sum(run(["muscle5", *step.split(), "-threads", "1"], folder).cpu_seconds for step in steps)
    test = read_alignment(folder / "best")
    with (folder / "digits").open() as stream:
        digits = {header: as_bytes(row.replace("-", "")) - ord("0") for header, row in SimpleFastaParser(stream)}
    claimed = [(digits[record.header] + 0.5) / 10 for record in test.records]
    return (replace(family, test=test, scores=score(test, family.reference)), claimed), seconds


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
    core, (ours, truth) = _core(family.reference), _layouts(family)
    among = partners(*(Layout([each.columns[0][core]], each.width) for each in (ours, truth)))
    pairs = read_confidence(output / f"{family.name}.tsv", family.test.width)["pairs"][ours.columns[0][core]]
    return Residues(*_claimed_and_true(family, _listed(family, output)), pairs, np.transpose(among))


def _listed(family: Aligned, output: Path) -> list[np.ndarray]:
    listed = np.loadtxt(output / f"{family.name}.residues.tsv", skiprows=1, usecols=4, delimiter="\t", comments=None)
    return by_row(listed, family.test.layout)


def _claimed_and_true(family: Aligned, claimed: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    core = _core(family.reference)
    return _in_order(claimed, family)[core], agreement(*_layouts(family))[core]


def _layouts(family: Aligned) -> tuple[Layout, Layout]:
    """The test's and the reference's, with the reference's rows end to end."""
    ours = Layout([_in_order(family.test.layout.columns, family)], family.test.width)
    return ours, Layout([np.concatenate(family.reference.layout.columns)], family.reference.width)


def _core(reference: Alignment) -> np.ndarray:
    return is_upper(as_bytes("".join(record.letters for record in reference.records)))


def _in_order(values: Sequence[np.ndarray], family: Aligned) -> np.ndarray:
    """From an array for each of our rows, those of the reference's rows end to end."""
    named = {split_header(record.header)[0]: own for record, own in zip(family.test.records, values, strict=True)}
    return np.concatenate([named[split_header(record.header)[0]] for record in family.reference.records])
