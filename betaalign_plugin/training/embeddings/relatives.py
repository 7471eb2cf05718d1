"""Each training protein's relatives, which give it a profile, and stand in for it so that no lesson comes twice."""

import subprocess
from collections import defaultdict
from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np

from betaalign_plugin.alphabet import PROTEIN, Codes
from betaalign_plugin.engines.embeddings.encoder import Table
from betaalign_plugin.engines.embeddings.profiles import Homologues, features_alone
from betaalign_plugin.engines.substitution import Ints

_STAND_IN_CHANCE, _STAND_IN_IDENTITY = 0.7, 0.3  # below that, its alignment with the protein is too often wrong
_MOST_KINSHIP = 4
_SEARCH = (
    "-v 1 --num-iterations 2 -s 6 -e 0.001 --max-seqs 200 -c 0.5 --cov-mode 2 --format-output query,qstart,qaln,taln"
)


class Member(NamedTuple):
    codes: Codes
    columns: Ints  # 2k + 1 at the protein's residue k, and even between those

    @property
    def places(self) -> Ints:
        """Among the protein's residues, or -1."""
        return np.where(self.columns % 2, self.columns // 2, -1)


class Kin:
    """A protein, followed by its relatives."""

    def __init__(self, protein: Codes, relatives: Sequence[Member] = ()) -> None:
        self.members = [Member(protein, 2 * np.arange(len(protein)) + 1), *relatives]
        sequences, columns = zip(*self.members, strict=True)
        self._homologues = Homologues.of(sequences, columns, 2 * len(protein) + 1)
        identities = (self._homologues.table[:, 1::2] == protein).sum(axis=1)
        self._stand_ins = np.flatnonzero(identities >= _STAND_IN_IDENTITY * np.array(list(map(len, sequences))))

    def draw(self, most: int, rng: np.random.Generator) -> tuple[Member, Table]:
        """A member, and its features among up to so many others."""
        may_change = len(self._stand_ins) and rng.random() < _STAND_IN_CHANCE
        number = rng.choice(self._stand_ins) if may_change else 0
        member, others = self.members[number], np.delete(np.arange(len(self.members)), number)
        if not (most and len(others)):
            return member, features_alone(member.codes)
        relatives = rng.permutation(others)[:most]
        return member, self._homologues.features(*member, relatives, rng.uniform(0, _MOST_KINSHIP))


def gather_relatives(queries: Sequence[Codes], proteins: Path, cache: Path) -> list[Kin]:
    """By two rounds of MMseqs2, whose table is kept."""
    path = cache / f"relatives-{sha256(np.concatenate(queries).data).hexdigest()[:16]}.tsv"
    if not path.exists():
        residues = np.array([*PROTEIN.states, *PROTEIN.sets])
        with TemporaryDirectory(dir=cache) as scratch:
            given, found = Path(scratch, "queries.fasta"), Path(scratch, "found.tsv")
            given.write_text(
                "".join(f">{number}\n{''.join(residues[codes])}\n" for number, codes in enumerate(queries))
            )
            subprocess.run(["mmseqs", "easy-search", given, proteins, found, scratch, *_SEARCH.split()], check=True)
            found.rename(path)
    relatives = defaultdict(list)
    with path.open() as stream:
        for query, start, mine, yours in map(str.split, stream):
            in_query, in_relative = (np.frombuffer(row.encode(), "S1") != b"-" for row in (mine, yours))
            columns = 2 * (int(start) - 1 + in_query.cumsum()) - in_query
            relatives[int(query)].append(Member(PROTEIN.encode(yours.replace("-", "")), columns[in_relative]))
    return [Kin(codes, relatives[number]) for number, codes in enumerate(queries)]
