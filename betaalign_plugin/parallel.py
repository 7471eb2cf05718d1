"""All parallel work: threads within a family, and processes across families. Neither changes a result."""

import math
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from betaalign_plugin.errors import BetaAlignError

Item = TypeVar("Item")
Result = TypeVar("Result")
Progress = Callable[[str, int, int], object]  # a stage's name, its steps done, and its steps in all
_LARGEST_CHUNK = 8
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
    """The cores that this process may use, given its affinity and its container's quota."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    with suppress(OSError, ValueError):  # no such file, or the quota is "max"
        quota, period = map(int, Path("/sys/fs/cgroup/cpu.max").read_text().split())
        cores = min(cores, math.ceil(quota / period))
    return cores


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


def forked_map(task: Callable[[str], Result], items: Iterable[str], workers: int) -> Generator[Result]:
    """Results in order, for jobs that spend much of their time in Python. Forks share what the task has loaded."""
    if workers == 1:
        yield from map(task, items)
        return
    import multiprocessing
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

    items, others = list(items), set(multiprocessing.active_children())
    with ProcessPoolExecutor(workers, multiprocessing.get_context("fork"), _start, (task,)) as pool:
        try:
            yield from pool.map(_run, items, chunksize=min(1 + len(items) // (32 * workers), _LARGEST_CHUNK))
        except BrokenProcessPool as error:
            raise BetaAlignError("a worker was killed, perhaps for its memory; try fewer --threads") from error
        except BaseException:
            for worker in set(multiprocessing.active_children()) - others:
                worker.terminate()
            raise


def _start(task: Callable[[str], Any]) -> None:
    global _task
    _task = task
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent ends its workers
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    from multiprocessing import parent_process

    if parent := parent_process():
        parent.join()
        os._exit(1)


def _run(item: str) -> Any:
    return _task(item)
