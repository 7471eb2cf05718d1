"""Read a given alignment of codons as one of proteins."""

import numpy as np
from numpy.typing import NDArray

from betaalign_plugin.alignment.reference import DASH, Reference
from betaalign_plugin.alphabet import NUCLEOTIDE, Alphabet
from betaalign_plugin.errors import InputError
from betaalign_plugin.prepare.codons import GeneticCode

_MOST_FAULTS = 0.01  # inner stops and broken codons, per codon of the median row


def as_proteins(reference: Reference, alphabet: Alphabet, code: GeneticCode) -> Reference:
    """With a column for every three."""
    if alphabet is not NUCLEOTIDE:
        raise InputError("the sequences are protein, but `codon` takes coding DNA or RNA")
    advice = "align it with `codon` first, or leave `codon` out"
    if reference.width % 3:
        raise InputError(f"its {reference.width:,} columns are not whole codons; {advice}")
    letters = code.translated(reference.letters)
    gaps = (reference.letters == DASH).reshape(len(letters), -1, 3).sum(axis=2, dtype=np.uint8)
    faults = ((letters == ord("*")) | (gaps % 3 > 0)).sum(axis=1)
    if np.median(faults - _MOST_FAULTS * (letters != DASH).sum(axis=1)) > 2:  # one at either end is no fault
        raise InputError(f"its columns are not in frame under genetic code {code.number}; {advice}")
    return Reference(reference.headers, letters)


def columns_of_bases(columns: NDArray[np.int32]) -> NDArray[np.int32]:
    return np.asarray((3 * columns[:, None] + np.arange(3, dtype=np.int32)).ravel())
