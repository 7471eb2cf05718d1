# mypy: allow-untyped-calls
"""NEXUS, of which only the sequence matrix is read."""

import re
import string
from collections.abc import Iterator
from io import StringIO
from typing import Any

from Bio.Nexus.Nexus import Nexus

from betaalign_plugin.errors import InputError, quoted
from betaalign_plugin.formats.letters import Row, check_skippable
from betaalign_plugin.formats.limits import Limits
from betaalign_plugin.formats.parsers.blocks import SEVERAL_ALIGNMENTS

# Biopython's scanner takes only valid Unicode, so bytes that are not UTF-8 pass it as private-use characters.
_HIDE_BYTES = {0xDC00 + byte: 0x10FE00 + byte for byte in range(128, 256)}
_SHOW_BYTES = {hidden: byte for byte, hidden in _HIDE_BYTES.items()}
_UNSUPPORTED = re.compile(r"(?i)\b(transpose|nolabels|tokens|datatype *= *standard)\b")


def commands(text: str, blocks: str, names: str) -> list[str]:
    """Without comments, those that fit two patterns. Biopython hands over the blocks whose titles it does not know."""
    renamed = re.sub(r"(?i)\bbegin\s++(?=\w++\s*+[;\[])", r"\g<0>_", text.translate(_HIDE_BYTES))
    wanted = (each for each in Nexus(StringIO(renamed)).unknown_blocks if re.fullmatch(f"_(?:{blocks})", each.title))
    found = (command.translate(_SHOW_BYTES) for block in wanted for command in block.commandlines[0])
    return [command for command in found if re.match(rf"(?i)(?:{names})\s", command)]


def read_nexus(text: str, limits: Limits) -> Iterator[Row]:
    check_skippable(text.rpartition(";")[2])
    found = commands(text, "taxa|data|characters", "dimensions|format|matrix")
    matrices = [command[len("matrix") :] for command in found if command.lower().startswith("matrix")]
    if len(matrices) != 1:
        raise InputError(SEVERAL_ALIGNMENTS if matrices else "the NEXUS file has no complete DATA or CHARACTERS block")
    settings = ";".join(command for command in found if not command.lower().startswith("matrix"))
    if option := _UNSUPPORTED.search(settings):
        raise InputError(f"the NEXUS option {option[1].upper()} is not supported")
    nexus: Any = Nexus(_block(settings))
    limits.check_rows(nexus.ntax)
    same, nexus.matchchar = nexus.matchchar or "", None  # Biopython would take quadratic time to fill it in
    nexus.valid_characters = f"{string.ascii_letters}*?-~!{same}"  # the alphabet is checked later
    lines = [line for line in map(str.strip, matrices[0].split("\n")) if line]
    for line in lines:
        if line[0] in "'\"" and not re.match(r"""'(?:[^']|'')*+'|"(?:[^"]|"")*+\"""", line):  # or it would never end
            raise InputError(f"the quote that starts the line {quoted(line)} is never closed")
    if nexus.interleave or len(lines) == nexus.ntax:  # Biopython ends a bare name at a hyphen, unlike most programs
        lines = [re.sub(r"""^([^\s'"]++)(?=\s)""", r"'\1'", line) for line in lines]
    nexus.read(_block("\n".join(["matrix", *lines])))
    rows = [str(nexus.matrix[key]) for key in nexus.taxlabels]
    for name, row in zip(nexus.unaltered_taxlabels, like_the_first(rows, same), strict=True):
        yield (name or "").translate(_SHOW_BYTES), row.replace(nexus.gap, "-")


def like_the_first(rows: list[str], same: str) -> list[str]:
    """With the first row's letter wherever a row has the character `same`."""
    if not same:
        return rows
    if same in rows[0]:
        raise InputError("the first row cannot hold the MATCHCHAR")
    return ["".join(first if own == same else own for own, first in zip(row, rows[0], strict=True)) for row in rows]


def _block(content: str) -> StringIO:
    return StringIO(f"begin data; {content}; end;".translate(_HIDE_BYTES))
