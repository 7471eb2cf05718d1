"""Reading a small text file whole, such as a scenario or a dictionary."""

from pathlib import Path

from betaalign_plugin.errors import InputError

_LARGEST = 10_000_000


def read_text(path: Path) -> str:
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(_LARGEST + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: not UTF-8 text") from error
    if len(text) > _LARGEST:
        raise InputError(f"{path}: longer than {_LARGEST:,} characters")
    return text
