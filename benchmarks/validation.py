"""`python -m benchmarks.validation HOMSTRAD_DIR SWISS_PROT.fasta SETS_DIR OUT_DIR`: sets to choose settings on.

Each family is a HOMSTRAD alignment among its Swiss-Prot relatives, which HMMER finds. No protein shares 12 residues in
a row with a reference in SETS_DIR.
"""

import subprocess
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
import typer
from Bio.SeqIO.FastaIO import SimpleFastaParser

from benchmarks.sets import save_fasta

_WORD = 12
_FEWEST_RELATIVES, _MOST_RELATIVES, _SAMPLE = 60, 1500, 50
_MOST_IDENTITY = 0.38
Rows = dict[str, str]


class Hit(NamedTuple):
    before: str
    domain: str
    after: str
    alone: bool  # the only such domain in its protein

    @property
    def protein(self) -> str:
        return self.before + self.domain + self.after


def build(homstrad: Path, swiss_prot: Path, sets: Path, output: Path, families: int = 60) -> None:
    """Write `domains`, with up to 1,500 relatives; `whole`, of full-length proteins; and `pieces`, half cut short."""
    proteins, rng = dict(_read(swiss_prot)), np.random.default_rng(0)
    references = [path for pattern in ("bali*", "homfam", "guided") for path in sets.glob(f"{pattern}/ref/*")]
    forbidden = {word for path in references for _, row in _read(path) for word in _words(row)}
    for path in sorted(homstrad.iterdir(), key=lambda path: -len(list(_read(path)))):
        truth = {f"ref{number}": row for number, (_, row) in enumerate(_read(path))}
        if not families or len(truth) < 3 or _identity(truth) > _MOST_IDENTITY:
            continue
        hits = [hit for hit in _relatives(path, swiss_prot, proteins) if forbidden.isdisjoint(_words(hit.protein))]
        if len(hits) < _FEWEST_RELATIVES:
            continue
        hits, families = [hits[number] for number in rng.permutation(len(hits))], families - 1
        domains, sample = [hit.domain for hit in hits], [hit for hit in hits if hit.alone and len(hit.protein) < 3000]
        _save(output / "domains", path.name, truth, domains[:_MOST_RELATIVES])
        if len(sample) >= len(truth):
            _save(
                output / "whole",
                path.name,
                _with_flanks(truth, sample[::-1]),
                [hit.protein for hit in sample[:_SAMPLE]],
            )
        cut = {name: _piece(row, rng) if number % 2 else row for number, (name, row) in enumerate(truth.items())}
        others = [_piece(row, rng) if number % 2 else row for number, row in enumerate(domains[:_SAMPLE])]
        _save(output / "pieces", path.name, cut, others)


def _read(path: Path) -> Iterator[tuple[str, str]]:
    with path.open() as stream:
        yield from ((title.split()[0], row) for title, row in SimpleFastaParser(stream))


def _residues(row: str) -> str:
    return row.replace("-", "").replace(".", "").upper()


def _words(row: str) -> Iterator[str]:
    letters = _residues(row)
    return (letters[start : start + _WORD] for start in range(len(letters) - _WORD + 1))


def _identity(truth: Rows) -> float:
    table = np.array([list(row) for row in truth.values()])
    both = (table[:, None] != "-") & (table != "-") & ~np.eye(len(table), dtype=bool)[..., None]
    return float((table[:, None] == table)[both].mean())


def _relatives(alignment: Path, database: Path, proteins: Rows) -> list[Hit]:
    with TemporaryDirectory() as scratch:
        model, table = Path(scratch, "hmm"), Path(scratch, "table")
        subprocess.run(["hmmbuild", "--amino", "--informat", "afa", model, alignment], check=True, capture_output=True)
        options = ["--cpu", "0", "--noali", "-E", "1e-3", "--domE", "10", "--domtblout", table]
        subprocess.run(["hmmsearch", *options, model, database], check=True, capture_output=True)
        lines = [line.split() for line in table.read_text().splitlines() if line[0] != "#"]
    copies, hits = Counter(line[0] for line in lines), {}
    for line in (line for line in lines if float(line[11]) < 1e-3):
        own, start, stop = proteins[line[0]], int(line[19]) - 1, int(line[20])
        hits[own[start:stop]] = Hit(own[:start], own[start:stop], own[stop:], copies[line[0]] == 1)
    return list(hits.values())


def _with_flanks(truth: Rows, hits: list[Hit]) -> Rows:
    """Two rows in three take the place of a relative's domain. Flanks are in lower case, so they are not scored."""
    hosts = [hit if number % 3 else Hit("", "", "", True) for number, hit in enumerate(hits)]
    left, right = (max(len(getattr(hit, side)) for hit in hosts[: len(truth)]) for side in ("before", "after"))
    return {
        name: host.before.lower().rjust(left, "-") + row + host.after.lower().ljust(right, "-")
        for (name, row), host in zip(truth.items(), hosts, strict=False)
    }


def _piece(row: str, rng: np.random.Generator) -> str:
    places = [place for place, letter in enumerate(row) if letter != "-"]
    length = round(len(places) * rng.uniform(0.25, 0.5))
    first = rng.integers(len(places) - length + 1)
    start, stop = places[first], places[first + length - 1] + 1
    return row[start:stop].rjust(stop, "-").ljust(len(row), "-")


def _save(folder: Path, name: str, truth: Rows, others: list[str]) -> None:
    rows = truth | {f"s{number}": row for number, row in enumerate(others)}
    for part, content in (("ref", truth), ("in", {name: _residues(row) for name, row in rows.items()})):
        (folder / part).mkdir(parents=True, exist_ok=True)
        save_fasta(folder / part / name, content.items())


if __name__ == "__main__":
    typer.run(build)
