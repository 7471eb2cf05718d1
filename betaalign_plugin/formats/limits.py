"""How much input is taken. Readers check as they go, so a huge file is refused before it is held."""

from functools import cached_property

from betaalign_plugin.errors import LimitError, record_label
from betaalign_plugin.immutable import immutable

_MEBIBYTE = 1 << 20
_TEXT_PER_LETTER = 4  # room for gaps, spaces and position numbers
_TEXT_PER_ROW = 128  # room for a header
_FEWER = "align a subset, such as one sequence of each cluster"


@immutable
class Limits:
    rows: int
    length: int  # letters in one record
    letters: int  # letters in all records

    @cached_property
    def line(self) -> int:
        """Bytes in one line, and columns in one row."""
        return 32 * _MEBIBYTE + self.length

    @cached_property
    def headers(self) -> int:
        """Bytes that all headers may take."""
        return 32 * _MEBIBYTE + _TEXT_PER_ROW * self.rows

    @property
    def text(self) -> int:
        """Characters that come from a pipe, or that decompression adds to a file."""
        return self.headers + _TEXT_PER_LETTER * self.letters

    @property
    def held_text(self) -> int:
        """Characters that a parser may hold at once, which costs it many times their size."""
        return min(4 * _MEBIBYTE + _TEXT_PER_LETTER * self.letters, 64 * _MEBIBYTE)

    def check_rows(self, rows: int) -> None:
        if rows > self.rows:
            raise LimitError(f"more than {self.rows:,} sequences, which is the limit; {_FEWER}")

    def check_record(self, position: int, header: str, length: int, letters: int) -> None:
        """Check the record at a position, given its length and the letters of all records so far."""
        if position >= self.rows:
            excess, advice = f"{self.rows:,} sequences", _FEWER
        elif length > self.length:
            excess, advice = f"{self.length:,} letters", "cut the sequences into regions, and align each"
        elif letters > self.letters:
            excess, advice = f"{self.letters:,} letters in all records", f"{_FEWER}, or a region at a time"
        else:
            return
        raise LimitError(f"{record_label(position, header)}: more than {excess}, which is the limit; {advice}")

    def check_headers(self, size: int) -> None:
        if size > self.headers:
            raise LimitError(f"more than {self.headers:,} bytes of headers, which is the limit; shorten them")

    def check_width(self, position: int, header: str, width: int) -> None:
        if width > self.line:
            excess = f"more than {self.line:,} columns"
            raise LimitError(f"{record_label(position, header)}: {excess}, which is the limit; remove the gaps")

    def check_spacing(self, spacing: int, cells: int) -> None:
        """Check the white space, numbers and comments so far, given the letters and gaps among them."""
        if spacing > self.headers + _TEXT_PER_LETTER * cells:
            raise LimitError(
                f"more than {self.headers:,} characters of blank lines and comments, which is the limit; remove them"
            )


def held_size(text: str) -> int:
    """The bytes in which Python may hold a text."""
    return len(text) * (1 if text.isascii() else 4)


# For files that are only read, not aligned: far past any real one, but short of endless.
GENEROUS = Limits(rows=10**7, length=10**8, letters=10**9)
ANY_NUMBER = Limits(rows=10**15, length=10_000_000, letters=10**18)  # for rows that are not held together
