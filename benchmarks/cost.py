"""Sections on time and memory. They mean something only on a machine that is otherwise idle."""

from collections.abc import Iterator
from pathlib import Path
from statistics import median

import numpy as np

from benchmarks.bench import Bench
from benchmarks.comparisons import time_row
from benchmarks.peers import align_with_peer
from benchmarks.processes import peak_bytes, run
from benchmarks.sets import LONG, SHORT, save_fasta
from benchmarks.table import Row, ratio
from betaalign_plugin.alphabet import ALPHABETS
from betaalign_plugin.engines.parameters import DECODER_LENGTH, DECODER_ROWS
from betaalign_plugin.simulation import parse_scenario, simulate

_SINGLE_CALLS = 11
_THREAD_REPEATS = 3


def speed(bench: Bench) -> Iterator[Row]:
    for names, peer, factor in ((SHORT, "PRANK", 1 / 20), (LONG, "MAFFT", 1)):
        for name in names:
            yield time_row(bench, name, peer, factor)


def start_up(bench: Bench) -> Iterator[Row]:
    for name in SHORT:
        # In turns, so that a busy moment slows both.
        calls = [
            (run([bench.program, "align", source]), align_with_peer("MAFFT", source)[1])
            for source in bench.family_set(name).inputs[:_SINGLE_CALLS]
        ]
        ours, mafft = (median(call.wall_seconds for call in side) for side in zip(*calls, strict=True))
        failed = any(call.status for pair in calls for call in pair)
        yield Row(
            f"Wall time of one call, median of {len(calls)}",
            name,
            "at most 3x MAFFT",
            f"{ours:.3f} s{ratio(ours, mafft)}{', a call failed' if failed else ''}",
            f"MAFFT {mafft:.3f} s",
            ours <= 3 * mafft and not failed,
        )


def threads(bench: Bench) -> Iterator[Row]:
    for name in (*SHORT, *LONG):
        seconds: dict[int, list[float]] = {1: [], 2: []}
        outputs, failed = [], False
        for count in [*seconds] * _THREAD_REPEATS:
            folder = bench.new_folder()
            finished = bench.align_folder(bench.family_set(name), folder, count)
            seconds[count].append(finished.wall_seconds)
            outputs.append(_contents(folder))
            failed |= bool(finished.status)
        one, two = median(seconds[1]), median(seconds[2])
        verdict = "a run failed" if failed else "same bytes" if outputs[1:] == outputs[:-1] else "other bytes"
        yield Row(
            f"Speed-up on two threads, median of {_THREAD_REPEATS}",
            name,
            "at least 1.7x, same bytes",
            f"{one / two:.2f}x ({one:.2f} s to {two:.2f} s), {verdict}",
            "",
            one / two >= 1.7 and verdict == "same bytes",
        )


def memory(bench: Bench) -> Iterator[Row]:
    for alphabet in ALPHABETS:
        peak = peak_bytes([bench.program, "align", _largest_family(alphabet, bench.new_folder())])
        yield Row(
            "Peak memory",
            f"{DECODER_ROWS} x {DECODER_LENGTH:,} {alphabet}",
            "under 1 GB",
            f"{peak / 1e6:.0f} MB" if peak else "the run failed",
            "",
            peak is not None and peak < 1e9,
        )


def _largest_family(alphabet: str, folder: Path) -> Path:
    """The most that is decoded at once."""
    scenario = parse_scenario(
        f'format = 1\nalphabet = "{alphabet}"\nrows = {DECODER_ROWS}\ninsertion_rate = 0.03\ndeletion_rate = 0.03\n'
        f"root_length = {DECODER_LENGTH + 200}\nmin_length = {DECODER_LENGTH}"
    )
    records = simulate(scenario, np.random.default_rng(0)).records
    save_fasta(folder / "largest.fa", ((record.header, record.letters[:DECODER_LENGTH]) for record in records))
    return folder / "largest.fa"


def _contents(folder: Path) -> dict[str, bytes]:
    return {path.name: path.read_bytes() for path in folder.glob("*/*")}
