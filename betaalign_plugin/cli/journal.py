"""What each output in a folder was made from, so that `--resume` can tell which families are done."""

import hashlib
import json
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

import betaalign_plugin
from betaalign_plugin.cli.jobs import Inputs, Task
from betaalign_plugin.cli.outputs import Outputs
from betaalign_plugin.cli.summary import Outcome
from betaalign_plugin.errors import OutputError, memory_reported
from betaalign_plugin.formats.output import append_text, text_output
from betaalign_plugin.options import AlignOptions

JOURNAL_NAME, _FORMAT = ".betaalign.journal", 1
_SHIPPED_MODELS = Path(betaalign_plugin.__file__).with_name("models")


class Origin(NamedTuple):
    """Checksums of all that decides a family's outputs."""

    sequences: str | None
    others: str  # the tree, or further alignments
    settings: str


class Journal:
    """A line of JSON for each family that was aligned, added at once, so that a killed run has lost none."""

    def __init__(self, task: Task, outputs: Outputs, options: AlignOptions, models: Iterable[Path]) -> None:
        self.path = outputs.alignment / JOURNAL_NAME
        # Where outputs lie and how the command was spelled decide nothing.
        writing = {name: value for name, value in vars(outputs).items() if not isinstance(value, Path)}
        del writing["command"]
        weights = list(map(_checksum, [*models, *sorted(_SHIPPED_MODELS.glob("*.safetensors"))]))
        settings = json.dumps(
            [betaalign_plugin.__version__, repr(task), asdict(options), writing, weights], default=str
        )
        self._settings = hashlib.sha256(settings.encode()).hexdigest()
        self._entries: dict[str, dict[str, Any]] = {}  # by the alignment's name
        self._lines = 0
        with suppress(OSError), self.path.open("rb") as lines:
            for line in lines:
                self._lines += 1
                with suppress(ValueError, LookupError, TypeError):  # a line that a kill cut short
                    if (entry := json.loads(line))["format"] == _FORMAT:
                        self._entries[entry["alignment"]] = entry

    def origin(self, inputs: Inputs) -> Origin:
        return Origin(_checksum(inputs.sequences), repr(list(map(_checksum, inputs.paths[1:]))), self._settings)

    def finished(self, inputs: Inputs, outputs: Outputs) -> Outcome | None:
        """The earlier outcome, if the family's outputs are untouched and would be made the same way again."""
        with suppress(LookupError, TypeError):
            entry = self._entries[outputs.alignment.name]
            if Origin(**entry["origin"]) == self.origin(inputs) and entry["outputs"] == _checksums(outputs):
                return Outcome(**entry["outcome"])
        return None

    def knows_other_input(self, inputs: Inputs, outputs: Outputs) -> bool:
        """Whether the outputs are known to come from other sequences than these."""
        with suppress(LookupError, TypeError):
            return bool(self._entries[outputs.alignment.name]["origin"]["sequences"] != _checksum(inputs.sequences))
        return False

    def add(self, origin: Origin, outputs: Outputs, outcome: Outcome) -> None:
        entry = {"format": _FORMAT, "alignment": outputs.alignment.name, "origin": origin._asdict()}
        append_text(self.path, _line(entry | {"outputs": _checksums(outputs), "outcome": asdict(outcome)}))

    def compact(self) -> None:
        """Drop the lines that later ones have replaced, once they are most."""
        if self._lines > 2 * len(self._entries) + 1:
            with suppress(OutputError), text_output(self.path) as stream:
                stream.writelines(map(_line, self._entries.values()))


def _line(entry: dict[str, Any]) -> str:
    return f"\n{json.dumps(entry)}"  # the line break comes first, to end a line that was cut short


def _checksums(outputs: Outputs) -> list[str | None]:
    return list(map(_checksum, outputs.paths))


@memory_reported()
def _checksum(path: Path) -> str | None:
    with suppress(OSError):
        if path.is_file():  # reading a pipe would empty it
            with path.open("rb") as stream:
                return hashlib.file_digest(stream, "sha256").hexdigest()
    return None
