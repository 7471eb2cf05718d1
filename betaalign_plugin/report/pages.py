"""Fill the templates. Every value is escaped, and the pages are ASCII, so no server can mistake their encoding."""

import os
from base64 import b64encode
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, TextIO
from urllib.parse import quote

from betaalign_plugin import __version__
from betaalign_plugin.errors import printable
from betaalign_plugin.report.cells import LISTED_SUSPECTS, Extent, Names, packed
from betaalign_plugin.report.colours import OTHER, letter_colours
from betaalign_plugin.report.findings import Report, Summary
from betaalign_plugin.report.regions import SURE

if TYPE_CHECKING:
    from jinja2 import Environment

INDEX_NAME = "index.html"
_ASSETS = Path(__file__).parent / "assets"


def write_report(stream: TextIO, report: Report, command: str, has_index: bool = False) -> None:
    """With `has_index`, the page links to the index beside it."""
    extent = Extent.of(report)
    names = Names.of(report, extent)
    _write(
        stream,
        "family.html",
        command=command,
        report=report,
        summary=report.summary,
        suspects=report.suspects[:LISTED_SUSPECTS],
        extent=extent,
        cells=packed(report, extent, names),
        names=names,
        index=INDEX_NAME if has_index else None,
        colours=letter_colours(report.census.alphabet),
        other_colour=OTHER.colour,
    )


def write_index(stream: TextIO, families: Mapping[str, Summary | str], command: str) -> None:
    """Links to STEM.html for each stem with a summary. A text in its place says why that family failed."""
    aligned = {stem: summary for stem, summary in families.items() if isinstance(summary, Summary)}
    _write(
        stream,
        INDEX_NAME,
        command=command,
        aligned=sorted(aligned.items(), key=lambda family: (family[1].pairs is None, family[1].pairs, family[0])),
        failed=sorted((stem, cause) for stem, cause in families.items() if isinstance(cause, str)),
        link=lambda stem: f"./{quote(os.fsencode(stem))}.html",
    )


def _write(stream: TextIO, template: str, **values: object) -> None:
    page = _templates().get_template(template).render(values)
    stream.write(page.encode("ascii", "xmlcharrefreplace").decode())


@cache
def _templates() -> "Environment":
    from jinja2 import Environment, FileSystemLoader, StrictUndefined

    templates = Environment(
        loader=FileSystemLoader(_ASSETS),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    templates.filters |= {"text": printable, "number": "{:,}".format, "percent": "{:.0%}".format, "share": _share}
    templates.globals |= {"version": __version__, "sure": SURE, "asset": _asset}
    return templates


def _share(value: float | None) -> str:
    return "none" if value is None else f"{value:.2f}"


@cache
def _asset(*names: str) -> str:
    """For a data address. A sanitiser drops that with its tag, but would leave an element's content as text."""
    return b64encode(b"".join((_ASSETS / name).read_bytes() for name in names)).decode()
