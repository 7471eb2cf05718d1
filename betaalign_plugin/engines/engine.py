"""What an engine is asked, and what it answers."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import field
from pathlib import Path
from typing import Protocol

from betaalign_plugin.alignment import Alignment
from betaalign_plugin.engines.guide_tree import GuideTree
from betaalign_plugin.engines.relatedness import Relatedness
from betaalign_plugin.errors import Warn
from betaalign_plugin.immutable import immutable
from betaalign_plugin.parallel import Work
from betaalign_plugin.prepare.intake import Family

DEFAULT_DRAWS = 16


@immutable
class Request:
    """What differs from family to family."""

    tree: GuideTree | None = None  # with a leaf for each record
    keep_tree: bool = False
    ensemble: bool = False
    work: Work = field(default_factory=Work)
    scores: bool = False  # of every record, where otherwise only those in doubt get one


@immutable
class Result:
    family: Family
    alignment: Alignment
    models: Sequence[str] = ()  # the names or paths of those that were used
    ensemble: Iterable[Alignment] = ()  # drawn as it is read, and only once
    tree: GuideTree | None = None  # with a leaf for each record, if one was given or asked for
    route: str = ""  # what was done, in a few words
    relatedness: Relatedness | None = None


class Engine(Protocol):
    files: list[Path]  # that it reads, and so no output may replace
    may_fork: bool

    def align(self, family: Family, request: Request, warn: Warn) -> Result: ...

    def check_options(self, **options: object) -> None:
        """Refuse those of these options that are given, and that it cannot serve."""
        return

    def schedule(self, stems: Sequence[str], read: Callable[[str], Family], threads: int) -> Iterable[str]:
        """The stems of a folder, each once the engine is ready for its family."""
        return stems

    def closing_remark(self) -> str | None:
        """A line on the whole run."""
        return None
