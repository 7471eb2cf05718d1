"""Guide trees to and from Newick files, whose leaves go by the names of records."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import TextIO

from betaalign_plugin.alignment import Record
from betaalign_plugin.engines.guide_tree import GuideTree
from betaalign_plugin.errors import InputError, located, quoted, some
from betaalign_plugin.formats import Limits
from betaalign_plugin.formats.names import NEXUS_NAMES, PHYLIP_NAMES, distinct, quotable, split_header
from betaalign_plugin.formats.newick import BRANCH_LABEL, Newick, newick_text, read_newick

_PUNCTUATION = re.compile(r"[(),:;\[\]]")
_NOT_ALPHANUMERIC = re.compile(r"[^A-Za-z0-9]+")
_LABEL = re.compile(rf"(?<!\s){BRANCH_LABEL}$")
_NUMBERED = re.compile(r"([0-9]{1,9})_(.*)")


def read_tree(path: Path, records: Sequence[Record], limits: Limits) -> GuideTree:
    """The tree, which must have one leaf for each record and no others."""
    headers = [record.header.strip() for record in records]
    awkward = {name for header in headers for name in (header, _word(header)) if _PUNCTUATION.search(name)}
    with located(path):
        newick = read_newick(path, limits, awkward)
        rows = _rows_of(newick, headers)
    return GuideTree.of_parents(newick.parents, dict(zip(newick.leaves, rows, strict=True)))


def write_tree(stream: TextIO, tree: GuideTree, records: Sequence[Record]) -> None:
    names = _leaf_names([record.header for record in records])
    newick, waiting = Newick(), [(tree.root, -1)]
    while waiting:
        node, parent = waiting.pop()
        if node < tree.rows:
            newick.leaves[len(newick.parents)] = names[node]
        waiting += [(child, len(newick.parents)) for child in reversed(tree.children(node))]
        newick.parents.append(parent)
    stream.writelines(newick_text(newick))


def _leaf_names(headers: Sequence[str]) -> list[str]:
    """First words if they tell the records apart, or else whole headers."""
    words = [quotable(_word(header)) for header in headers]
    return words if len(set(words)) == len(words) else distinct([quotable(header) for header in headers])


def _rows_of(newick: Newick, headers: list[str]) -> list[int]:
    """The record of each leaf. A program changes all names in the same way, so one spelling must fit them all."""
    attempts, leaves = [], list(newick.leaves.values())
    names = {*headers, *map(_word, headers)}  # such as lane#1, which has no label
    unlabelled = [leaf if leaf in names else _LABEL.sub("", leaf) for leaf in leaves]
    spellings = chain(
        _spellings(leaves, headers),
        _spellings(unlabelled, headers) if unlabelled != leaves else (),
        [(unlabelled, [str(row + 1) for row in range(len(headers))])] if newick.may_number_leaves else (),
    )
    for leaf_keys, keys in spellings:
        rows = {key: row for row, key in enumerate(keys)}
        if len(leaves) == len(rows) == len(keys) and rows.keys() == set(leaf_keys) and all(keys):
            return [rows[key] for key in leaf_keys]
        attempts.append((len(rows.keys() & leaf_keys), leaf_keys, keys))
    _, leaf_keys, keys = max(attempts, key=lambda attempt: attempt[0])
    counts, known = Counter(leaf_keys), set(keys)
    faults = {
        "leaves without a sequence": [name for name, key in zip(leaves, leaf_keys, strict=True) if key not in known],
        "sequences without a leaf": [name for name, key in zip(headers, keys, strict=True) if key not in counts],
        "leaves with the same name": [name for name, key in zip(leaves, leaf_keys, strict=True) if counts[key] > 1],
    }
    found = "; ".join(f"{fault}: {some(list(map(quoted, names)))}" for fault, names in faults.items() if names)
    raise InputError(f"the tree does not match the sequences; {found or 'several sequences fit the name of one leaf'}")


def _spellings(leaves: list[str], headers: list[str]) -> Iterator[tuple[list[str], list[str]]]:
    """Keys for the leaves and for the records, from the strictest spelling to the loosest."""
    yield leaves, _leaf_names(headers)
    changes: list[Callable[[str], str]] = [
        str,
        _word,
        _plain,  # underscores for spaces
        lambda name: _plain(_word(name)),  # IQ-TREE
        lambda name: _PUNCTUATION.split(_word(name))[0],  # FastTree
    ]
    for change in changes:
        yield list(map(change, leaves)), list(map(change, headers))
    yield from ((leaves, naming.names(headers)) for naming in (NEXUS_NAMES, PHYLIP_NAMES))  # from our own alignment
    yield [_mafft_number(leaf, headers) for leaf in leaves], [f"#{row}" for row in range(1, len(headers) + 1)]


def _mafft_number(leaf: str, headers: list[str]) -> str:
    """MAFFT writes a record's number, and then as much of its header as it keeps."""
    if (numbered := _NUMBERED.fullmatch(leaf)) and 1 <= int(numbered[1]) <= len(headers):
        kept, header = _plain(numbered[2]), _plain(headers[int(numbered[1]) - 1])
        if f"{kept}_".startswith(f"{header}_") or (header.startswith(kept) and len(leaf) > 100):
            return f"#{int(numbered[1])}"
    return ""


def _word(name: str) -> str:
    return split_header(name)[0]


def _plain(name: str) -> str:
    return _NOT_ALPHANUMERIC.sub("_", name).strip("_")
