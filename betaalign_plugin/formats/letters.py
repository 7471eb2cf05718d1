"""What counts as sequence in a stretch of text, and what may be left out without losing any."""

import re
import string
from collections.abc import Iterable, Iterator

from betaalign_plugin.errors import InputError, Warn, quoted, record_label, some

Row = tuple[str, str]  # a header, and letters with "-" for each gap

_TIDY = str.maketrans(".~!", "---", f"{string.whitespace}\xa0\u2009\u200b\u202f\u3000\ufeff")
_ROW_BYTES = f"{string.ascii_letters}*?-".encode()
_NUMBER = re.compile(r"[0-9]{1,12}")
_SPACED_NUMBERS = re.compile(r"(?<!\S)(?:[0-9]++(?:\s++|\Z))++")
_STRANGER = re.compile(r"[^A-Za-z*?-]")
# What BioMart writes in place of a sequence. Programs that it went through may have changed its case and spaces.
_PLACEHOLDERS = {"sequenceunavailable", "noutrisannotatedforthistranscript"}
_PLACEHOLDER_LENGTHS = set(map(len, _PLACEHOLDERS))
_SEQUENCE_LIKE = re.compile(
    r"[A-Za-z]{25}"  # longer than a word
    r"|^(?:>|ORIGIN *$|SQ   )"  # what comes before letters in FASTA, GenBank and EMBL
    r"|^[\d \t.~-]*+(?i:[ACGTUN][\d \t.~-]*+){3,}+$"  # only bases
    # Only amino acids in one case, and ten of them before any space.
    r"|^[\d \t-]*+(?:[AC-IK-NP-TVWXY]-*+){10}[AC-IK-NP-TVWXY*\d \t-]*+$"
    r"|^[\d \t-]*+(?:[ac-ik-np-tvwxy]-*+){10}[ac-ik-np-tvwxy*\d \t-]*+$"
)


def plain_row(text: str) -> str | None:
    """The row in a text that holds only letters, gaps and white space; None for any other text."""
    row = text.replace("\n", "")
    if row.isascii() and row.encode().isalpha():
        return row
    row = row.translate(_TIDY)
    return row if row.isascii() and not row.encode().translate(None, _ROW_BYTES) else None


def row_of(text: str, offset: int = 0) -> str:
    """The letters and gaps of a text, without its spaces and position numbers. `offset` of them came before it."""
    if (row := plain_row(text)) is not None:
        return row
    text = _SPACED_NUMBERS.sub("", text).translate(_TIDY)
    pieces, start, count = [], 0, offset
    for number in _NUMBER.finditer(text):
        # Digits that touch a letter are a slip or a name, unless they do count the letters.
        position = count + number.start() - start
        if int(number[0]) not in (position, position + 1):
            break
        pieces.append(text[start : number.start()])
        start, count = number.end(), position
    row = "".join(pieces) + text[start:]
    if stranger := _STRANGER.search(row):
        hint = " (is a line break missing before a header?)" if stranger[0] == ">" else ""
        place = offset + stranger.start() + 1
        raise InputError(f"{quoted(stranger[0])} at position {place:,} is not a sequence letter{hint}")
    return row


def without_placeholders(rows: Iterable[Row], warn: Warn) -> Iterator[Row]:
    """The rows, with gaps in place of words that only say that there is no sequence."""
    emptied = []
    for position, (header, row) in enumerate(rows):
        if len(row) - row.count("-") in _PLACEHOLDER_LENGTHS and row.replace("-", "").lower() in _PLACEHOLDERS:
            emptied.append(record_label(position, header))
            row = "-" * len(row)
        yield header, row
    if emptied:
        warn(f"BioMart's placeholder, such as 'Sequence unavailable', is read as no letters in {some(emptied)}")


def skip(text: str, place: str, warn: Warn) -> None:
    """Pass over a title or a note, and say so."""
    check_skippable(text)
    if lines := [line for line in map(str.strip, text.split("\n")) if line and line[0] not in ";#"]:
        warn(f"skipped the text {place}, from {quoted(lines[0])}")


def check_skippable(text: str) -> None:
    """Refuse to pass over a text, such as a title, if a line of it may be a record that has lost its header."""
    for line in text.split("\n"):
        if not line.lstrip().startswith((";", "#")) and _SEQUENCE_LIKE.search(line):
            raise InputError(
                f"the line {quoted(line.strip())} looks like sequence but belongs to no record; "
                "give it a header, or start it with ';' if it is a comment"
            )
