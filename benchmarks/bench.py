"""Runs an aligner on a set, once however many sections ask for it."""

import os
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from statistics import fmean
from tempfile import mkdtemp

import numpy as np

from benchmarks.generated import GENERATED, generate
from benchmarks.indelible import RECIPES, simulate_set
from benchmarks.peers import align_with_peer
from benchmarks.processes import Command, Finished, run, run_with_peak
from benchmarks.sets import FamilySet
from betaalign_plugin.alignment import Alignment
from betaalign_plugin.cli.console import say
from betaalign_plugin.errors import BetaAlignError, InputError
from betaalign_plugin.formats import read_alignment, stem
from betaalign_plugin.scoring import Scores, score

OURS = "BetaAlign"  # as an aligner's name, it may be followed by options
IN_PARTS = "split and join"
_PARTS = 4


@dataclass(frozen=True)
class Aligned:
    test: Alignment
    reference: Alignment
    scores: Scores


@dataclass(frozen=True)
class Result:
    valid: list[Aligned]
    invalid: int  # missing ones too; they score 0
    cpu_seconds: float
    peak_bytes: int = 0  # only of BetaAlign

    @property
    def error(self) -> float:
        return 1 - self.mean("cs")

    def mean(self, metric: str) -> float:
        return fmean([getattr(family.scores, metric) for family in self.valid] + [0] * self.invalid)


class Bench:
    def __init__(
        self,
        sets: Path,
        scratch: Path,
        program: Path,
        plots: Path,
        families: int | None = None,
        scale: float = 1,
        reuse: bool = False,
    ) -> None:
        self.program, self.plots, self.reuse = program, plots, reuse
        self._sets, self._scratch, self._families, self._scale = sets, scratch, families, scale
        self.family_set, self.result = cache(self._family_set), cache(self._result)

    def new_folder(self) -> Path:
        return Path(mkdtemp(dir=self._scratch))

    def align_folder(
        self,
        families: FamilySet,
        output: Path,
        threads: int,
        options: Sequence[str] = (),
        runner: Callable[[Command], Finished] = run,
    ) -> Finished:
        """Leaves STEM.aln in output/alignments, and STEM.tsv in output/confidence."""
        outputs: list[str | Path] = ["-o", output / "alignments", "--confidence", output / "confidence"]
        finished = runner(
            [self.program, "align", families.folder / "in", *outputs, *options, "--threads", str(threads)]
        )
        if finished.status:
            sys.stderr.write(finished.err)
        # With status 1 only some families may have failed, and those count as invalid.
        if finished.status not in (0, 1):
            raise BetaAlignError(f"{self.program} ended with status {finished.status}")
        return finished

    def _family_set(self, name: str, rows: int | None = None) -> FamilySet:
        if rows:
            return self.family_set(name).with_rows(rows, self.new_folder())
        if name in GENERATED:
            return generate(name, self._scale, self.new_folder())
        if name in RECIPES:
            return simulate_set(name, self._families, self.new_folder())
        whole = FamilySet(self._sets / name)
        if not whole.folder.is_dir():
            raise InputError(f"{self._sets}: holds no set named {name}")
        return whole.first(self._families, self.new_folder()) if self._families else whole

    def _result(self, aligner: str, name: str, rows: int | None = None) -> Result:
        families = self.family_set(name, rows) if rows else self.family_set(name)
        say(f"{aligner} on {name}{f' with {rows} rows' if rows else ''}")
        output, peak = self.new_folder(), 0
        if aligner.startswith(OURS):
            finished = self.align_folder(families, output, 1, aligner.split()[1:], run_with_peak)
            seconds, peak = finished.cpu_seconds, finished.peak_bytes
            tests = [_read_ours(output, stem(source)) for source in families.inputs]
        elif aligner == IN_PARTS:
            seconds = sum(self._align_in_parts(source, output / stem(source)) for source in families.inputs)
            tests = [_read_or_none(output / stem(source) / "joined") for source in families.inputs]
        else:
            runs = [align_with_peer(aligner, source) for source in families.inputs]
            seconds, tests = sum(finished.cpu_seconds for _, finished in runs), [test for test, _ in runs]
        scored = [_scored(test, families.reference(path)) for test, path in zip(tests, families.inputs, strict=True)]
        return Result([family for family in scored if family], scored.count(None), seconds, peak)

    def _align_in_parts(self, source: Path, folder: Path) -> float:
        """Leaves folder/joined, and returns the CPU seconds."""
        job, aligned = folder / "job", folder / "aligned"
        steps = [run([self.program, "split", source, "-o", job, "--parts", str(_PARTS), "--threads", "1", "--quiet"])]
        path = f"PATH={self.program.resolve().parent}{os.pathsep}{os.environ['PATH']}"
        for number, _ in enumerate(job.glob("part-*.fa"), 1):
            steps.append(run(["env", path, "sh", job / "plan" / "align", str(number), aligned, "--threads", "1"]))
        steps.append(run([self.program, "join", job, aligned, "-o", folder / "joined", "--threads", "1"]))
        sys.stderr.writelines(step.err for step in steps)
        return sum(step.cpu_seconds for step in steps)


def _read_or_none(path: Path) -> Alignment | None:
    try:
        return read_alignment(path)
    except InputError:
        return None


def _read_ours(output: Path, family: str) -> Alignment | None:
    if not (alignment := _read_or_none(output / "alignments" / f"{family}.aln")):
        return None
    confidence = np.loadtxt(output / "confidence" / f"{family}.tsv", skiprows=1, usecols=1, ndmin=1)
    fits = len(confidence) == alignment.layout.width
    return Alignment(alignment.records, alignment.layout, confidence) if fits else None


def _scored(test: Alignment | None, reference: Alignment) -> Aligned | None:
    try:
        return Aligned(test, reference, score(test, reference)) if test else None
    except InputError:
        return None
