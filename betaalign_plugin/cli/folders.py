"""Align each file of a folder."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from betaalign_plugin.aligner import Aligner
from betaalign_plugin.cli.console import say
from betaalign_plugin.cli.jobs import Inputs, Outcome, align_family
from betaalign_plugin.cli.outputs import Outputs
from betaalign_plugin.errors import BetaAlignError, InputError, LimitError, Warn, ignore
from betaalign_plugin.formats import Limits, check_distinct, check_writable, files_by_stem, read_records, text_output
from betaalign_plugin.formats.output import make_folder, remove_output
from betaalign_plugin.parallel import forked_map
from betaalign_plugin.prepare.intake import LIMITS

# Families up to this size run side by side. Larger ones take turns, so that memory does not grow with the threads.
_SMALL = replace(LIMITS, rows=10_000, letters=1_000_000)
_Outcomes = Iterable[tuple[str, Outcome]]  # each with its family's stem


def align_folder(inputs: Inputs, outputs: Outputs, aligner: Aligner, *, threads: int, warn: Warn, bar: bool) -> None:
    """Align every family that can be aligned, then list those that could not."""
    folder = inputs.sequences
    families = files_by_stem(folder)
    sources = [path for paths in families.values() for path in paths]
    trees = {stem: _tree_of(stem, inputs.tree) for stem in families} if inputs.tree else {}
    written, index = [path for stem in families for path in outputs.of_family(stem).paths], None
    if outputs.report:
        from betaalign_plugin.report import INDEX_NAME, write_index

        written.append(index := outputs.report / INDEX_NAME)
        if index.stem in families:
            raise InputError(f"{families[index.stem][0]}: its report would replace the index, {index}; rename it")
    check_distinct([folder, *sources, *trees.values(), *aligner.engine.files], written)
    for path in outputs.paths:
        check_distinct([folder], [path])
    for path in outputs.paths:
        make_folder(path)
    if index:
        check_writable(index)
    workers = min(threads, len(families)) if aligner.engine.may_fork else 1

    def attempt(stem: str, limits: Limits, threads: int, bar: bool) -> Outcome | None:
        return _attempt_family(families[stem], trees.get(stem), outputs.of_family(stem), aligner, threads, limits, bar)

    def small_then_large() -> Iterator[tuple[str, Outcome]]:
        large = []
        for stem, outcome in zip(families, small, strict=True):
            if outcome:
                yield stem, outcome
            else:
                large.append(stem)
        yield from ((stem, outcome) for stem in large if (outcome := attempt(stem, LIMITS, threads, bar)))

    done: dict[str, Outcome] = {}
    stems = aligner.engine.schedule(
        list(families), lambda stem: aligner.intake(read_records(families[stem][0], _SMALL), ignore), threads
    )
    with closing(forked_map(lambda stem: attempt(stem, _SMALL, threads // workers, False), stems, workers)) as small:
        outcomes: _Outcomes = small_then_large()
        if bar:
            outcomes, warn = _with_progress_bar(outcomes, len(families), warn)
        for stem, outcome in outcomes:
            done[stem] = outcome
            for warning in outcome.warnings:
                warn(warning)
    if index:
        with text_output(index) as stream:
            write_index(
                stream, {stem: done[stem].summary or str(done[stem].failure) for stem in families}, outputs.command
            )
    failures = [f"{source}: {done[stem].failure}" for stem in done if done[stem].failure for source in families[stem]]
    for failure in failures:
        say(failure)
    if failures:
        raise InputError(f"{len(failures):,} of {len(sources):,} files failed")


def _tree_of(stem: str, folder: Path) -> Path:
    plain, packed = folder / f"{stem}.nwk", folder / f"{stem}.nwk.gz"
    return packed if packed.exists() and not plain.exists() else plain


def _attempt_family(
    sources: list[Path], tree: Path | None, outputs: Outputs, aligner: Aligner, threads: int, limits: Limits, bar: bool
) -> Outcome | None:
    """None for a family that has to wait for its turn."""
    if len(sources) > 1:
        names = " and ".join(path.name for path in sources)
        cause = f"{names} would share the output {outputs.alignment}; rename one"
    else:
        try:
            for path in filter(Path.exists, outputs.paths):
                check_writable(path)
            return align_family(Inputs(sources[0], tree), outputs, aligner, threads, limits, bar)
        except (BetaAlignError, OSError) as error:
            if isinstance(error, LimitError) and limits is _SMALL:
                return None
            cause = str(error).removeprefix(f"{sources[0]}: ")
        except MemoryError:
            cause = "out of memory"
    for path in outputs.paths:  # an earlier run's output must not pass for this run's
        try:
            remove_output(path)
        except BetaAlignError as error:
            cause += f"; an earlier output may remain, since {error}"
    return Outcome(failure=cause)


def _with_progress_bar(outcomes: _Outcomes, total: int, warn: Warn) -> tuple[_Outcomes, Warn]:
    from tqdm import tqdm

    def warn_above_bar(message: str) -> None:
        with tqdm.external_write_mode(sys.stderr):
            warn(message)

    tqdm.monitor_interval = 0  # its thread must not run while workers are forked
    return tqdm(outcomes, total=total, unit="family"), warn_above_bar
