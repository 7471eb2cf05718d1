"""Sections on `merge` and `refine`."""

from pathlib import Path
from statistics import fmean

import numpy as np

from benchmarks.bench import OURS, Bench, read_or_none
from benchmarks.peers import MAFFT, alignment_from
from benchmarks.processes import Command, Finished
from benchmarks.sets import save_fasta
from benchmarks.table import Table, noting_failures, seconds
from betaalign_plugin.alignment import Alignment, as_bytes, named_rows
from betaalign_plugin.alignment.reference import is_upper
from betaalign_plugin.formats import read_alignment, stem
from betaalign_plugin.scoring import Scores

_CLEARLY = 0.02  # in SP


def merge(bench: Bench) -> Table:
    """The odd and the even rows of each true alignment of `guided` are merged again."""
    families, (odd, even, output, scratch) = bench.family_set("guided"), (bench.new_folder() for _ in range(4))
    truths: list[Alignment] = []
    peers: dict[str, list[tuple[Alignment | None, Finished]]] = {"muscle3 -profile": [], "mafft --merge": []}
    for source in families.inputs:
        rows = list(read_alignment(families.folder / "joint" / source.name).rows())
        truths.append(Alignment.from_pairs((f"s{number}", row) for number, row in enumerate(rows)))
        named = list(named_rows(truths[-1]))
        for folder, half in ((odd, named[::2]), (even, named[1::2])):
            _save_in_upper_case(folder / source.name, Alignment.from_pairs(half))
        first, second, both, table = odd / source.name, even / source.name, scratch / "both.fa", scratch / "table"
        both.write_text(first.read_text() + second.read_text())
        groups = np.array_split(np.arange(1, len(rows) + 1), 2)
        table.write_text("".join(" ".join(map(str, group)) + "\n" for group in groups))
        commands: list[Command] = [
            ["muscle3", "-quiet", "-profile", "-in1", first, "-in2", second],
            [*MAFFT, "--merge", table, both],
        ]
        for runs, command in zip(peers.values(), commands, strict=True):
            runs.append(alignment_from(command, scratch))

    def row(aligner: str, tests: list[Alignment | None], cpu_seconds: float) -> tuple[str, ...]:
        sp = fmean(sp_across(test, truth) if test else 0 for test, truth in zip(tests, truths, strict=True))
        return f"`{aligner}`", noting_failures(f"{sp:.5f}", tests.count(None)), seconds(cpu_seconds)

    yield "Aligner", "SP across the halves", "CPU s"
    finished = bench.call("merge", odd, even, "-o", output)
    yield row(
        "betaalign merge", [read_or_none(output / f"{stem(s)}.aln") for s in families.inputs], finished.cpu_seconds
    )
    for peer, runs in peers.items():
        yield row(peer, [test for test, _ in runs], sum(finished.cpu_seconds for _, finished in runs))


def sp_across(test: Alignment, truth: Alignment) -> float:
    """Of the true pairs of upper-case residues from an odd and an even row, the share that is found."""
    found = dict(zip(test.headers(), test.layout.columns, strict=True))
    ours = np.concatenate([found[header] for header in truth.headers()])
    true = np.concatenate(truth.layout.columns).astype(np.int64)
    core = is_upper(as_bytes("".join(record.letters for record in truth.records)))
    sides = np.repeat(np.arange(len(truth.records)) % 2, list(map(len, truth.layout.columns)))[core]

    def pairs(cells: np.ndarray) -> float:
        groups = np.unique(cells[core], return_inverse=True)[1]
        return float(np.bincount(groups, sides) @ np.bincount(groups, 1 - sides))

    return pairs(true << 32 | ours) / pairs(true)


def refine(bench: Bench) -> Table:
    yield "Given", "Its SP / TC", "Refined", f"Families whose SP falls by over {_CLEARLY}", "CPU s"
    mafft = bench.result("MAFFT", "balibase").valid
    starts = {
        "MAFFT's alignments": {family.name: (family.test, family.scores) for family in mafft},
        "The references": {family.name: (family.reference, Scores(1, 1, 1)) for family in mafft},
    }
    for what, given in starts.items():
        folder = bench.new_folder()
        for name, (alignment, _) in given.items():
            _save_in_upper_case(folder / f"{name}.fa", alignment)
        refined = bench.result_of("balibase", "refine", folder)
        _, sp, tc = np.mean([scores for _, scores in given.values()], axis=0)
        worse = sum(family.scores.sp < given[family.name][1].sp - _CLEARLY for family in refined.valid)
        yield what, f"{sp:.3f} / {tc:.3f}", refined.sp_and_tc, f"{worse} of {len(given)}", seconds(refined.cpu_seconds)
    aligned = bench.result(OURS, "balibase")
    yield "Only the sequences, to `align`", "", aligned.sp_and_tc, "", seconds(aligned.cpu_seconds)


def _save_in_upper_case(path: Path, alignment: Alignment) -> None:
    """A reference's case tells which columns count, and no aligner may see that."""
    save_fasta(path, ((header, row.upper()) for header, row in named_rows(alignment)))
