"""Test sets: folders with unaligned families in in/, and their references under the same names in ref/."""

import shutil
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from betaalign_plugin.alignment import Alignment
from betaalign_plugin.errors import InputError
from betaalign_plugin.formats import read_alignment, read_records, sequence_files, stem, text_output, write_fasta

SHORT = ("dna-short", "protein-short")
LONG = ("dna-long", "protein-long")
SPECIAL = ("protein-fly", "protein-domains", "dna-shifted", "protein-shifted")
GENOME = "dna-genome"
WIDE = ("dna-wide", "protein-wide")
CODONS = ("codon-short", "codon-genes", "codon-remote")
# On these, BetaAlign also writes its confidences.
WITH_CONFIDENCE = (*SHORT, *WIDE, "untidy", "balibase", "balibase-large", "homfam", "rfam", "curated-dna")
_ROW_SEED = 4


@dataclass(frozen=True)
class FamilySet:
    folder: Path

    @property
    def inputs(self) -> list[Path]:
        return sequence_files(self.folder / "in")

    def reference(self, source: Path) -> Alignment:
        return read_alignment(self.folder / "ref" / source.name)

    def first(self, count: int, folder: Path) -> "FamilySet":
        chosen = {stem(source) for source in self.inputs[:count]}
        for path in self.folder.glob("*/*"):
            if stem(path) in chosen:
                (folder / path.parent.name).mkdir(parents=True, exist_ok=True)
                shutil.copyfile(path, folder / path.parent.name / path.name)
        return FamilySet(folder)

    def with_rows(self, count: int, folder: Path) -> "FamilySet":
        """Each family cut down to random rows, the same ones on every run."""
        for part in ("in", "ref"):
            (folder / part).mkdir(parents=True)
        for number, source in enumerate(self.inputs):
            records, reference = read_records(source), self.reference(source)
            if len(records) < count:
                raise InputError(f"{source}: has fewer than {count} rows")
            order = np.random.default_rng([_ROW_SEED, number]).permutation(len(records))
            kept = {records[row].header: records[row].letters for row in sorted(order[:count])}
            rows = {record.header: row for record, row in zip(reference.records, reference.rows(), strict=True)}
            truth = Alignment.from_rows(list(kept), [rows[header] for header in kept])
            save_fasta(folder / "in" / source.name, kept.items())
            save_fasta(folder / "ref" / source.name, zip(kept, truth.rows(), strict=True))
        return FamilySet(folder)


def save_fasta(path: Path, rows: Iterable[tuple[str, str]]) -> None:
    with text_output(path) as stream:
        write_fasta(stream, rows)
