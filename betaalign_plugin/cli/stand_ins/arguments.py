"""Read another program's command line. Every fault is an `InputError`, as those programs end with status 1."""

import math
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

from betaalign_plugin.errors import InputError, quoted
from betaalign_plugin.immutable import immutable

Number = TypeVar("Number", int, float)


@immutable
class Arguments:
    values: dict[str, str]  # by option, in the order given; empty for a switch
    operands: list[str]

    def __contains__(self, option: str) -> bool:
        return option in self.values

    def among(self, *options: str) -> list[str]:
        return [option for option in self.values if option in options]

    def last(self, *options: str) -> str | None:
        """Of options that override each other."""
        return next(reversed(self.among(*options)), None)

    def only(self, *options: str) -> str | None:
        """Of options that exclude each other."""
        if len(given := self.among(*options)) > 1:
            raise InputError(f"{given[0]} and {given[1]} do not go together")
        return self.last(*options)

    def path(self, *options: str) -> Path | None:
        return Path(self.values[option]) if (option := self.last(*options)) else None

    def number(self, option: str, default: Number, least: float, most: float = math.inf) -> Number:
        if option not in self:
            return default
        try:
            if least <= (number := type(default)(self.values[option])) <= most:
                return number
        except ValueError:
            pass
        bounds = f"from {least} to {most}" if most < math.inf else f"of at least {least}"
        raise InputError(f"{option} takes a number {bounds}, not {quoted(self.values[option])}")


@immutable
class Syntax:
    """Each list of options is one string, with spaces between them."""

    program: str
    switches: str
    valued: str  # each takes one value
    lacking: str
    spell: Callable[[str], str] = str  # an option as it is listed

    def read(self, words: Sequence[str]) -> Arguments:
        switches, valued, rest = self.switches.split(), self.valued.split(), iter(words)
        found = Arguments({}, [])
        for word in rest:
            if word == "-" or not word.startswith("-"):
                found.operands.append(word)
                continue
            if (option := self.spell(word)) in self.lacking.split():
                raise self.refusal(word)
            if option not in switches and option not in valued:
                raise InputError(f"{quoted(word)} is not a known option of {self.program}")
            if (value := next(rest, None) if option in valued else "") is None:
                raise InputError(f"{word} needs a value")
            found.values.pop(option, None)
            found.values[option] = value
        return found

    def refusal(self, option: str) -> InputError:
        return InputError(f"{option} needs the real {self.program}; this is BetaAlign in its place")
