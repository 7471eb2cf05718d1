"""Tell the format from the start of the text. File names are never trusted."""

import re

from betaalign_plugin.errors import InputError, quoted
from betaalign_plugin.formats.fasta import HEADER
from betaalign_plugin.formats.text import CHUNK

# A signature reaches past its first line, so that a title which starts with the same word does not match.
_SIGNATURES = {
    "FASTQ": r"^@.*+\n[A-Za-z*?.~\s-]*+(?:\+|(?<=[A-Za-z]{25})\Z)",
    "GenBank": r"^LOCUS .*+\s*\n(?:DEFINITION|ACCESSION|VERSION|KEYWORDS|SOURCE|COMMENT|FEATURES|ORIGIN)",
    "EMBL": r"^ID   .*+\s*\n[A-Z]{2}(?:   |\s*\n)",
    "Stockholm": r"^# STOCKHOLM 1\.0[ \t]*+\n(?=\s*+\S)",
    "NEXUS": r"^[ \t]*+(?i:#NEXUS)\s++(?:\[|(?i:begin))",
}
# These are too weak to outweigh a FASTA header further down.
_WEAK_SIGNATURES = {
    "Clustal": r"^(?:CLUSTAL|MUSCLE|PROBCONS|MSAPROBS|Kalign|Biopython).*+\s++\S++[ \t][\d \t]*+"
    r"[A-Za-z*?.~-][A-Za-z*?.~\d \t-]*+$",
    "MSF": r"^(?:(?:!![AN]A_MULTIPLE_ALIGNMENT|PileUp).*+\s++(?:.*+\n){0,20}?)?(?=.*MSF: +[0-9]+ +Type: )",
    "PHYLIP": r"^[ \t]*+[0-9]{1,12}[ \t]++[0-9]{1,12}(?:[ \t][ \tCGIScgis]*+)?$",
}
# PIR passes for FASTA, but its second line describes the record and must not be read as letters.
_PIR = r">(?:P1|F1|D1|DL|DC|RL|RC|N1|N3|XX);.*+\n(?![A-Z*-]++\s*?\n).*+\n[^>*]*+\*\s*+(?:>|\Z)"


def detect(head: str) -> tuple[str, int]:
    """The format of a text that starts with `head`, and where its first record starts."""
    head = head[:CHUNK]
    header = HEADER.search("\n" + head)
    above = head[: header.start()] if header else head
    above = above.replace("\xa0", " ")
    if above:
        for name, signature in (_SIGNATURES if header else _SIGNATURES | _WEAK_SIGNATURES).items():
            if match := re.search(signature, above, re.MULTILINE):
                return name, match.start()
    if header and re.match(_PIR, head[header.start() :]):
        return "PIR", header.start()
    if header and not header[1].strip() and (size := re.search(rf"(?m){_WEAK_SIGNATURES['PHYLIP']}\s*+\Z", above)):
        return "PHYLIP", size.start()  # PAML allows a line with only ">" above each name
    if header:
        return "FASTA", header.start()
    if not head.strip():
        raise InputError("the file is empty")
    first_line = head.strip().partition("\n")[0]
    raise InputError(
        f"no FASTA header ('>') and no other known format ({', '.join(_SIGNATURES | _WEAK_SIGNATURES)}); "
        f"the text starts with {quoted(first_line, 30)}"
    )
