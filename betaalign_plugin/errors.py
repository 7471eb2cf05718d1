"""Faults that a user can mend.

Each message is one line. Errors and warnings name an option as Python does, in backticks, and the command line shows
them `with_flags`.
"""

import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from importlib.util import find_spec

Warn = Callable[[str], object]
_SHOWN_NAMES = 5
# How Python's threads, the kernel's threads, the loader of libraries and torch say that a limit was reached.
_NO_ROOM = "can't start new thread|Resource temporarily unavailable|failed to map segment|allocate memory|out of memory"


class BetaAlignError(Exception):
    """The base of every error that the command line reports without a traceback."""


class InputError(BetaAlignError, ValueError):
    """Sequences, alignments or a scenario that cannot be used."""


class LimitError(InputError):
    """Input that is larger than is taken."""


class UsageError(InputError):
    """Options that do not go together, or not with the given models."""


class ModelError(BetaAlignError, ValueError):
    """A model or checkpoint that cannot be read, or does not fit the input."""


class OutputError(BetaAlignError):
    """An output that cannot be written, or that would overwrite an input or another output."""


@contextmanager
def located(place: object, kind: type[BetaAlignError] = BetaAlignError) -> Iterator[None]:
    """Put the place, such as a file's path, before the message of any such error from the block."""
    try:
        yield
    except kind as error:
        raise type(error)(f"{place}: {error}") from error.__cause__


@contextmanager
def memory_reported() -> Iterator[None]:
    """Turn each way in which the block can run out of memory into one message."""
    try:
        yield
    except (MemoryError, RuntimeError, ImportError) as error:
        if not isinstance(error, MemoryError) and not re.search(_NO_ROOM, str(error)):
            raise
        raise BetaAlignError("out of memory; raise the job's limit, or try fewer `threads`") from error


def require_extra(extra: str, *modules: str) -> None:
    if missing := [module for module in modules if not find_spec(module)]:
        raise BetaAlignError(
            f"this command needs {' and '.join(missing)}; in BetaAlign's source folder, "
            f"run: {sys.executable} -m pip install '.[{extra}]'"
        )


def require_device(device: str) -> None:
    import torch

    if device == "cuda" and not torch.cuda.is_available():
        raise BetaAlignError("`device` cuda: torch finds no GPU")


def require_msasim() -> None:
    if not find_spec("msasim"):
        raise BetaAlignError(
            "this command needs msasim, which has no build for Linux on ARM or for Python 3.14 and later"
        )


def with_flags(message: str) -> str:
    """The message for the command line. What it quotes is a user's, and stays."""
    return re.sub(
        r"\('.*?'\)|(?<!\w)'.*?'(?!\w)|(?<!\S)`([a-z_]+)`",
        lambda found: f"--{found[1].replace('_', '-')}" if found[1] else found[0],
        message,
    )


def ignore(_warning: str) -> None:
    """The `Warn` that says nothing."""


def quoted(text: str, width: int = 60) -> str:
    """A user's text, cut to fit in a message."""
    return f"'{text}'" if len(text) <= width else f"'{text[:width]}...'"


def some(names: list[str], separator: str = ", ", most: int = _SHOWN_NAMES) -> str:
    """The first few of a list, for a message."""
    return _listed(names[:most], len(names), separator)


def _listed(first: list[str], count: int, separator: str = ", ") -> str:
    return separator.join(first) + f"{separator}and {count - len(first):,} more" * (count > len(first))


class Mentions:
    """`some` of any number of names, which are not held."""

    def __init__(self) -> None:
        self._first, self._count = list[str](), 0

    def add(self, names: Iterable[str]) -> None:
        for name in names:
            self._first += [name] * (self._count < _SHOWN_NAMES)
            self._count += 1

    def __len__(self) -> int:
        return self._count

    def __str__(self) -> str:
        return _listed(self._first, self._count)


def record_label(position: int, header: str) -> str:
    """How a message names the record at a position, counted from 0."""
    return f"record {position + 1} ({quoted(header)})"


def printable(text: str) -> str:
    """The text with control characters and stray bytes spelled out, so that a terminal cannot act on them."""
    return text if text.isprintable() else "".join(map(_spelled, text))


def _spelled(character: str) -> str:
    if "\udc80" <= character <= "\udcff":  # a byte that is not UTF-8
        return f"\\x{ord(character) - 0xDC00:02x}"
    return character if character.isprintable() else ascii(character)[1:-1]
