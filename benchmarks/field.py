"""Sections on files as users have them: fragments, runs of N, full-length proteins and large real families."""

from collections.abc import Iterator

import numpy as np

from benchmarks.bench import OURS, Aligned, Bench
from benchmarks.comparisons import score_row
from benchmarks.table import Row, ratio
from betaalign_plugin.formats.names import split_header

_PEERS = {
    "untidy": "MAFFT",
    "balibase-fragments": "MAFFT L-INS-i",
    "homfam": "FAMSA",
    "curated-dna": "MAFFT",
    "rose": "MAFFT",
}


def field(bench: Bench) -> Iterator[Row]:
    for name, peer in _PEERS.items():
        yield from _beside(bench, name, peer)
    ours, theirs = (sum(map(lost_rows, bench.result(aligner, "untidy").valid)) for aligner in (OURS, "MAFFT"))
    yield Row("Lost sequences", "untidy", "at most MAFFT", str(ours), f"MAFFT {theirs}", ours <= theirs)


def full_length(bench: Bench) -> Iterator[Row]:
    """MAFFT L-INS-i takes a quarter of an hour here."""
    return _beside(bench, "balibase-large", "MAFFT L-INS-i")


def lost_rows(family: Aligned) -> int:
    """The rows that have under half of their true pairs of upper-case residues."""
    found = {
        split_header(record.header)[0]: columns
        for record, columns in zip(family.test.records, family.test.layout.columns, strict=True)
    }
    true, test = [], []
    for record, columns in zip(family.reference.records, family.reference.layout.columns, strict=True):
        core = np.frombuffer(record.letters.encode(), np.uint8) < ord("a")
        true.append(columns[core])
        test.append(found[split_header(record.header)[0]][core])
    rows, columns = np.repeat(np.arange(len(true)), list(map(len, true))), np.concatenate(true)
    _, cells, together = np.unique([columns, np.concatenate(test)], axis=1, return_inverse=True, return_counts=True)
    return int(
        (
            2 * np.bincount(rows, together[cells.ravel()] - 1) < np.bincount(rows, np.bincount(columns)[columns] - 1)
        ).sum()
    )


def _beside(bench: Bench, name: str, peer: str) -> Iterator[Row]:
    ours, theirs = bench.result(OURS, name), bench.result(peer, name)
    yield from (score_row(metric, name, ours, peer, theirs) for metric in ("sp", "tc"))
    mine, yours = ours.cpu_seconds, theirs.cpu_seconds
    cells = f"{mine:.1f} s{ratio(mine, yours)}", f"{peer} {yours:.1f} s"
    yield Row("CPU time for a folder", name, f"at most {peer}", *cells, mine <= yours)
