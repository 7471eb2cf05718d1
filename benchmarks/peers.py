"""Other aligners, each on one thread and otherwise with its defaults."""

import shlex
import shutil
import sys
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.processes import Command, Finished, run
from benchmarks.sets import save_fasta
from betaalign_plugin.alignment import Alignment, Layout, Record
from betaalign_plugin.errors import BetaAlignError, InputError
from betaalign_plugin.formats import read_alignment, read_records


@dataclass(frozen=True)
class Peer:
    key: str  # in files of stored scores
    command: str  # reads in.fa
    output: str | None = None  # the file that it writes; None for standard output


MAFFT = ("mafft", "--quiet", "--anysymbol", "--thread", "0")
_FAMSA = (sys.executable, "-P", str(Path(__file__).with_name("famsa.py")))
PEERS = {
    "PRANK": Peer("prank", "prank -d=in.fa -o=p -seed=1 -quiet", "p.best.fas"),
    "PRANK -codon": Peer("prank-codon", "prank -d=in.fa -o=p -seed=1 -quiet -codon", "p.best.fas"),
    "MAFFT": Peer("mafft", f"{shlex.join(MAFFT)} in.fa"),
    "MAFFT L-INS-i": Peer("mafft-linsi", f"{shlex.join(MAFFT)} --localpair --maxiterate 1000 in.fa"),
    "MUSCLE3": Peer("muscle3", "muscle3 -quiet -in in.fa -out out", "out"),
    "MUSCLE5": Peer("muscle5", "muscle5 -align in.fa -output out -threads 1", "out"),
    "FAMSA": Peer("famsa", f"{shlex.join(_FAMSA)} in.fa out", "out"),
    "Clustal Omega": Peer("clustalo", "clustalo -i in.fa -o out --threads 1", "out"),
}


def installed(*names: str) -> list[str]:
    return [name for name in names if shutil.which(shlex.split(PEERS[name].command)[0])]


def alignment_from(command: Command, folder: Path) -> tuple[Alignment | None, Finished]:
    """What a program prints; None if that is no alignment."""
    finished = run(command)
    (folder / "stdout").write_text(finished.out)
    try:
        return read_alignment(folder / "stdout"), finished
    except InputError:
        return None, finished


def align_with_peer(name: str, source: Path) -> tuple[Alignment | None, Finished]:
    """The alignment is None where the peer fails. Peers see plain names, since some cut or reject others."""
    peer, records = PEERS[name], read_records(source)
    command = shlex.split(peer.command)
    if name == "FAMSA" and not find_spec("pyfamsa"):
        raise BetaAlignError("FAMSA needs pyfamsa: pip install '.[benchmarks]'")
    if not shutil.which(command[0]):
        raise BetaAlignError(f"{command[0]} is not on PATH; docs/benchmarks.md says how to install the peers")
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        save_fasta(folder / "in.fa", ((f"s{row}", record.letters) for row, record in enumerate(records)))
        finished = run(command, folder)
        (folder / "stdout").write_text(finished.out)
        try:
            return _with_records(read_alignment(folder / (peer.output or "stdout")), records), finished
        except InputError:
            return None, finished


def _with_records(aligned: Alignment, records: list[Record]) -> Alignment | None:
    """Only a peer's gaps are taken, so that it loses nothing by rewriting a letter such as U."""
    found = {(record.header, len(record.letters)): row for row, record in enumerate(aligned.records)}
    wanted = [(f"s{row}", len(record.letters)) for row, record in enumerate(records)]
    if found.keys() != set(wanted):
        return None
    return Alignment(records, Layout([aligned.layout.columns[found[key]] for key in wanted], aligned.layout.width))
