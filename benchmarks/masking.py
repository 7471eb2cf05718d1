"""The section on whether `--min-confidence` helps trees."""

import shutil
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from benchmarks.bench import OURS, Bench
from benchmarks.peers import installed
from benchmarks.processes import run
from benchmarks.sets import save_fasta
from benchmarks.table import Table
from betaalign_plugin.aligner import Aligner
from betaalign_plugin.alignment import AlignedRows, named_rows
from betaalign_plugin.alignment.masking import Masked, confident_columns
from betaalign_plugin.errors import BetaAlignError, ignore
from betaalign_plugin.formats import read_records
from betaalign_plugin.formats.newick import parse_newick

_FASTTREE_OPTIONS = {"dna-trees": ["-nt", "-gtr"], "protein-trees": ["-lg"]}
_THRESHOLDS = (0.5, 0.9)
_PEERS = ("PRANK", "MAFFT")


def masking(bench: Bench) -> Table:
    """Each distance is a mean over the families, and each change has the standard error of the paired differences."""
    if not shutil.which("FastTree"):
        raise BetaAlignError("FastTree is not on PATH; on Debian: apt-get install fasttree")
    peers = installed(*_PEERS)
    yield "Set", "True alignment", *peers, OURS, *(f"`--min-confidence {least}`" for least in _THRESHOLDS)
    for name in _FASTTREE_OPTIONS:
        families = bench.family_set(name)
        ours = [Aligner().align(read_records(source)).alignment for source in families.inputs]
        others = [[family.test for family in bench.result(peer, name).valid] for peer in peers]
        unmasked = [
            _distances(bench, name, each) for each in (list(map(families.reference, families.inputs)), *others, ours)
        ]
        cells = [f"{found.mean():.3f}" for found in unmasked]
        for least in _THRESHOLDS:
            masked = [Masked(each, confident_columns(each, least, ignore)) for each in ours]
            change, share = (
                _distances(bench, name, masked) - unmasked[-1],
                np.concatenate([m.kept for m in masked]).mean(),
            )
            error = change.std() / np.sqrt(max(len(change) - 1, 1))
            cells.append(f"{change.mean():+.3f} ± {error:.3f}, from {share:.0%} of columns")
        yield f"`{name}`", *cells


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
