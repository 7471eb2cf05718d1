"""What became of each family, and the table of `--summary`."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from betaalign_plugin.errors import printable
from betaalign_plugin.formats import text_output
from betaalign_plugin.formats.text import input_name

_COLUMNS = ("id", "status", "sequences", "columns", "confidence", "route", "warnings", "error")
_FORMULA = re.compile(r"^(?= *[=+@-])")


@dataclass(frozen=True, kw_only=True)
class Outcome:
    """Told once the family is done, so that a failure stays one line. Plain data, since a journal keeps it."""

    sequences: int | None = None
    columns: int | None = None  # that were written
    confidence: float | None = None  # their mean
    route: str = ""
    warnings: Sequence[str] = ()
    in_index: Mapping[str, Any] | None = None  # the fields of its report's summary
    error: str = ""
    set_aside: bool = False  # its earlier outputs are now *.old

    @classmethod
    def failed(cls, source: Path, error: Exception) -> Self:
        return cls(error=str(error).removeprefix(f"{input_name(source)}: "))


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
            texts = map(_as_text, (each.route, " | ".join(each.warnings), each.error))
            table.writerow([_as_text(name), status, each.sequences, each.columns, confidence, *texts])


def _as_text(text: str) -> str:
    """A leading apostrophe keeps a spreadsheet from running it as a formula."""
    return _FORMULA.sub("'", printable(text))
