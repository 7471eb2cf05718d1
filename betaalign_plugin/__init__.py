"""BetaAlign: a learned multiple sequence aligner."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from betaalign_plugin.api import align

__all__ = ["__version__", "align"]
__version__ = "0.1.0"


def __getattr__(name: str) -> object:
    # Imported on first use: the command line must bound NumPy's threads before NumPy loads.
    if name == "align":
        from betaalign_plugin.api import align

        return align
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
