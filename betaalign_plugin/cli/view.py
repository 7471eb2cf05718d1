"""`betaalign view`."""

import os
import re
import shutil
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from betaalign_plugin.cli import options
from betaalign_plugin.errors import InputError, located
from betaalign_plugin.formats import infer_alphabet, read_alignment, text_output
from betaalign_plugin.formats.confidence import read_confidence
from betaalign_plugin.formats.text import STANDARD_STREAM, input_name
from betaalign_plugin.options import ALPHABET_CHOICES
from betaalign_plugin.report.colours import letter_colours
from betaalign_plugin.report.terminal import blocks


class When(StrEnum):
    AUTO = "auto"
    ALWAYS = "always"
    NEVER = "never"


def view(
    source: Annotated[Path, Argument(metavar="ALN", readable=False, help="An alignment, or - for standard input.")],
    confidence: Annotated[
        Path | None, Option(metavar="FILE", readable=False, help="Show this table of `align --confidence` below it.")
    ] = None,
    columns: Annotated[str | None, Option(metavar="FROM-TO", help="Show only these columns, counted from 1.")] = None,
    width: Annotated[
        int | None, Option(min=20, metavar="N", help="The longest line.  [default: the terminal's, or 80]")
    ] = None,
    color: Annotated[When, Option(help="auto colours only a terminal, and not if NO_COLOR is set.")] = When.AUTO,
    alphabet: Annotated[
        options.AlphabetName, Option(case_sensitive=False, help="What the letters are; auto infers it.")
    ] = options.AlphabetName.AUTO,
) -> None:
    """Show an alignment in the terminal."""
    wanted = slice(None) if columns is None else _span(columns)
    alignment = read_alignment(source, with_empty_columns=confidence is not None)
    tracks = read_confidence(confidence, alignment.width) if confidence else {}
    with located(input_name(source)):
        if not (shown := range(alignment.layout.width)[wanted]):
            raise InputError(f"has no column {wanted.start + 1:,}, only {alignment.layout.width:,} columns")
        colours = None
        if color is When.ALWAYS or (color is When.AUTO and _terminal_wants_colour()):
            colours = letter_colours(ALPHABET_CHOICES[alphabet] or infer_alphabet(alignment.records))
    with text_output(STANDARD_STREAM) as stream:
        stream.writelines(blocks(alignment, tracks, shown, width or shutil.get_terminal_size().columns, colours))


def _span(columns: str) -> slice:
    if (bounds := re.fullmatch(r"([0-9]{1,12})-([0-9]{1,12})", columns)) and 0 < int(bounds[1]) <= int(bounds[2]):
        return slice(int(bounds[1]) - 1, int(bounds[2]))
    raise typer.BadParameter(f"give two rising numbers from 1, as in 101-160, not {columns!r}", param_hint="--columns")


def _terminal_wants_colour() -> bool:
    return os.isatty(1) and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
