"""All that a join must know of a split job, as a JSON file with a checksum."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from typing import Any, Self, TextIO

from betaalign_plugin.alignment import Record
from betaalign_plugin.alphabet import ALPHABETS
from betaalign_plugin.codons import Genes, GeneticCode
from betaalign_plugin.errors import InputError
from betaalign_plugin.intake import Family
from betaalign_plugin.parts.plans import Clades, Plan, Segments

_KIND, _FORMAT = "betaalign split", 2


@dataclass(frozen=True)
class Settings:
    """The options with which every part, and the join, are aligned."""

    alphabet: str
    models: list[str]  # shipped ones, and files beside the manifest
    samples: int | None
    seed: int
    segment_size: int | None
    genetic_code: int | None = None  # for coding sequences, whose parts are proteins


@dataclass(frozen=True)
class Manifest:
    records: Sequence[Record]  # in the direction in which they are aligned
    settings: Settings
    plan: Plan

    @cached_property
    def checksum(self) -> str:
        digest = sha256()
        for piece in json.JSONEncoder().iterencode(self._job()):
            digest.update(piece.encode())
        return digest.hexdigest()

    @cached_property
    def family(self) -> Family:
        number = self.settings.genetic_code
        genes = None if number is None else Genes.read(self.records, GeneticCode.numbered(number))
        return Family(self.records, ALPHABETS[self.settings.alphabet], genes=genes)

    def write(self, stream: TextIO) -> None:
        json.dump({"kind": _KIND, "format": _FORMAT, "checksum": self.checksum, **self._job()}, stream)
        stream.write("\n")

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            job = json.loads(path.read_bytes())
            if job["kind"] == _KIND and job["format"] not in (1, _FORMAT):
                raise InputError(f"{path}: a manifest of format {job['format']}, but this version reads 1 to {_FORMAT}")
            plan = Segments(**job["plan"]) if "bounds" in job["plan"] else Clades(**job["plan"])
            manifest = cls([Record(*pair) for pair in job["records"]], Settings(**job["settings"]), plan)
            if manifest.checksum != job["checksum"]:
                raise ValueError("the checksum differs")
        except InputError:
            raise
        except OSError as error:
            raise InputError(f"{path}: cannot be read: {error.strerror}; give the folder that split wrote") from error
        except (LookupError, TypeError, ValueError, RecursionError) as error:
            raise InputError(f"{path}: not the manifest that split wrote; split the input again") from error
        return manifest

    def _job(self) -> dict[str, Any]:
        records = [(record.header, record.letters) for record in self.records]
        settings = asdict(self.settings)
        if self.settings.genetic_code is None:  # as in format 1, whose checksums then hold
            del settings["genetic_code"]
        return {"settings": settings, "plan": vars(self.plan), "records": records}
