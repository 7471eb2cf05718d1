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
from betaalign_plugin.engines.codon_states import CodonStates
from betaalign_plugin.engines.rows import Row, distinct_rows
from betaalign_plugin.errors import InputError, UsageError
from betaalign_plugin.options import AlignOptions
from betaalign_plugin.parts.divisions import Clades, Division, Segments
from betaalign_plugin.prepare.codons import Genes, GeneticCode, letters_of
from betaalign_plugin.prepare.intake import Family

_KIND, _FORMAT = "betaalign split", 4


@dataclass(frozen=True)
class Manifest:
    records: Sequence[Record]  # in the direction in which they are aligned
    settings: AlignOptions  # its models are shipped ones, and files beside the manifest
    division: Division
    backbone: list[int] | None = None  # the distinct sequences that are divided, in sorted order; by default all
    frames: Sequence[Sequence[Sequence[int]]] = ()  # of genes, as `Genes.frames`
    by_states: bool = False  # whether genes are aligned as codon states, or else as their translations

    @cached_property
    def checksum(self) -> str:
        digest = sha256()
        for piece in json.JSONEncoder().iterencode(self._job()):
            digest.update(piece.encode())
        return digest.hexdigest()

    @cached_property
    def family(self) -> Family:
        number = self.settings.codon_table
        genes = None if number is None else Genes.of_frames(self.records, GeneticCode.numbered(number), self.frames)
        return Family(self.records, ALPHABETS[self.settings.alphabet], genes=genes)

    @property
    def has_codons(self) -> bool:
        """Whether the parts are codons. Before format 4, those of genes were translations."""
        return bool(self.frames)

    @cached_property
    def divided(self) -> list[tuple[Row, str]]:
        """The rows that the division counts, and their letters in a part."""
        (residues, alphabet), genes = self.family.residues, self.family.genes
        texts = [record.letters for record in residues]
        codes = (
            map(CodonStates(genes.code).encode, genes.codons)
            if genes and self.by_states
            else map(alphabet.encode, texts)
        )
        if genes and self.has_codons:
            texts = list(map(letters_of, genes.codons))
        distinct, places = distinct_rows(list(map(Row, codes)))
        letters = dict(zip(places, texts, strict=True))
        return [(distinct[place], letters[place]) for place in self.backbone or range(len(distinct))]

    def letters(self, row: int, stretch: slice) -> str:
        """Of some residues of a divided row."""
        (codes, letters), size = self.divided[row], 3 if self.has_codons else 1
        start, stop, _ = stretch.indices(len(codes))
        return letters[size * start : size * stop]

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
                **job.get("genes", {}),
            )
            if manifest.checksum != job["checksum"]:
                raise ValueError("the checksum differs")
        except UsageError as error:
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
        genes = {"genes": {"frames": self.frames, "by_states": self.by_states}} if self.frames else {}
        return {"settings": settings, "plan": vars(self.division), **backbone, **genes, "records": records}


def _settings_of(models: list[str], **others: Any) -> AlignOptions:
    return AlignOptions(model=models, codon="genetic_code" in others, **others)
