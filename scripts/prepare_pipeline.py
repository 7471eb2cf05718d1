"""See that the pipeline's tasks will find BetaAlign with these Python modules, or say in one line why not.

Where there is no BetaAlign, this installs the clone into .venv. It never changes an environment that it did not make.
It runs on the system's Python, which may be as old as 3.6.
"""

import fcntl
import hashlib
import os
import shlex
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

CLONE = Path(__file__).resolve().parents[1]
VENV = CLONE / ".venv"
OWN_PROGRAM = VENV / "bin/betaalign"
STAMP = VENV / "set-up-by-pipeline"  # holds the digest of what was built, once that has succeeded
LOG = VENV / "setup.log"
# msasim has no build for 3.14, so the versions that can simulate come first.
PYTHONS = ("python3.13", "python3.12", "python3.11", "python3", "python3.14")
OTHERWISE = "or use -profile conda or a container."


def main(modules):
    program = installed_program()
    if not program or (program == OWN_PROGRAM and STAMP.exists()):
        program = OWN_PROGRAM
        if not is_current(modules):
            set_up(modules)
    python = interpreter_of(program)
    lacking = missing(python, modules) if python else []
    if "msasim" in lacking:
        sys.exit(f"Training needs msasim, which has no build for Linux on ARM or Python 3.14, and {python} lacks it.")
    if lacking:
        install = f"{shlex.quote(str(python))} -m pip install -e {shlex.quote(f'{CLONE}[{extra_for(lacking)}]')}"
        sys.exit(f"This run needs {' and '.join(lacking)}, which {program} lacks. Run: {install}")


def installed_program():
    """The one that tasks will run. The launcher in bin/ only leads to .venv."""
    folders = [folder for folder in os.get_exec_path() if Path(folder).resolve() != CLONE / "bin"]
    found = shutil.which("betaalign", path=os.pathsep.join([str(OWN_PROGRAM.parent), *folders]))
    return Path(found) if found else None


def interpreter_of(program):
    """None for a wrapper that hides it."""
    with program.open("rb") as stream:
        named = Path(os.fsdecode(stream.readline(4096)[2:].strip()))
    candidates = (named, program.resolve().with_name("python"))
    return next((path for path in candidates if path.name.startswith("python") and os.access(path, os.X_OK)), None)


def missing(python, modules):
    code = "import importlib.util, sys; print(*(name for name in sys.argv[1:] if not importlib.util.find_spec(name)))"
    return subprocess.check_output([python, "-c", code, *modules], cwd="/").decode().split() if modules else []


def extra_for(modules):
    return "esm" if "transformers" in modules else "train" if "torch" in modules else ""


def digest():
    """Of what a build reads. The install is editable, so Python's files may change without one."""
    sources = [CLONE / "pyproject.toml", CLONE / "setup.py", *sorted(CLONE.glob("betaalign_plugin/native/**/*.?pp"))]
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()


def is_current(modules):
    built = OWN_PROGRAM.exists() and STAMP.read_text() == digest()
    return built and not missing(VENV / "bin/python", modules)


def set_up(modules):
    if os.path.lexists(VENV) and not STAMP.exists():
        sys.exit(f"{VENV} has no BetaAlign. Run {CLONE / 'scripts/setup'}, or remove that folder.")
    python = next(filter(is_recent, filter(shutil.which, PYTHONS)), None)
    if not python:
        sys.exit(f"BetaAlign is not installed, and needs Python 3.11 or later. Put that on PATH, {OTHERWISE}")
    if not shutil.which(shlex.split(os.environ.get("CXX") or "c++")[0]):
        sys.exit(f"BetaAlign is not installed, and needs a C++ compiler. Put one on PATH, {OTHERWISE}")
    try:
        VENV.mkdir(exist_ok=True)
        with STAMP.open("a") as stamp:
            with suppress(OSError):  # some clusters' file systems have no locks
                fcntl.flock(stamp, fcntl.LOCK_EX)
            if not is_current(modules):  # another run may have held the lock
                stamp.truncate(0)
                install(python, extra_for(modules))
                stamp.write(digest())
    except OSError as error:
        sys.exit(f"BetaAlign cannot be set up in {VENV}: {error.strerror}. Install it on PATH, {OTHERWISE}")


def is_recent(python):
    check = [python, "-c", "import sys; sys.exit(sys.version_info < (3, 11))"]
    return subprocess.call(check, stderr=subprocess.DEVNULL) == 0


def install(python, extra):
    print(f"Setting BetaAlign up in {VENV}. This takes a few minutes, and later runs reuse it.", flush=True)
    steps = [] if (VENV / "bin/pip").exists() else [[python, "-m", "venv", VENV]]
    with LOG.open("w") as log:
        for step in [*steps, [CLONE / "scripts/setup", extra]]:
            if subprocess.call(step, stdin=subprocess.DEVNULL, stdout=log, stderr=log):
                sys.exit(f"Setting BetaAlign up failed. Mend what {LOG} reports, {OTHERWISE}")


if __name__ == "__main__":
    main(sys.argv[1:])
