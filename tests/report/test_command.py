"""`--report`, from the command line."""

import shutil
from pathlib import Path

import pytest

DATA = Path(__file__).parents[2] / "test-data"


@pytest.mark.parametrize("copies", [1, 4])  # decoded at once, and clade by clade
def test_a_report_changes_no_other_output(betaalign, write, copies):
    text = (DATA / "example.fasta").read_text()
    source = write("family.fa", "".join(text.replace("\n>", f"{'W' * copy}\n>") for copy in range(copies)))
    outputs = []
    for options in ([], ["--report", "page.html"]):
        done = betaalign("align", source, "--samples", 6, "--confidence", "c.tsv", "--ensemble", "e.efa", *options)
        outputs.append((done.status, done.out, Path("c.tsv").read_text(), Path("e.efa").read_text()))
    assert outputs[0] == outputs[1] and outputs[0][1] == betaalign("align", source, "--samples", 6).out
    page = Path("page.html").read_text()
    assert "<dd>protein</dd>" in page
    assert "index.html" not in page
    assert "betaalign align family.fa --samples 6 --confidence c.tsv --ensemble e.efa --report page.html" in page


def test_a_folder_gets_a_page_a_family_and_an_index_with_its_failures(betaalign, write):
    shutil.copytree(DATA / "families", "in")
    write("in/empty.fa", "")
    assert betaalign("align", "in", "-o", "out", "--report", "pages", "--threads", 2).status == 1
    stems = sorted(path.stem for path in (DATA / "families").iterdir())
    assert sorted(path.stem for path in Path("pages").iterdir()) == sorted([*stems, "index"])
    index = Path("pages/index.html").read_text()
    assert all(f'href="./{stem}.html"' in index for stem in stems) and "the file is empty" in index
    assert all('href="./index.html"' in Path(f"pages/{stem}.html").read_text() for stem in stems)
