"""Residue colours: Clustal's groups and hues, in shades that colour-blind readers can tell apart."""

from typing import NamedTuple

from betaalign_plugin.alphabet import Alphabet


class Group(NamedTuple):
    name: str
    letters: str
    colour: str


_BLUE, _RED, _PURPLE, _GREEN = "#70b4ff", "#e2703a", "#b87fb0", "#45ad91"
_ORANGE, _YELLOW, _CYAN = "#f5b21a", "#f7f585", "#a8f4ff"
OTHER = Group("other", "", "#d0d0d0")
_GROUPS = {
    "nucleotide": [Group("", "A", _GREEN), Group("", "C", _BLUE), Group("", "G", _YELLOW), Group("", "TU", _RED)],
    "protein": [
        Group("hydrophobic", "ACFILMVW", _BLUE),
        Group("positive", "KR", _RED),
        Group("negative", "DE", _PURPLE),
        Group("polar", "NQST", _GREEN),
        Group("aromatic", "HY", _CYAN),
        Group("", "G", _ORANGE),
        Group("", "P", _YELLOW),
    ],
}


def groups(alphabet: Alphabet) -> list[Group]:
    return [*_GROUPS[alphabet.name], OTHER]


def letter_colours(alphabet: Alphabet) -> dict[str, str]:
    """In both cases. Letters that are left out belong to OTHER."""
    return {letter: group.colour for group in groups(alphabet) for letter in group.letters + group.letters.lower()}
