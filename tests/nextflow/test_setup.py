"""What the pipeline does, before any task, about a missing program or extra. test_cluster.py has a real set-up."""

import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
# Stands in for scripts/setup, and notes the extra that it was asked for.
SETUP = """#!/bin/sh
cd "${0%/*}/.."
echo "[$1]" >> calls
[ ! -e broken ] || exit 1
echo "#!$PWD/.venv/bin/python" > .venv/bin/betaalign
chmod +x .venv/bin/betaalign
[ -z "$1" ] || for folder in .venv/lib/*/site-packages; do : > "$folder/torch.py"; done
"""


def write_program(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    path.chmod(0o755)


@pytest.fixture
def machine(tmp_path: Path) -> Path:
    """A clone, beside a folder that is all of PATH."""
    write_program(tmp_path / "scripts/setup", SETUP)
    shutil.copy(ROOT / "scripts/prepare_pipeline.py", tmp_path / "scripts")
    for name in ("pyproject.toml", "setup.py"):
        (tmp_path / name).touch()
    write_program(tmp_path / "path/c++", "")
    # An environment without pip is made at once.
    python = f'#!/bin/sh\n[ "$2" != venv ] || set -- "$@" --without-pip\nexec "{sys.executable}" "$@"\n'
    write_program(tmp_path / "path/python3", python)
    (tmp_path / "path/chmod").symlink_to(str(shutil.which("chmod")))
    return tmp_path


def complaint(machine: Path, *modules: str) -> str:
    command = [sys.executable, machine / "scripts/prepare_pipeline.py", *modules]
    done = subprocess.run(command, env={"PATH": os.fspath(machine / "path")}, capture_output=True, text=True)
    assert done.returncode == done.stderr.count("\n"), done.stderr
    return done.stderr


@pytest.mark.parametrize(("program", "need"), [("c++", "a C++ compiler"), ("python3", "Python 3.11 or later")])
def test_says_what_the_machine_lacks(machine: Path, program: str, need: str) -> None:
    (machine / "path" / program).unlink()
    assert f"needs {need}" in complaint(machine)
    assert not (machine / ".venv").exists()


def test_sets_up_again_only_after_a_failure_or_for_an_extra_or_new_sources(machine: Path) -> None:
    (machine / "broken").touch()
    assert "setup.log reports" in complaint(machine)
    (machine / "broken").unlink()
    assert [complaint(machine, *modules) for modules in ([], [], ["torch"], ["torch"], [])] == [""] * 5
    write_program(machine / "betaalign_plugin/native/hmm/new.hpp", "// new")
    assert complaint(machine) == ""
    assert (machine / "calls").read_text().split() == ["[]", "[]", "[train]", "[]"]


@pytest.mark.parametrize("folder", [".venv/bin", "path"])
def test_leaves_an_environment_of_the_user_alone(machine: Path, folder: str) -> None:
    venv.create(machine / "own", symlinks=True)
    write_program(machine / folder / "betaalign", f"#!{machine}/own/bin/python\n")
    assert complaint(machine) == ""
    assert complaint(machine, "torch").endswith(f"Run: {machine}/own/bin/python -m pip install -e '{machine}[train]'\n")
    assert not (machine / "calls").exists()
