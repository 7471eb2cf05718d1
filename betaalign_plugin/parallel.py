"""All parallel work: threads within a family, and processes across families. Neither changes a result."""

import math
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

from betaalign_plugin.errors import BetaAlignError
from betaalign_plugin.immutable import immutable
from betaalign_plugin.signals import ENDING, uninterrupted, unwinding

Item = TypeVar("Item")
Result = TypeVar("Result")
Progress = Callable[[str, int, int], object]  # a stage's name, its steps done, and its steps in all
_LARGEST_CHUNK = 8
_TASKS_PER_FORK = 8  # or more, to pay for it
_START_METHOD = "fork" if sys.platform == "linux" else "spawn"  # macOS's own libraries do not survive a fork
_CGROUPS, _OWN_CGROUPS = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")


def unreported(_stage: str, _done: int, _total: int) -> None:
    """The `Progress` that shows nothing."""


@immutable
class Work:
    threads: int = 1
    progress: Progress = unreported
    may_fork: bool = False  # only in a process of our own, as another program's threads may hold locks

    def map(self, task: Callable[[Item, "Work"], Result], items: Sequence[Item]) -> Generator[Result]:
        """Results in order. Each task gets the threads that there are no items for."""
        workers = max(min(self.threads, len(items)), 1)
        share = Work(self.threads // workers)
        return threaded_map(lambda item: task(item, share), items, workers, len(items))

    def map_in_processes(self, task: Callable[[Item, "Work"], Result], items: Sequence[Item]) -> Generator[Result]:
        """Like `map`, for tasks that change nothing, and spend so much time in Python that threads would queue."""
        if not (self.may_fork and _START_METHOD == "fork" and len(items) >= _TASKS_PER_FORK * self.threads):
            return self.map(task, items)
        return process_map(lambda item: task(item, ONE_THREAD), items, self.threads)

    def stage(self, name: str, task: Callable[[Item, "Work"], Result], items: Sequence[Item]) -> list[Result]:
        results = []
        for result in self.map(task, items):
            results.append(result)
            self.progress(name, len(results), len(items))
        return results


ONE_THREAD = Work()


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


def threaded_map(task: Callable[[Item], Result], items: Iterable[Item], threads: int, ahead: int) -> Generator[Result]:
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


def process_map(task: Callable[[Item], Result], items: Iterable[Item], workers: int) -> Generator[Result]:
    """Results in order, for jobs that spend much of their time in Python.

    On Linux the workers share what the task has loaded. Elsewhere each gets it by pickle.
    """
    if workers <= 1:
        yield from map(task, items)
        return
    from multiprocessing.connection import wait

    items = list(items)
    size = min(1 + len(items) // (32 * workers), _LARGEST_CHUNK)
    starts = range(0, len(items), size)
    waiting, running, done = deque(starts), dict[Any, int](), dict[int, list[Result] | Exception]()
    with _workers(task, workers) as idle:
        for start in starts:
            try:
                while start not in done:
                    while idle and waiting:
                        running[pipe := idle.pop()] = first = waiting.popleft()
                        pipe.send(items[first : first + size])
                    answered: list[Any] = wait(list(running))
                    done |= {running.pop(pipe): pipe.recv() for pipe in answered}
                    idle += answered
            except (EOFError, OSError) as error:
                raise BetaAlignError("a worker was killed, perhaps for its memory; try fewer `threads`") from error
            if isinstance(results := done.pop(start), Exception):
                raise results
            yield from results


@contextmanager
def _workers(task: Callable[[Any], object], count: int) -> Iterator[list[Any]]:
    """A pipe to each. Python's pools will not do: their threads can fail or hang as workers end, or memory does."""
    import multiprocessing

    context: Any = multiprocessing.get_context(_START_METHOD)
    workers, pipes = [], []
    with unwinding():
        try:
            for _ in range(count):
                ours, theirs = context.Pipe()
                pipes.append(ours)
                worker = context.Process(target=_serve, args=(task, theirs))
                with theirs, uninterrupted():
                    mask = signal.pthread_sigmask(signal.SIG_BLOCK, ENDING)  # inherited, until the worker is ready
                    try:
                        worker.start()
                    finally:
                        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
                    workers.append(worker)
            yield list(pipes)
        finally:
            with uninterrupted():
                for worker in workers:
                    worker.terminate()
                for worker in workers:
                    worker.join()
                for pipe in pipes:
                    pipe.close()


def _serve(task: Callable[[Any], object], pipe: Any) -> None:
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    for number in (signal.SIGINT, signal.SIGHUP):  # the parent ends its workers
        signal.signal(number, signal.SIG_IGN)
    with suppress(RuntimeError):  # with no room for a thread, the task will fail and say so
        threading.Thread(target=_end_with_parent, daemon=True).start()
    signal.pthread_sigmask(signal.SIG_UNBLOCK, ENDING)
    with suppress(EOFError, ConnectionError):  # the parent is gone
        while True:
            items = pipe.recv()
            try:
                pipe.send(list(map(task, items)))
            except (BetaAlignError, MemoryError) as error:
                pipe.send(error)


def _end_with_parent() -> None:
    from multiprocessing import parent_process

    if parent := parent_process():
        parent.join()
        os.kill(os.getpid(), signal.SIGTERM)
