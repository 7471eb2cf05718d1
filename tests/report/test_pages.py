"""The pages, in Chromium."""

import io
import re
import shutil

import numpy as np
import pytest
from playwright.sync_api import expect, sync_playwright

from betaalign_plugin.alphabet import NUCLEOTIDE
from betaalign_plugin.report import write_index
from betaalign_plugin.report.colours import letter_colours

CHOSEN = ["ACGTACGTAC", "ACGTACGTAC", "ACGT-CGTAC"]
SHIFTED = ["ACGTACGTAC", "ACGTACGTAC", "ACGTC-GTAC"]
DOUBT = [1, 1, 1, 1, 0, 0, 1, 1, 1, 1]
MARKUP = "--></script></title><img src=x onerror=document.title=1>\"'{{7*7}}&amp;é"
MARGIN, HEAD, CELL_WIDTH, CELL_HEIGHT = 96, 100, 12, 16


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def visit(browser, tmp_path):
    """Open a page from a file. It must raise no error, and fetch nothing."""
    pages, faults = [], []

    def open_page(html, **options):
        (tmp_path / "page.html").write_text(html)
        pages.append(page := browser.new_page(offline=True, **options))
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: faults.append(message.text) if message.type == "error" else None)
        page.on("request", lambda request: request.is_navigation_request() or faults.append(request.url))
        page.goto((tmp_path / "page.html").as_uri())
        return page

    yield open_page
    for page in pages:
        page.close()
    assert not faults


def corner(row, column):
    return {"x": MARGIN + column * CELL_WIDTH + 1, "y": HEAD + row * CELL_HEIGHT + 1}


def colour_at(page, row, column):
    page.wait_for_selector("[data-drawn]")
    read = """async ({x, y}) => {
        for (const _ of [1, 2, 3]) await new Promise(requestAnimationFrame);
        return [...document.getElementById("cells").getContext("2d").getImageData(x, y, 1, 1).data];
    }"""
    return "#" + bytes(page.evaluate(read, corner(row, column))[:3]).hex()


def test_cells_show_residues_or_confidence_in_light_and_dark(visit, report_of, html_of):
    page = visit(html_of(report_of(CHOSEN, DOUBT)), color_scheme="light")
    colours = letter_colours(NUCLEOTIDE)
    assert [colour_at(page, 2, column) for column in range(5)] == [*map(colours.get, "ACGT"), "#ffffff"]
    page.get_by_label("confidence", exact=True).check()
    assert [colour_at(page, 2, column) for column in (3, 4, 5)] == ["#d9e8f7", "#ffffff", "#e2601c"]
    page.emulate_media(color_scheme="dark")
    assert [colour_at(page, 2, column) for column in (3, 4, 5)] == ["#213650", "#14181d", "#c4500c"]


def test_pointing_at_a_cell_gives_its_figures_and_dropped_columns_are_faded(visit, report_of, html_of):
    page = visit(html_of(report_of(CHOSEN, DOUBT, [SHIFTED] * 16, kept=np.array(DOUBT) > 0)))
    assert colour_at(page, 0, 4) != colour_at(page, 0, 0)
    page.hover("#cells", position=corner(2, 5))
    expect(page.locator("#status")).to_have_text(
        "Column 6 (dropped): confidence 0.00, conservation 1.00, gaps 0.00 · Residue C5: confidence 0.01 · s2"
    )
    expect(page.locator("#summary")).to_contain_text("8 kept by masking")


def test_ways_to_move_around(visit, report_of, html_of):
    confidence = np.ones(1000)
    confidence[700] = 0.1
    page = visit(html_of(report_of(["ACGT" * 250] * 199 + ["AC" + "-" * 998], confidence)))

    def middle():
        page.hover("#scroller", position={"x": 660, "y": 300})
        page.hover("#scroller", position={"x": 664, "y": 302})
        return [int(number) for number in re.match(r"Column (\d+).* s(\d+)$", page.inner_text("#status")).groups()]

    page.get_by_role("button", name="Column 701").click()
    assert middle()[0] == pytest.approx(701, abs=2)
    page.get_by_label("Column").fill("200")
    page.get_by_label("Find a name").fill("S150")
    assert middle() == pytest.approx([200, 150], abs=2)
    page.click("#overview")
    assert middle() == pytest.approx([500, 100], abs=4)
    page.get_by_role("button", name="200", exact=True).click()
    assert middle()[1] > 180
    page.get_by_label("Zoom").fill("1")
    assert page.evaluate("scroller.scrollWidth - scroller.clientWidth") == 0


def test_names_stay_text(visit, report_of, html_of):
    names = [MARKUP, "a\x1b\udce9", ""]
    options = {"names": names, "name": MARKUP, "models": [MARKUP], "warnings": [MARKUP], "reversed_rows": [0, 1]}
    page = visit(html_of(report_of(CHOSEN, DOUBT, [SHIFTED], **options), MARKUP))
    page.hover("#cells", position=corner(0, 0))
    for place in ("h1", "#status", "#suspects", ".warning", "code", "dd >> nth=1"):
        expect(page.locator(place)).to_contain_text(MARKUP)
    expect(page.locator("#suspects")).to_contain_text(r"a\x1b\xe9")
    assert page.title() == f"BetaAlign: {MARKUP}" and not page.locator("img").count()


def test_the_summary_reads_without_scripts_and_in_the_source(visit, report_of, html_of):
    html = html_of(report_of(CHOSEN, DOUBT, [SHIFTED]))
    page = visit(html, java_script_enabled=False)
    for words in ("3 nucleotide sequences", "Columns 5 to 6", "CGTC-GTA", "████▁▁████", "betaalign align family.fa"):
        assert words in page.inner_text("body")
    # Galaxy's sanitiser drops tags but keeps their content, and newer servers show the source.
    assert not re.search(r"<style|<script[^>]*>[^<]", html)
    assert "Mean confidence  0.80" in html[:500] and "Columns 5 to 6" in html[:500]


def test_the_index_links_families_from_the_least_certain_and_lists_failures(visit, report_of, html_of, tmp_path):
    reports = {stem: report_of(CHOSEN, value, name=stem) for stem, value in (("a", 0.9), ("x:y #?%<i>é", 0.2))}
    for stem, report in reports.items():
        (tmp_path / f"{stem}.html").write_text(html_of(report))
    index = io.StringIO()
    write_index(index, {"bad": MARKUP, **{stem: report.summary for stem, report in reports.items()}}, "betaalign")
    page = visit(index.getvalue())
    expect(page.locator("#failed td")).to_have_text(["bad", MARKUP])
    expect(page.get_by_role("link")).to_have_text(["x:y #?%<i>é", "a"])
    page.get_by_role("link").first.click()
    expect(page.locator("h1")).to_have_text("x:y #?%<i>é")
