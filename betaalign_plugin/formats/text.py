"""A file or standard input as text, in pieces of bounded size."""

import os
import re
from collections.abc import Generator, Iterable
from pathlib import Path

from betaalign_plugin.errors import InputError, LimitError
from betaalign_plugin.formats.limits import Limits, held_size

STANDARD_STREAM = Path("-")
CHUNK = 1 << 18
_PZSTD_START = b"\x50\x2a\x4d\x18"  # a frame to skip, which xopen does not know for zstd
_FINAL_NUL = re.compile(r"^\0\n?\Z", re.MULTILINE)  # as MMseqs2 ends an alignment


def input_name(path: Path) -> str:
    return "standard input" if path == STANDARD_STREAM else str(path)


def read_chunks(path: Path, limits: Limits) -> Generator[str]:
    """The text in chunks of whole lines, which end in "\\n". Bytes that are not UTF-8 survive as surrogates."""
    from xopen import xopen

    try:
        # Given a descriptor, xopen has no name to trust and goes by the content.
        descriptor = os.dup(0) if path == STANDARD_STREAM else os.open(path, os.O_RDONLY)
        size = -os.fstat(descriptor).st_size  # what is on the disk is no bomb
        with (
            os.fdopen(descriptor, "rb") as raw,
            xopen(
                raw,
                "rt",
                threads=0,
                encoding="utf-8-sig",
                errors="surrogateescape",
                format="zst" if raw.peek(4).startswith(_PZSTD_START) else None,
            ) as stream,
        ):
            while start := stream.read(CHUNK):
                chunk = _as_text(start + stream.readline(limits.line))
                size += len(chunk)
                if held_size(chunk) >= limits.line:
                    raise LimitError(f"a line takes more than {limits.line:,} bytes, which is the limit")
                if size > limits.text:
                    raise LimitError(
                        f"more than {limits.text:,} characters, which is the limit for a pipe or an archive; "
                        "give it as a plain file"
                    )
                yield chunk if chunk.endswith("\n") else chunk + "\n"
    except (InputError, MemoryError):
        raise
    except Exception as error:  # each decompressor has error classes of its own
        if isinstance(error, OSError) and error.strerror:
            raise InputError(f"cannot be read: {error.strerror}") from error
        raise InputError(f"the archive is truncated or damaged ({error})") from error


def _as_text(text: str) -> str:
    if "\0" not in text or "\0" not in (text := _FINAL_NUL.sub("", text)):
        return text
    if text.startswith(("\udcff\udcfe", "\udcfe\udcff")) or (text[:8].count("\0") == 4 and "\0\0" not in text[:8]):
        raise InputError("the file is UTF-16 text; save it as UTF-8")
    raise InputError("the file is binary, not sequence text")


def without_blank_lines(text: str) -> str:
    return re.sub(r"\n(?:[ \t]*+\n)++", "\n", "\n" + text)[1:]


def single_spaced(text: str) -> str:
    """Undo a blank line after every line, for a format in which blank lines mean something."""
    return text if "\n" in text.strip().replace("\n\n", "") else text.replace("\n\n", "\n")


def joined(chunks: Iterable[str], limits: Limits) -> str:
    """All the text at once, for a format that cannot be read record by record. No-break spaces become plain."""
    held, size = [], 0
    for chunk in chunks:
        held.append(chunk)
        size += len(chunk)
        if size > limits.held_text:
            raise LimitError(
                f"more than {limits.held_text:,} characters, which is the limit outside FASTA and FASTQ; "
                "convert it to FASTA"
            )
    return "".join(held).replace("\xa0", " ")
