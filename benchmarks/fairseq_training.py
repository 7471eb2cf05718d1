"""The transformers of `benchmarks.fairseq`: simulated, exported, trained with fairseq and imported."""

import json
import os
import re
import sys
from concurrent.futures import Executor, ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from itertools import product, repeat
from pathlib import Path

from benchmarks.processes import Command, Finished, run
from betaalign_plugin.alphabet import PROTEIN
from betaalign_plugin.engines.transformer.export import MANIFEST, Export, Rows
from betaalign_plugin.engines.transformer.languages import Source, Target
from betaalign_plugin.errors import BetaAlignError, ignore
from betaalign_plugin.simulation import parse_scenario
from betaalign_plugin.simulation.dataset import simulated

ROOT = Path(__file__).parents[1]
BETAALIGN = [sys.executable, "-m", "betaalign_plugin"]
LESSONS = ("short", "full")
_SEED = 1  # test families have another
_SHARD = 2000


@dataclass(frozen=True)
class Size:
    families: tuple[int, int]  # of each lesson
    updates: dict[int, tuple[int, int]]  # on each lesson, for each number of rows
    options: str = ""  # for fairseq-train, over the preset `small`
    device: str = "cpu"  # where its models align


def _both(**settings: int) -> str:
    sides = ("encoder", "decoder")
    return " ".join(f"--{side}-{key.replace('_', '-')} {value}" for side in sides for key, value in settings.items())


SIZES = {
    "tiny": Size((40, 40), {2: (2, 2), 3: (2, 2)}),
    "cpu": Size((60_000, 160_000), {2: (3_000, 16_000), 3: (2_000, 9_000)}),
    "gpu": Size(
        (100_000, 300_000),
        {2: (1_000, 4_000)},
        f"{_both(embed_dim=192, ffn_embed_dim=512, layers=4, attention_heads=8)} "
        "--max-tokens 16384 --lr 2e-3 --fp16 --num-workers 3",
        "cuda",
    ),
}


@dataclass(frozen=True)
class Course:
    """What one transformer learns."""

    source: Source
    target: Target
    rows: int = 2

    @property
    def name(self) -> str:
        return f"{self.source}-{self.target}-{self.rows}"


# In a chain, each starts from the weights of the one before.
CHAINS = (
    (Course(Source.CONCAT, Target.SPACES), Course(Source.CONCAT, Target.SPACES, 3)),
    (Course(Source.CRISSCROSS, Target.SPACES),),
    (Course(Source.CONCAT, Target.PAIRS),),
)


@dataclass(frozen=True)
class Training:
    """Whatever is finished in the folder is kept, so a run that was stopped goes on."""

    folder: Path
    size: Size

    @property
    def chains(self) -> list[list[Course]]:
        return [[course for course in chain if course.rows in self.size.updates] for chain in CHAINS]

    @property
    def courses(self) -> list[Course]:
        return [course for chain in self.chains for course in chain]

    def run(self, jobs: int) -> None:
        with ProcessPoolExecutor(jobs) as pool:
            for rows, lesson in product(self.size.updates, LESSONS):
                self._export(lesson, rows, pool)
            list(pool.map(self._train, self.chains, repeat(max(jobs // len(CHAINS), 1))))

    def model(self, course: Course) -> Path:
        return self.folder / f"{course.name}.safetensors"

    def cost(self, course: Course) -> dict[str, float]:
        return json.loads((self.folder / course.name / "cost.json").read_text())

    def _data(self, course: Course, lesson: str) -> Path:
        return self.folder / "data" / f"{course.name}-{lesson}"

    def _export(self, lesson: str, rows: int, pool: Executor) -> None:
        """All languages get the same families."""
        exports = [
            Export(self._data(course, lesson), PROTEIN, course.source, course.target)
            for course in self.courses
            if course.rows == rows and not (self._data(course, lesson) / MANIFEST).exists()
        ]
        if exports:
            numbers = range(self.size.families[LESSONS.index(lesson)])
            shards = [numbers[start : start + _SHARD] for start in numbers[::_SHARD]]
            families = [family for shard in pool.map(partial(_simulate, lesson, rows), shards) for family in shard]
            list(pool.map(Export.write, exports, repeat(families), repeat(ignore)))

    def _train(self, chain: list[Course], workers: int) -> None:
        os.environ["OMP_NUM_THREADS"] = "1"
        start: Command = []
        for course in chain:
            output = self.folder / course.name
            if not (output / "cost.json").exists():
                lessons = zip(LESSONS, self.size.updates[course.rows], strict=True)
                stages = [f"{self._data(course, lesson)}:{updates}" for lesson, updates in lessons]
                arguments = ["--preset", "small", "--workers", str(workers), *start, "-o", output, *stages]
                arguments += ["--", *self.size.options.split(), "--log-file", f"{output}.log"]
                done = checked([ROOT / "bin/betaalign-fairseq-train", *arguments])
                (output / "cost.json").write_text(json.dumps({"cpu": done.cpu_seconds, "wall": done.wall_seconds}))
            if not self.model(course).exists():
                checked([*BETAALIGN, "fairseq", "import", output / "checkpoint.pt", "-o", self.model(course)])
            start = ["--from", output / "checkpoint.pt"]


def _simulate(lesson: str, rows: int, numbers: range) -> list[Rows]:
    text = (ROOT / f"benchmarks/scenarios/lesson-{lesson}.toml").read_text()
    return list(simulated(parse_scenario(re.sub("(?m)^rows = 2$", f"rows = {rows}", text)), numbers, _SEED))


def checked(command: Command) -> Finished:
    if (done := run(command)).status:
        sys.stderr.write(done.err[-2000:])
        raise BetaAlignError(f"{' '.join(map(str, command))} failed")
    return done
