"""Build the native kernel. Everything else is declared in pyproject.toml."""

from pathlib import Path

from pybind11.setup_helpers import ParallelCompile, Pybind11Extension
from setuptools import setup

FLAGS = ["-O3", "-fno-wrapv", "-fopenmp-simd", "-fno-math-errno", "-fno-trapping-math", "-ffp-contract=fast"]
NATIVE = Path("betaalign_plugin/native")
SOURCES, HEADERS = (sorted(map(str, NATIVE.rglob(pattern))) for pattern in ("*.cpp", "*.hpp"))

ParallelCompile(max=4).install()
setup(
    ext_modules=[
        Pybind11Extension(
            "betaalign_plugin._kernel",
            SOURCES,
            include_dirs=[str(NATIVE)],
            depends=HEADERS,
            cxx_std=17,
            extra_compile_args=FLAGS,
        )
    ]
)
