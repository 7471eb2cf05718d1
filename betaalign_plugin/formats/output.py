"""Outputs that appear whole or not at all, and the checks that come before any work."""

import io
import os
import stat
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, TextIO

from betaalign_plugin.errors import OutputError
from betaalign_plugin.formats.folders import COMPRESSIONS
from betaalign_plugin.formats.text import STANDARD_STREAM, input_name
from betaalign_plugin.signals import uninterrupted, unwinding


def is_standard_output(path: Path) -> bool:
    return str(path) in ("-", "/dev/stdout", "/dev/fd/1")


def is_file_output(path: Path) -> bool:
    """Not standard output, a pipe or a device."""
    with _reported(path):
        return not (is_standard_output(path) or _is_stream(path))


class Drafts:
    """Outputs under hidden names. Standard output (`-`), pipes and devices cannot wait, and are written directly."""

    def __init__(self) -> None:
        self.targets: dict[Path, Path] = {}  # the file that each draft is to replace

    @contextmanager
    def binary(self, path: Path) -> Iterator[BinaryIO]:
        with _reported(path):
            if is_standard_output(path):
                with os.fdopen(1, "wb", closefd=False) as stream:
                    yield stream
            elif _is_stream(path):
                with path.open("ab") as stream:
                    yield stream
            else:
                target = _target(path)
                self.targets[draft := _draft_beside(target)] = target
                with draft.open("xb") as stream:
                    if earlier := _status(target):
                        draft.chmod(stat.S_IMODE(earlier.st_mode))
                    yield stream

    @contextmanager
    def text(self, path: Path) -> Iterator[TextIO]:
        """Compressed if the name ends in .gz, .bz2, .xz or .zst."""
        with self.binary(path) as stream:
            if compression := COMPRESSIONS.get(path.suffix.lower()):
                from xopen import xopen

                stream = xopen(stream, "wb", threads=0, format=compression)
            with io.TextIOWrapper(stream, "utf-8", "surrogateescape", newline="\n") as text:
                yield text


@contextmanager
def drafted(outdated: Iterable[Path] = ()) -> Iterator[Drafts]:
    """Only if the block ends well do its drafts replace their files, and are the `outdated` ones set aside."""
    drafts = Drafts()
    with unwinding():
        try:
            yield drafts
            with uninterrupted():
                set_aside(outdated)
                for draft, target in list(drafts.targets.items()):
                    with _reported(target):
                        draft.replace(target)
                    del drafts.targets[draft]
        finally:
            with uninterrupted():
                for draft in drafts.targets:
                    with suppress(OSError):  # it may never have been made
                        draft.unlink()


@contextmanager
def binary_output(path: Path) -> Iterator[BinaryIO]:
    """A stream whose content replaces the file, or the file that it links to, only if the block ends well."""
    with drafted() as drafts, drafts.binary(path) as stream:
        yield stream


@contextmanager
def text_output(path: Path) -> Iterator[TextIO]:
    with drafted() as drafts, drafts.text(path) as stream:
        yield stream


def write_together(*writers: tuple[Path | None, Callable[[TextIO], None]], outdated: Iterable[Path] = ()) -> None:
    """No file is put in place until all are whole. A reader of standard output who leaves early costs none of them."""
    wanted, closed_pipe = [(path, write) for path, write in writers if path], None
    with drafted(outdated) as drafts:
        for path, write in sorted(wanted, key=lambda writer: is_standard_output(writer[0])):
            try:
                with drafts.text(path) as stream:
                    write(stream)
            except BrokenPipeError as error:
                if not is_standard_output(path):
                    raise
                closed_pipe = error
    if closed_pipe:
        raise closed_pipe


def set_aside(paths: Iterable[Path]) -> None:
    """Rename earlier outputs to *.old, so that they are kept but cannot pass for new ones."""
    with uninterrupted():
        for path in paths:
            with _reported(path):
                path.replace(f"{path}.old")


def append_text(path: Path, text: str) -> None:
    """In one write, so that several processes may share the file."""
    with _reported(path), path.open("ab") as stream:
        stream.write(text.encode())


def check_writable(path: Path) -> None:
    """Fail now if `binary_output` would fail to open the path."""
    if is_standard_output(path):
        return
    with _reported(path):
        if path.is_dir():
            raise OutputError(f"{path}: cannot be written: it is a folder")
        if path.exists() and not os.access(path, os.W_OK):
            raise OutputError(f"{path}: cannot be written: Permission denied")
        if not _is_stream(path):
            _try_draft(_target(path))


def make_folder(folder: Path) -> None:
    with _reported(folder):
        if folder.exists() and not folder.is_dir():
            raise OutputError(f"{folder}: cannot be written: it is a file, and a folder is needed")
        folder.mkdir(parents=True, exist_ok=True)
        _try_draft(folder / "any")


def check_distinct(inputs: Iterable[Path], outputs: Iterable[Path]) -> None:
    """Refuse an output that is an input or another output, under any name or link."""
    taken = {
        _identity(path, 0 if path == STANDARD_STREAM else None): f"the input {input_name(path)}" for path in inputs
    }
    for path in outputs:
        identity = _identity(path, 1 if is_standard_output(path) else None)
        if identity is not None and identity in taken:
            raise OutputError(f"{_output_name(path)}: cannot be written: it is also {taken[identity]}")
        taken[identity] = f"the output {path}"


def _identity(path: Path, descriptor: int | None) -> object:
    """What all names of one file share; None for a device such as /dev/null, which anything may share."""
    try:
        status = path.stat() if descriptor is None else os.fstat(descriptor)
    except OSError:
        # A path such as `folder/new/..` will exist once its folders are made.
        real = Path(os.path.realpath(path))
        return real if real == path else _identity(real, None)
    if stat.S_ISCHR(status.st_mode) or stat.S_ISSOCK(status.st_mode):
        return descriptor
    return status.st_dev, status.st_ino


def _status(path: Path) -> os.stat_result | None:
    try:
        return path.stat()
    except FileNotFoundError:
        return None


def _is_stream(path: Path) -> bool:
    # A name for an open descriptor counts even if a file is behind it: its owner would not see a replacement.
    status = _status(path)
    return status is not None and (
        not stat.S_ISREG(status.st_mode) or str(path).startswith(("/dev/stderr", "/dev/fd/", "/proc/self/fd/"))
    )


def _target(path: Path) -> Path:
    return path.resolve() if path.is_symlink() else path


def _draft_beside(target: Path) -> Path:
    return target.parent / f".betaalign-{os.urandom(8).hex()}.tmp"


def _try_draft(target: Path) -> None:
    with uninterrupted():
        draft = _draft_beside(target)
        draft.touch(exist_ok=False)
        draft.unlink()


def _output_name(path: Path) -> str:
    return "standard output" if is_standard_output(path) else str(path)


@contextmanager
def _reported(path: Path) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise OutputError(f"{_output_name(path)}: cannot be written: {error.strerror or error}") from error
