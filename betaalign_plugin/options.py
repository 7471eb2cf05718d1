"""The options that decide how a family is aligned, for the command line, Python and split jobs alike."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from betaalign_plugin.alphabet import ALPHABETS, NUCLEOTIDE, Alphabet
from betaalign_plugin.errors import UsageError
from betaalign_plugin.prepare.codons import genetic_code_numbers

ALPHABET_CHOICES: dict[str, Alphabet | None] = {"auto": None, **ALPHABETS, "dna": NUCLEOTIDE, "rna": NUCLEOTIDE}
# The fields that apply where alignments are given, and where sequences are added to one.
MERGE_OPTIONS = ("codon", "genetic_code", "alphabet", "model", "esm_dir", "device")
REFINE_OPTIONS = (*MERGE_OPTIONS, "samples", "seed")
ADD_OPTIONS = (*REFINE_OPTIONS, "adjust_direction")
MAX_SAMPLES = 1000
MAX_SEED = 2**32 - 1
MIN_SEGMENT_SIZE, MAX_SEGMENT_SIZE = 40, 2000


def _option(default: object, help: str, **rules: object) -> Any:
    """`rules` may give `choices`, `bounds` and a `metavar`."""
    return field(default=default, metadata={"help": help, **rules})


@dataclass(frozen=True, kw_only=True)
class AlignOptions:
    """Each field is a keyword in Python and, with hyphens, a flag."""

    codon: bool = _option(False, "Align coding DNA or RNA codon by codon.")
    genetic_code: int | None = _option(None, "The NCBI table for --codon.  [default: 1]", metavar="N")
    adjust_direction: bool = _option(False, "Reverse-complement the records that run against the majority.")
    rotate: bool = _option(False, "Give circular genomes a common start.")
    segment_size: int | None = _option(
        None,
        "Cut long sequences about every N letters.  [default: automatic]",
        metavar="N",
        bounds=(MIN_SEGMENT_SIZE, MAX_SEGMENT_SIZE),
    )
    alphabet: str = _option("auto", "What the letters are; auto infers it for each file.", choices=ALPHABET_CHOICES)
    model: Sequence[str | Path] = _option(
        (), "nucleotide, protein, protein-esm or a file; repeat it to pool several.", metavar="NAME_OR_FILE"
    )
    esm_dir: Path | None = _option(
        None, "ESM-2's weights, from `betaalign download`.  [default: fetch them]", metavar="DIR"
    )
    samples: int | None = _option(None, "How many alignments to sample.", metavar="N", bounds=(1, MAX_SAMPLES))
    seed: int = _option(0, "The seed of the sampling.", metavar="N", bounds=(0, MAX_SEED))
    device: str = _option(
        "auto", "Where protein-esm or a transformer runs; auto is the CPU.", choices=("auto", "cpu", "cuda")
    )
    decoding: str = _option(
        "constrained", "For a transformer: only valid alignments, or the paper's way.", choices=("constrained", "free")
    )

    def __post_init__(self) -> None:
        if isinstance(self.model, str | Path):
            object.__setattr__(self, "model", [self.model])
        if self.esm_dir is not None:
            object.__setattr__(self, "esm_dir", Path(self.esm_dir))
        for option in fields(self):
            value, choices, bounds = getattr(self, option.name), *map(option.metadata.get, ("choices", "bounds"))
            if choices and value not in choices:
                raise UsageError(f"`{option.name}` must be one of {', '.join(choices)}, not {value!r}")
            if bounds and value is not None and not bounds[0] <= value <= bounds[1]:
                raise UsageError(f"`{option.name}` must be from {bounds[0]:,} to {bounds[1]:,}, not {value}")
        if self.genetic_code is not None and not self.codon:
            raise UsageError("`genetic_code` needs `codon`")
        if self.genetic_code is not None and self.genetic_code not in (numbers := genetic_code_numbers()):
            raise UsageError(f"`genetic_code` must be one of {', '.join(map(str, numbers))}, not {self.genetic_code}")
        if self.codon and self.rotate:
            raise UsageError("`rotate` is for circular genomes, and `codon` for genes")
        if self.codon and self.alphabet == "protein":
            raise UsageError("`codon` takes coding DNA or RNA, not `alphabet` protein")

    @property
    def codon_table(self) -> int | None:
        """The NCBI's number of the code to read codons by, if they are to be aligned."""
        return (self.genetic_code or 1) if self.codon else None
