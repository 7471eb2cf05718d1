"""The section on whether `--min-confidence` helps trees."""

import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from benchmarks.bench import OURS, Bench
from benchmarks.processes import run
from benchmarks.sets import save_fasta
from benchmarks.table import Row
from betaalign_plugin.aligner import Aligner
from betaalign_plugin.alignment import AlignedRows, named_rows
from betaalign_plugin.alignment.masking import Masked, confident_columns
from betaalign_plugin.errors import BetaAlignError, ignore
from betaalign_plugin.formats import read_records
from betaalign_plugin.formats.newick import parse_newick

_FASTTREE_OPTIONS = {"dna-trees": ["-nt", "-gtr"], "protein-trees": ["-lg"]}
_THRESHOLDS = (0.2, 0.5, 0.9)
_PEERS = ("PRANK", "MAFFT")


def masking(bench: Bench) -> Iterator[Row]:
    """Each distance is a mean over the families, and each change has the standard error of the paired differences."""
    if not shutil.which("FastTree"):
        raise BetaAlignError("FastTree is not on PATH; on Debian: apt-get install fasttree")
    for name in _FASTTREE_OPTIONS:
        ours = bench.result(OURS, name).valid
        whole = _distances(bench, name, [family.test for family in ours])
        peers = {peer: _distances(bench, name, [one.test for one in bench.result(peer, name).valid]) for peer in _PEERS}
        truth = _distances(bench, name, [family.reference for family in ours])
        cell = ", ".join(f"{peer} {found.mean():.3f}" for peer, found in {**peers, "true alignment": truth}.items())
        met = all(whole.mean() <= found.mean() for found in peers.values())
        yield Row("Tree error (RF)", name, "at most the better peer", f"{whole.mean():.3f}", cell, met)
        scored = [Aligner().align(read_records(source)).alignment for source in bench.family_set(name).inputs]
        for least in _THRESHOLDS:
            masked = [Masked(each, confident_columns(each, least, ignore)) for each in scored]
            found = _distances(bench, name, masked)
            change, share = found - whole, np.concatenate([each.kept for each in masked]).mean()
            error = change.std() / np.sqrt(max(len(change) - 1, 1))
            cell = f"{found.mean():.3f} ({change.mean():+.3f} ± {error:.3f}), from {share:.0%} of columns"
            yield Row(f"Tree error, `--min-confidence {least}`", name, "below unmasked", cell, "", change.mean() < 0)


def robinson_foulds(first: str, second: str) -> float:
    """The share of two unrooted Newick trees' inner branches that the other lacks."""
    own, other = _splits(first), _splits(second)
    return len(own ^ other) / max(len(own) + len(other), 1)


def _distances(bench: Bench, name: str, alignments: Sequence[AlignedRows]) -> NDArray[np.float64]:
    families = bench.family_set(name)
    if len(alignments) < len(families.inputs):
        raise BetaAlignError(f"an aligner failed on {name}, so its trees cannot be compared")
    path, distances = bench.new_folder() / "aligned.fa", []
    for source, alignment in zip(families.inputs, alignments, strict=True):
        save_fasta(path, named_rows(alignment))
        inferred = run(["FastTree", "-quiet", "-nosupport", *_FASTTREE_OPTIONS[name], path]).out
        distances.append(robinson_foulds(inferred, Path(families.folder, "tree", f"{source.stem}.nwk").read_text()))
    return np.array(distances)


def _splits(newick: str) -> set[frozenset[str]]:
    """For each inner branch, the leaves on the side without the least name."""
    tree = parse_newick(newick, len(newick))
    below = [frozenset([tree.leaves[node]] if node in tree.leaves else []) for node in range(len(tree.parents))]
    for node in range(len(below) - 1, 0, -1):
        below[tree.parents[node]] |= below[node]
    sides = (below[0] - side if min(below[0]) in side else side for side in below)
    return {side for side in sides if 1 < len(side) < len(below[0]) - 1}
