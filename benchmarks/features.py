"""`python -m benchmarks.features`: the time and memory of every feature, through the command and through Python.

It simulates its input, a small and a large family. Each cell is a new process on one thread, with its start-up.
"""

import os
import shlex
import shutil
import sys
import sysconfig
from contextlib import chdir
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, NamedTuple

import numpy as np
import typer
from Bio.Data.CodonTable import standard_dna_table

from benchmarks.nextflow_overhead import PIPELINE
from benchmarks.processes import checked, run_with_peak
from benchmarks.sets import save_fasta
from benchmarks.table import Table, markdown, megabytes, seconds
from betaalign_plugin.alignment import Alignment, named_rows
from betaalign_plugin.formats import Format
from betaalign_plugin.simulation import parse_scenario, simulate

_SMALL, _LARGE = (10, 100), (600, 300)  # rows and residues
_SCENARIO = """format = 1
alphabet = "protein"
rows = {}
root_length = {}
branch_length = [0.01, 0.08]
insertion_rate = 0.01
deletion_rate = 0.01
"""
_IMPORTS = """import betaalign_plugin as b
from pathlib import Path
def read(name):
    from Bio import SeqIO
    return list(SeqIO.parse(name, "fasta"))
"""
_READ = "from betaalign_plugin.formats import Format, read_alignment, write_alignment\n"
_GUIDE = """from betaalign_plugin import guiding
from betaalign_plugin.guiding.guide_model import load_guide_model
model = load_guide_model(Path("fit"))
chunks = guiding.checked_chunks(guiding.stream_rows(Path("new.fa")), model.reference, model.alphabet)
with guiding.extend(model, chunks) as extended:
    list(extended.rows())
"""


class Feature(NamedTuple):
    name: str
    command: str
    python: str = ""


def _with_format(format: Format) -> list[Feature]:
    name = f"all{format.extension}"
    write = f"write_alignment(open('copy', 'w'), read_alignment(Path('true.fa')), Format('{format}'), PROTEIN)"
    return [
        Feature(
            f"Writing `{format}`",
            f"betaalign add one.fa --reference true.fa -o {name} --threads 1",
            f"{_READ}from betaalign_plugin.alphabet import PROTEIN\n{write}",
        ),
        Feature(f"Reading `{format}`", f"betaalign view {name}", f"{_READ}read_alignment(Path('{name}'))"),
    ]


_ALIGN = "betaalign align in.fa --threads 1"
_GUIDING = [
    Feature("`guide`, fitting", "betaalign guide --reference odd.fa --save-model fit"),
    Feature("`guide`, with a saved model", "betaalign guide new.fa --model fit --threads 1", _GUIDE),
]
_NEXTFLOW = [Feature("`align` through Nextflow", f"nextflow run {shlex.quote(str(PIPELINE))} --input in.fa")]
_ESM = [
    Feature("`protein-esm`", f"{_ALIGN} --model protein-esm", "b.align(read('in.fa'), model='protein-esm', threads=1)")
]
# In this order, since some read what others write.
_FEATURES = [
    Feature("`align`", f"{_ALIGN} -o ours.fa", "b.align(read('in.fa'), threads=1)"),
    Feature(
        "`--codon`", "betaalign align genes.fa --codon --threads 1", "b.align(read('genes.fa'), codon=True, threads=1)"
    ),
    *(_NEXTFLOW if shutil.which("nextflow") else ()),
    *(_ESM if find_spec("transformers") else ()),
    Feature("`--ensemble`, 4 samples", f"{_ALIGN} --ensemble all.efa --samples 4"),
    Feature("`--report`", f"{_ALIGN} --report page.html"),
    Feature(
        "`add`",
        "betaalign add new.fa --reference odd.fa --threads 1",
        "b.add(read('new.fa'), read('odd.fa'), threads=1)",
    ),
    Feature(
        "`merge`", "betaalign merge odd.fa even.fa --threads 1", "b.merge(read('odd.fa'), read('even.fa'), threads=1)"
    ),
    Feature("`refine`", "betaalign refine true.fa --threads 1", "b.refine(read('true.fa'), threads=1)"),
    *(_GUIDING if find_spec("torch") else ()),
    Feature(
        "`split`, its parts, and `join`",
        "betaalign split in.fa -o job --parts 4 --threads 1 && betaalign align job -o parts --threads 1"
        " && betaalign join job parts --threads 1",
    ),
    Feature(
        "`score`",
        "betaalign score ours.fa true.fa",
        f"{_READ}from betaalign_plugin.scoring import score\n"
        "score(read_alignment(Path('ours.fa')), read_alignment(Path('true.fa')))",
    ),
    Feature("`view`", "betaalign view ours.fa --color always"),
    Feature(
        "`simulate`",
        "betaalign simulate --scenario scenario.toml --count 1 -o simulated",
        "import numpy as np\nfrom betaalign_plugin.simulation import load_scenario, simulate\n"
        "simulate(load_scenario('scenario.toml'), np.random.default_rng(0))",
    ),
    *(feature for format in Format for feature in _with_format(format)),
]


def write_inputs(folder: Path, rows: int, length: int) -> None:
    scenario, rng = _SCENARIO.format(rows, length), np.random.default_rng(0)
    (folder / "scenario.toml").write_text(scenario)
    truth = simulate(parse_scenario(scenario), rng)
    aligned, plain = list(named_rows(truth)), [(record.header, record.letters) for record in truth.records]
    codons: dict[str, list[str]] = {}
    for codon, amino_acid in standard_dna_table.forward_table.items():
        codons.setdefault(amino_acid, []).append(codon)
    files = {
        "in": plain,
        "new": plain[1::2],
        "one": [("one", plain[0][1])],
        "true": aligned,
        "odd": named_rows(Alignment.from_pairs(aligned[::2])),
        "even": named_rows(Alignment.from_pairs(aligned[1::2])),
        "genes": [(header, "".join(rng.choice(codons[each]) for each in letters)) for header, letters in plain],
    }
    for name, content in files.items():
        save_fasta(folder / f"{name}.fa", content)


def features(scratch: Path, sizes: list[tuple[int, int]]) -> Table:
    folders = [scratch / str(number) for number in range(len(sizes))]
    for folder, size in zip(folders, sizes, strict=True):
        folder.mkdir()
        write_inputs(folder, *size)
    yield "Feature", *(f"{way}, {rows:,} x {length}" for rows, length in sizes for way in ("Command", "Python"))
    for name, command, python in _FEATURES:
        calls = ["sh", "-c", command], python and [sys.executable, "-c", _IMPORTS + python]
        yield name, *(_cost(call, folder) if call else "" for folder in folders for call in calls)


def _cost(call: list[str], folder: Path) -> str:
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    with chdir(folder):
        finished = checked(["env", f"PATH={path}", "OPENBLAS_NUM_THREADS=1", *call], run_with_peak)
    return f"{seconds(finished.cpu_seconds)} s, {megabytes(finished.peak_bytes)} MB"


def main(
    rows: Annotated[int, typer.Option(min=0, help="Of the large family; 0 leaves it out.")] = _LARGE[0],
    length: Annotated[int, typer.Option(min=30, help="Its residues.")] = _LARGE[1],
) -> None:
    """Print a Markdown table of each feature's CPU time and peak memory."""
    with TemporaryDirectory() as scratch:
        for line in markdown(features(Path(scratch), [_SMALL, *[(rows, length)] * bool(rows)])):
            print(line, flush=True)


if __name__ == "__main__":
    typer.run(main)
