"""Sections on accuracy, validity and confidence."""

from collections.abc import Iterator

import numpy as np

from benchmarks.bench import OURS, Bench
from benchmarks.comparisons import error_row
from benchmarks.sets import LONG, REAL, SHORT, SPECIAL
from benchmarks.table import Row, noting_failures, ratio
from betaalign_plugin.scoring import correct_columns
from betaalign_plugin.scoring.calibration import auroc, calibration_error


def accuracy(bench: Bench) -> Iterator[Row]:
    for name in (*SHORT, *LONG, *SPECIAL):
        yield error_row(bench, name, "PRANK", 0.70 if name in SHORT else 0.85)


def few_rows(bench: Bench) -> Iterator[Row]:
    for name in SHORT:
        for rows in (2, 3, 5):
            ours = bench.result(OURS, name, rows)
            peers = {peer: bench.result(peer, name, rows) for peer in ("PRANK", "MUSCLE3")}
            best = min(result.error for result in peers.values())
            yield Row(
                f"Column error, {rows} rows",
                name,
                "at most the better peer",
                noting_failures(f"{ours.error:.2%}{ratio(ours.error, best)}", ours),
                ", ".join(noting_failures(f"{peer} {result.error:.2%}", result) for peer, result in peers.items()),
                ours.error <= best,
            )


def validity(bench: Bench) -> Iterator[Row]:
    results = {name: bench.result(OURS, name) for name in (*SHORT, *LONG, *SPECIAL, *REAL)}
    invalid = sum(result.invalid for result in results.values())
    total = invalid + sum(len(result.valid) for result in results.values())
    culprits = "".join(f", {result.invalid} in {name}" for name, result in results.items() if result.invalid)
    yield Row("Invalid alignments", f"{len(results)} sets", "0", f"{invalid} of {total}{culprits}", "", not invalid)


def confidence(bench: Bench) -> Iterator[Row]:
    for name in SHORT:
        yield from confidence_rows(bench, name, most_error=0.03, least_area=0.90)


def confidence_rows(bench: Bench, name: str, most_error: float, least_area: float) -> Iterator[Row]:
    ours = bench.result(OURS, name)
    error = area = np.nan
    if ours.valid:
        claimed = np.concatenate([np.asarray(family.test.confidence) for family in ours.valid])
        correct = np.concatenate([correct_columns(family.test, family.reference) for family in ours.valid])
        error, area = calibration_error(claimed, correct), auroc(claimed, correct)
    error_cell, area_cell = (noting_failures(f"{value:.4f}", ours) for value in (error, area))
    yield Row("Calibration error", name, f"at most {most_error:.2f}", error_cell, "", error <= most_error)
    yield Row("Confidence AUROC", name, f"at least {least_area:.2f}", area_cell, "", area >= least_area)
