"""Tell nucleotides from proteins, from all the records of a file."""

from collections.abc import Sequence

from betaalign_plugin.alignment import Record
from betaalign_plugin.alphabet import FOREIGN, NUCLEOTIDE, PROTEIN, Alphabet
from betaalign_plugin.errors import InputError, quoted, record_label

# "*" is left out: a stop after a short coding sequence must not make it a protein.
_PROTEIN_ONLY = b"EFJLOPQZefjlopqz"
_BASES = b"ACGTUNacgtun"
_PROTEIN_SHARE = 0.02  # of protein-only letters, from which a file is protein
_OBVIOUS_SHARE = 0.1  # of protein-only letters, from which one record is a protein and not DNA with slips
_BASE_SHARE = 0.75  # of plain bases, from which a record among proteins may be nucleotide
_BASES_AROUND_INOSINE = 0.6  # lower, as primers that have it have many ambiguity codes too
_FALSE_ALARMS = 0.05  # the accepted chance, per file, that some protein lacks protein-only letters by luck


def infer_alphabet(records: Sequence[Record]) -> Alphabet:
    """The alphabet of a file's records. Raises InputError for a mixture, or for a letter outside that alphabet."""
    counts = list(map(_protein_letters, records))
    shares = [count / max(len(record.letters), 1) for count, record in zip(counts, records, strict=True)]
    if any(counts) and sum(counts) >= _PROTEIN_SHARE * sum(len(record.letters) for record in records):
        alphabet, stray = PROTEIN, _nucleotide_among_proteins(records, counts, shares)
    else:
        obvious = any(count > 2 and share >= _OBVIOUS_SHARE for count, share in zip(counts, shares, strict=True))
        alphabet, stray = NUCLEOTIDE, shares.index(min(shares)) if obvious else None
    if stray is not None:
        protein = counts.index(max(counts))
        raise InputError(
            f"protein and nucleotide records are mixed: {record_label(protein, records[protein].header)} is protein "
            f"and {record_label(stray, records[stray].header)} is nucleotide; if it is not, use `alphabet` protein"
        )
    check_letters(records, alphabet)
    return alphabet


def check_letters(records: Sequence[Record], alphabet: Alphabet) -> None:
    for position, record in enumerate(records):
        place = alphabet.encode(record.letters).tobytes().find(FOREIGN)
        if place >= 0:
            hint = "; if these are proteins, use `alphabet` protein" if alphabet is NUCLEOTIDE else ""
            raise InputError(
                f"{record_label(position, record.header)}: {quoted(record.letters[place])} at position {place + 1:,} "
                f"is not a {alphabet.name} letter{hint}"
            )


def _nucleotide_among_proteins(records: Sequence[Record], counts: list[int], shares: list[float]) -> int | None:
    """The first record that is made of bases, and too long to lack the others' protein-only letters by chance."""
    proteins = [position for position, share in enumerate(shares) if share >= _PROTEIN_SHARE]
    usual = sum(counts[position] for position in proteins) / sum(len(records[i].letters) for i in proteins)
    for position, record in enumerate(records):
        length = len(record.letters)
        if (
            shares[position] < min(usual / 10, _PROTEIN_SHARE)
            and (1 - min(usual, 0.5)) ** length < _FALSE_ALARMS / len(records)
            and _count(record, _BASES) >= _BASE_SHARE * length
            and len(set(record.letters.upper()) & set("ACGTU")) > 2  # not a repeat such as silk's
        ):
            return position
    return None


def _protein_letters(record: Record) -> int:
    """I is one of them too, except among bases, where it is inosine."""
    sure, doubtful = _count(record, _PROTEIN_ONLY), record.letters.count("I") + record.letters.count("i")
    if doubtful and not sure and _count(record, _BASES) >= _BASES_AROUND_INOSINE * (len(record.letters) - doubtful):
        return 0
    return sure + doubtful


def _count(record: Record, letters: bytes) -> int:
    return len(record.letters) - len(record.letters.encode("ascii", "replace").translate(None, letters))
