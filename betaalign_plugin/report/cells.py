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
from betaalign_plugin.report.labels import labels

# A browser holds two bytes a cell, and scrolls no further than about 17 million pixels.
MAX_CELLS, MAX_ROWS, MAX_COLUMNS = 20_000_000, 100_000, 500_000
LISTED_SUSPECTS = 100
_WIDE_LABEL, _NARROW_LABEL = 30, 15
_UNDEFINED = 255


@dataclass(frozen=True)
class Extent:
    rows: list[int]
    columns: int  # from the first

    @classmethod
    def of(cls, report: Report) -> Self:
        """Everything if it fits. Otherwise the rows that the page names, and others at even steps."""
        columns = min(report.summary.columns, MAX_COLUMNS)
        room = min(report.summary.rows, MAX_ROWS, MAX_CELLS // columns)
        named = _named_rows(report)[:room]
        others = np.delete(np.arange(report.summary.rows), named)
        steps = np.linspace(0, len(others), room - len(named), endpoint=False).astype(int)
        return cls(sorted([*named, *others[steps].tolist()]), columns)


@dataclass(frozen=True)
class Names:
    """Of the rows that a page can show: whole, and cut for a wide window and for a narrow one."""

    whole: dict[int, str]
    wide: dict[int, str]
    narrow: dict[int, str]

    @classmethod
    def of(cls, report: Report, extent: Extent) -> Self:
        rows = {*extent.rows, *_named_rows(report)}
        whole = {row: printable(report.alignment.records[row].header.expandtabs(1)) for row in rows}
        return cls(whole, labels(whole, _WIDE_LABEL), labels(whole, _NARROW_LABEL))


def _named_rows(report: Report) -> list[int]:
    suspects = [suspect.row for suspect in report.suspects[:LISTED_SUSPECTS]]
    return list(dict.fromkeys([*suspects, *(row for region in report.regions for row in region.rows)]))


def packed(report: Report, extent: Extent, names: Names) -> str:
    """Base64 of gzip of: a line of JSON, five tracks, the cells' letters (0 for a gap), and their confidences."""
    alignment, census, width = report.alignment, report.census, extent.columns
    assert alignment.confidence is not None
    letters, confidences = np.zeros((2, len(extent.rows), width), np.uint8)
    for place, row in enumerate(extent.rows):
        columns = alignment.layout.columns[row]
        columns = columns[columns < width]
        letters[place, columns] = np.frombuffer(alignment.records[row].letters[: len(columns)].encode(), np.uint8)
        confidences[place, columns] = _percent(alignment.residue_confidence(row)[: len(columns)])
    kept = np.ones(width) if report.kept is None else report.kept.astype(float)
    measures = (report.pairs, alignment.confidence, census.occupancy, census.conservation, kept)
    tracks = [_percent(measure[:width]) for measure in measures]
    headers = ((place, row, alignment.records[row].header) for place, row in enumerate(extent.rows))
    head = {
        "family": printable(report.name),
        "isWhole": (len(extent.rows), width) == (report.summary.rows, report.summary.columns),
        "width": width,
        "rows": extent.rows,
        "names": [names.whole[row] for row in extent.rows],
        "wideLabels": [names.wide[row] for row in extent.rows],
        "narrowLabels": [names.narrow[row] for row in extent.rows],
        # A download has each header as it was given, where the page spells some of its bytes out.
        "headerBytes": {
            place: list(header.encode(errors="surrogateescape"))
            for place, row, header in headers
            if header != names.whole[row]
        },
        "groups": [group._asdict() for group in groups(census.alphabet)],
    }
    data = b"".join([json.dumps(head).encode(), b"\n", *(part.tobytes() for part in (*tracks, letters, confidences))])
    return b64encode(gzip.compress(data, 4, mtime=0)).decode()


def _percent(values: NDArray[np.floating]) -> NDArray[np.uint8]:
    return np.nan_to_num(np.rint(100 * values), nan=_UNDEFINED).astype(np.uint8)
