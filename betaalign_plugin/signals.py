"""End cleanly on a signal. Outside these blocks SIGTERM keeps its default, which ends even the kernel at once."""

import signal
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

ENDING = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


@contextmanager
def unwinding() -> Iterator[None]:
    """A signal that would kill the process first lets the block clean up, as Ctrl-C does."""

    def unwind(number: int) -> None:
        raise SystemExit(128 + number)

    with _postponed([number for number in ENDING if signal.getsignal(number) is signal.SIG_DFL], unwind):
        yield


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Signals wait for the end of a short block that must not be left half done."""
    with _postponed([number for number in ENDING if signal.getsignal(number) is not None], lambda _: None):
        yield


@contextmanager
def _postponed(numbers: Iterable[int], at_once: Callable[[int], None]) -> Iterator[None]:
    """The first of these signals calls `at_once`, and takes its usual course after the block."""
    caught: list[int] = []

    def catch(number: int, _frame: object) -> None:
        if not caught:
            caught.append(number)
            at_once(number)

    may_handle = threading.current_thread() is threading.main_thread()
    usual = {number: signal.signal(number, catch) for number in numbers if may_handle}
    try:
        yield
    finally:
        for number, handler in usual.items():
            signal.signal(number, handler)
        if caught:
            signal.raise_signal(caught[0])
