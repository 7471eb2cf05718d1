"""The tree in a NEXUS file, as BEAST, FigTree and MrBayes write it.

Biopython only cuts the text into commands: its trees recurse, and stumble over these programs' annotation.
"""

import re
from dataclasses import replace

from Bio.Nexus.Nexus import NexusError

from betaalign_plugin.errors import InputError
from betaalign_plugin.formats.newick import Newick, parse_newick
from betaalign_plugin.formats.parsers.nexus import commands

_UP_TO_TREE = re.compile(r"\A(?:'[^']*+'|\[[^\]]*+\]|[^='\[])*+=")


def read_nexus_tree(text: str, most_leaves: int) -> Newick:
    try:
        found = commands(text, "trees", "tree|utree|translate")
    except (NexusError, IndexError) as error:
        raise InputError(f"not valid NEXUS: {error}") from error
    names, trees = dict[str, str](), []
    for command in found:
        if command.lower().startswith("translate"):
            names |= _translations(command)
        else:
            trees.append(_UP_TO_TREE.sub("", command))
    if not trees:
        raise InputError("the NEXUS file has no complete TREES block with a tree")
    tree = parse_newick(trees[0], most_leaves)
    for other in (parse_newick(each, most_leaves) for each in trees[1:]):
        if (other.parents, other.leaves) != (tree.parents, tree.leaves):  # MrBayes may write its consensus twice
            raise InputError(f"expected one tree, but the NEXUS file has {len(trees):,}; give their consensus")
    return replace(tree, leaves={node: names.get(name, name) for node, name in tree.leaves.items()})


def _translations(command: str) -> dict[str, str]:
    pairs = re.findall(r"""([^\s,]++)\s++(?:'((?:[^']|'')*+)'|"([^"]*+)"|([^\s,]++))""", command[len("translate") :])
    return {key: single.replace("''", "'") or double or bare for key, single, double, bare in pairs}
