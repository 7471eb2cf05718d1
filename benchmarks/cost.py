"""Sections on wall time. They mean something only on a machine that is otherwise idle."""

import csv
import filecmp
from statistics import median

from benchmarks.bench import Bench
from benchmarks.peers import align_with_peer
from benchmarks.processes import checked
from benchmarks.sets import SHORT
from benchmarks.table import Table, seconds

_SINGLE_CALLS = 11
_ONE_FOR_EACH_ROUTE = "genomes-300kb", "proteins-10000", "rose", "curated-dna", "balifam10000", "outbreak-1000"


def start_up(bench: Bench) -> Table:
    yield "Set", "BetaAlign", "MAFFT"
    for name in SHORT:
        # In turns, so that a busy moment slows both.
        calls = [
            (checked([bench.program, "align", source]), align_with_peer("MAFFT", source)[1])
            for source in bench.family_set(name).inputs[:_SINGLE_CALLS]
        ]
        yield f"`{name}`", *(seconds(median(call.wall_seconds for call in side)) for side in zip(*calls, strict=True))


def threads(bench: Bench) -> Table:
    """On the largest family of each set."""
    yield "Set", "Route", "One thread", "Two threads", "Speed-up", "Same bytes"
    for name in _ONE_FOR_EACH_ROUTE:
        source, folder = max(bench.family_set(name).inputs, key=lambda path: path.stat().st_size), bench.new_folder()
        outputs, summary = [folder / "one.aln", folder / "two.aln"], folder / "summary.tsv"
        one, two = (
            bench.call("align", source, "-o", output, "--summary", summary, threads=count).wall_seconds
            for count, output in enumerate(outputs, 1)
        )
        (row,) = csv.DictReader(summary.read_text().splitlines(), delimiter="\t")
        same = "yes" if filecmp.cmp(*outputs, shallow=False) else "no"
        yield f"`{name}`", f"`{row['route']}`", seconds(one), seconds(two), f"{one / two:.2f}", same
