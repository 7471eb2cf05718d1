"""Sections on long sequences and on large families."""

from benchmarks.accuracy import cpu_time, sp_and_tc
from benchmarks.bench import OURS, Bench
from benchmarks.table import Table, megabytes


def large(bench: Bench) -> Table:
    sets = {"rose": "MAFFT", "genomes-30kb": None, "genomes-300kb": None, "outbreak-1000": None}
    return _measured(bench, sets | {"proteins-1000": "FAMSA", "proteins-10000": "FAMSA"})


def largest(bench: Bench) -> Table:
    """This takes half an hour or more."""
    return _measured(bench, {"proteins-100000": None, "proteins-1000000": None})


def _measured(bench: Bench, peers: dict[str, str | None]) -> Table:
    yield "Set", "SP / TC", "CPU s", "Peak MB", "Peer", "Its SP / TC", "Its CPU s"
    for name, peer in peers.items():
        ours, theirs = bench.summary(OURS, name), peer and bench.summary(peer, name)
        beside = (peer, sp_and_tc(theirs), cpu_time(theirs)) if theirs else ("",) * 3
        yield f"`{name}`", sp_and_tc(ours), cpu_time(ours), megabytes(bench.result(OURS, name).peak_bytes), *beside
