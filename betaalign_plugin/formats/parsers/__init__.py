"""Every input format but FASTA, parsed by Biopython. It is slow to import, so this loads only when needed.

Each reader tidies what people's files vary in, and refuses what Biopython would silently drop or change.
"""

from collections.abc import Callable, Iterable, Iterator

from Bio.Nexus.Nexus import NexusError

from betaalign_plugin.errors import InputError, Warn, located, record_label
from betaalign_plugin.formats.letters import Row, row_of
from betaalign_plugin.formats.limits import Limits
from betaalign_plugin.formats.parsers import blocks, entries, nexus, phylip
from betaalign_plugin.formats.text import joined

_COMPLAINTS = (ValueError, AssertionError, LookupError, AttributeError, TypeError, RuntimeError, NexusError)


def parse(format_name: str, chunks: Iterable[str], limits: Limits, warn: Warn) -> Iterator[Row]:
    readers: dict[str, Callable[[], Iterable[Row]]] = {
        "FASTQ": lambda: entries.read_fastq(chunks, limits),
        "GenBank": lambda: entries.read_flat_file(joined(chunks, limits), "LOCUS"),
        "EMBL": lambda: entries.read_flat_file(joined(chunks, limits), "ID"),
        "PIR": lambda: entries.read_pir(joined(chunks, limits)),
        "Clustal": lambda: blocks.read_clustal(joined(chunks, limits)),
        "MSF": lambda: blocks.read_msf(joined(chunks, limits)),
        "Stockholm": lambda: blocks.read_stockholm(joined(blocks.one_family(chunks), limits)),
        "PHYLIP": lambda: phylip.read_phylip(joined(chunks, limits), limits, warn),
        "NEXUS": lambda: nexus.read_nexus(joined(chunks, limits), limits),
    }
    count = 0
    try:
        for header, letters in readers[format_name]():
            with located(record_label(count, header)):
                row = row_of(letters)
            count += 1
            yield header, row
    except InputError:
        raise
    except _COMPLAINTS as error:
        place = f" after record {count:,}" if count else ""
        cause = " ".join(str(error).translate(blocks.SHOW_GAPS).split())[:200] or "it is cut short or malformed"
        raise InputError(f"not valid {format_name}{place}: {cause}") from error
