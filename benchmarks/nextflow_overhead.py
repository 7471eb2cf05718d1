"""Time the Nextflow pipeline on many short families, beside a direct folder call and Nextflow's start-up."""

import argparse
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

PIPELINE = Path(__file__).resolve().parents[1] / "main.nf"
BETAALIGN = Path(sys.prefix, "bin", "betaalign")


class Cost(NamedTuple):
    wall: float
    cpu: float


def children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(folder: Path, *command: str | Path) -> Cost:
    wall, cpu = time.perf_counter(), children_cpu()
    subprocess.run(command, cwd=folder, stdout=sys.stderr, check=True)
    return Cost(time.perf_counter() - wall, children_cpu() - cpu)


def contents(folder: Path) -> dict[str, bytes]:
    return {path.name: path.read_bytes() for path in folder.glob("[!.]*")}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--families", type=int, default=5000)
    parser.add_argument("--scenario", default="dna-short")
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        simulate = ["simulate", "--scenario", options.scenario, "--count", str(options.families), "-o", "simulated"]
        subprocess.run([BETAALIGN, *simulate], cwd=folder, check=True)
        direct = measure(folder, BETAALIGN, "align", "simulated/in", "-o", "alignments", "--confidence", "confidence")
        start_up = measure(folder, "nextflow", "run", PIPELINE, "--help")
        pipeline = measure(folder, "nextflow", "run", PIPELINE, "--input", "simulated/in")
        for kind in ("alignments", "confidence"):
            if contents(folder / kind) != contents(folder / "results" / kind):
                sys.exit(f"The pipeline's {kind} folder differs from the direct call's.")

    print(f"| {options.families:,} families of {options.scenario} | Wall seconds | CPU seconds |\n| --- | --- | --- |")
    for label, cost in {"Direct folder call": direct, "Nextflow's start-up": start_up, "Pipeline": pipeline}.items():
        print(f"| {label} | {cost.wall:.1f} | {cost.cpu:.1f} |")
    wall, cpu = ((whole - fixed) / base for whole, fixed, base in zip(pipeline, start_up, direct, strict=True))
    print(f"| Pipeline less start-up, over the direct call | {wall:.2f} | {cpu:.2f} |")


if __name__ == "__main__":
    main()
