"""Sections on `add` and `guide`.

The set `guided` has guide/ (references), in/ (rows to add), ref/ (their true alignment) and joint/ (that of all rows).
Each family of `viral` has a record named "reference", and no true alignment.
"""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from benchmarks.bench import Bench, Result, read_or_none, scored
from benchmarks.peers import MAFFT, alignment_from
from benchmarks.processes import Command, Finished, checked, run_with_peak
from benchmarks.sets import save_fasta
from benchmarks.table import Table, megabytes, seconds
from betaalign_plugin.alignment import Alignment, as_bytes, named_rows
from betaalign_plugin.alphabet import PROTEIN
from betaalign_plugin.formats import read_records, stem

_SLOW_FOR_MAFFT = "mpox"
_DOMAINS, _GENOMES, _GENOME_LENGTH, _ANCESTORS = 200_000, 10_000, 30_000, 200
_BASES, _AMINO_ACIDS = as_bytes("ACGT"), as_bytes("".join(PROTEIN.states))
_LEAD = 0.01  # in SP
_HMMBUILD = ("hmmbuild", "--cpu", "0", "--informat", "afa")


def add(bench: Bench) -> Table:
    yield "Aligner", "SP / TC", "CPU s"
    for aligner in ("betaalign add", "mafft --add", "hmmalign"):
        result = _guided(bench, aligner)
        yield f"`{aligner}`", result.sp_and_tc, seconds(result.cpu_seconds)


def guide(bench: Bench) -> Table:
    """Fitting takes about 12 s a family."""
    yield "Aligner", "SP / TC", "CPU s", f"Families where its SP leads by over {_LEAD}"
    results = {aligner: _guided(bench, aligner) for aligner in ("betaalign add", "betaalign guide")}
    for (aligner, result), other in zip(results.items(), reversed(results.values()), strict=True):
        rival = {family.name: family.scores.sp for family in other.valid}
        leads = [family.name for family in result.valid if family.scores.sp > rival.get(family.name, 0) + _LEAD]
        yield f"`{aligner}`", result.sp_and_tc, seconds(result.cpu_seconds), ", ".join(leads) or "None"


def viral(bench: Bench) -> Table:
    """Each family is added to its record "reference", and also aligned as a whole."""
    aligners = ("betaalign add", "mafft --6merpair --addfragments", "betaalign align")
    yield "Family", "Genomes", *(f"`{aligner}`" for aligner in aligners)
    families, totals, count = bench.family_set("viral"), np.zeros((len(aligners), 2)), 0
    for source in families.inputs:
        folder, rows = bench.new_folder(), {record.header: record.letters for record in read_records(source)}
        reference, new, name = folder / "reference.fa", folder / "new.fa", stem(source)
        save_fasta(reference, [("reference", rows.pop("reference"))])
        save_fasta(new, rows.items())
        commands: list[Command | None] = [
            [bench.program, "add", new, "--reference", reference, "--threads", "1"],
            None if name == _SLOW_FOR_MAFFT else [*MAFFT, "--6merpair", "--addfragments", new, reference],
            [bench.program, "align", source, "--threads", "1"],
        ]
        table = (families.folder / "matches" / f"{name}.tsv").read_text().splitlines()
        best = {header: int(matches) for header, matches in map(str.split, table)}
        runs = [command and alignment_from(command, folder) for command in commands]
        found = [run and (lost_genomes(run[0], best), run[1].cpu_seconds) for run in runs]
        yield name, len(rows), *(_lost_and_time(*each) if each else "" for each in found)
        if all(found):
            totals, count = totals + found, count + len(rows)
    yield f"All but {_SLOW_FOR_MAFFT}", count, *(_lost_and_time(*each) for each in totals)


def lost_genomes(test: Alignment | None, best: dict[str, int]) -> int:
    """Those that match "reference" in clearly fewer places than they can: by over 12, and a tenth of their other bases.

    One that matches in under half of its bases at best, as a reversed one does, is not counted.
    """
    if not test:
        return len(best)
    rows = {header: as_bytes(row.upper()) for header, row in named_rows(test)}
    lost = 0
    for header, most in best.items():
        known = np.isin(rows[header], _BASES)
        matches, others = (known & (rows[header] == rows["reference"])).sum(), known.sum() - most
        lost += bool(others < most > matches + 12 + others / 10)
    return lost


def many(bench: Bench) -> Table:
    yield "Input", "Aligner", "CPU s", "Peak MB"
    folder, rng = bench.new_folder(), np.random.default_rng(0)
    new, reference, profile = folder / "new.fa", folder / "reference.fa", folder / "profile.hmm"

    def rows(what: str, options: Iterable[str | Path], peer: str, command: Command) -> Table:
        ours = [bench.program, "add", new, *options, "--threads", "1", "-o", os.devnull]
        for aligner, finished in (("betaalign add", _with_peak(ours)), (peer, _with_peak(command))):
            yield what, f"`{aligner}`", seconds(finished.cpu_seconds), megabytes(finished.peak_bytes)

    count, guided = round(_DOMAINS * bench.scale), bench.sets / "guided"
    domains, seed = [as_bytes(row.letters) for row in read_records(guided / "in" / "WW.fa")], guided / "guide" / "WW.fa"
    _save(new, (_mutant(domains[number % len(domains)], 0.05, _AMINO_ACIDS, rng) for number in range(count)))
    checked([*_HMMBUILD, profile, seed])
    hmmalign: Command = ["hmmalign", "--outformat", "afa", profile, new]
    yield from rows(f"{count:,} WW domains", ["--reference", seed], "hmmalign", hmmalign)

    count, root = round(_GENOMES * bench.scale), rng.choice(_BASES, _GENOME_LENGTH)
    save_fasta(reference, [("reference", root.tobytes().decode())])
    _save(new, _outbreak(root, count, rng))
    minimap2: Command = ["minimap2", "-t", "1", "-a", "-x", "asm20", reference, new]
    options: list[str | Path] = ["--reference", reference, "--keep-length"]
    yield from rows(f"{count:,} genomes of 30 kb", options, "minimap2 -a -x asm20", minimap2)


def _outbreak(root: np.ndarray, count: int, rng: np.random.Generator) -> Iterator[np.ndarray]:
    """Each genome descends from an earlier one, and is read with ragged ends and up to three runs of N."""
    ancestors = [root]
    for _ in range(count):
        genome = _mutant(ancestors[rng.integers(len(ancestors))], 4e-4, _BASES, rng)
        place, size = rng.integers(len(genome)), rng.integers(1, 16)
        if (event := rng.random()) < 0.4:
            genome = np.concatenate([genome[:place], genome[place + size :]])
        elif event < 0.5:
            genome = np.insert(genome, place, rng.choice(_BASES, size))
        ancestors += [genome] * (len(ancestors) < _ANCESTORS)
        read = genome[rng.integers(60) : len(genome) - rng.integers(60)].copy()
        for start in rng.integers(len(read), size=rng.integers(4)):
            read[start : start + rng.integers(50, 600)] = ord("N")
        yield read


def _mutant(row: np.ndarray, share: float, letters: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    mutant, count = row.copy(), rng.binomial(len(row), share)
    mutant[rng.integers(len(row), size=count)] = letters[rng.integers(len(letters), size=count)]
    return mutant


def _save(path: Path, rows: Iterable[np.ndarray]) -> None:
    save_fasta(path, ((f"s{number}", row.tobytes().decode()) for number, row in enumerate(rows)))


def _with_peak(command: Command) -> Finished:
    return checked(command, run_with_peak)


def _guided(bench: Bench, aligner: str) -> Result:
    families, folder = bench.family_set("guided"), bench.new_folder()
    if aligner == "betaalign add":
        return bench.result_of("guided", "add", families.folder / "in", "--reference", families.folder / "guide")
    tests, cpu_seconds = [], 0.0
    for source in families.inputs:
        reference, profile = families.folder / "guide" / source.name, folder / "profile.hmm"
        commands: dict[str, list[Command]] = {
            "betaalign guide": [[bench.program, "guide", source, "--reference", reference, "--threads", "1"]],
            "hmmalign": [[*_HMMBUILD, profile, reference], ["hmmalign", "--outformat", "afa", profile, source]],
            "mafft --add": [[*MAFFT, "--add", source, reference]],
        }
        runs = [checked(command) for command in commands[aligner]]
        (folder / "out").write_text(runs[-1].out)
        tests.append(read_or_none(folder / "out"))
        cpu_seconds += sum(finished.cpu_seconds for finished in runs)
    return Result(*scored(families, tests), cpu_seconds)


def _lost_and_time(lost: float, cpu_seconds: float) -> str:
    return f"{lost:.0f} lost, {seconds(cpu_seconds)} s"
