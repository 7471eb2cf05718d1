"""What became of each family, and the table of `--summary`."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from betaalign_plugin.errors import BetaAlignError, OutputError, Warn, with_flags
from betaalign_plugin.formats import text_output
from betaalign_plugin.formats.names import as_text
from betaalign_plugin.formats.text import input_name

_COLUMNS = ("id", "status", "sequences", "columns", "confidence", "route", "warnings", "error")


@dataclass(frozen=True, kw_only=True)
class Outcome:
    """Told once the family is done, so that a failure stays one line. Plain data, since a journal keeps it."""

    sequences: int | None = None
    columns: int | None = None  # that were written
    confidence: float | None = None  # their mean
    route: str = ""
    warnings: Sequence[str] = ()
    losses: Sequence[str] = ()  # warnings that are given even with --quiet
    in_index: Mapping[str, Any] | None = None  # the fields of its report's summary
    error: str = ""
    set_aside: bool = False  # its earlier outputs are now *.old

    def tell(self, source: str, warn: Warn, quiet: bool) -> None:
        for warning in (*(() if quiet else self.warnings), *self.losses):
            warn(f"{source}: {warning}")

    @classmethod
    def failed(cls, source: Path, error: Exception) -> Self:
        return cls(error=with_flags(str(error).removeprefix(f"{input_name(source)}: ")))


@contextmanager
def failure_summarised(path: Path | None, name: str, source: Path) -> Iterator[None]:
    try:
        yield
    except BetaAlignError as error:
        with suppress(OutputError):  # the first fault is the one to tell
            write_summary(path, {name: Outcome.failed(source, error)})
        raise


def write_summary(path: Path | None, outcomes: Mapping[str, Outcome]) -> None:
    if not path:
        return
    import csv

    with text_output(path) as stream:
        table = csv.writer(stream, delimiter="\t", lineterminator="\n")
        table.writerow(_COLUMNS)
        for name, each in outcomes.items():
            status = "failed" if each.error else "aligned"
            confidence = "" if each.confidence is None else f"{each.confidence:.4f}"
            texts = map(as_text, (each.route, " | ".join(map(with_flags, [*each.warnings, *each.losses])), each.error))
            table.writerow([as_text(name), status, each.sequences, each.columns, confidence, *texts])
