"""Row names for formats that cannot hold every header."""

import re
from collections.abc import Callable, Sequence

from betaalign_plugin.errors import Warn, ignore, printable, quoted
from betaalign_plugin.immutable import immutable

_FORMULA = re.compile(r"^(?= *[=+@-])")
# Readers take a line that starts with one of these for markup.
_RESERVED = re.compile(r"[#>]|//|(?:CLUSTALW?|MUSCLE|PROBCONS|MSAPROBS|Kalign|Biopython)$")
_SHOWN_CHANGES = 24
_ROOM_FOR_NUMBER = len("_9999999")


def split_header(header: str) -> tuple[str, str]:
    """The first word, which is the record's name, and the description after it."""
    words = header.split(None, 1)
    return words[0] if words else "", words[1].rstrip() if len(words) > 1 else ""


def one_word(header: str) -> str:
    name = _readable(split_header(header)[0]) or "unnamed"
    return f"_{name}" if _RESERVED.match(name) else name


def as_text(text: str) -> str:
    """For a cell of a table. A leading apostrophe keeps a spreadsheet from running it as a formula."""
    return _FORMULA.sub("'", printable(text))


def name_in_table(header: str) -> str:
    """Quoted if readers of TSV would take it to open a quotation."""
    name = as_text(split_header(header)[0])
    return '"' + name.replace('"', '""') + '"' if name.startswith('"') else name


def quotable(header: str) -> str:
    """A header that fits between quotes."""
    return _readable(header.strip()) or "unnamed"


def distinct(names: Sequence[str], key: Callable[[str], str] = str) -> list[str]:
    """The names, with _2, _3 and so on after repeats. Two names are the same if their keys are."""
    taken = set(map(key, names))
    last_numbers: dict[str, int] = {}
    result = []
    for name in names:
        unique, number = name, last_numbers.get(key(name), 0) + 1
        if number > 1:
            while key(unique := f"{name}_{number}") in taken:
                number += 1
            taken.add(key(unique))
        last_numbers[key(name)] = number
        result.append(unique)
    return result


@immutable
class Naming:
    """The names that all readers of a format take."""

    format_name: str
    spell: Callable[[str], str] = one_word
    refused: str = "(?!)"  # a pattern for the characters that become "_"
    longest: int | None = None  # in bytes
    key: Callable[[str], str] = str

    def names(self, headers: Sequence[str], warn: Warn = ignore) -> list[str]:
        names = [re.sub(self.refused, "_", self.spell(header)) for header in headers]
        unique = distinct(names, self.key)
        if self.longest and any(len(name.encode()) > self.longest for name in unique):
            cut = self.longest - _ROOM_FOR_NUMBER
            names = [
                name.encode()[:cut].decode(errors="ignore") if len(own.encode()) > self.longest else own
                for name, own in zip(names, unique, strict=True)
            ]
            unique = distinct(names, self.key)
        _report_changes(headers, unique, self.format_name, warn)
        return unique


CLUSTAL_NAMES, STOCKHOLM_NAMES = Naming("Clustal"), Naming("Stockholm")
PHYLIP_NAMES = Naming("PHYLIP", refused=r"[(),:;\[\]']", longest=96)  # RAxML's characters, and codeml's length
# MrBayes takes no quotes, and without them Biopython ends a name at a hyphen. NEXUS ignores case.
NEXUS_NAMES = Naming("NEXUS", quotable, r"[^A-Za-z0-9_.]", 99, str.lower)


def _report_changes(given: Sequence[str], written: Sequence[str], format_name: str, warn: Warn) -> None:
    changes = [(old, new) for old, new in zip(given, written, strict=True) if old.strip() != new]
    if changes:
        shown = ", ".join(f"{quoted(old)} -> {quoted(new)}" for old, new in changes[:_SHOWN_CHANGES])
        more = f", and {len(changes) - _SHOWN_CHANGES:,} more" if len(changes) > _SHOWN_CHANGES else ""
        warn(f"{format_name} cannot hold every name as given, so these changed: {shown}{more}")


def _readable(text: str) -> str:
    return text if text.isprintable() else "".join(letter if letter.isprintable() else "_" for letter in text)
