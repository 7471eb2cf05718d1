"""Sections on structural references, with the uncertainty of each lead."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from benchmarks.bench import OURS, Aligned, Bench
from benchmarks.comparisons import time_row
from benchmarks.sets import REAL
from benchmarks.table import Row, noting_failures
from betaalign_plugin.formats.names import split_header
from betaalign_plugin.scoring import correct_columns
from betaalign_plugin.scoring.calibration import auroc, calibration_error

ESM = f"{OURS} --model protein-esm"
_RESAMPLES = 10_000


def real(bench: Bench) -> Iterator[Row]:
    for name in REAL:
        yield from (lead_row(bench, OURS, name, metric) for metric in ("sp", "tc"))
        yield time_row(bench, name, "MUSCLE5", 1)
        yield from core_confidence_rows(bench, OURS, name)


def language_model(bench: Bench) -> Iterator[Row]:
    yield lead_row(bench, ESM, "balibase", "sp", 0.04)
    yield lead_row(bench, ESM, "balibase", "tc", 0.05)
    yield from core_confidence_rows(bench, ESM, "balibase")


def language_model_wide(bench: Bench) -> Iterator[Row]:
    """MUSCLE5 takes over half an hour here."""
    yield from (lead_row(bench, ESM, "balifam100", metric) for metric in ("sp", "tc"))


def lead_row(bench: Bench, aligner: str, name: str, metric: str, least: float = 0) -> Row:
    ours, theirs = bench.result(aligner, name), bench.result("MUSCLE5", name)
    leads = np.full(1, np.nan)
    if not ours.invalid and not theirs.invalid:
        leads = np.subtract(*([getattr(family.scores, metric) for family in one.valid] for one in (ours, theirs)))
    low, high = interval(leads)
    return Row(
        _label(metric.upper(), aligner),
        name,
        f"{least} above MUSCLE5" if least else "at least MUSCLE5",
        noting_failures(f"{ours.mean(metric):.4f} ({leads.mean():+.3f}, {low:+.3f} to {high:+.3f})", ours),
        noting_failures(f"MUSCLE5 {theirs.mean(metric):.4f}", theirs),
        leads.mean() >= least,
    )


def core_confidence_rows(bench: Bench, aligner: str, name: str) -> Iterator[Row]:
    ours = bench.result(aligner, name)
    claimed = np.concatenate([np.asarray(family.test.confidence) for family in ours.valid])
    correct = np.concatenate([correct_columns(family.test, family.reference) for family in ours.valid])
    shares = np.concatenate(list(map(_core_shares, ours.valid)))
    cores = {"any core letter": shares > 0, "only core letters": shares == 1} if shares.min() < 1 else {"": shares > 0}
    for kind, core in cores.items():
        error, area = calibration_error(claimed[core], correct[core]), auroc(claimed[core], correct[core])
        where = f"{name}, columns with {kind}" if kind else name
        yield Row(_label("Calibration error", aligner), where, "at most 0.08", f"{error:.4f}", "", error <= 0.08)
        yield Row(_label("Confidence AUROC", aligner), where, "at least 0.80", f"{area:.4f}", "", area >= 0.80)


def _core_shares(family: Aligned) -> NDArray[np.float64]:
    """Per column of ours, the share of its letters that the reference has in upper case."""
    cased = {split_header(record.header)[0]: record.letters for record in family.reference.records}
    upper = [letter.isupper() for record in family.test.records for letter in cased[split_header(record.header)[0]]]
    columns = np.concatenate(family.test.layout.columns)
    return np.bincount(columns, upper) / np.bincount(columns)


def _label(what: str, aligner: str) -> str:
    return ", ".join([what, *aligner.split()[2:]])


def interval(leads: NDArray[np.float64]) -> NDArray[np.float64]:
    """The middle 95% of the mean lead, over families drawn with replacement."""
    means = np.random.default_rng(0).choice(leads, (_RESAMPLES, len(leads))).mean(axis=1)
    return np.quantile(means, [0.025, 0.975])
