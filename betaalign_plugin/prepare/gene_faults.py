"""Name the faults of a family's genes, and refuse a family that is not genes of its code at all."""

from collections.abc import Sequence

import numpy as np

from betaalign_plugin.alphabet import NUCLEOTIDE
from betaalign_plugin.errors import InputError, Warn, record_label, some
from betaalign_plugin.prepare.codons import Genes, GeneticCode, Kind, codons_of, genetic_code_numbers

_WARNINGS = {
    Kind.FRAMESHIFT: "frameshifts, whose broken codons are padded with gaps",
    Kind.INNER_STOP: "inner stops, which are aligned as unknown codons",
    Kind.PARTIAL_CODON: "partial first or last codons, which are padded with gaps",
    Kind.INCOMPLETE_STOP: "incomplete final stops, which are padded with gaps",
}
_OF_WRONG_CODE = (Kind.INNER_STOP, Kind.FRAMESHIFT)
_LISTED_RECORDS = 100
_FEWEST_FAULTS, _CODONS_PER_FAULT = 3, 100  # a record with so many, so close together, is no gene
_TRIED_RECORDS = 200  # under other codes


def report_faults(genes: Genes, warn: Warn) -> None:
    """Raises InputError if most records are riddled with stops, and no gene among them shows that they once coded."""
    stops, sizes = _positions(genes, Kind.INNER_STOP), np.array([len(own) for own in genes.codons])
    counts = np.array([sum(kind in _OF_WRONG_CODE for _, kind in own) for own in genes.faults])
    most = np.count_nonzero(sizes) / 2
    other_codes = _codes_without_stops(genes) if np.count_nonzero(counts) > most else []
    advice = f"; most have an open frame in `genetic_code` {some(list(map(str, other_codes)))}" if other_codes else ""
    # Frameshifts count too, since a reading of noncoding bases invents them to avoid some stops.
    riddled = (counts >= np.maximum(_FEWEST_FAULTS, sizes / _CODONS_PER_FAULT)) & list(map(bool, stops))
    has_gene = ((counts == 0) & (sizes >= max(_CODONS_PER_FAULT, np.median(sizes) / 2))).any()
    if riddled.sum() > most and (other_codes or not has_gene):
        raise InputError(
            f"not coding sequences of genetic code {genes.code.number}, which finds inner stops in most: "
            f"{some(_labelled(genes, stops), '; ', most=2)}"
            f"{advice or '; give only the coding part of each gene, on its coding strand, or add an intact gene'}"
        )
    for kind, finding in _WARNINGS.items():
        if labels := _labelled(genes, _positions(genes, kind)):
            warn(f"{finding}: {some(labels, '; ', _LISTED_RECORDS)}{advice if kind in _OF_WRONG_CODE else ''}")


def _positions(genes: Genes, kind: Kind) -> list[list[int]]:
    return [[fault.position for fault in faults if fault.kind is kind] for faults in genes.faults]


def _labelled(genes: Genes, positions: Sequence[list[int]]) -> list[str]:
    return [
        f"{record_label(row, record.header)} at {some(list(map(str, own)))}"
        for row, (record, own) in enumerate(zip(genes.records, positions, strict=True))
        if own
    ]


def _codes_without_stops(genes: Genes) -> list[int]:
    """Those that rid most records of their stops, in the frame that they have in their middle."""
    middles = {
        record.letters: (len(own) // 2 - int(own[len(own) // 2])) % 3
        for record, own in zip(genes.records, genes.phases, strict=True)
        if len(own)
    }
    sample = [letters[frame:-3] for letters, frame in sorted(middles.items())[:: 1 + len(middles) // _TRIED_RECORDS]]
    tried = [codons_of(NUCLEOTIDE.encode(letters[: len(letters) // 3 * 3])) for letters in sample]
    stopped = [codons for codons in tried if genes.code.stops(codons).any()]
    return [
        code.number
        for code in map(GeneticCode.numbered, genetic_code_numbers())
        if "*" in code.meanings  # one whose stops all have a meaning too would fit anything
        and 2 * sum(not code.stops(codons).any() for codons in stopped) > len(tried)
    ]
