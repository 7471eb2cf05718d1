"""Versions, dependencies and defaults that are written in more than one place."""

import json
import re
import tomllib
from pathlib import Path

import pytest
import yaml
from Bio.Data.CodonTable import unambiguous_dna_by_id

from betaalign_plugin import __version__
from betaalign_plugin.engines.embeddings.esm_files import FILES

ROOT = Path(__file__).parents[2]
MODULES = sorted(ROOT.glob("modules/betaalign/*"))
RECIPE = ROOT / "containers/conda/recipe.yaml"


def test_images_and_packages_carry_the_version() -> None:
    modules = [module / "main.nf" for module in MODULES]
    for path in [*modules, ROOT / ".github/workflows/containers.yml", ROOT / "docs/containers.md"]:
        assert set(re.findall(r"betaalign\.invalid/[\w{}-]+:([\d.]+)", path.read_text())) == {__version__}, path
    for snapshot in ROOT.glob("modules/betaalign/*/tests/*.snap"):
        assert {test["content"][-1][0][2] for test in json.loads(snapshot.read_text()).values()} == {__version__}
    assert re.search(rf"version += '{__version__}'", (ROOT / "nextflow.config").read_text())
    assert f"version: {__version__}\n" in RECIPE.read_text()


def test_the_conda_recipe_has_every_dependency() -> None:
    for dependency in tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]:
        assert dependency.split(";")[0] + "\n" in RECIPE.read_text().replace(" ", "")


def test_the_schema_has_the_defaults_of_the_config() -> None:
    block = (ROOT / "nextflow.config").read_text().split("params {")[1].split("}")[0]
    defaults = {name: json.loads(value.replace("'", '"')) for name, value in re.findall(r"(\w+) += (.*)", block)}
    groups = json.loads((ROOT / "nextflow_schema.json").read_text())["$defs"].values()
    assert defaults == {name: rule.get("default") for group in groups for name, rule in group["properties"].items()}


def test_the_pipeline_knows_the_genetic_codes_and_the_files_of_esm2() -> None:
    rules = json.loads((ROOT / "nextflow_schema.json").read_text())["$defs"]["aligning"]["properties"]
    assert rules["genetic_code"]["enum"] == sorted(unambiguous_dna_by_id)
    assert str(list(FILES)) in (ROOT / "subworkflows/functions/staging.nf").read_text()


@pytest.mark.parametrize("module", MODULES, ids=lambda module: module.name)
def test_a_module_is_described_as_nf_core_asks(module: Path) -> None:
    meta, source = yaml.safe_load((module / "meta.yml").read_text()), (module / "main.nf").read_text()
    assert (meta["name"], meta["authors"]) == (f"betaalign_{module.name}", ["The BetaAlign developers"])
    assert list(meta["output"]) == re.findall(r"emit: (\w+)", source)
    ((tool, about),) = meta["tools"][0].items()
    assert about.keys() & {"homepage", "doi"}
    assert f"topic: versions, emit: versions_{tool}\n" in source
    assert meta["topics"] == {"versions": meta["output"][f"versions_{tool}"]}


@pytest.mark.parametrize("module", MODULES, ids=lambda module: module.name)
def test_an_environment_is_pinned_and_seeks_no_betaalign_by_name(module: Path) -> None:
    environment = yaml.safe_load((module / "environment.yml").read_text())
    assert environment["channels"] == ["conda-forge"]
    for dependency in environment["dependencies"]:
        if isinstance(dependency, dict):
            assert dependency == {"pip": ['../../.. ; python_version == "3.11"']}
            assert "python=3.11" in environment["dependencies"]
        else:
            assert re.fullmatch(r"(?!betaalign)[\w-]+=[\d.]+", dependency)
