"""Fixtures that run the real Nextflow on a copy of the pipeline."""

import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
STRICT = {"NXF_VER": "25.04.0", "NXF_SYNTAX_PARSER": "v2"}


@pytest.fixture(scope="session")
def clone(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """A clone as the README sets it up, whose .venv is the environment under test."""
    clone = tmp_path_factory.mktemp("pipeline") / "a clone"
    folders = ["bin", "conf", "modules", "scripts", "subworkflows", "test-data", "tests/nextflow/pipelines"]
    for folder in (*folders, "betaalign_plugin/report/assets"):
        shutil.copytree(ROOT / folder, clone / folder, symlinks=True)
    for name in ("main.nf", "fairseq.nf", "nextflow.config", "nextflow_schema.json"):
        shutil.copy(ROOT / name, clone)
    (clone / ".venv").symlink_to(sys.prefix)
    return clone


@pytest.fixture(scope="session")
def nextflow() -> Callable[..., subprocess.CompletedProcess[str]]:
    """Run Nextflow in a folder. Only `activated` puts betaalign on PATH, and `strict` picks the strict parser."""
    if not shutil.which("nextflow"):
        pytest.skip("nextflow is not on PATH; .ci/install-nextflow provides it")
    scripts = Path(sys.prefix, "bin")
    others = [folder for folder in os.get_exec_path() if not Path(folder, "betaalign").exists()]
    launcher = str(shutil.which("nextflow"))

    def run(
        folder: Path, *arguments: str | Path, strict: bool = False, activated: bool = False, **variables: str
    ) -> subprocess.CompletedProcess[str]:
        path = os.pathsep.join([str(scripts), *others] if activated else others)
        environment = os.environ | {"PATH": path, "NXF_ANSI_LOG": "false"} | (STRICT if strict else {}) | variables
        return subprocess.run(
            [launcher, *arguments],
            cwd=folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=900,
        )

    return run


@pytest.fixture
def betaalign(betaalign) -> Callable[..., bytes]:
    """The standard output of a direct call, to compare the pipeline with."""

    def output(*arguments: str | Path) -> bytes:
        run = betaalign(*arguments)
        assert run.status == 0, run.err
        return run.out.encode(errors="surrogateescape")

    return output
