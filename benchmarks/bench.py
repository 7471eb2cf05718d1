"""Runs an aligner on a set, once however many sections ask for it."""

import csv
import os
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from statistics import fmean
from tempfile import mkdtemp
from typing import NamedTuple

from benchmarks.generated import GENERATED, generate
from benchmarks.indelible import RECIPES, simulate_set
from benchmarks.peers import PEERS, align_with_peer
from benchmarks.processes import Finished, run, run_with_peak
from benchmarks.sets import WITH_CONFIDENCE, FamilySet
from benchmarks.table import noting_failures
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
    name: str
    test: Alignment
    reference: Alignment
    scores: Scores


class Summary(NamedTuple):
    scores: Scores  # means over the families
    invalid: int
    cpu_seconds: float
    is_stored: bool = False  # then its time is from another run, and perhaps another machine


@dataclass(frozen=True)
class Result:
    valid: list[Aligned]
    invalid: int  # missing ones too; they score 0
    cpu_seconds: float
    peak_bytes: int = 0  # this and the next only of BetaAlign
    output: Path = Path()

    @property
    def error(self) -> float:
        return 1 - self.mean("cs")

    @property
    def sp_and_tc(self) -> str:
        return noting_failures(f"{self.mean('sp'):.3f} / {self.mean('tc'):.3f}", self.invalid)

    def mean(self, metric: str) -> float:
        return fmean([getattr(family.scores, metric) for family in self.valid] + [0] * self.invalid)


Stored = dict[tuple[str, str, int], Summary]  # by set, peer and number of families


def read_stored(paths: Iterable[Path]) -> Stored:
    """From TSV files with the columns of peers.tsv."""
    stored = {}
    for path in paths:
        try:
            for row in csv.DictReader(path.read_text().splitlines(), delimiter="\t"):
                scores = Scores(*(float(row[metric]) for metric in Scores._fields))
                summary = Summary(scores, int(row["invalid"]), float(row["cpu_seconds"]), is_stored=True)
                stored[row["set"], row["peer"], int(row["families"])] = summary
        except (KeyError, TypeError, ValueError):
            raise InputError(f"{path}: not a table like benchmarks/peers.tsv") from None
    return stored


class Bench:
    def __init__(
        self,
        sets: Path,
        scratch: Path,
        program: Path,
        plots: Path,
        families: int | None = None,
        scale: float = 1,
        stored: Stored | None = None,
    ) -> None:
        self.sets, self.program, self.plots, self.scale = sets, program, plots, scale
        self._scratch, self._families, self._stored = scratch, families, stored or {}
        self.family_set, self.result = cache(self._family_set), cache(self._result)

    def new_folder(self) -> Path:
        return Path(mkdtemp(dir=self._scratch))

    def summary(self, aligner: str, name: str, timed: bool = False) -> Summary:
        """A peer with stored scores is run only if it is to be timed."""
        if aligner in PEERS and not timed:
            key = name, PEERS[aligner].key, len(self.family_set(name).inputs)
            if key in self._stored:
                return self._stored[key]
        result = self.result(aligner, name)
        return Summary(Scores(*map(result.mean, Scores._fields)), result.invalid, result.cpu_seconds)

    def call(self, *arguments: str | Path, threads: int = 1) -> Finished:
        finished = run_with_peak([self.program, *arguments, "--threads", str(threads), "--quiet"])
        if finished.status:
            sys.stderr.write(finished.err)
        # With status 1 only some families may have failed, and those count as invalid.
        if finished.status not in (0, 1):
            raise BetaAlignError(f"{self.program} ended with status {finished.status}")
        return finished

    def result_of(self, name: str, *arguments: str | Path) -> Result:
        """Of a command that takes folders, and so writes STEM.aln for each family of the set."""
        families, output = self.family_set(name), self.new_folder()
        finished = self.call(*arguments, "-o", output)
        tests = [read_or_none(output / f"{stem(source)}.aln") for source in families.inputs]
        return Result(*scored(families, tests), finished.cpu_seconds, finished.peak_bytes, output)

    def _family_set(self, name: str, rows: int | None = None) -> FamilySet:
        if rows:
            return self.family_set(name).with_rows(rows, self.new_folder())
        if name in GENERATED:
            return generate(name, self.scale, self.new_folder())
        if name in RECIPES:
            return simulate_set(name, self._families, self.new_folder())
        whole = FamilySet(self.sets / name)
        if not whole.folder.is_dir():
            raise InputError(f"{self.sets}: holds no set named {name}")
        return whole.first(self._families, self.new_folder()) if self._families else whole

    def _result(self, aligner: str, name: str, rows: int | None = None) -> Result:
        families = self.family_set(name, rows) if rows else self.family_set(name)
        say(f"{aligner} on {name}{f' with {rows} rows' if rows else ''}")
        output = self.new_folder()
        if aligner.startswith(OURS):
            tables = ["--confidence", output, "--residue-confidence", output] * (name in WITH_CONFIDENCE)
            finished = self.call("align", families.folder / "in", "-o", output, *tables, *aligner.split()[1:])
            tests = [read_or_none(output / f"{stem(source)}.aln") for source in families.inputs]
            return Result(*scored(families, tests), finished.cpu_seconds, finished.peak_bytes, output)
        if aligner == IN_PARTS:
            seconds = sum(self._align_in_parts(source, output / stem(source)) for source in families.inputs)
            tests = [read_or_none(output / stem(source) / "joined") for source in families.inputs]
        else:
            runs = [align_with_peer(aligner, source) for source in families.inputs]
            seconds, tests = sum(finished.cpu_seconds for _, finished in runs), [test for test, _ in runs]
        return Result(*scored(families, tests), seconds)

    def _align_in_parts(self, source: Path, folder: Path) -> float:
        """Leaves folder/joined, and returns the CPU seconds."""
        job, aligned = folder / "job", folder / "aligned"
        steps = [self.call("split", source, "-o", job, "--parts", str(_PARTS))]
        path = f"PATH={self.program.resolve().parent}{os.pathsep}{os.environ['PATH']}"
        for number, _ in enumerate(job.glob("part-*.fa"), 1):
            steps.append(run(["env", path, "sh", job / "plan" / "align", str(number), aligned, "--threads", "1"]))
        steps.append(self.call("join", job, aligned, "-o", folder / "joined"))
        return sum(step.cpu_seconds for step in steps)


def read_or_none(path: Path) -> Alignment | None:
    try:
        return read_alignment(path)
    except InputError:
        return None


def scored(families: FamilySet, tests: Sequence[Alignment | None]) -> tuple[list[Aligned], int]:
    """The valid alignments, and the number of the others."""
    valid = []
    for source, test in zip(families.inputs, tests, strict=True):
        reference = families.reference(source)
        try:
            valid += [Aligned(stem(source), test, reference, score(test, reference))] if test else []
        except InputError:
            continue
    return valid, len(tests) - len(valid)
