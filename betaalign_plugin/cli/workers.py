"""Many small jobs on all cores. They are processes, because a third of a short family's time is spent in Python."""

import os
import signal
import threading
from collections.abc import Callable, Generator, Iterable
from typing import Any, TypeVar

from betaalign_plugin.errors import BetaAlignError

Result = TypeVar("Result")
_LARGEST_CHUNK = 8
_task: Callable[[str], Any]  # in a worker


def forked_map(task: Callable[[str], Result], items: Iterable[str], workers: int) -> Generator[Result]:
    """Results in order. Workers are forks, so they share whatever the task has loaded."""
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
