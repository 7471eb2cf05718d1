"""The part of an alignment that the page's viewer holds, packed for its script."""

import gzip
import json
from base64 import b64encode
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from betaalign_plugin.errors import printable
from betaalign_plugin.report.colours import groups
from betaalign_plugin.report.findings import Report
from betaalign_plugin.report.residues import Floats

# A browser holds two bytes a cell, and scrolls no further than about 17 million pixels.
MAX_CELLS, MAX_ROWS, MAX_COLUMNS = 20_000_000, 100_000, 500_000
LISTED_SUSPECTS = 100
_NAME_LENGTH = 200


@dataclass(frozen=True)
class Extent:
    rows: list[int]
    columns: int  # from the first

    @classmethod
    def of(cls, report: Report) -> Self:
        """Everything if it fits. Otherwise the rows that the page names, and others at even steps."""
        columns = min(report.summary.columns, MAX_COLUMNS)
        room = min(report.summary.rows, MAX_ROWS, MAX_CELLS // columns)
        named = [suspect.row for suspect in report.suspects[:LISTED_SUSPECTS]]
        named += [row for region in report.regions for row in region.rows]
        named = list(dict.fromkeys(named))[:room]
        others = np.delete(np.arange(report.summary.rows), named)
        steps = np.linspace(0, len(others), room - len(named), endpoint=False).astype(int)
        return cls(sorted([*named, *others[steps].tolist()]), columns)


def row_name(report: Report, row: int) -> str:
    header = report.alignment.records[row].header
    return printable(header[:_NAME_LENGTH].expandtabs(1)) + "…" * (len(header) > _NAME_LENGTH)


def packed(report: Report, extent: Extent) -> str:
    """Base64 of gzip of: a line of JSON, four tracks, the cells' letters (0 for a gap), and their confidences."""
    alignment, census, width = report.alignment, report.census, extent.columns
    assert alignment.confidence is not None
    letters, confidences = np.zeros((2, len(extent.rows), width), np.uint8)
    for place, row in enumerate(extent.rows):
        columns = alignment.layout.columns[row]
        columns = columns[columns < width]
        letters[place, columns] = np.frombuffer(alignment.records[row].letters[: len(columns)].encode(), np.uint8)
        confidences[place, columns] = _percent(report.residues[row][: len(columns)])
    kept = np.ones(width) if report.kept is None else report.kept.astype(float)
    tracks = [_percent(track[:width]) for track in (alignment.confidence, census.conservation, census.gaps, kept)]
    head = {
        "width": width,
        "rows": extent.rows,
        "names": [row_name(report, row) for row in extent.rows],
        "groups": [group._asdict() for group in groups(census.alphabet)],
    }
    data = b"".join([json.dumps(head).encode(), b"\n", *(part.tobytes() for part in (*tracks, letters, confidences))])
    return b64encode(gzip.compress(data, 4, mtime=0)).decode()


def _percent(values: Floats) -> NDArray[np.uint8]:
    return np.rint(100 * values).astype(np.uint8)
