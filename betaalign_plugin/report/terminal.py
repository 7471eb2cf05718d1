"""An alignment as blocks of text, to read in a terminal."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from itertools import groupby

from betaalign_plugin.alignment import Alignment
from betaalign_plugin.alignment.confidence import Floats
from betaalign_plugin.errors import printable
from betaalign_plugin.formats.names import split_header
from betaalign_plugin.report.colours import OTHER

_TICK = 10
_CUBE = (0, 95, 135, 175, 215, 255)  # each channel's levels among the 256 colours, which all terminals have
_BLACK, _PLAIN = "\x1b[38;5;16m", "\x1b[0m"


def blocks(
    alignment: Alignment, tracks: Mapping[str, Floats], columns: range, width: int, colours: Mapping[str, str] | None
) -> Iterator[str]:
    """Each block has a ruler, the rows, a star under each column of one letter, and the tracks in tenths."""
    names = [printable(split_header(record.header)[0]) for record in alignment.records]
    notes = list(tracks)
    margin = min(max(map(_cells, names + notes)), max([width // 3, *map(len, notes)]))
    labels = [_fitted(label, margin) for label in ("", *names, "", *notes)]
    step = max((width - margin - 1) // _TICK, 1) * _TICK
    backgrounds = colours and {letter: _background(colour) for letter, colour in {**colours, "": OTHER.colour}.items()}
    for start in columns[::step]:
        stop = min(start + step, columns.stop)
        rows = list(alignment.rows(start, stop))
        lines = [_ruler(start, stop), *(_painted(row, backgrounds) if backgrounds else row for row in rows)]
        lines.append("".join(" *"[len(set(column)) == 1] for column in zip(*map(str.upper, rows), strict=True)))
        for values in tracks.values():
            lines.append("".join(str(min(int(10 * value), 9)) for value in values[start:stop]))
        text = "".join(f"{label} {line}".rstrip() + "\n" for label, line in zip(labels, lines, strict=True))
        yield text if start == columns.start else f"\n{text}"


def _ruler(start: int, stop: int) -> str:
    """The first column's number starts above it, and each tenth column's ends above it."""
    ruler = str(start + 1)
    for number in range(start - start % _TICK + _TICK, stop + 1, _TICK):
        if (room := number - start - len(ruler)) > len(str(number)):
            ruler += str(number).rjust(room)
    return ruler


def _painted(row: str, backgrounds: Mapping[str, str]) -> str:
    def paint(letters: re.Match[str]) -> str:
        runs = groupby(letters[0], lambda letter: backgrounds.get(letter, backgrounds[""]))
        return _BLACK + "".join(background + "".join(run) for background, run in runs) + _PLAIN

    return re.sub("[^-]+", paint, row)


def _background(colour: str) -> str:
    red, green, blue = (min(range(6), key=lambda i: abs(_CUBE[i] - value)) for value in bytes.fromhex(colour[1:]))
    return f"\x1b[48;5;{16 + 36 * red + 6 * green + blue}m"


def _fitted(name: str, width: int) -> str:
    """A long name loses its middle, since names tend to differ at either end."""
    fitted, kept = name, width - 2
    while _cells(fitted) > width:
        fitted = f"{name[: kept - kept // 2]}..{name[len(name) - kept // 2 :]}"
        kept -= 1
    return fitted + " " * (width - _cells(fitted))


def _cells(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum((unicodedata.east_asian_width(c) in "WF") + (not unicodedata.combining(c)) for c in text)
