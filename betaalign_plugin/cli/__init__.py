"""The `betaalign` program. Errors become a message and an exit status here, and nowhere else."""

import atexit
import gc
import os
import shlex
import sys
import warnings
from collections.abc import Callable, Sequence
from importlib import import_module
from typing import TYPE_CHECKING

from betaalign_plugin.cli.console import say
from betaalign_plugin.errors import BetaAlignError, UsageError, memory_reported, with_flags

if TYPE_CHECKING:
    import typer

# Each is a function or a group of that name, in the module of that name.
COMMANDS = (
    *("align", "add", "merge", "refine", "guide", "split", "join"),
    *("score", "view", "simulate", "train", "download", "fairseq"),
)
_GARBAGE_OBJECTS = 100_000  # between collections; with Python's 700, they take a twentieth of a short run
_CLOSED_PIPE = 141  # what a shell reports for a program that SIGPIPE ended


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the program, and return its exit status."""
    arguments = sys.argv[1:] if arguments is None else arguments
    command = shlex.join(["betaalign", *arguments])
    return _status_of(lambda: _program(arguments)(arguments, prog_name="betaalign", obj=command))


def _status_of(run: Callable[[], object]) -> int:
    # All parallel work is ours, under --threads. Libraries read these when they are first imported.
    for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"):
        os.environ[variable] = "1"
    # Biopython remarks on annotation that is never used here; what bears on the letters is checked by our readers.
    warnings.filterwarnings("ignore", module=r"Bio\.")
    gc.set_threshold(_GARBAGE_OBJECTS)
    atexit.register(_spare_last_collection)
    try:
        with memory_reported():
            run()
    except SystemExit as stop:
        return _CLOSED_PIPE if isinstance(stop.__context__, BrokenPipeError) else int(stop.code or 0)
    except BrokenPipeError:
        return _CLOSED_PIPE
    except KeyboardInterrupt:
        return 130
    except (BetaAlignError, OSError) as error:
        say(f"betaalign: error: {with_flags(str(error))}")
        return 2 if isinstance(error, UsageError) else 1
    return 0


def _spare_last_collection() -> None:
    if "torch" not in sys.modules:  # its compiler would report its objects as leaked
        gc.freeze()


def align_main() -> int:
    return main(["align", *sys.argv[1:]])


def guide_main() -> int:
    return main(["guide", *sys.argv[1:]])


def simulate_main() -> int:
    return main(["simulate", *sys.argv[1:]])


def train_main() -> int:
    return main(["train", *sys.argv[1:]])


def mafft_main() -> int:
    return _status_of(lambda: import_module(f"{__name__}.stand_ins.mafft").run(sys.argv[1:]))


def muscle_main() -> int:
    return _status_of(lambda: import_module(f"{__name__}.stand_ins.muscle").run(sys.argv[1:]))


def _program(arguments: Sequence[str]) -> "typer.Typer":
    import typer  # the stand-ins start without it

    from betaalign_plugin.cli.version import common_options

    program = typer.Typer(
        add_completion=False,
        no_args_is_help=True,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    program.callback()(common_options)
    # Only the command that is called is imported, so that none pays for another's libraries.
    called = [name for name in COMMANDS if name in arguments[:1]]
    for name in called if called or "--version" in arguments[:1] else COMMANDS:
        command = getattr(import_module(f"{__name__}.{name}"), name)
        if isinstance(command, typer.Typer):
            program.add_typer(command, name=name)
        else:
            program.command(name)(command)
    return program
