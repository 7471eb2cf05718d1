"""Check a family's records, and make them ready for an engine."""

from collections import Counter
from collections.abc import Sequence

from betaalign_plugin.alignment import Alignment, Layout, Record
from betaalign_plugin.alignment.confidence import Floats, Singles
from betaalign_plugin.alphabet import NUCLEOTIDE, PROTEIN, Alphabet
from betaalign_plugin.errors import InputError, Warn, quoted, record_label, some
from betaalign_plugin.formats import Limits, check_letters, infer_alphabet
from betaalign_plugin.formats.names import split_header
from betaalign_plugin.immutable import immutable
from betaalign_plugin.parallel import ONE_THREAD, Work
from betaalign_plugin.prepare.codons import Genes, GeneticCode
from betaalign_plugin.prepare.direction import Directions, find_directions, reverse_complement
from betaalign_plugin.prepare.gene_faults import report_faults
from betaalign_plugin.prepare.rotation import find_rotations

LIMITS = Limits(rows=1_000_000, length=10_000_000, letters=300_000_000)
_LISTED_CHANGES = 100


@immutable
class Family:
    records: Sequence[Record]  # as they are written
    alphabet: Alphabet
    reversed_rows: Sequence[int] = ()  # the records that were reverse-complemented
    genes: Genes | None = None

    @property
    def residues(self) -> tuple[Sequence[Record], Alphabet]:
        """What an engine aligns."""
        return (self.genes.proteins, PROTEIN) if self.genes else (self.records, self.alphabet)

    def alignment(
        self, layout: Layout, confidence: Floats | None = None, certainty: Sequence[Singles] | None = None
    ) -> Alignment:
        """From the columns of the residues."""
        if self.genes:
            return self.genes.spread(layout, confidence, certainty)
        return Alignment(self.records, layout, confidence, certainty)


@immutable
class Intake:
    alphabet: Alphabet | None = None  # by default, inferred
    genetic_code: GeneticCode | None = None  # for coding sequences
    adjust_direction: bool = False
    rotate: bool = False

    def __call__(self, records: Sequence[Record], warn: Warn, work: Work = ONE_THREAD) -> Family:
        _check_size(records)
        if alphabet := self.alphabet:
            check_letters(records, alphabet)
        else:
            alphabet = infer_alphabet(records)
        warn_of_oddities(records, warn)
        if alphabet is not NUCLEOTIDE:
            if self.genetic_code:
                raise InputError("the sequences are protein, but `codon` takes coding DNA or RNA")
            return Family(records, alphabet)
        found = find_directions([NUCLEOTIDE.encode(record.letters) for record in records], self.adjust_direction, work)
        advice = ""
        if self.adjust_direction:
            records = _turned(records, found, warn)
        elif found.against:
            advice = (
                f"reversed against the other records: {some(_labels(records, found.against))}; use `adjust_direction`"
            )
            warn(advice)
        if not self.genetic_code:
            records = _with_one_start(records, self.rotate, warn, work)
        try:
            genes = _genes(records, self.genetic_code, warn) if self.genetic_code else None
        except InputError as error:
            raise InputError(f"{error}; {advice}" if advice else str(error)) from None  # a failure shows no warnings
        return Family(records, alphabet, found.against if self.adjust_direction else (), genes)


def _turned(records: Sequence[Record], found: Directions, warn: Warn) -> list[Record]:
    if found.against:
        warn(f"reverse-complemented: {some(_labels(records, found.against), most=_LISTED_CHANGES)}")
    if found.unknown and len(records) > 1:
        warn(f"left as given, with no relative to tell the direction by: {some(_labels(records, found.unknown))}")
    turned = list(records)
    for row in found.against:
        turned[row] = Record(records[row].header, reverse_complement(records[row].letters))
    return turned


def _with_one_start(records: Sequence[Record], rotate: bool, warn: Warn, work: Work) -> Sequence[Record]:
    starts = find_rotations([NUCLEOTIDE.encode(record.letters) for record in records], work)
    labels = [f"{record_label(row, records[row].header)} at position {at + 1:,}" for row, at in starts.items()]
    if starts and not rotate:
        warn(f"circular genomes, it seems, that have the others' start inside: {some(labels)}; use `rotate`")
    if not (starts and rotate):
        return records
    warn(f"rotated to start as the others do: {some(labels, most=_LISTED_CHANGES)}")
    rotated = list(records)
    for row, start in starts.items():
        rotated[row] = Record(records[row].header, records[row].letters[start:] + records[row].letters[:start])
    return rotated


def _genes(records: Sequence[Record], code: GeneticCode, warn: Warn) -> Genes:
    genes = Genes.read(records, code)
    report_faults(genes, warn)
    return genes


def _check_size(records: Sequence[Record]) -> None:
    letters = 0
    for position, record in enumerate(records):
        letters += len(record.letters)
        LIMITS.check_record(position, record.header, len(record.letters), letters)
    if not letters:
        raise InputError("no record has any letters")


def warn_of_oddities(records: Sequence[Record], warn: Warn) -> None:
    counts = Counter(split_header(record.header)[0] for record in records)
    if repeated := [quoted(name) for name, count in counts.items() if count > 1]:
        warn(f"duplicate names, whose records are all kept: {some(repeated)}")
    if empty := _labels(records, [row for row, record in enumerate(records) if not record.letters]):
        warn(f"empty records, which become rows of gaps: {some(empty)}")


def _labels(records: Sequence[Record], rows: Sequence[int]) -> list[str]:
    return [record_label(row, records[row].header) for row in rows]
