"""Newick trees as programs really write them. Nothing recurses, so a tree may be as deep as it has leaves."""

import re
from collections.abc import Container, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from betaalign_plugin.errors import InputError, LimitError, quoted
from betaalign_plugin.formats.limits import Limits
from betaalign_plugin.formats.text import read_chunks

_NUMBER = r"[-+]?+(?:\d++\.?+\d*+|\.\d++)(?:[eE][-+]?+\d++)?+"
_BLANK = r"(?:\s++|\[[^\]]*+\])*+"  # with comments
_BLANKS = re.compile(_BLANK)
_COMMENT = re.compile(r"\[[^\]]*+\]")
_QUOTED = re.compile(r"'((?:[^']++|'')*+)'|" r'"([^"]*+)"')
_BARE = re.compile(r"(?:[^(),;\[]++|\[[^\]]*+\])*+")
BRANCH_LABEL = rf"\s*+(?:[#$]\s*+{_NUMBER}|\{{[^{{}}]*+\}})"  # PAML's #1 and $1, and HyPhy's {Test}
_LENGTH = re.compile(rf"\s*+({_NUMBER})(?:{BRANCH_LABEL})*+\s*+")
_PAML_COUNTS = re.compile(r"\s*+(?:[0-9]{1,9}[ \t]++)?([0-9]{1,9})\s++(?=\()")  # of leaves, and of trees
_UP_TO_LENGTH = re.compile(rf"(.{{1,1000}}?)\s*+(?=:{_NUMBER}\s*+[,)])")
_NEEDS_QUOTES = re.compile(r"""[\s(),:;\[\]'"]""")
_NODES_PER_LEAF = 4  # room for nodes with one child


@dataclass(frozen=True)
class Newick:
    """Nodes in the order of the text: node 0 is the root, and a parent comes before its children."""

    parents: list[int] = field(default_factory=list)  # -1 for the root
    lengths: list[float | None] = field(default_factory=list)  # of the branch above each node
    leaves: dict[int, str] = field(default_factory=dict)  # each one's node and name
    may_number_leaves: bool = False  # by their sequences, as in PAML


def read_newick(path: Path, limits: Limits, names: Container[str] = ()) -> Newick:
    """The tree of a Newick, NEXUS or PAML file."""
    chunks, size = [], 0
    for chunk in read_chunks(path, limits):
        chunks.append(chunk)
        size += len(chunk)
        if size > limits.line:
            raise LimitError(f"more than {limits.line:,} characters, which is the limit for a tree")
    text = "".join(chunks)
    if text.lstrip()[:6].upper() == "#NEXUS":
        from betaalign_plugin.formats.nexus_trees import read_nexus_tree

        return read_nexus_tree(text, limits.rows)
    if counts := _PAML_COUNTS.match(text):
        if int(counts[1]) != 1:
            raise InputError(f"expected one tree, but the first line declares {int(counts[1]):,}")
        text = text[counts.end() :].partition(";")[0]  # PAML takes the rest for notes
    # Lines may be wrapped anywhere, even within a name or a number.
    return replace(parse_newick(text.replace("\n", ""), limits.rows, names), may_number_leaves=bool(counts))


def parse_newick(text: str, most_leaves: int, names: Container[str] = ()) -> Newick:
    """One tree. `names` are recognised without quotes even if they hold commas or brackets, as FAMSA writes them."""
    tree, parent, at = Newick(), -1, _past_blanks(text, 0)
    if at == len(text):
        raise InputError("expected one Newick tree, such as ((a,b),c);")
    if text[at] in ">#":
        raise _fault("expected a tree such as ((a,b),c);", text, at)
    while True:
        node = len(tree.parents)
        if len(tree.leaves) >= most_leaves or node >= _NODES_PER_LEAF * most_leaves:
            raise LimitError(f"a tree may have {most_leaves:,} leaves and {_NODES_PER_LEAF * most_leaves:,} nodes")
        tree.parents.append(parent)
        tree.lengths.append(None)
        if text.startswith("(", at):
            parent, at = node, _past_blanks(text, at + 1)
            continue
        tree.leaves[node], tree.lengths[node], at = _label(text, at, names)
        while text.startswith(")", at) and parent >= 0:
            _, tree.lengths[parent], at = _label(text, _past_blanks(text, at + 1), ())
            parent = tree.parents[parent]
        if parent < 0:
            break
        if not text.startswith(",", at):
            raise _fault("expected ',' or ')'", text, at)
        at = _past_blanks(text, at + 1)
    if text[at : at + 1] not in ";":
        raise _fault("expected ';'", text, at)
    if _past_blanks(text, at + 1) < len(text):
        raise InputError("expected one Newick tree, but more text follows the first ';'")
    return tree


def newick_text(tree: Newick) -> Iterator[str]:
    """The tree's shape and names, in pieces. Underscores stay bare, since most programs read them as they are."""
    unclosed = [-1]
    for node, parent in enumerate(tree.parents):
        while unclosed[-1] != parent:
            unclosed.pop()
            yield ")"
        if node != parent + 1:
            yield ","
        if (name := tree.leaves.get(node)) is None:
            unclosed.append(node)
            yield "("
        else:
            yield "'" + name.replace("'", "''") + "'" if _NEEDS_QUOTES.search(name) else name
    yield ")" * (len(unclosed) - 1) + ";\n"


def _label(text: str, start: int, names: Container[str]) -> tuple[str, float | None, int]:
    """A node's name and length, and where they end."""
    name, at = "", start
    if in_quotes := _QUOTED.match(text, at):
        name, at = in_quotes[1].replace("''", "'") if in_quotes[1] else in_quotes[2] or "", in_quotes.end()
    elif names and (known := _UP_TO_LENGTH.match(text, at)) and known[1] in names:
        name, at = known[1], known.end()
    end = _end_of(_BARE, text, at)
    rest = _COMMENT.sub("", text[at:end])
    # The last colon, since names such as chr1:1-99 are written bare too.
    bare, colon, length = rest.rpartition(":") if ":" in rest else (rest, "", "")
    number = _LENGTH.fullmatch(length)
    if colon and not number:
        raise InputError(f"not a Newick tree: expected name:length, not {quoted(' '.join(text[start:end].split()))}")
    return (name + bare).strip(), float(number[1]) if number else None, end


def _past_blanks(text: str, at: int) -> int:
    return _end_of(_BLANKS, text, at)


def _end_of(pattern: re.Pattern[str], text: str, at: int) -> int:
    return match.end() if (match := pattern.match(text, at)) else at


def _fault(expectation: str, text: str, at: int) -> InputError:
    found = f"at character {at + 1:,}, {quoted(text[at : at + 31].strip(), 30)}" if at < len(text) else "at its end"
    return InputError(f"not a Newick tree: {expectation} {found}")
