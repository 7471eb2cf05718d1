"""Do a command's task for each file of a folder."""

import sys
from collections.abc import Generator, Iterable
from contextlib import closing
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path

from betaalign_plugin.aligner import Aligner
from betaalign_plugin.cli.console import say, warn
from betaalign_plugin.cli.jobs import Inputs, Job, Task, run_family
from betaalign_plugin.cli.journal import Journal
from betaalign_plugin.cli.outputs import Outputs
from betaalign_plugin.cli.summary import Outcome, write_summary
from betaalign_plugin.errors import (
    BetaAlignError,
    InputError,
    LimitError,
    OutputError,
    UsageError,
    Warn,
    ignore,
    memory_reported,
    with_flags,
)
from betaalign_plugin.formats import Limits, check_distinct, check_writable, files_by_stem, read_records, text_output
from betaalign_plugin.formats.output import is_file_output, make_folder, set_aside
from betaalign_plugin.options import AlignOptions
from betaalign_plugin.parallel import process_map
from betaalign_plugin.prepare.intake import LIMITS

# Families up to this size run side by side. Larger ones take turns, so that memory does not grow with the threads.
_SMALL = replace(LIMITS, rows=10_000, letters=1_000_000)
_Outcomes = Iterable[tuple[str, Outcome]]  # each with its family's stem


class Folder:
    """The families of a folder, and where their results go."""

    def __init__(self, task: Task, inputs: Inputs, outputs: Outputs, options: AlignOptions, aligner: Aligner) -> None:
        self._inputs, self._outputs, self._options, self._aligner = inputs, outputs, options, aligner
        self._task, self._sources = task, files_by_stem(inputs.sequences)
        self._alignments = {path: files_by_stem(path) for path in inputs.alignments if path.is_dir()}
        self._journal = Journal(task, outputs, options, aligner.engine.files)

    @cached_property
    def _aligner(self) -> Aligner:
        """Models cannot be pickled, so a worker that is no fork loads its own."""
        return Aligner(self._options)

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name != "_aligner"}

    def run(self, *, summary: Path | None, resume: bool, threads: int, quiet: bool, bar: bool) -> None:
        """Align every family that can be aligned, then list those that could not."""
        index = self._index()
        self._prepare([path for path in (index, summary) if path])
        done: dict[str, Outcome] = {}
        with closing(self._outcomes(self._finished() if resume else {}, threads, bar)) as run:
            outcomes, tell = _with_progress_bar(run, len(self._sources)) if bar else (run, warn)
            for stem, outcome in outcomes:
                done[stem] = outcome
                outcome.tell(str(self._sources[stem][0]), tell, quiet)
        done = {stem: done[stem] for stem in self._sources}
        failures = [
            f"{path}: {each.error}" for stem, each in done.items() if each.error for path in self._sources[stem]
        ]
        for failure in failures:
            say(failure)
        write_summary(summary, done)
        if index and (not index.exists() or any(each.set_aside or not each.error for each in done.values())):
            self._write_index(index, done)
        if failures:
            raise InputError(f"{len(failures):,} of {sum(map(len, self._sources.values())):,} files failed")

    def _family(self, stem: str) -> tuple[Inputs, Outputs]:
        trees = self._inputs.tree
        alignments = tuple(self._candidates(stem, path)[0] for path in self._inputs.alignments)
        return Inputs(self._sources[stem][0], trees and _tree_of(stem, trees), alignments), self._outputs.of_family(
            stem
        )

    def _candidates(self, stem: str, path: Path) -> list[Path]:
        """For a family's further alignment. A file serves all families."""
        if path not in self._alignments:
            return [path]
        return self._alignments[path].get(stem, [path / self._sources[stem][0].name])

    def _index(self) -> Path | None:
        if not self._outputs.report:
            return None
        from betaalign_plugin.report import INDEX_NAME

        index = self._outputs.report / INDEX_NAME
        if index.stem in self._sources:
            raise InputError(f"{self._sources[index.stem][0]}: its report would replace the index, {index}; rename it")
        return index

    def _write_index(self, index: Path, done: dict[str, Outcome]) -> None:
        from betaalign_plugin.report import Summary, write_index

        rows = {stem: Summary(**each.in_index) if each.in_index else each.error for stem, each in done.items()}
        with text_output(index) as stream:
            write_index(stream, rows, self._outputs.command)

    def _prepare(self, overviews: list[Path]) -> None:
        """Refuse outputs that would cost an input, and make their folders."""
        folder, families = self._inputs.sequences, list(map(self._family, self._sources))
        sources = [path for paths in self._sources.values() for path in paths]
        others = [path for inputs, _ in families for path in inputs.paths[1:]]
        written = [path for _, outputs in families for path in outputs.paths]
        check_distinct([folder, *sources, *others, *self._aligner.engine.files], [*written, *overviews])
        for path in self._outputs.paths:
            check_distinct([folder, *self._alignments], [path])
        for path in overviews:
            if is_file_output(path) and path.resolve().parent == folder.resolve():
                raise OutputError(f"{path}: cannot be written: in {folder} it would pass for a family")
        for path in self._outputs.paths:
            make_folder(path)
        for path in overviews:
            check_writable(path)
        self._journal.compact()

    def _finished(self) -> dict[str, Outcome]:
        unshared = (stem for stem, sources in self._sources.items() if len(sources) == 1)
        return {stem: outcome for stem in unshared if (outcome := self._journal.finished(*self._family(stem)))}

    def _outcomes(self, finished: dict[str, Outcome], threads: int, bar: bool) -> Generator[tuple[str, Outcome]]:
        yield from finished.items()
        aligner, waiting, large = self._aligner, [stem for stem in self._sources if stem not in finished], []
        workers = max(min(threads, len(waiting)), 1) if aligner.engine.may_fork else 1
        stems = aligner.engine.schedule(
            waiting, lambda stem: aligner.intake(read_records(self._sources[stem][0], _SMALL), ignore), threads
        )
        attempt_small = partial(self._attempt, is_small=True, threads=threads // workers, bar=False)
        with closing(process_map(attempt_small, stems, workers)) as small:
            for stem, outcome in zip(waiting, small, strict=True):
                if outcome:
                    yield stem, outcome
                else:
                    large.append(stem)
        yield from ((stem, outcome) for stem in large if (outcome := self._attempt(stem, False, threads, bar)))

    def _attempt(self, stem: str, is_small: bool, threads: int, bar: bool) -> Outcome | None:
        """None for a family that has to wait for its turn."""
        (inputs, outputs), limits = self._family(stem), _SMALL if is_small else self._task.limits
        try:
            if len(self._sources[stem]) > 1:
                names = " and ".join(path.name for path in self._sources[stem])
                raise InputError(f"{names} would share the output {outputs.alignment}; rename one")
            for path in self._alignments:
                if len(found := self._candidates(stem, path)) > 1:
                    raise UsageError(f"{' and '.join(map(str, found))} have its stem; keep one")
            for path in filter(Path.exists, outputs.paths):
                check_writable(path)
            origin = self._journal.origin(inputs)
            outcome = run_family(self._task, Job(inputs, outputs, self._aligner, limits), threads, bar)
        except (BetaAlignError, OSError) as error:
            return None if is_small and isinstance(error, LimitError) else self._failure(stem, error, limits)
        try:
            self._journal.add(origin, outputs, outcome)
        except BetaAlignError as error:
            return replace(outcome, warnings=[*outcome.warnings, f"--resume will align it again, since {error}"])
        return outcome

    def _failure(self, stem: str, error: Exception, limits: Limits) -> Outcome:
        inputs, outputs = self._family(stem)
        failure = Outcome.failed(inputs.sequences, error)
        if not isinstance(error, InputError):
            return failure
        try:
            earlier = [*filter(Path.is_file, outputs.paths), *outputs.outdated()]
            if not earlier or not self._has_gone_bad(stem, limits):
                return failure
            set_aside(earlier)
        except (BetaAlignError, OSError) as fault:
            return replace(failure, error=with_flags(f"{failure.error}; an earlier output may remain, since {fault}"))
        renamed = ", ".join(f"{path}.old" for path in earlier)
        return replace(failure, error=f"{failure.error}; its earlier results are now {renamed}", set_aside=True)

    @memory_reported()
    def _has_gone_bad(self, stem: str, limits: Limits) -> bool:
        """Whether the family's own file is at fault, and not its tree or the options of this run."""
        (inputs, outputs), records = self._family(stem), None
        try:
            records = read_records(inputs.sequences, limits)
            self._aligner.intake(records, ignore)
        except InputError:
            # These checks depend on options such as --codon, so they blame only a file that has changed.
            return records is None or self._journal.knows_other_input(inputs, outputs)
        return len(self._sources[stem]) > 1


def _tree_of(stem: str, folder: Path) -> Path:
    plain, packed = folder / f"{stem}.nwk", folder / f"{stem}.nwk.gz"
    return packed if packed.exists() and not plain.exists() else plain


def _with_progress_bar(outcomes: _Outcomes, total: int) -> tuple[_Outcomes, Warn]:
    from tqdm import tqdm

    def warn_above_bar(message: str) -> None:
        with tqdm.external_write_mode(sys.stderr):
            warn(message)

    tqdm.monitor_interval = 0  # its thread must not run while workers are forked
    return tqdm(outcomes, total=total, unit="family"), warn_above_bar
