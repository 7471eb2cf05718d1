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


def check_number(value: float | None) -> float | None:
    if value is not None and math.isnan(value):  # which is in every range
        raise BadParameter("nan is not a number from 0 to 1")
    return value


Quiet = Annotated[bool, Option("--quiet", "-q", help="Print no warnings and no progress bar.")]
ReversedOut = Annotated[
    Path | None, Option(metavar="PATH", readable=False, help="Write the headers that --adjust-direction reversed.")
]
Summary = Annotated[
    Path | None, Option(metavar="FILE", readable=False, help="Write a TSV row for each family, failed or not.")
]
Threads = Annotated[
    int | None, Option(min=1, max=1024, metavar="N", help="Threads to use.  [default: all usable cores]")
]


def parameter(name: str, annotation: object, default: object) -> inspect.Parameter:
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation)


def with_group(
    name: str, flags: Sequence[inspect.Parameter], build: Callable[[dict[str, Any]], object]
) -> Callable[[Command], Command]:
    """Give a command these flags in place of its parameter of that name, which is built from their values."""

    def decorate(command: Command) -> Command:
        @wraps(command)
        def run(**arguments: Any) -> None:
            group = build({flag.name: arguments.pop(flag.name) for flag in flags})
            command(**arguments, **{name: group})

        parameters = [*(each for each in inspect.signature(command).parameters.values() if each.name != name), *flags]
        run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {each.name: each.annotation for each in parameters}
        return run

    return decorate


def with_align_options(names: Collection[str] = ALIGN_OPTIONS) -> Callable[[Command], Command]:
    """Give a command a flag for each of these fields of `AlignOptions`, which it receives as its `settings`."""

    def build(given: dict[str, Any]) -> AlignOptions:
        plain: dict[str, Any] = {
            name: value.value if isinstance(value, StrEnum) else value for name, value in given.items()
        }
        return AlignOptions(**{name: value for name, value in plain.items() if value is not None})

    return with_group("settings", [_parameter(ALIGN_OPTIONS[name]) for name in names], build)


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
    return parameter(option.name, Annotated[kind, flag], default)


def check_reversed_out(path: Path | None, settings: AlignOptions) -> None:
    if path and not settings.adjust_direction:
        raise BadParameter("--reversed-out needs --adjust-direction")
