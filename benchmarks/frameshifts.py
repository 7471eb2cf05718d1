"""The section on `--codon` for genes with frameshifts."""

import csv
import re
from pathlib import Path
from statistics import fmean

import numpy as np

from benchmarks.bench import OURS, Bench
from benchmarks.sets import CODONS, FamilySet, save_fasta
from benchmarks.table import Table
from betaalign_plugin.alignment import Alignment
from betaalign_plugin.formats import read_alignment, read_records, stem
from betaalign_plugin.scoring import score

_SEED = 16
_BROKEN_SHARE, _NEAR = 0.2, 6  # of the records; bases
Shifts = dict[str, list[int]]  # by name: positions from 1


def frameshifts(bench: Bench) -> Table:
    yield "Set", "Found within two codons", "Clean records accused", "Their column error, against none broken"
    for name in CODONS:
        yield f"`{name}`", *_measured(bench, name)


def _measured(bench: Bench, name: str) -> tuple[str, str, str]:
    clean, broken, output = bench.family_set(name), FamilySet(bench.new_folder()), bench.new_folder()
    (broken.folder / "in").mkdir()
    truths = [
        _break_some(source, broken.folder / "in" / source.name, np.random.default_rng([_SEED, number]))
        for number, source in enumerate(clean.inputs)
    ]
    bench.call("align", broken.folder / "in", "-o", output, "--codon", "--scores", output)
    found, accused, before, after = [], [], [], []
    for source, truth, whole in zip(clean.inputs, truths, bench.result(f"{OURS} --codon", name).valid, strict=True):
        with (output / f"{stem(source)}.scores.tsv").open() as table:
            faults = {row["name"]: row["faults"] for row in csv.DictReader(table, delimiter="\t")}
        for record, places in truth.items():
            named = [int(place) for place in re.findall(r"frameshift at (\d+)", faults.pop(record))]
            found += [any(abs(place - other) <= _NEAR for other in named) for place in places]
        accused += map(bool, faults.values())
        test, reference = read_alignment(output / f"{stem(source)}.aln"), _only(whole.reference, faults)
        before.append(1 - score(whole.test, reference).cs)
        after.append(1 - score(test, reference).cs)
    growth = f"{fmean(after) / fmean(before):.3g}x" if any(before) else ""
    return f"{fmean(found):.1%} of {len(found)}", f"{sum(accused)} of {len(accused)}", growth


def _break_some(source: Path, target: Path, rng: np.random.Generator) -> Shifts:
    """Some records gain or lose one or two bases, once or twice, anywhere."""
    genes = {record.header: record.letters for record in read_records(source)}
    long = [name for name, letters in genes.items() if len(letters) > _NEAR]
    truth: Shifts = {name: [] for name in rng.choice(long, round(_BROKEN_SHARE * len(long)), replace=False)}
    for name, places in truth.items():
        length = len(genes[name])
        for drawn in np.sort(rng.choice(np.arange(1, length - 2), rng.integers(1, 3), replace=False)):
            letters, size = genes[name], rng.integers(1, 3)
            place = drawn + len(letters) - length
            added, lost = ("".join(rng.choice(list("ACGT"), size)), 0) if rng.random() < 0.5 else ("", size)
            genes[name] = letters[:place] + added + letters[place + lost :]
            places.append(place + 1)
    save_fasta(target, genes.items())
    return truth


def _only(alignment: Alignment, names: dict[str, str]) -> Alignment:
    rows = zip(alignment.records, alignment.rows(), strict=True)
    return Alignment.from_pairs((record.header, row) for record, row in rows if record.header in names)
