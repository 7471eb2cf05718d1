"""Versions, dependencies and defaults that are written in more than one place."""

import json
import re
import tomllib
from pathlib import Path

from Bio.Data.CodonTable import unambiguous_dna_by_id

from betaalign_plugin import __version__
from betaalign_plugin.engines.embeddings.esm_files import FILES

ROOT = Path(__file__).parents[2]
RECIPE = ROOT / "containers/conda/recipe.yaml"


def test_images_and_packages_carry_the_version() -> None:
    modules = sorted(ROOT.glob("modules/betaalign/*/main.nf"))
    for path in [*modules, ROOT / ".github/workflows/containers.yml", ROOT / "docs/containers.md"]:
        assert set(re.findall(r"localhost/betaalign(?:-train|-fairseq)?:([\d.]+)", path.read_text())) == {
            __version__
        }, path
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
