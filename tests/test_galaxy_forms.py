"""The Galaxy forms repeat facts of the package. These tests keep them true; .ci/galaxy runs the tools."""

from pathlib import Path
from xml.etree import ElementTree

from Bio.Data.CodonTable import unambiguous_dna_by_id

from betaalign_plugin import __version__
from betaalign_plugin.formats import Format
from betaalign_plugin.options import MAX_SAMPLES, MAX_SEED, MAX_SEGMENT_SIZE, MIN_SEGMENT_SIZE
from betaalign_plugin.simulation import parse_scenario, shipped_scenarios

ROOT = Path(__file__).parents[1]


def element(file: str, path: str) -> ElementTree.Element:
    found = ElementTree.parse(ROOT / file).find(f".//{path}")
    assert found is not None
    return found


def choices(file: str, argument: str) -> set[str]:
    return {option.attrib["value"] for option in element(file, f"param[@argument='{argument}'][@type='select']")}


def test_the_tools_carry_the_version_of_the_package():
    assert element("galaxy/macros.xml", "token[@name='@TOOL_VERSION@']").text == __version__


def test_every_format_genetic_code_and_shipped_scenario_is_offered():
    assert choices("galaxy/macros.xml", "--format") == set(Format)
    assert choices("galaxy/macros.xml", "--genetic-code") == set(map(str, unambiguous_dna_by_id))
    assert choices("galaxy/macros.xml", "--scenario") == set(shipped_scenarios())


def test_the_limits_are_those_of_the_aligner():
    for macro in ("samples", "draws"):
        assert element("galaxy/macros.xml", f"xml[@name='{macro}']/param").get("max") == str(MAX_SAMPLES)
    assert element("galaxy/macros.xml", "param[@argument='--seed']").get("max") == str(MAX_SEED)
    segments = element("galaxy_tool.xml", "param[@argument='--segment-size']")
    assert (segments.get("min"), segments.get("max")) == (str(MIN_SEGMENT_SIZE), str(MAX_SEGMENT_SIZE))


def test_the_scenario_in_the_help_is_valid():
    example = element("galaxy/macros.xml", "token[@name='@SCENARIO_HELP@']").text.split("```")[1].removeprefix("toml")
    assert parse_scenario(example).alphabet.name == "protein"


def test_nothing_is_required_that_galaxy_would_fetch():
    tools = [ROOT / "galaxy_tool.xml", *ROOT.glob("galaxy/*.xml")]
    stated = [
        (each.get("type"), each.text)
        for tool in tools
        for each in ElementTree.parse(tool).iterfind(".//requirements/*")
    ]
    assert stated == [("binary", "betaalign")]
