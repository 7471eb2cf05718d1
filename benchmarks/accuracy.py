"""Sections on the accuracy of `align`, and on the time that the same runs took."""

from collections.abc import Callable, Mapping

import numpy as np

from benchmarks.bench import IN_PARTS, OURS, Aligned, Bench, Summary
from benchmarks.peers import PEERS
from benchmarks.sets import CODONS, GENOME, LONG, SHORT, SPECIAL, WIDE
from benchmarks.table import Table, megabytes, noting_failures, seconds
from betaalign_plugin.alignment import as_bytes
from betaalign_plugin.alignment.reference import is_upper
from betaalign_plugin.formats.names import split_header

_LINSI = "MAFFT L-INS-i"
# Each set's peers. The first is a fast one, and is timed beside BetaAlign even if its scores are stored.
Peers = Mapping[str, tuple[str, ...]]
SIMULATED: Peers = {
    **dict.fromkeys((*SHORT, *SPECIAL), ("MUSCLE3", "PRANK", "MAFFT", "MUSCLE5")),
    **dict.fromkeys(LONG, ("MAFFT", "PRANK", "MUSCLE3", "MUSCLE5")),
    **dict.fromkeys(WIDE, ("MAFFT", "PRANK")),
    GENOME: ("MAFFT",),
}
REAL: Peers = {
    "balibase": ("FAMSA", "MAFFT", _LINSI, "MUSCLE5", "Clustal Omega"),
    "balibase-large": ("FAMSA", "MAFFT", _LINSI),
    "balibase-fragments": ("FAMSA", _LINSI),
    "homfam": ("FAMSA",),
    "balifam100": ("FAMSA", "MAFFT", "MUSCLE5", "Clustal Omega"),
    "balifam1000": ("FAMSA", "MAFFT", "Clustal Omega"),
    "balifam10000": ("FAMSA",),
    "rfam": ("MAFFT", _LINSI, "MUSCLE5", "Clustal Omega"),
    "curated-dna": ("MAFFT",),
}
_RIVALS = {"balibase": "MUSCLE5", "homfam": "FAMSA", "rfam": "MUSCLE5"}


def simulated(bench: Bench) -> Table:
    return _beside_peers(bench, SIMULATED, _error)


def real(bench: Bench) -> Table:
    return _beside_peers(bench, REAL, sp_and_tc)


def leads(bench: Bench) -> Table:
    """With 95% intervals, from resampling the families."""
    yield "Set", "Over", "SP", "TC"
    for name, peer in _RIVALS.items():
        ours, theirs = ({each.name: each.scores for each in bench.result(who, name).valid} for who in (OURS, peer))
        gains = np.array(
            [(own.sp - theirs[key].sp, own.tc - theirs[key].tc) for key, own in ours.items() if key in theirs]
        )
        resampled = gains[np.random.default_rng(0).integers(len(gains), size=(10_000, len(gains)))].mean(axis=1)
        figures = zip(gains.mean(axis=0), *np.percentile(resampled, [2.5, 97.5], axis=0), strict=True)
        yield f"`{name}`", peer, *(f"{mean:+.3f} ({low:+.3f} to {high:+.3f})" for mean, low, high in figures)


def speed(bench: Bench) -> Table:
    yield "Set", "BetaAlign", "Its peak MB", "A fast peer", "The most accurate peer"
    for sets, metric in ((SIMULATED, "cs"), (REAL, "sp")):
        for name, peers in sets.items():
            ours, theirs = bench.result(OURS, name), _summaries(bench, name, peers)
            best = max(peers, key=lambda peer: getattr(theirs[peer].scores, metric))
            fast, accurate = (f"{peer} {cpu_time(theirs[peer])}" for peer in (peers[0], best))
            yield f"`{name}`", seconds(ours.cpu_seconds), megabytes(ours.peak_bytes), fast, accurate


def untidy(bench: Bench) -> Table:
    yield "Aligner", "SP / TC", "Lost sequences", "CPU s"
    for aligner in (OURS, "MAFFT"):
        families, summary = bench.result(aligner, "untidy").valid, bench.summary(aligner, "untidy", timed=True)
        lost = f"{sum(map(lost_rows, families))} of {sum(len(family.reference.records) for family in families):,}"
        yield aligner, sp_and_tc(summary), lost, cpu_time(summary)


def language_model(bench: Bench) -> Table:
    yield "Set", "`protein-esm`", "CPU s", "`protein`", "CPU s"
    for name in ("balibase", "homfam"):
        both = [bench.summary(aligner, name) for aligner in (f"{OURS} --model protein-esm", OURS)]
        yield f"`{name}`", *(spell(summary) for summary in both for spell in (sp_and_tc, cpu_time))


def codons(bench: Bench) -> Table:
    yield "Set", "Column error", "PRANK's", "CPU s", "PRANK's"
    for name in CODONS:
        both = [bench.summary(aligner, name) for aligner in (f"{OURS} --codon", "PRANK -codon")]
        yield f"`{name}`", *map(_error, both), *map(cpu_time, both)


def parts(bench: Bench) -> Table:
    yield "Set", "SP / TC of `align`", "After `split` and `join`", "Lost sequences of each"
    for name in (GENOME, *WIDE, "untidy", "rose", "curated-dna", "balibase-large", "balibase-fragments", "homfam"):
        both = [bench.result(aligner, name) for aligner in (OURS, IN_PARTS)]
        lost = " and ".join(str(sum(map(lost_rows, result.valid))) for result in both)
        yield f"`{name}`", *(result.sp_and_tc for result in both), lost


def lost_rows(family: Aligned) -> int:
    """The rows that have under half of their true pairs of upper-case residues."""
    found = {
        split_header(record.header)[0]: columns
        for record, columns in zip(family.test.records, family.test.layout.columns, strict=True)
    }
    true, test = [], []
    for record, columns in zip(family.reference.records, family.reference.layout.columns, strict=True):
        core = is_upper(as_bytes(record.letters))
        true.append(columns[core])
        test.append(found[split_header(record.header)[0]][core])
    rows, columns = np.repeat(np.arange(len(true)), list(map(len, true))), np.concatenate(true)
    _, cells, together = np.unique(
        columns.astype(np.int64) << 32 | np.concatenate(test), return_inverse=True, return_counts=True
    )
    got, wanted = np.bincount(rows, together[cells] - 1), np.bincount(rows, np.bincount(columns)[columns] - 1)
    return int((2 * got < wanted).sum())


def sp_and_tc(summary: Summary) -> str:
    return noting_failures(f"{summary.scores.sp:.3f} / {summary.scores.tc:.3f}", summary.invalid)


def cpu_time(summary: Summary) -> str:
    return seconds(summary.cpu_seconds) + "†" * summary.is_stored


def _error(summary: Summary) -> str:
    return noting_failures(f"{1 - summary.scores.cs:.1%}", summary.invalid)


def _summaries(bench: Bench, name: str, peers: tuple[str, ...]) -> dict[str, Summary]:
    return {aligner: bench.summary(aligner, name, timed=aligner == peers[0]) for aligner in (OURS, *peers)}


def _beside_peers(bench: Bench, sets: Peers, spell: Callable[[Summary], str]) -> Table:
    aligners = [OURS, *(peer for peer in PEERS if any(peer in peers for peers in sets.values()))]
    yield "Set", "Families", *aligners
    for name, peers in sets.items():
        found = _summaries(bench, name, peers)
        cells = (spell(found[aligner]) if aligner in found else "" for aligner in aligners)
        yield f"`{name}`", len(bench.family_set(name).inputs), *cells
