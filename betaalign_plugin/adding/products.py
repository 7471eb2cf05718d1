"""Add to a reference, and say what is of note about the new rows."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np

from betaalign_plugin.adding.chunks import Chunk, ChunkSize, alphabet_of, chunks_of
from betaalign_plugin.adding.genes import GeneAdder
from betaalign_plugin.adding.placement import Adder
from betaalign_plugin.adding.strands import Stranded
from betaalign_plugin.adding.stream import Placing, extended_by
from betaalign_plugin.aligner import Aligner
from betaalign_plugin.alignment.extended import Extended
from betaalign_plugin.alignment.reference import Reference
from betaalign_plugin.alphabet import NUCLEOTIDE, PROTEIN, Alphabet
from betaalign_plugin.engines.given import SAMPLE_RESIDUES, SAMPLE_ROWS
from betaalign_plugin.errors import Mentions, Warn, quoted, record_label
from betaalign_plugin.formats.letters import Row
from betaalign_plugin.formats.limits import ANY_NUMBER
from betaalign_plugin.formats.names import split_header
from betaalign_plugin.parallel import Work
from betaalign_plugin.prepare.codon_alignments import as_proteins
from betaalign_plugin.prepare.intake import Family
from betaalign_plugin.product import Product

_CHUNK = ChunkSize(rows=1000, letters=500_000, length=ANY_NUMBER.length)


class Request(NamedTuple):
    keep_length: bool
    draws: int
    work: Work


def alphabet_for(aligner: Aligner, reference: Reference) -> Alphabet:
    """Refuses a reference that does not suit the options."""
    alphabet = alphabet_of(reference, aligner.intake.alphabet)
    if code := aligner.intake.genetic_code:
        as_proteins(reference, alphabet, code)
    return alphabet


@contextmanager
def add(
    aligner: Aligner, reference: Reference, alphabet: Alphabet, rows: Iterable[Row], request: Request, warn: Warn
) -> Iterator[Product]:
    intake, standard, work = aligner.intake, aligner.standard_engine("add sequences"), request.work
    chunks, held, first = chunks_of(rows, _CHUNK, alphabet, guess=not intake.alphabet), list[Chunk](), list[str]()
    while len(first) < SAMPLE_ROWS and sum(map(len, first)) < SAMPLE_RESIDUES and (chunk := next(chunks, None)):
        held.append(chunk)
        first += chunk.sequences
    residues = Family((), PROTEIN if intake.genetic_code else alphabet)

    def adder(first: Sequence[str]) -> Placing:
        if intake.genetic_code:
            return GeneAdder(reference, intake.genetic_code, first, standard.segmenter(residues), work)
        return Adder(reference, alphabet, first, standard.segmenter(residues), work)

    engine = (
        Stranded(reference, first, adder, intake.adjust_direction, work) if alphabet is NUCLEOTIDE else adder(first)
    )
    with added_by(engine, chain(held, chunks), request, warn) as product:
        yield replace(product, models=standard.models_for(residues)[0], code=intake.genetic_code)


@contextmanager
def added_by(engine: Placing, chunks: Iterable[Chunk], request: Request, warn: Warn) -> Iterator[Product]:
    keep_length, draws, work = request
    with extended_by(engine, chunks, keep_length=keep_length, draws=draws, threads=work.threads, warn=warn) as extended:
        unrelated, against, shortened, lost, done = Mentions(), Mentions(), Mentions(), 0, 0
        turned, faulty = list[int](), Mentions()
        for block in extended.blocks:
            for mentions, rows in (
                (unrelated, np.setdiff1d(np.flatnonzero(~block.related), block.against, assume_unique=True).tolist()),
                (against, block.against),
            ):
                mentions.add(record_label(done + row, block.headers[row]) for row in rows)
            labelled = enumerate(zip(block.headers, block.faults, strict=False), done)
            faulty.add(f"{record_label(row, header)}: {faults}" for row, (header, faults) in labelled if faults)
            if keep_length:
                insertions = list(extended.insertions(block))
                lost += sum(len(each.letters) for each in insertions)
                rows = sorted({each.row for each in insertions})
                shortened.add(record_label(done + row, block.headers[row]) for row in rows)
            turned += [len(engine.reference.headers) + done + row for row in block.against if engine.turns]
            done += len(block.headers)
        if repeated := _repeated_names(extended):
            warn(f"duplicate names, whose records are all kept: {repeated}")
        if faulty:
            warn(f"genes with faults, whose broken codons are padded with gaps: {faulty}")
        if unrelated:
            warn(f"unrelated to the reference, or too short to tell: {unrelated}")
        if against and engine.turns:
            warn(f"reverse-complemented: {against}")
        elif against:
            warn(f"reversed against the reference: {against}; use `adjust_direction`")
        loss = f"`keep_length` left out {lost:,} inserted residues, which `insertions` lists, from {shortened}"
        yield Product(
            alignment=extended,
            alphabet=engine.alphabet,
            route=engine.route,
            ensemble=extended.samples(),
            reversed_rows=turned,
            scores=partial(_scores, extended),
            insertions=partial(_insertions, extended),
            losses=[loss] * bool(lost),
        )


def _repeated_names(extended: Extended) -> Mentions:
    """Found by their hashes, so that not all names are held."""
    hashes = np.sort(np.fromiter((hash(split_header(header)[0]) for header in extended.headers()), np.int64))
    repeated, waiting = Mentions(), set(hashes[1:][hashes[1:] == hashes[:-1]].tolist())
    for header in extended.headers() if waiting else ():
        if hash(name := split_header(header)[0]) in waiting:
            waiting.remove(hash(name))
            repeated.add([quoted(name)])
    return repeated


def _scores(extended: Extended) -> Iterator[Sequence[object]]:
    for number, block in enumerate(extended.blocks):
        if not number:
            yield "name", "length", "bits", "related", "inserted", *["faults"] * bool(block.faults)
        spans: list[list[str]] = [[] for _ in block.headers]
        for row, start, _, letters in extended.insertions(block):
            spans[row].append(f"{start + 1}-{start + len(letters)}")
        for row, length in enumerate(np.diff(block.residues_before(block.starts)).tolist()):
            related, faults = "yes" if block.related[row] else "no", block.faults[row : row + 1]
            yield block.headers[row], length, f"{block.bits[row]:.1f}", related, ",".join(spans[row]), *faults


def _insertions(extended: Extended) -> Iterator[Sequence[object]]:
    yield "name", "after", "residues"
    for block in extended.blocks:
        yield from ((block.headers[row], after, letters) for row, _, after, letters in extended.insertions(block))
