"""Which files of a folder are families, and what each is called."""

from pathlib import Path

from betaalign_plugin.errors import InputError

COMPRESSIONS = {".gz": "gz", ".bgz": "gz", ".bz2": "bz2", ".xz": "xz", ".zst": "zst"}
_SIDE_OUTPUTS = (".tsv", ".efa", ".nwk", ".html", ".old")  # `align` may have put these beside the alignments


def without_compression(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() in COMPRESSIONS else path


def stem(path: Path) -> str:
    """The name without its compression suffix and one extension: `a.v1` for `a.v1.fa.gz`."""
    return without_compression(path).stem


def sequence_files(folder: Path) -> list[Path]:
    """The files directly in a folder, by name, without the hidden ones."""
    try:
        visible = [path for path in folder.iterdir() if not path.name.startswith(".")]
        # A broken link is listed, so that it fails instead of going missing.
        files = sorted(path for path in visible if path.is_file() or not path.exists())
    except OSError as error:
        raise InputError(f"{folder}: cannot be read: {error.strerror}") from error
    if not files:
        raise InputError(f"{folder}: the folder holds no files (hidden files and subfolders are skipped)")
    return files


def files_by_stem(folder: Path) -> dict[str, list[Path]]:
    groups: dict[str, list[Path]] = {}
    for path in sequence_files(folder):
        groups.setdefault(stem(path), []).append(path)
    return groups


def only_alignment(paths: list[Path]) -> Path | None:
    """The alignment among the files of one stem."""
    alignments = [path for path in paths if path.suffix not in _SIDE_OUTPUTS]
    if len(alignments) > 1:
        raise InputError(f"{alignments[0]} and {alignments[1]} have the same stem, so which to use is ambiguous")
    return alignments[0] if alignments else None
