"""The manual's commands run, and its links lead somewhere.

A page's `sh` and `python` blocks run in order in one folder, which holds the files that they name. Lines that start as
ELSEWHERE says are left out, and training is cut short. On every page, run or not, commands and options must exist.
"""

import gzip
import itertools
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import typer
from Bio import SeqIO

from betaalign_plugin import __version__, cli

ROOT = Path(__file__).parent.parent
DATA = ROOT / "test-data"
PAGES = {
    str(path.relative_to(ROOT)): path.read_text() for path in sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
}
_RUN = "tutorial recipes commands adding confidence report scenarios training guide extending"
RUN = ["README.md", *(f"docs/{name}.md" for name in _RUN.split())]
# Installers, and what has tests of its own.
ELSEWHERE = re.compile(r"(?m)^(python3 -m venv|\. \S+/activate|pip |scripts/setup|recipes/|nextflow |\.ci/).*\n")
SAMPLES = {
    "test-data": DATA,
    "my-clade.toml": DATA / "scenario.toml",
    "family.fasta": DATA / "example.fasta",
    "contigs.fasta": DATA / "example-dna.fasta",
    "new.fa": DATA / "guide" / "new.fasta",
}


def blocks(page, *languages):
    found = re.findall(r"(?ms)^```(\w+)\n(.*?)^```$", PAGES[page])
    return [(language, code) for language, code in found if language in languages]


def prose(page):
    return re.sub(r"(?ms)^```.*?^```$", "", PAGES[page])


@pytest.fixture
def folder(betaalign, write):
    for name, source in SAMPLES.items():
        (shutil.copytree if source.is_dir() else shutil.copy)(source, name)
    records = list(SeqIO.parse("family.fasta", "fasta"))
    for record in records:
        record.annotations["molecule_type"] = "protein"
    for name, format in (("family.fa.gz", "fasta"), ("family.gb.gz", "genbank")):
        write(name, gzip.compress("".join(record.format(format) for record in records).encode()))
    write("million.fa.gz", gzip.compress(Path("new.fa").read_bytes()))
    write("family.treefile", f"({','.join(record.id for record in records)});")
    write("genes.fasta", ">a\nATGGCTAAAGGTTGGCCATAA\n>b\nATGGCCAAGTGGCCTTAA\n>c\nATGGCTAGAGGTTGGCCGTGA\n")
    variants = ("".join(word) for word in itertools.product("ACG", repeat=4))
    write("genomes.fa", "".join(f">{word}\nACGTTGCA{word}GGATCC\n" for word in variants))
    SeqIO.convert(DATA / "guide" / "reference.fasta", "fasta", "seed.sto", "stockholm")
    assert betaalign("simulate", "--scenario", "dna-short", "--count", 30, "-o", "truth").status == 0
    Path("truth/in").rename("families")
    Path("truth/ref").rename("references")
    assert betaalign("align", "family.fasta", "-o", "reference.fa").status == 0
    return Path.cwd()


@pytest.mark.parametrize("page", RUN)
def test_commands_run(page, folder):
    for program in ("fasttree", "codeml"):
        if not shutil.which(program) and program in PAGES[page]:
            pytest.skip(f"needs {program} on PATH")
    script = ["set -euxo pipefail", "less() { cat; }"]
    for language, code in blocks(page, "sh", "python"):
        brief = re.sub(r"(?m)^betaalign train [^#\n]*", r"\g<0> --minutes 0.02 ", ELSEWHERE.sub("", code))
        script.append(brief if language == "sh" else f"python - <<'PYTHON'\n{code}PYTHON")
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    done = subprocess.run(
        ["bash", "-c", "\n".join(script)],
        env=os.environ | {"PATH": path, "HOME": str(folder)},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("page", PAGES)
def test_commands_and_their_options_exist(page):
    program = typer.main.get_command(cli._program([]))
    lines = [code.replace("\\\n", " ") for _, code in blocks(page, "sh")] + re.findall(r"`([^`\n]+)`", prose(page))
    for call in re.findall(r"(?m)(?:^|[|&;] )betaalign ([a-z][^|&;>#\n]*)", "\n".join(lines)):
        command, words = program, shlex.split(call)
        while words and hasattr(command, "commands"):
            assert words[0] in command.commands, call
            command = command.commands[words.pop(0)]
        known = {"--help", *(name for option in command.params for name in (*option.opts, *option.secondary_opts))}
        assert {word.split("=")[0] for word in words if re.match("--?[a-z]", word)} <= known, call


def test_every_option_is_in_the_manual():
    commands, manual = list(typer.main.get_command(cli._program([])).commands.values()), "".join(PAGES.values())
    for command in commands:
        commands += getattr(command, "commands", {}).values()
        options = [name for option in command.params for name in option.opts if name.startswith("--")]
        assert [name for name in options if not re.search(rf"{name}(?![\w-])", manual)] == [], command.name


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", prose(page)):
        name, _, anchor = link.partition("#")
        target = ((ROOT / page).parent / name).resolve() if name else ROOT / page
        assert target.exists(), link
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", prose(str(target.relative_to(ROOT.resolve()))))
            assert anchor in [re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings], link


def test_the_readme_links_every_page():
    assert [page for page in PAGES if f"]({page})" not in PAGES["README.md"]] == ["README.md"]


def test_the_citation_has_this_version():
    assert f"\nversion: {__version__}\n" in (ROOT / "CITATION.cff").read_text()
