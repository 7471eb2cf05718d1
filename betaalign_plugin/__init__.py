"""BetaAlign: a learned multiple sequence aligner."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from betaalign_plugin.api import add, align, merge, refine

__all__ = ["__version__", "add", "align", "merge", "refine"]
__version__ = "0.3.0"


def __getattr__(name: str) -> object:
    # Imported on first use: the command line must bound NumPy's threads before NumPy loads.
    if name in __all__:
        return getattr(import_module("betaalign_plugin.api"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
