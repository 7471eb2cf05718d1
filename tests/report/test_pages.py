"""The pages, in Chromium."""

import io
import random
import re
import shutil
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from playwright.sync_api import expect, sync_playwright

from betaalign_plugin.alphabet import NUCLEOTIDE
from betaalign_plugin.report import cells, write_index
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
        yield playwright.chromium.launch(executable_path=chromium, ignore_default_args=["--hide-scrollbars"])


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


@pytest.fixture
def large(report_of, html_of):
    """The page of 200 rows and 1,000 columns, with a doubtful region in columns 701 to 703 and a short last row."""
    confidence = np.ones(1000)
    confidence[700:703] = 0.1
    rows = ["ACGT" * 250] * 150 + ["-" * 100 + "ACGT" * 225] * 49 + ["AC" + "-" * 998]
    sample = [*(f"{row[:700]}-{row[700:]}" for row in rows[:100]), *(f"{row}-" for row in rows[100:])]
    return html_of(report_of(rows, confidence, [sample]))


def settle(page):
    page.wait_for_selector("[data-drawn]")
    page.evaluate("async () => { for (const _ of [1, 2, 3]) await new Promise(requestAnimationFrame); }")


def status(page):
    settle(page)
    return page.inner_text("#status")


def in_view(page):
    """The first and last column, and the first and last row."""
    found = re.match(r"Columns (\d+) to (\d+) of .*\nRows (\d+) to (\d+)", status(page).replace(",", ""))
    return [int(number) for number in found.groups()]


def press(page, keys):
    for key in keys.split():
        page.keyboard.press(key)


def type_in(page, label, text):
    page.get_by_label(label, exact=True).click(click_count=3)
    page.keyboard.type(text)


def saved(page, button):
    with page.expect_download() as download:
        page.get_by_role("button", name=button).click()
    return download.value.suggested_filename, Path(download.value.path()).read_bytes()


def texts(svg, group):
    return [node.text or "" for node in ElementTree.fromstring(svg).find(f"*[@id='{group}']")]


def corner(row, column):
    return {"x": MARGIN + column * CELL_WIDTH + 1, "y": HEAD + row * CELL_HEIGHT + 1}


def colour_at(page, row, column):
    settle(page)
    read = """({x, y}) => [...document.getElementById("cells").getContext("2d").getImageData(x, y, 1, 1).data]"""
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
    assert status(page).splitlines() == [
        "Column 6 (dropped): pairs 0.00, confidence 0.00, occupancy 1.00, conservation 1.00",
        "Residue C5: confidence 0.00 · Row 3: s2",
    ]
    expect(page.locator("#summary")).to_contain_text("8 kept by masking")


def test_typing_goes_to_a_name_then_a_residue_then_a_column(visit, large):
    page = visit(large)
    type_in(page, "Find a name", "S15")
    assert page.input_value("#find") == "S15" and status(page).endswith("Row 16: s15")
    press(page, "Enter Enter Shift+Enter")
    assert status(page).endswith("Row 151: s150") and page.inner_text("#matches") == "2 of 11"
    press(page, "Tab 4 0 2")
    assert re.fullmatch(r"Column 502: .*\nResidue C402: .* Row 151: s150", status(page))
    assert page.input_value("#column") == "502"
    press(page, "0")
    assert status(page) == "There is no residue 4020 among the 900 of s150"
    press(page, "Tab 5 0")
    assert re.fullmatch(r"Column 50: .*\nGap at the start · Row 151: s150", status(page))
    page.get_by_role("button", name="200", exact=True).press("Enter")
    assert re.fullmatch(r"Column 1: .*\nResidue A1: .* Row 200: s199", status(page))


def test_the_keyboard_moves_a_cursor_and_chooses_a_range(visit, large):
    page = visit(large)
    type_in(page, "Column", "5")
    page.click("#cells", position=corner(1, 1))
    assert page.input_value("#column") == "2"
    press(page, "ArrowRight ArrowDown Shift+ArrowRight Shift+ArrowRight Shift+ArrowDown")
    assert re.fullmatch(r"Column 5: .*\nResidue A5: .* Row 4: s3", status(page))
    press(page, "End Control+End")
    assert re.fullmatch(r"Column 1,000: .* Row 200: s199", status(page), re.DOTALL)
    assert saved(page, "FASTA") == ("family.rows-3-4.columns-3-5.fasta", b">s2\nGTA\n>s3\nGTA\n")
    page.focus("#scroller")
    press(page, "Escape Tab")
    assert in_view(page)[1::2] == [1000, 200]
    expect(page.get_by_label("First column")).to_be_focused()
    expect(page.get_by_label("First column")).to_be_empty()


def test_zooming_keeps_the_place_and_the_status_follows_the_view(visit, large):
    page = visit(large)
    page.click("#overview")
    place = left, right, top, bottom = in_view(page)
    assert [(left + right) / 2, (top + bottom) / 2] == pytest.approx([500, 100], abs=3)
    page.focus("#zoom")
    press(page, "Home")
    assert in_view(page) == [1, 1000, 1, 200]
    press(page, "PageUp " * 5 + "ArrowRight")
    assert page.input_value("#zoom") == "12" and in_view(page) == place

    page.hover("#cells", position=corner(3, 3))
    before = int(status(page).split()[1].rstrip(":"))
    page.mouse.wheel(10 * CELL_WIDTH, 0)
    expect(page.locator("#status")).to_contain_text(f"Column {before + 10}:")


def test_at_400_pixels_all_fits_and_a_region_stands_beside_its_alternatives(visit, large):
    page = visit(large, viewport={"width": 400, "height": 700}, has_touch=True)
    page.get_by_role("button", name="Fit all").tap()
    assert in_view(page) == [1, 1000, 1, 200]
    assert page.evaluate(
        "[scroller.scrollWidth - scroller.clientWidth, scroller.scrollHeight - scroller.clientHeight]"
    ) == [0, 0]
    page.get_by_role("button", name="Columns 701 to 703").tap()
    left, right, *_ = in_view(page)
    assert 680 < left < 701 and 703 < right < 720
    assert [page.get_by_label(f"{end} column").input_value() for end in ("First", "Last")] == ["701", "703"]
    alternative = page.locator("#shown-region pre").last
    expect(alternative).to_contain_text("|698")
    for part in (page.locator("#scroller"), alternative):
        expect(part).to_be_in_viewport(ratio=0.99)
    assert page.evaluate("document.documentElement.scrollWidth") <= 400
    page.tap("#cells", position=corner(2, 5))
    assert status(page).startswith((f"Column {left + 5}:", f"Column {left + 6}:"))


def test_a_dragged_range_is_saved_as_it_is_shown_and_on_white(visit, report_of, html_of):
    page = visit(html_of(report_of(CHOSEN, DOUBT)), color_scheme="dark")
    page.locator("#cells").drag_to(page.locator("#cells"), source_position=corner(2, 6), target_position=corner(1, 3))
    name, svg = saved(page, "SVG")
    assert name == "family.rows-2-3.columns-4-7.svg"
    assert [texts(svg, group) for group in ("names", "numbers", "residues")] == [["s1", "s2"], ["4"], ["7", "6"]]
    assert "".join(texts(svg, "letters")) == "TACG" + "T-CG"

    root = ElementTree.fromstring(svg)
    places = [[int(node.get("x")) - 5, int(node.get("y")) - 11] for node in root.find("*[@id='letters']")]
    read = """async ([png, width, places]) => {
        const image = await createImageBitmap(new Blob([Uint8Array.from(png)]));
        const [context, scale] = [new OffscreenCanvas(image.width, image.height).getContext("2d"), image.width / width];
        context.drawImage(image, 0, 0);
        return places.map(([x, y]) => [...context.getImageData(x * scale, y * scale, 1, 1).data]);
    }"""
    pixels = page.evaluate(read, [list(saved(page, "PNG")[1]), int(root.get("width")), places])
    colours = letter_colours(NUCLEOTIDE) | {"-": "#ffffff"}
    assert ["#" + bytes(pixel[:3]).hex() for pixel in pixels] == [colours[letter] for letter in "TACGT-CG"]


def test_a_wide_figure_is_cut_in_blocks_and_too_large_a_one_is_refused(visit, large):
    page = visit(large)
    page.get_by_role("button", name="SVG").click()
    assert status(page) == "A figure holds 100,000 cells, and this range has 200,000."
    type_in(page, "Last column", "150")
    type_in(page, "First row", "199")
    _, svg = saved(page, "SVG")
    assert texts(svg, "names") == ["s198", "s199"] * 2
    assert "".join(texts(svg, "letters")) == "-" * 100 + "AC" + "-" * 98 + ("ACGT" * 13)[:50] + "-" * 50


def test_the_download_is_the_alignment_byte_for_byte(visit, report_of, html_of, monkeypatch):
    names = [MARKUP, "a\x1b\udce9\tb ", "".join(random.Random(0).choices("abcdé", k=300))]
    rows = ["acgtACGTN?", *CHOSEN[1:]]
    report = report_of(rows, names=names, name="../my family/é", kept=np.array(DOUBT) > 0)

    def fasta(rows):
        return "".join(f">{name}\n{row}\n" for name, row in zip(names, rows, strict=True)).encode(
            errors="surrogateescape"
        )

    page = visit(html_of(report))
    assert saved(page, "Download the alignment") == ("my_family_é.fasta", fasta(rows))
    assert saved(page, "Download the kept columns")[1] == fasta([row[:4] + row[6:] for row in rows])
    assert texts(saved(page, "SVG")[1], "names") == [MARKUP, r"a\x1b\xe9 b ", names[2]]
    monkeypatch.setattr(cells, "MAX_COLUMNS", 3)
    part = saved(visit(html_of(report)), "Download the viewer's part")
    assert part == ("my_family_é.part.fasta", fasta([row[:3] for row in rows]))


def test_names_stay_text(visit, report_of, html_of):
    names = [MARKUP, "a\x1b\udce9" + "W" * 150, ""]
    options = {"names": names, "name": MARKUP, "models": [MARKUP], "warnings": [MARKUP], "reversed_rows": [0, 1]}
    page = visit(
        html_of(report_of(CHOSEN, DOUBT, [SHIFTED], **options), MARKUP), viewport={"width": 400, "height": 900}
    )
    page.hover("#cells", position=corner(0, 5))
    for place in ("h1", "#status", "#suspects", ".warning", "code", "dd >> nth=1"):
        expect(page.locator(place)).to_contain_text(MARKUP)
    expect(page.locator("#suspects")).to_contain_text(r"a\x1b\xe9")
    assert page.title() == f"BetaAlign: {MARKUP}" and not page.locator("img").count()
    assert page.evaluate("document.documentElement.scrollWidth") <= 400


def test_the_summary_reads_without_scripts_and_in_the_source(visit, report_of, html_of):
    html = html_of(report_of(CHOSEN, DOUBT, [SHIFTED]))
    page = visit(html, java_script_enabled=False)
    for words in (
        "3 nucleotide sequences",
        "Columns 5 to 6",
        "|2 |5",
        "CGTC-GTA",
        "right: ████",
        "betaalign align family.fa",
    ):
        assert words in page.inner_text("body")
    # Galaxy's sanitiser drops tags but keeps their content, and newer servers show the source.
    assert not re.search(r"<style|<script[^>]*>[^<]", html)
    assert "Mean confidence  0.80" in html[:700] and "Columns 5 to 6" in html[:700]


def test_the_index_sorts_its_families_links_both_ways_and_lists_failures(visit, report_of, html_of, tmp_path):
    odd = "x:y #?%<i>é"
    families = {"a10": (CHOSEN * 400, 0.9), odd: (CHOSEN * 4, 0.2), "a9": (CHOSEN[:1], 0.1)}
    reports = {stem: report_of(*family, name=stem) for stem, family in families.items()}
    (tmp_path / f"{odd}.html").write_text(html_of(reports[odd], has_index=True))
    index = io.StringIO()
    write_index(index, {"bad": MARKUP, **{stem: report.summary for stem, report in reports.items()}}, "betaalign")
    (tmp_path / "index.html").write_text(index.getvalue())
    page = visit(index.getvalue(), viewport={"width": 400, "height": 700})
    expect(page.locator("#failed td")).to_have_text(["bad", MARKUP])
    expect(page.get_by_role("link")).to_have_text([odd, "a10", "a9"])
    assert page.evaluate("document.documentElement.scrollWidth") <= 400
    for column, order in (
        ("Pairs", ["a9", "a10", odd]),
        ("Family", ["a9", "a10", odd]),
        ("Sequences", ["a9", odd, "a10"]),
    ):
        page.locator("#aligned").get_by_role("button", name=column, exact=True).click()
        expect(page.get_by_role("link")).to_have_text(order)
    press(page, "Enter")
    expect(page.get_by_role("link")).to_have_text(["a10", odd, "a9"])
    page.get_by_role("link", name=odd).click()
    expect(page.locator("h1")).to_have_text(odd)
    page.get_by_role("link", name="All families").click()
    expect(page.locator("h1")).to_have_text("All families")
