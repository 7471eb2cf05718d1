"""BetaAlign's messages, with the options that they name put as the other program has them."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from betaalign_plugin.cli import console
from betaalign_plugin.errors import BetaAlignError, with_flags


@contextmanager
def reworded(wording: Mapping[str, str], quiet: bool) -> Iterator[list[str]]:
    """Gives a list for warnings, which are told if the block ends well."""

    def reword(message: str) -> str:
        message = with_flags(message)
        for ours, theirs in wording.items():
            message = message.replace(ours, theirs)
        return message

    notes: list[str] = []
    try:
        yield notes
    except BetaAlignError as error:
        raise BetaAlignError(reword(str(error))) from error
    for note in () if quiet else dict.fromkeys(notes):
        console.warn(reword(note))
