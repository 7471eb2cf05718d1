"""Messages and progress on standard error."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING

from betaalign_plugin.errors import printable, with_flags

if TYPE_CHECKING:
    from betaalign_plugin.parallel import Progress

_PATIENCE = 1.0  # seconds before a bar appears


def say(line: str) -> None:
    sys.stderr.write(f"{printable(line)}\n")


def warn(message: str) -> None:
    say(f"betaalign: warning: {with_flags(message)}")


def hide_downloads(quiet: bool) -> None:
    """Hugging Face's client draws its own bars, and reads this when it is imported."""
    if quiet or not sys.stderr.isatty():
        os.environ["HF_HUB_DISABLE_PROGRESS_BARS"] = "1"


@contextmanager
def progress_bars(shown: bool) -> Iterator["Progress"]:
    """A bar for the current stage of one job, which is wiped when the job ends."""
    start, bar = time.monotonic(), None

    def show(stage: str, done: int, total: int) -> None:
        nonlocal bar
        if not shown or time.monotonic() - start < _PATIENCE:
            return
        from tqdm import tqdm

        if bar is None or (bar.desc, bar.total) != (stage, total):
            bars.close()
            bar = bars.enter_context(tqdm(desc=stage, total=total, initial=done, leave=False))
        bar.update(done - bar.n)

    with ExitStack() as bars:
        yield show
