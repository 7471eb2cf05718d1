"""Options that several commands share."""

import inspect
import math
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import Field, fields
from enum import StrEnum
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

from typer import BadParameter, Option

from betaalign_plugin.formats import Format
from betaalign_plugin.options import AlignOptions

Command = Callable[..., None]
ALIGN_OPTIONS = {option.name: option for option in fields(AlignOptions)}


class AlphabetName(StrEnum):
    AUTO = "auto"
    NUCLEOTIDE = "nucleotide"
    DNA = "dna"
    RNA = "rna"
    PROTEIN = "protein"


class DeviceName(StrEnum):
    AUTO = "auto"
    CPU = "cpu"
    CUDA = "cuda"


def _choice(names: Iterable[str]) -> Any:
    return StrEnum("Choice", {name: name for name in names})


def _check_number(value: float | None) -> float | None:
    if value is not None and math.isnan(value):  # which is in every range
        raise BadParameter("nan is not a number from 0 to 1")
    return value


ColumnMap = Annotated[
    Path | None,
    Option(metavar="PATH", readable=False, help="Write the kept columns' numbers as TSV.  [default: beside OUT]"),
]
MinConfidence = Annotated[
    float | None,
    Option(min=0, max=1, metavar="X", callback=_check_number, help="Drop the columns of a lower confidence."),
]
OutputFormat = Annotated[
    Format | None, Option(case_sensitive=False, help="The output format.  [default: by OUT's extension, or fasta]")
]
Quiet = Annotated[bool, Option("--quiet", "-q", help="Print no warnings and no progress bar.")]
Report = Annotated[
    Path | None, Option(metavar="PATH", readable=False, help="Write a web page on the alignment and its uncertainty.")
]
ReversedOut = Annotated[
    Path | None, Option(metavar="PATH", readable=False, help="Write the headers that --adjust-direction reversed.")
]
Threads = Annotated[
    int | None, Option(min=1, max=1024, metavar="N", help="Threads to use.  [default: all usable cores]")
]


def with_align_options(names: Collection[str] = ALIGN_OPTIONS) -> Callable[[Command], Command]:
    """Give a command a flag for each of these fields of `AlignOptions`, which it receives as its `settings`."""

    def decorate(command: Command) -> Command:
        @wraps(command)
        def run(**arguments: Any) -> None:
            given: dict[str, Any] = {}
            for name in names:
                if (value := arguments.pop(name)) is not None:
                    given[name] = value.value if isinstance(value, StrEnum) else value
            command(**arguments, settings=AlignOptions(**given))

        own = [each for each in inspect.signature(command).parameters.values() if each.name != "settings"]
        parameters = [*own, *(_parameter(ALIGN_OPTIONS[name]) for name in names)]
        run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {each.name: each.annotation for each in parameters}
        return run

    return decorate


def _parameter(option: Field[Any]) -> inspect.Parameter:
    rules, default = option.metadata, option.default
    kind = _choice(rules["choices"]) if "choices" in rules else option.type
    if kind == Sequence[str | Path]:
        kind, default = list[str] | None, None
    least, most = rules.get("bounds", (None, None))
    flag = Option(
        f"--{option.name.replace('_', '-')}",
        help=rules["help"],
        metavar=rules.get("metavar"),
        min=least,
        max=most,
        case_sensitive=False,
        readable=False,
    )
    annotation = Annotated[kind, flag]  # type: ignore[valid-type]
    return inspect.Parameter(option.name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation)


def check_reversed_out(path: Path | None, settings: AlignOptions) -> None:
    if path and not settings.adjust_direction:
        raise BadParameter("--reversed-out needs --adjust-direction")
