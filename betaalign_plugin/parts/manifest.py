"""All that a join must know of a split job, as a JSON file with a checksum."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from typing import Any, Self, TextIO

from betaalign_plugin.alignment import Record
from betaalign_plugin.alphabet import ALPHABETS
from betaalign_plugin.engines.rows import Row, distinct_rows
from betaalign_plugin.errors import InputError, OptionError
from betaalign_plugin.options import AlignOptions
from betaalign_plugin.parts.divisions import Clades, Division, Segments
from betaalign_plugin.prepare.codons import Genes, GeneticCode
from betaalign_plugin.prepare.intake import Family

_KIND, _FORMAT = "betaalign split", 3


@dataclass(frozen=True)
class Manifest:
    records: Sequence[Record]  # in the direction in which they are aligned
    settings: AlignOptions  # its models are shipped ones, and files beside the manifest
    division: Division
    backbone: list[int] | None = None  # the distinct sequences that are divided, in sorted order; by default all

    @cached_property
    def checksum(self) -> str:
        digest = sha256()
        for piece in json.JSONEncoder().iterencode(self._job()):
            digest.update(piece.encode())
        return digest.hexdigest()

    @cached_property
    def family(self) -> Family:
        number = self.settings.codon_table
        genes = None if number is None else Genes.read(self.records, GeneticCode.numbered(number))
        return Family(self.records, ALPHABETS[self.settings.alphabet], genes=genes)

    @cached_property
    def divided(self) -> list[str]:
        """The residues of the rows that the division counts."""
        residues, alphabet = self.family.residues
        distinct, places = distinct_rows([Row(alphabet.encode(record.letters)) for record in residues])
        letters = {place: record.letters for place, record in zip(places, residues, strict=True)}
        return [letters[place] for place in self.backbone or range(len(distinct))]

    def write(self, stream: TextIO) -> None:
        json.dump({"kind": _KIND, "format": _FORMAT, "checksum": self.checksum, **self._job()}, stream)
        stream.write("\n")

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            job = json.loads(path.read_bytes())
            if job["kind"] == _KIND and job["format"] not in range(1, _FORMAT + 1):
                raise InputError(f"{path}: a manifest of format {job['format']}, but this version reads 1 to {_FORMAT}")
            division = Segments(**job["plan"]) if "bounds" in job["plan"] else Clades(**job["plan"])
            manifest = cls(
                [Record(*pair) for pair in job["records"]],
                _settings_of(**job["settings"]),
                division,
                job.get("backbone"),
            )
            if manifest.checksum != job["checksum"]:
                raise ValueError("the checksum differs")
        except OptionError as error:
            raise InputError(f"{path}: not the manifest that split wrote; split the input again") from error
        except InputError:
            raise
        except OSError as error:
            raise InputError(f"{path}: cannot be read: {error.strerror}; give the folder that split wrote") from error
        except (LookupError, TypeError, ValueError, RecursionError) as error:
            raise InputError(f"{path}: not the manifest that split wrote; split the input again") from error
        return manifest

    def _job(self) -> dict[str, Any]:
        records = [(record.header, record.letters) for record in self.records]
        own = self.settings
        settings: dict[str, Any] = {"alphabet": own.alphabet, "models": list(own.model)}
        settings |= {name: getattr(own, name) for name in ("samples", "seed", "segment_size")}
        if own.codon:
            settings |= {"genetic_code": own.codon_table}
        backbone = {} if self.backbone is None else {"backbone": self.backbone}
        return {"settings": settings, "plan": vars(self.division), **backbone, "records": records}


def _settings_of(models: list[str], **others: Any) -> AlignOptions:
    return AlignOptions(model=models, codon="genetic_code" in others, **others)
