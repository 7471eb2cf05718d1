"""`betaalign --version`."""

from typing import Annotated

import typer

from betaalign_plugin import __version__


def _print_version(asked: bool) -> None:
    if asked:
        print(f"betaalign {__version__}")
        raise typer.Exit


def common_options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version and exit.")
    ] = False,
) -> None:
    """A learned multiple sequence aligner with calibrated column confidence."""
