"""Sequence files in and alignment files out."""

from betaalign_plugin.formats.folders import files_by_stem, sequence_files, stem
from betaalign_plugin.formats.inference import check_letters, infer_alphabet
from betaalign_plugin.formats.limits import Limits
from betaalign_plugin.formats.output import binary_output, check_distinct, check_writable, text_output
from betaalign_plugin.formats.reading import read_alignment, read_records
from betaalign_plugin.formats.writing import Format, write_alignment, write_ensemble, write_fasta

__all__ = [
    "Format",
    "Limits",
    "binary_output",
    "check_distinct",
    "check_letters",
    "check_writable",
    "files_by_stem",
    "infer_alphabet",
    "read_alignment",
    "read_records",
    "sequence_files",
    "stem",
    "text_output",
    "write_alignment",
    "write_ensemble",
    "write_fasta",
]
