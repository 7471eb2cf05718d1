"""Options that several commands share."""

import math
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import BadParameter, Option

from betaalign_plugin.api import MAX_SEED
from betaalign_plugin.codons import GeneticCode
from betaalign_plugin.engines.limits import MAX_SAMPLES, MAX_SEGMENT_SIZE, MIN_SEGMENT_SIZE
from betaalign_plugin.errors import InputError
from betaalign_plugin.formats import Format


class AlphabetName(StrEnum):
    AUTO = "auto"
    NUCLEOTIDE = "nucleotide"
    DNA = "dna"
    RNA = "rna"
    PROTEIN = "protein"


class DeviceName(StrEnum):
    AUTO = "auto"
    CPU = "cpu"
    CUDA = "cuda"


def _check_number(value: float | None) -> float | None:
    if value is not None and math.isnan(value):  # which is in every range
        raise BadParameter("nan is not a number from 0 to 1")
    return value


AdjustDirection = Annotated[
    bool, Option("--adjust-direction", help="Reverse-complement the records that run against the majority.")
]
Alphabet = Annotated[
    AlphabetName, Option(case_sensitive=False, help="What the letters are; auto infers it for each file.")
]
Codon = Annotated[bool, Option("--codon", help="Align coding DNA or RNA codon by codon.")]
ColumnMap = Annotated[
    Path | None,
    Option(metavar="PATH", readable=False, help="Write the kept columns' numbers as TSV.  [default: beside OUT]"),
]
Device = Annotated[
    DeviceName, Option(case_sensitive=False, help="Where protein-esm or a transformer runs; auto is the CPU.")
]
EsmDir = Annotated[
    Path | None,
    Option(metavar="DIR", readable=False, help="ESM-2's weights, from `betaalign download`.  [default: fetch them]"),
]
GeneticCodeNumber = Annotated[int | None, Option(metavar="N", help="The NCBI table for --codon.  [default: 1]")]
MinConfidence = Annotated[
    float | None,
    Option(min=0, max=1, metavar="X", callback=_check_number, help="Drop the columns of a lower confidence."),
]
Models = Annotated[
    list[str] | None,
    Option(metavar="NAME_OR_FILE", help="nucleotide, protein, protein-esm or a file; repeat it to pool several."),
]
OutputFormat = Annotated[
    Format | None, Option(case_sensitive=False, help="The output format.  [default: by OUT's extension, or fasta]")
]
Quiet = Annotated[bool, Option("--quiet", "-q", help="Print no warnings and no progress bar.")]
Report = Annotated[
    Path | None, Option(metavar="PATH", readable=False, help="Write a web page on the alignment and its uncertainty.")
]
ReversedOut = Annotated[
    Path | None, Option(metavar="PATH", readable=False, help="Write the headers that --adjust-direction reversed.")
]
Samples = Annotated[int | None, Option(min=1, max=MAX_SAMPLES, metavar="N", help="How many alignments to sample.")]
Seed = Annotated[int, Option(min=0, max=MAX_SEED, metavar="N", help="The seed of the sampling.")]
SegmentSize = Annotated[
    int | None,
    Option(
        min=MIN_SEGMENT_SIZE,
        max=MAX_SEGMENT_SIZE,
        metavar="N",
        help="Cut long sequences about every N letters.  [default: automatic]",
    ),
]
Threads = Annotated[
    int | None, Option(min=1, max=1024, metavar="N", help="Threads to use.  [default: all usable cores]")
]


def genetic_code(codon: bool, number: int | None, alphabet: AlphabetName) -> int | None:
    """The table to read codons by; None without --codon."""
    if not codon:
        if number is not None:
            raise BadParameter("--genetic-code needs --codon")
        return None
    if alphabet is AlphabetName.PROTEIN:
        raise BadParameter("--codon takes coding DNA or RNA, not --alphabet protein")
    try:
        return 1 if number is None else GeneticCode.numbered(number).number
    except InputError as error:
        raise BadParameter(str(error), param_hint="--genetic-code") from error


def check_reversed_out(path: Path | None, adjust_direction: bool) -> None:
    if path and not adjust_direction:
        raise BadParameter("--reversed-out needs --adjust-direction")
