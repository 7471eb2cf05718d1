"""Sections on wall time. They mean something only on a machine that is otherwise idle."""

from statistics import median

from benchmarks.bench import Bench
from benchmarks.peers import align_with_peer
from benchmarks.processes import checked
from benchmarks.sets import GENOME, SHORT, WIDE
from benchmarks.table import Table, seconds

_SINGLE_CALLS, _THREAD_REPEATS = 11, 3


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
    yield "Set", "One thread", "Two threads", "Same bytes"
    for name in (*SHORT, *WIDE, GENOME):
        walls: dict[int, list[float]] = {1: [], 2: []}
        outputs = []
        for count in [*walls] * _THREAD_REPEATS:
            folder = bench.new_folder()
            finished = bench.call("align", bench.family_set(name).folder / "in", "-o", folder, threads=count)
            walls[count].append(finished.wall_seconds)
            outputs.append({path.name: path.read_bytes() for path in folder.glob("*.aln")})
        same = outputs[0] and outputs[1:] == outputs[:-1]
        yield f"`{name}`", *(seconds(median(each)) for each in walls.values()), "yes" if same else "no"
