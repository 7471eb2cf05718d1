"""Write a reference and the rows added to it, a block at a time."""

from typing import TextIO

from betaalign_plugin.alignment.extended import Extended
from betaalign_plugin.errors import Warn, ignore
from betaalign_plugin.formats.writing import Format, write_alignment


def write_extended(stream: TextIO, extended: Extended, format: Format, warn: Warn = ignore) -> None:
    write_alignment(stream, extended, format, extended.alphabet, warn)
