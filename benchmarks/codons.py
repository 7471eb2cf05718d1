"""The section on `--codon`."""

from collections.abc import Iterator

from benchmarks.bench import OURS, Bench
from benchmarks.frameshifts import frameshifts
from benchmarks.table import Row, noting_failures, ratio

_SETS = ("codon-short", "codon-genes", "codon-remote")
_PEER = "PRANK -codon"


def codons(bench: Bench) -> Iterator[Row]:
    for name in _SETS:
        ours, theirs = bench.result(f"{OURS} --codon", name), bench.result(_PEER, name)
        for what, factor, spell, own, peer in (
            ("Column error", 1, "{:.2%}".format, ours.error, theirs.error),
            ("CPU time for a folder", 0.05, "{:.2f} s".format, ours.cpu_seconds, theirs.cpu_seconds),
        ):
            yield Row(
                f"{what}, `--codon`",
                name,
                f"at most {factor:g}x {_PEER}",
                noting_failures(spell(own) + ratio(own, peer), ours),
                noting_failures(f"{_PEER} {spell(peer)}", theirs),
                own <= factor * peer and not ours.invalid,
            )


def broken_genes(bench: Bench) -> Iterator[Row]:
    for name in _SETS:
        yield from frameshifts(bench, name)
