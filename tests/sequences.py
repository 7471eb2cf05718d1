"""Seeded sequences, and what tests ask of their alignments."""

import random
import re
import warnings
from itertools import product
from pathlib import Path

from Bio.Seq import Seq
from Bio.SeqRecord import SeqRecord

BASES, AMINO_ACIDS = "ACGT", "ACDEFGHIKLMNPQRSTVWY"
STOPS = {"TAA", "TAG", "TGA"}
_SENSE = sorted(set(map("".join, product(BASES, repeat=3))) - STOPS)


def drawn(length, seed=0, letters=BASES):
    return "".join(random.Random(seed).choices(letters, k=length))


def gene(codons, seed=0):
    return f"ATG{drawn(codons - 2, seed, _SENSE)}TAA"


def mutated(sequence, share, seed=0, letters=BASES):
    rng = random.Random(f"mutations {seed}")
    return "".join(rng.choice(letters) if rng.random() < share else letter for letter in sequence)


def turned(sequence):
    return str(Seq(sequence).reverse_complement())


def records(sequences, prefix="s"):
    return [SeqRecord(Seq(letters), f"{prefix}{number}") for number, letters in enumerate(sequences)]


def fasta(sequences, prefix="s"):
    return "".join(f">{prefix}{number}\n{letters}\n" for number, letters in enumerate(sequences))


def rows_of(text):
    return text.splitlines()[1::2]


def quietly(function, *arguments, **options):
    """The rows that a public function returns."""
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        return [str(row.seq) for row in function(*arguments, threads=1, **options)]


def table(path):
    titles, *lines = (line.split("\t") for line in Path(path).read_text().splitlines())
    return [dict(zip(titles, line, strict=True)) for line in lines]


def letters_of(rows):
    return [row.replace("-", "") for row in rows]


def codons_of(row):
    return re.findall("...", row)


def gaps_of(row):
    """The start and length of each."""
    return [(gap.start(), len(gap[0])) for gap in re.finditer("-+", row)]


def has_columns(rows, given):
    """Whether the rows are the given ones, with only columns of gaps added."""
    columns = zip(*rows, strict=True)
    return letters_of(rows) == letters_of(given) and all(column in columns for column in zip(*given, strict=True))
