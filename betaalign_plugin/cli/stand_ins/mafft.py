"""`betaalign-mafft`."""

import sys
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import TextIO

from betaalign_plugin import __version__
from betaalign_plugin.alignment import AlignedRows, without_gaps
from betaalign_plugin.alphabet import NUCLEOTIDE, PROTEIN, Alphabet
from betaalign_plugin.cli.stand_ins import layouts
from betaalign_plugin.cli.stand_ins.arguments import Arguments, Syntax
from betaalign_plugin.cli.stand_ins.letters import guess_alphabet, read_rows, without_stops
from betaalign_plugin.cli.stand_ins.mafft_files import read_merge_table, write_compact_map, write_map
from betaalign_plugin.cli.stand_ins.messages import reworded
from betaalign_plugin.cli.stand_ins.operations import Operations
from betaalign_plugin.errors import InputError, OutputError, Warn, located, quoted, some
from betaalign_plugin.formats import check_distinct, check_writable
from betaalign_plugin.formats.letters import Row
from betaalign_plugin.formats.output import write_together
from betaalign_plugin.formats.text import STANDARD_STREAM, input_name
from betaalign_plugin.parallel import available_cores

_TUNING_SWITCHES = """
    --10mermultipair --10merpair --6mermultipair --6merpair --adhoc0 --adhoc1 --adhoc2 --alga --algq --allowshift --auto
    --averagelinkage --bestfirst --blastpair --bunkatsunashi --contrafold --dafs --dafspair --debug --dpparttree
    --fastapair --fastaparttree --fastswpair --fft --fmodel --focus --foldalignglobalpair --foldalignlocalpair
    --foldalignpair --genafpair --globalgenafpair --globalpair --hybridpair --larapair --large --last_once --last_subopt
    --lastmultipair --lastpair --leavegappyregion --legacygappenalty --localgenafpair --localpair --longshortpair
    --mccaskill --memsave --memsavetree --memsavetreex --minimumlinkage --mpi --multipair --nofft --nomemsave --noscore
    --nwildcard --nzero --oldgenafpair --oneiteration --parttree --pileup --randomchain --ribosum --rnaalifold
    --scarnapair --shortlongpair --simplehillclimbing --slarapair --smoothing --sp --stepadd --termgappenalty --unweight
    --youngestlinkage
"""
_TUNING_VALUED = """
    --aamatrix --bl --corethr --corewin --ep --exp --gep --gexp --GEXP --gop --GOP --groupsize --jtt --kappa --kimura
    --laraparams --last_e --last_m --lep --lexp --LEXP --lhlimit --lop --LOP --maxiterate --minimumweight --mixedlinkage
    --op --opdist --partsize --progress --randomseed --rep --retree --rop --shiftpenalty --similaritylevel
    --skipanchorsremoterthan --skipiterate --sparsepickup --threadit --threadtb --tm --unalignlevel --weighti --weightm
    --weightr
"""
SYNTAX = Syntax(
    "MAFFT",
    switches=f"""{_TUNING_SWITCHES}
        --adjustdirection --adjustdirectionaccurately --amino --anysymbol --clustalout --compactmapout --help -h --info
        --inputorder --keeplength --man --mapout --nuc --phylipout --preservecase --quiet --reorder --version
    """,
    valued=f"""{_TUNING_VALUED}
        --add --addfragments --addfull --addlong --addprofile --compactmapoutfile --mapoutfile --maxambiguous --merge
        --namelength --out --thread
    """,
    lacking="""
        --addtotop --anchors --codonpos --codonscore --core --coreext --dash --dashserver --distout --excludehomologs
        --nodeout --originalseqonly --outnum --pdbfilelist --pdbidlist --scoreout --seed --seedtable --strdir --text
        --textmatrix --topin --treein --treeout
    """,
)
_ADDING = ("--add", "--addfragments", "--addfull", "--addlong")
_MAPS = {
    "--mapout": write_map,
    "--mapoutfile": write_map,
    "--compactmapout": write_compact_map,
    "--compactmapoutfile": write_compact_map,
}
_WORDING = {
    "--alphabet protein": "--amino",
    "--adjust-direction": "--adjustdirection",
    "--keep-length": "--keeplength",
    "--insertions": "--mapout",
    "--rotate": "betaalign align --rotate",
}
# Callers look for MAFFT's number: at the start of the version, and after "MAFFT" in the help.
_VERSION = f"v7.505 (BetaAlign {__version__})"
_HELP = f"""\
This is BetaAlign {__version__}, which takes the command line of MAFFT v7.505.

usage: mafft [OPTION...] IN > OUT

  --add, --addfragments, --addfull, --addlong FILE   add sequences to the alignment IN
  --keeplength, --mapout, --compactmapout            keep IN's width, and list what was left out
  --addprofile FILE, --merge TABLE                   join alignments
  --adjustdirection                                  reverse-complement where needed, and mark with _R_
  --nuc, --amino                                     say what the letters are
  --anysymbol, --preservecase                        keep case, '*' and odd letters
  --reorder, --clustalout, --phylipout, --out FILE   choose the output
  --thread N, --quiet                                -1 is all cores

Options that tune MAFFT's algorithm are ignored."""


def run(words: Sequence[str]) -> None:
    given = SYNTAX.read(words)
    if "--version" in given:
        print(_VERSION, file=sys.stderr)
    elif not words or given.among("--help", "-h", "--info", "--man"):
        print(_HELP, file=sys.stderr)
        raise SystemExit(1)
    else:
        with reworded(_WORDING, "--quiet" in given) as notes, ExitStack() as stack:
            _run(given, notes.append, stack)


def _run(given: Arguments, warn: Warn, stack: ExitStack) -> None:
    if len(given.operands) != 1:
        extra = f"; found {some(list(map(quoted, given.operands)))}" * bool(given.operands)
        raise InputError(f"give one input file, or - for standard input{extra}")
    mode, source = given.only(*_ADDING, "--addprofile", "--merge"), Path(given.operands[0])
    if (keeping := given.last("--keeplength", *_MAPS)) and mode not in _ADDING:
        raise InputError(f"{keeping} needs one of {', '.join(_ADDING)}")
    if source == given.path(*_ADDING, "--addprofile", "--merge") == STANDARD_STREAM:
        raise InputError("standard input can be read only once")
    added, output = given.path(*_ADDING, "--addprofile"), given.path("--out") or STANDARD_STREAM
    map_path, write, threads = _map_path(given), _writer(given, warn), given.number("--thread", 1, -1)
    check_writable(output)
    check_distinct([], filter(None, [output, map_path]))

    old, new = read_rows(source, warn), read_rows(added, warn) if added else []
    alphabet = {"--nuc": NUCLEOTIDE, "--amino": PROTEIN}.get(given.last("--nuc", "--amino") or "") or guess_alphabet(
        old
    )
    if mode in _ADDING:
        new = _unambiguous(new, alphabet, given.number("--maxambiguous", 1.0, 0, 1), warn)
    if not (rows := old + new):
        write_together((output, lambda _: None))
        return
    as_given = bool(given.among("--anysymbol", "--preservecase"))
    operations = Operations(
        rows if as_given else _plain(rows, alphabet, warn),
        alphabet,
        warn,
        threads=available_cores() if threads < 0 else max(threads, 1),
        any_letter=as_given,
        turns=bool(given.among("--adjustdirection", "--adjustdirectionaccurately")),
    )
    if added and mode == "--addprofile" and new:
        parts = {input_name(source): range(len(old)), f"{mode} {input_name(added)}": range(len(old), len(rows))}
        alignment = operations.merge(parts)
    elif added:
        alignment = stack.enter_context(operations.add(input_name(source), len(old), bool(keeping)))
    elif (table := given.path("--merge")) and (listed := read_merge_table(table, len(rows))):
        alignment = operations.merge(listed)
    else:
        with located(input_name(source)):
            alignment = operations.align(by_tree=given.last("--reorder", "--inputorder") == "--reorder")
    write_together(
        (output, lambda stream: write(stream, alignment)),
        (map_path, lambda stream: _MAPS[given.among(*_MAPS)[-1]](stream, alignment, len(old))),
    )


def _map_path(given: Arguments) -> Path | None:
    if not given.among(*_MAPS):
        return None
    path = given.path("--mapoutfile", "--compactmapoutfile") or Path(f"{given.path(*_ADDING)}.map")
    check_distinct([Path(given.operands[0]), *filter(None, [given.path(*_ADDING)])], [path])
    try:
        check_writable(path)
    except OutputError as error:
        raise OutputError(f"{error}; choose a place with --mapoutfile or --compactmapoutfile") from error
    return path


def _writer(given: Arguments, warn: Warn) -> Callable[[TextIO, AlignedRows], None]:
    match given.last("--clustalout", "--phylipout"):
        case "--clustalout":
            return partial(layouts.write_clustal, name_length=given.number("--namelength", 15, 1, 1000), warn=warn)
        case "--phylipout":
            return partial(layouts.write_phylip, name_length=given.number("--namelength", 10, 1, 1000))
    return layouts.write_wrapped


def _plain(rows: Sequence[Row], alphabet: Alphabet, warn: Warn) -> list[Row]:
    case = str.lower if alphabet is NUCLEOTIDE else str.upper
    return [(header, case(row)) for header, row in without_stops(rows, warn, "; --anysymbol keeps it")]


def _unambiguous(rows: list[Row], alphabet: Alphabet, most: float, warn: Warn) -> list[Row]:
    if most == 1:
        return rows
    kept, dropped = [], []
    for header, row in rows:
        codes = alphabet.encode(without_gaps(row))
        if (codes >= len(alphabet.states)).sum() > most * len(codes):
            dropped.append(quoted(header))
        else:
            kept.append((header, row))
    if dropped:
        warn(f"--maxambiguous left out {some(dropped)}")
    return kept
