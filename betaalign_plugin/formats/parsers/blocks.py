"""Formats that interleave blocks of named rows: Clustal, MSF and Stockholm."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from io import StringIO

from Bio import Align, AlignIO

from betaalign_plugin.errors import InputError, quoted
from betaalign_plugin.formats.letters import Row
from betaalign_plugin.formats.text import single_spaced

SEVERAL_ALIGNMENTS = "the file holds more than one alignment; put each in a file of its own"
_SPLIT_STOCKHOLM = """mkdir families; awk '/^# STOCKHOLM/ {close(f); f="families/" (++n) ".sto"} f {print > f}' FILE"""
_HIDE_GAPS, SHOW_GAPS = str.maketrans("-.~", "\1\2\3"), str.maketrans("\1\2\3", "-.~")
_CONSERVATION_OR_COUNT = re.compile(r"(?m)^(?:[ \t][ \t*:.\d]*+|[*:.][ \t*:.]*+)$|(?<=\S)[ \t]++\d++[ \t]*+$")


def read_clustal(text: str) -> list[Row]:
    body = (single_spaced(text) if "\n\n\n\n" in text else text).partition("\n")[2]
    if re.search(r"(?m)^CLUSTAL.*(?:alignment|\()", body):
        raise InputError(SEVERAL_ALIGNMENTS)
    rows = _rows("CLUSTAL\n", _CONSERVATION_OR_COUNT.sub("", body) + "\n", "clustal")
    if len({len(row) for _, row in rows}) > 1:
        raise InputError("the Clustal rows differ in width, so the file may be cut short")
    names = [name for name, _ in rows]
    unique = list(dict.fromkeys(names))
    if 1 < len(unique) < len(names) and names == unique * (len(names) // len(unique)):
        raise InputError("all names repeat with no blank line between, so these may be new rows or further blocks")
    return rows


def read_msf(text: str) -> list[Row]:
    _, width, body, *others = re.split(r"(MSF: +\d+) +Type: .*", text)
    if others:
        raise InputError(SEVERAL_ALIGNMENTS)
    # Programs differ in all else that stands above the names.
    body = re.sub(r"(?m)^ *//.*", "//\n", re.sub(r"Weight: .*", "Weight: 1", body))
    rows = _rows(f"PileUp\n{width} Type: P Check: 0 ..", body, "msf")
    widest = max(len(row) for _, row in rows)
    return [(name, row.ljust(widest, "-")) for name, row in rows]


def _rows(title: str, body: str, format_name: str) -> list[Row]:
    """Biopython would drop the columns that hold only gaps, and pad a short row, so it is shown no gaps."""
    records = Align.read(StringIO(title + body.translate(_HIDE_GAPS)), format_name).sequences
    return [(record.id.translate(SHOW_GAPS), str(record.seq).translate(SHOW_GAPS)) for record in records]


def one_family(chunks: Iterable[str]) -> Iterator[str]:
    """Checked as it is read, since a file of many, such as Pfam's, is past the limit on its size too."""
    families = 0
    for chunk in chunks:
        if (families := families + f"\n{chunk}".count("\n# STOCKHOLM")) > 1:
            raise InputError(f"the file holds more than one alignment; align the folder from: {_SPLIT_STOCKHOLM}")
        yield chunk


def read_stockholm(text: str) -> Iterator[Row]:
    body, *rest = re.split(r"\n//[ \t]*\n", text, maxsplit=1)
    if not rest:
        raise InputError("no '//' line ends the Stockholm alignment, so the file may be cut short")
    if rest[0].strip():
        raise InputError("text follows the '//' line that ends the Stockholm alignment")
    body = re.sub(r"\n#(?!=GS \S+ +DE ).*", "", body.replace("\t", " "))
    for block in re.split(r"\n *\n", body):
        for name, count in Counter(re.findall(r"(?m)^ *([^#\s]\S*)", block)).most_common(1):
            if count > 1:  # Biopython would join the two
                raise InputError(f"two rows of one block are named {quoted(name)}, which Stockholm does not allow")
    for record in AlignIO.read(StringIO(body), "stockholm"):
        description = "" if record.description == record.id else record.description.replace("\n", " ")
        yield f"{record.id} {description}".strip(), str(record.seq).replace("_", "-")
