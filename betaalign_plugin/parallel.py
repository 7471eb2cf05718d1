"""All parallel work: threads within a family, and processes across families. Neither changes a result."""

import math
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from betaalign_plugin.errors import BetaAlignError
from betaalign_plugin.signals import ENDING, uninterrupted, unwinding

Item = TypeVar("Item")
Result = TypeVar("Result")
Progress = Callable[[str, int, int], object]  # a stage's name, its steps done, and its steps in all
_LARGEST_CHUNK = 8
_START_METHOD = "fork" if sys.platform == "linux" else "spawn"  # macOS's own libraries do not survive a fork
_CGROUPS, _OWN_CGROUPS = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")
_task: Callable[[str], Any]  # in a worker


def unreported(_stage: str, _done: int, _total: int) -> None:
    """The `Progress` that shows nothing."""


@dataclass(frozen=True)
class Work:
    threads: int = 1
    progress: Progress = unreported

    def map(self, task: Callable[[Item, "Work"], Result], items: Sequence[Item]) -> Iterator[Result]:
        """Results in order. Each task gets the threads that there are no items for."""
        workers = max(min(self.threads, len(items)), 1)
        share = Work(self.threads // workers)
        return threaded_map(lambda item: task(item, share), items, workers, len(items))

    def stage(self, name: str, task: Callable[[Item, "Work"], Result], items: Sequence[Item]) -> list[Result]:
        results = []
        for result in self.map(task, items):
            results.append(result)
            self.progress(name, len(results), len(items))
        return results


def available_cores() -> int:
    """The cores that this process may use, given its affinity, its Slurm task and its control groups."""
    limits = [len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1, *_quotas()]
    with suppress(KeyError, ValueError):
        limits.append(int(os.environ["SLURM_CPUS_PER_TASK"]))
    return min(limit for limit in limits if limit > 0)


def _quotas() -> Iterator[int]:
    """In cores, of this process's control group and each one above it. A container sees its own as the top one."""
    for line in os.fsdecode(_OWN_CGROUPS.read_bytes()).splitlines() if _OWN_CGROUPS.exists() else ():
        _, controllers, group = line.split(":", 2)
        if controllers and "cpu" not in controllers.split(","):
            continue
        files = ["cpu.cfs_quota_us", "cpu.cfs_period_us"] if controllers else ["cpu.max"]  # version 1, or 2
        own = Path(group.lstrip("/"))
        for folder in (own, *own.parents):
            with suppress(OSError, ValueError):  # no such file, or the quota is "max"
                quota, period = " ".join((_CGROUPS / controllers / folder / name).read_text() for name in files).split()
                yield math.ceil(int(quota) / int(period))


def threaded_map(task: Callable[[Item], Result], items: Iterable[Item], threads: int, ahead: int) -> Iterator[Result]:
    """Results in order. At most `ahead` items are taken beyond the one whose result is awaited."""
    if threads == 1:
        yield from map(task, items)
        return
    from concurrent.futures import Future, ThreadPoolExecutor

    pool, running = ThreadPoolExecutor(threads), deque[Future[Result]]()
    try:
        for item in items:
            running.append(pool.submit(task, item))
            if len(running) > ahead:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def process_map(task: Callable[[str], Result], items: Iterable[str], workers: int) -> Generator[Result]:
    """Results in order, for jobs that spend much of their time in Python.

    On Linux the workers share what the task has loaded. Elsewhere each gets it by pickle.
    """
    if workers <= 1:
        yield from map(task, items)
        return
    import multiprocessing
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

    items, others = list(items), set(multiprocessing.active_children())
    size = min(1 + len(items) // (32 * workers), _LARGEST_CHUNK)
    with unwinding():
        pool = ProcessPoolExecutor(workers, multiprocessing.get_context(_START_METHOD), _start, (task,))
        try:
            mask = signal.pthread_sigmask(signal.SIG_BLOCK, ENDING)  # workers inherit it, until they are ready
            try:
                # Not pool.map: it cancels what waits, and the pool's thread fails on that once a worker is ended.
                chunks = [pool.submit(_run, items[start : start + size]) for start in range(0, len(items), size)]
            finally:
                signal.pthread_sigmask(signal.SIG_SETMASK, mask)
            for chunk in chunks:
                yield from chunk.result()
            pool.shutdown()
        except BrokenProcessPool as error:
            raise BetaAlignError("a worker was killed, perhaps for its memory; try fewer --threads") from error
        finally:
            with uninterrupted():
                running = set(multiprocessing.active_children()) - others
                for worker in running:
                    worker.terminate()
                for worker in running:
                    worker.join()
                with suppress(RuntimeError):  # its thread may have had no room to start
                    pool.shutdown()


def _start(task: Callable[[str], Any]) -> None:
    global _task
    _task = task
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    for number in (signal.SIGINT, signal.SIGHUP):  # the parent ends its workers
        signal.signal(number, signal.SIG_IGN)
    with suppress(RuntimeError):  # with no room for a thread, the task will fail and say so
        threading.Thread(target=_end_with_parent, daemon=True).start()
    signal.pthread_sigmask(signal.SIG_UNBLOCK, ENDING)


def _end_with_parent() -> None:
    from multiprocessing import parent_process

    if parent := parent_process():
        parent.join()
        os.kill(os.getpid(), signal.SIGTERM)


def _run(items: list[str]) -> list[Any]:
    return list(map(_task, items))
