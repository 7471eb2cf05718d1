"""Check the aligned parts of a job, and make them one alignment."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from betaalign_plugin.alignment import Alignment, Layout, Record
from betaalign_plugin.alignment.confidence import certainty_from
from betaalign_plugin.engines.codon_states import job_of_states
from betaalign_plugin.engines.engine import Request, Result
from betaalign_plugin.engines.rows import Decoded
from betaalign_plugin.engines.standard import StandardEngine
from betaalign_plugin.errors import InputError, Warn, located, quoted, some
from betaalign_plugin.formats import files_by_stem, read_alignment
from betaalign_plugin.formats.confidence import read_confidence
from betaalign_plugin.formats.folders import only_alignment
from betaalign_plugin.parts.manifest import Manifest
from betaalign_plugin.parts.splitting import parts_of


@dataclass(frozen=True)
class AlignedPart:
    records: list[Record]  # as split wrote them
    alignment: Path
    confidence: Path
    has_codons: bool

    @classmethod
    def find_all(cls, manifest: Manifest, folder: Path) -> list[Self]:
        files, parts, missing = files_by_stem(folder), [], []
        for name, records, _ in parts_of(manifest):
            if path := only_alignment(files.get(name, [])):
                parts.append(cls(records, path, folder / f"{name}.tsv", manifest.has_codons))
            else:
                missing.append(name)
        if missing:
            raise InputError(f"{folder}: no alignment of {some(missing)}")
        return parts

    def read(self, with_confidence: bool) -> Decoded:
        alignment = read_alignment(self.alignment, with_empty_columns=self.has_codons)  # a broken codon leaves some
        with located(self.alignment):
            layout = _layout_of(self.records, alignment)
        table = (
            read_confidence(self.confidence, layout.width) if with_confidence else {"confidence": np.ones(layout.width)}
        )
        confidence, pairs = table["confidence"], np.max(list(table.values()), axis=0)
        layout, kept = _by_codons(layout) if self.has_codons else (layout, np.arange(layout.width))
        return Decoded.by_columns(layout, confidence[kept], pairs[kept])


def join_parts(
    manifest: Manifest, engine: StandardEngine, parts: Sequence[AlignedPart], request: Request, warn: Warn
) -> Result:
    """The alignment has confidences if every part has."""
    with_confidence, work = all(part.confidence.exists() for part in parts), request.work
    family, rows = manifest.family, [row for row, _ in manifest.divided]
    if family.genes and manifest.by_states:
        job = job_of_states(family.genes, engine.segmenter(family), work)
    else:
        job = engine.job(family, work)
    joined = manifest.division.join(rows, [part.read(with_confidence) for part in parts], job.segmenter, work)
    if manifest.backbone:
        job.use_backbone(manifest.backbone)
        result = engine.result_of(family, job, job.complete(joined, request.scores), warn)
    else:
        whole = joined.at([job.order[place] if place >= 0 else -1 for place in job.places])
        certainty = certainty_from(whole.residues, whole.layout.columns, whole.layout.width)
        alignment = family.alignment(whole.layout, whole.confidence, certainty)
        # The one part's own run has told nothing of its rows.
        scores = job.align(score_all=True).relatedness if request.scores else None
        result = Result(family, alignment, engine.models_for(family)[0], route=str(job.plan), relatedness=scores)
    return (
        result
        if with_confidence
        else replace(result, alignment=replace(result.alignment, confidence=None, certainty=None))
    )


def _by_codons(layout: Layout) -> tuple[Layout, NDArray[np.int32]]:
    """A codon goes where its middle base does, since a part on its own may be read in another frame here and there."""
    middles = [columns[1::3] // 3 for columns in layout.columns]
    used = np.unique(np.concatenate(middles))
    columns = [used.searchsorted(own).astype(np.int32) for own in middles]
    return Layout(columns, len(used)), 3 * used


def _layout_of(records: Sequence[Record], alignment: Alignment) -> Layout:
    """Rows may come back in any order, and in either case."""
    found = {record.header: row for row, record in enumerate(alignment.records)}
    if found.keys().isdisjoint(record.header for record in records):
        raise InputError("its rows are those of another part or another split; align this part again")
    if len(alignment.records) != len(records) or any(record.header not in found for record in records):
        raise InputError("rows were added, removed or renamed since the split; align this part again")
    for record in records:
        if alignment.records[found[record.header]].letters.upper() != record.letters.upper():
            raise InputError(f"row {quoted(record.header)} has other letters than split wrote; align this part again")
    return Layout([alignment.layout.columns[found[record.header]] for record in records], alignment.layout.width)
