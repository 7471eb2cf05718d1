"""Imports follow the map in CONTRIBUTING.md."""

import ast
import re
from pathlib import Path

ROOT = Path(__file__).parents[1]
PACKAGE = ROOT / "betaalign_plugin"
TABLE = (ROOT / "CONTRIBUTING.md").read_text().partition("| Place | Job |")[2].partition("\n\n")[0]
PLACES = [name for row in TABLE.splitlines()[2:] for name in re.findall(r"`(\w+)", row.split("|")[1])]
MODULES = [path for path in PACKAGE.rglob("*.py") if not (path.parent == PACKAGE and path.stem.startswith("__"))]


def place_of(path):
    return path.relative_to(PACKAGE).parts[0].removesuffix(".py")


def imported_places(path):
    """Also inside functions, and for annotations."""
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import | ast.ImportFrom):
            assert not getattr(node, "level", 0), f"{path} has a relative import"
            for alias in node.names:
                name = f"{node.module}.{alias.name}" if isinstance(node, ast.ImportFrom) else alias.name
                if found := re.match(r"betaalign_plugin\.(?!__version__)(\w+)", name):
                    yield found[1].replace("_kernel", "native")


def test_every_module_is_on_the_map():
    assert set(map(place_of, MODULES)) | {"native", "models"} == set(PLACES)


def test_imports_point_down_the_map():
    upwards = {
        (path.relative_to(PACKAGE).as_posix(), place)
        for path in MODULES
        for place in imported_places(path)
        if PLACES.index(place) < PLACES.index(place_of(path))
    }
    assert upwards == {("guiding/__init__.py", "training")}
