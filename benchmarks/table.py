"""Markdown tables."""

from collections.abc import Iterator, Sequence

# The titles, and then the rows. Each is printed as soon as it is measured.
Table = Iterator[Sequence[object]]


def markdown(table: Table) -> Iterator[str]:
    for number, cells in enumerate(table):
        yield f"| {' | '.join(map(str, cells))} |"
        if not number:
            yield "| --- " * len(cells) + "|"


def noting_failures(cell: str, invalid: int) -> str:
    """Failures change a mean or a time, so they are shown beside it."""
    return f"{cell} ({invalid} invalid)" if invalid else cell


def seconds(value: float) -> str:
    return f"{value:,.{2 if value < 1 else 1 if value < 100 else 0}f}"


def megabytes(value: float) -> str:
    return f"{value / 1e6:,.0f}"
