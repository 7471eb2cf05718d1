"""The section on how fast a browser draws the page of `--report`."""

import shutil
from dataclasses import replace
from pathlib import Path
from statistics import median, quantiles

import numpy as np

from benchmarks.bench import Bench
from benchmarks.table import Table
from betaalign_plugin.alphabet import PROTEIN
from betaalign_plugin.errors import BetaAlignError
from betaalign_plugin.formats import text_output
from betaalign_plugin.report import Report, write_report
from betaalign_plugin.simulation import load_scenario, simulate

_FRAMES = 120
_SCROLL = """async (frames) => {
    const times = [];
    const [across, down] = [scroller.scrollWidth - scroller.clientWidth, scroller.scrollHeight - scroller.clientHeight];
    scroller.scrollTo(0, 0);
    for (let frame = 0; frame <= frames; frame++) {
        scroller.scrollBy(across / frames, down / frames);
        times.push(await new Promise(requestAnimationFrame));
    }
    return times.slice(1).map((time, frame) => time - times[frame]);
}"""


def page(bench: Bench) -> Table:
    yield "Task", "Chromium's CPU time"
    yield from _smoothness(*_large_page(bench.new_folder() / "page.html"))


def _large_page(html: Path) -> tuple[Path, str]:
    """A true alignment with random confidences: drawing it is the same work, and it need not be aligned first."""
    rng = np.random.default_rng(0)
    family = simulate(load_scenario(str(Path(__file__).parent / "scenarios" / "page.toml")), rng)
    certainty = [rng.random(len(own), np.float32) ** 0.1 for own in family.layout.columns]
    scored = replace(family, confidence=rng.random(family.width) / 2, certainty=certainty)
    report = Report.of("page", scored, PROTEIN, (), models=())
    with text_output(html) as stream:
        write_report(stream, report, "")
    return html, f"{len(family.records):,} x {family.layout.width:,}"


def _smoothness(html: Path, size: str) -> Table:
    """Scrolls from corner to corner, so that every frame is new. Without a GPU, Chromium draws on the CPU."""
    from playwright.sync_api import sync_playwright

    if not (chromium := shutil.which("chromium")):
        raise BetaAlignError("chromium is not on PATH; on Debian: apt-get install chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        tab, session = browser.new_page(viewport={"width": 1440, "height": 900}), browser.new_browser_cdp_session()

        def cpu_seconds() -> float:
            return sum(process["cpuTime"] for process in session.send("SystemInfo.getProcessInfo")["processInfo"])

        start = cpu_seconds()
        tab.goto(html.as_uri())
        tab.wait_for_selector("[data-drawn]")
        seconds = cpu_seconds() - start
        cell = f"{seconds:.2f} s, for {html.stat().st_size / 1e6:.1f} MB"
        yield f"Opening a page of {size}", cell
        for zoom, name in ((12, "default zoom"), (8, "smallest letters"), (1, "a pixel a cell")):
            tab.fill("#zoom", str(zoom))
            start = cpu_seconds()
            waits = tab.evaluate(_SCROLL, _FRAMES)
            cost = 1000 * (cpu_seconds() - start) / _FRAMES
            cell = f"{cost:.1f} ms; frames {median(waits):.0f} ms apart, 95% within {quantiles(waits, n=20)[-1]:.0f}"
            yield f"A frame, {name}", cell
