"""Finding a scenario by name or path, and reading it."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from pydantic import ValidationError

from betaalign_plugin.alphabet import ALPHABETS, Alphabet
from betaalign_plugin.errors import InputError
from betaalign_plugin.formats.small_files import read_text
from betaalign_plugin.simulation.schema import Family, ScenarioFile, Stage

_SHIPPED = Path(__file__).with_name("scenarios")


@dataclass(frozen=True)
class Scenario:
    text: str  # the whole TOML file, which refers to no other
    alphabet: Alphabet
    families: Sequence[Family]
    stages: Sequence[Stage]


def shipped_scenarios() -> list[str]:
    return sorted(path.stem for path in _SHIPPED.glob("*.toml"))


def paper_scenarios() -> list[str]:
    """The datasets of the paper's Table 2."""
    return sorted(path.stem for path in _SHIPPED.glob("paper/*.toml"))


def load_scenario(name_or_path: str | Path) -> Scenario:
    shipped = shipped_scenarios()
    path = _SHIPPED / f"{name_or_path}.toml" if name_or_path in shipped else Path(name_or_path)
    if name_or_path in paper_scenarios() and not path.is_file():
        path = _SHIPPED / "paper" / f"{name_or_path}.toml"
    try:
        return parse_scenario(read_text(path), str(name_or_path))
    except InputError as error:
        if isinstance(error.__cause__, FileNotFoundError):
            raise InputError(f"{name_or_path}: neither a file nor a shipped scenario ({', '.join(shipped)})") from error
        raise


def parse_scenario(text: str, source: str = "scenario") -> Scenario:
    try:
        file = ScenarioFile.model_validate(tomllib.loads(text))
    except ValidationError as error:
        raise InputError(f"{source}: {_first_fault(error)}") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{source}: not valid TOML: {error}") from error
    return Scenario(text, ALPHABETS[file.alphabet], file.families(), file.stage)


def _first_fault(error: ValidationError) -> str:
    # A file of another format explains its other faults.
    fault = min(error.errors(), key=lambda fault: fault["loc"] != ("format",))
    if fault["loc"] == ("format",):
        return "needs the line format = 1, the only scenario format that this version reads"
    place = "".join(f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in fault["loc"])[1:]
    message = "unknown key" if fault["type"] == "extra_forbidden" else fault["msg"].removeprefix("Value error, ")
    return " ".join((f"{place}: {message}" if place else message).split())
