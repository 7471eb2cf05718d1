"""What a child process costs."""

import resource
import shlex
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from betaalign_plugin.errors import BetaAlignError

Command = Sequence[str | Path]

# A child's peak starts at its parent's size, so a small process stands between.
_PEAK_PROBE = (
    "import resource, subprocess, sys; done = subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL);"
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss); sys.exit(done.returncode)"
)
_MAXRSS_BYTES = 1 if sys.platform == "darwin" else 1024


@dataclass(frozen=True)
class Finished:
    status: int
    out: str
    err: str
    cpu_seconds: float  # user and system, its own children included
    wall_seconds: float
    peak_bytes: int = 0  # resident, if it was measured


def run(command: Command, folder: Path | None = None) -> Finished:
    cpu, wall = _children_seconds(), time.perf_counter()
    done = subprocess.run(command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False)
    return Finished(done.returncode, done.stdout, done.stderr, _children_seconds() - cpu, time.perf_counter() - wall)


def run_with_peak(command: Command) -> Finished:
    """The command's standard output is dropped, and its times include about 10 ms of the probe's."""
    probe = run([sys.executable, "-S", "-c", _PEAK_PROBE, *command])
    return replace(probe, out="", peak_bytes=int(probe.out or 0) * _MAXRSS_BYTES)


def checked(command: Command, runner: Callable[[Command], Finished] = run) -> Finished:
    if (finished := runner(command)).status:
        raise BetaAlignError(f"{shlex.join(map(str, command))} failed: {finished.err.strip()}")
    return finished


def _children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
