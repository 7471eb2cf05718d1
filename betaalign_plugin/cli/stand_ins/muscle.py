"""`betaalign-muscle`, for the command lines of MUSCLE 3 and MUSCLE 5."""

import os
import shlex
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TextIO

from betaalign_plugin import __version__
from betaalign_plugin.alignment import AlignedRows
from betaalign_plugin.alphabet import Alphabet
from betaalign_plugin.cli.stand_ins import layouts
from betaalign_plugin.cli.stand_ins.arguments import Arguments, Syntax
from betaalign_plugin.cli.stand_ins.letters import guess_alphabet, read_rows, without_stops
from betaalign_plugin.cli.stand_ins.messages import reworded
from betaalign_plugin.cli.stand_ins.operations import Operations
from betaalign_plugin.errors import InputError, Warn, located, printable, quoted
from betaalign_plugin.formats import check_distinct, check_writable
from betaalign_plugin.formats.output import append_text, write_together
from betaalign_plugin.formats.text import STANDARD_STREAM, input_name
from betaalign_plugin.options import ALPHABET_CHOICES, MAX_SAMPLES

_TUNING_SWITCHES = """
    -anchors -brenner -core -diags -diags1 -diags2 -dimer -le -noanchors -nocore -sp -spn -sv -termgaps4 -termgapsfull
    -termgapshalf -termgapshalflonger -tomhydro -verbose
"""
_TUNING_VALUED = """
    -anchorspacing -center -cluster -cluster1 -cluster2 -consiters -diagbreak -diaglength -diagmargin -distance
    -distance1 -distance2 -gapambig -gapextend -gapextend2 -gapopen -gapopen2 -hydro -hydrofactor -matrix -maxcoarse
    -maxhours -maxiters -maxmb -maxtrees -minbestcolscore -minsmoothscore -objscore -paircount -randseed -refineiters
    -refinewindow -root1 -root2 -smoothscoreceil -smoothwindow -sueff -super4_minea1 -super4_minea2 -super5_minea1
    -termgaps -weight -weight1 -weight2
"""
SYNTAX = Syntax(
    "MUSCLE",
    switches=f"""{_TUNING_SWITCHES}
        -amino -clw -clwstrict -diversified -fasta -group -h -help -nt -phyi -phys -profile -quiet -refine -refinew
        -stable -stratified -version
    """,
    valued=f"""{_TUNING_VALUED}
        -align -clwout -clwstrictout -fastaout -guidetreein -in -in1 -in2 -log -loga -out -output -perm -perturb
        -phyiout -physout -replicates -seqtype -super5 -threads -usetree -usetree_nowarn
    """,
    lacking="""
        -addconfseq -clusteronly -computeweights -disperse -distmx1 -distmx2 -efa_explode -fa2efa -guidetreeout -hmmin
        -hmmout -html -htmlout -letterconf -maketree -maxcc -msf -msfout -profdb -resample -scorefile -spscore -tree1
        -tree2
    """,
    spell=lambda word: f"-{word.lstrip('-').lower()}",
)
_VERSION_5 = ("-align", "-super5")
_FORMATS = ("-fasta", "-clw", "-clwstrict", "-phyi", "-phys")
_ENSEMBLES = {"-stratified": (4, 4), "-diversified": (100, 1)}  # the usual replicates, and alignments in each
_WIDTH_5, _CLUSTAL_NAME = 80, 32
_WORDING = {
    "--alphabet protein": "-seqtype protein",
    "--adjust-direction": "betaalign align --adjust-direction",
    "--rotate": "betaalign align --rotate",
}
_VERSIONS = {"3": f"MUSCLE v3.8.1551 by BetaAlign {__version__}", "5": f"muscle 5.1 [BetaAlign {__version__}]"}
_HELP = """
This is BetaAlign, which takes the command lines of MUSCLE 3 and MUSCLE 5.

usage: muscle -align IN -output OUT [-threads N] [-stratified | -diversified] [-replicates N]
       muscle -super5 IN -output OUT [-threads N]
       muscle [-refine] [-in IN] [-out OUT] [-clw | -clwstrict | -phyi | -phys] [-quiet]
       muscle -profile -in1 A -in2 B [-out OUT]

Options that tune MUSCLE's algorithm are ignored."""


def run(words: Sequence[str]) -> None:
    given = SYNTAX.read(words)
    version = _VERSIONS.get(os.environ.get("BETAALIGN_MUSCLE_VERSION", ""), _VERSIONS["5"])
    if "-version" in given:
        print(version)
    elif given.among("-h", "-help") or (not words and os.isatty(0)):
        print(version, _HELP, sep="\n")
    else:
        with reworded(_WORDING, "-quiet" in given) as notes:
            _run(given, notes.append, f"{version}\n{printable(shlex.join(['muscle', *words]))}\n")


def _run(given: Arguments, warn: Warn, log_entry: str) -> None:
    _check(given)
    sources, outputs, alphabet, draws = _sources(given), _outputs(given), _alphabet(given), _draws(given)
    logs, threads = list(filter(None, map(given.path, ("-log", "-loga")))), given.number("-threads", 1, 1)
    check_distinct(sources, logs)  # the alignment may replace its input, as MUSCLE allows
    check_distinct([], written := [*(path for path, _ in outputs), *logs])
    for path in written:
        check_writable(path)

    groups = [read_rows(path, warn) for path in sources]
    if not all(groups):
        raise InputError(f"{input_name(sources[groups.index([])])}: the file is empty")
    rows = [row for group in groups for row in group]
    if not (is_5 := bool(given.among(*_VERSION_5))):
        rows = [(header, row.upper()) for header, row in without_stops(rows, warn)]
    operations = Operations(rows, alphabet or guess_alphabet(rows), warn, threads=threads, any_letter=True, turns=False)
    tree, name = given.path("-usetree", "-usetree_nowarn", "-guidetreein"), input_name(sources[0])
    writers: list[tuple[Path | None, Callable[[TextIO], None]]]
    if draws:
        samples = operations.sample(draws, tree)
        writers = [(outputs[0][0], partial(layouts.write_wrapped_ensemble, samples=samples, width=_WIDTH_5))]
    else:
        if "-profile" in given:
            first, second = range(len(groups[0])), range(len(groups[0]), len(rows))
            alignment = operations.merge({f"-in1 {name}": first, f"-in2 {input_name(sources[1])}": second})
        elif given.among("-refine", "-refinew"):
            with located(name):
                alignment = operations.refine()
        else:
            alignment = operations.align(given.last("-group", "-stable") == "-group", tree)
        writers = [(path, partial(_write, alignment, format, is_5, warn)) for path, format in outputs]
    write_together(*writers, (given.path("-log"), lambda stream: stream.writelines([log_entry])))
    if appended := given.path("-loga"):
        append_text(appended, log_entry)


def _check(given: Arguments) -> None:
    if given.operands:
        raise InputError(f"{quoted(given.operands[0])} belongs to no option; name the input with -in or -align")
    given.only("-profile", "-refine", "-refinew")
    # These ask for replicates that differ, so ignoring them would feign certainty.
    for option, plain in (("-perm", "none"), ("-perturb", "0")):
        if (value := given.values.get(option, plain)) != plain:
            raise SYNTAX.refusal(f"{option} {value}")
    if sampling := given.last(*_ENSEMBLES, "-replicates"):
        given.only(sampling, "-profile", "-refine", "-refinew", *_FORMATS, *(f"{format}out" for format in _FORMATS))
    if sampling and "@" in given.values.get("-output", ""):
        raise SYNTAX.refusal("a file for each replicate, by '@' in -output,")


def _sources(given: Arguments) -> list[Path]:
    given.only("-in", *_VERSION_5, "-profile")
    pair = [path for option in ("-in1", "-in2") if (path := given.path(option))]
    if len(pair) != 2 * ("-profile" in given):
        raise InputError("-profile, -in1 and -in2 need each other")
    return pair or [given.path("-in", *_VERSION_5) or STANDARD_STREAM]


def _outputs(given: Arguments) -> list[tuple[Path, str]]:
    """Each with the switch of its format."""
    named = [(path, format) for format in _FORMATS if (path := given.path(f"{format}out"))]
    main = given.path("-out", "-output") or (None if named else STANDARD_STREAM)
    return [(main, given.last(*_FORMATS) or "-fasta"), *named] if main else named


def _alphabet(given: Arguments) -> Alphabet | None:
    choices = ALPHABET_CHOICES | {"nucleo": ALPHABET_CHOICES["dna"]}
    name = "protein" if "-amino" in given else "dna" if "-nt" in given else given.values.get("-seqtype", "auto")
    if name.lower() not in choices:
        raise InputError(f"-seqtype takes protein, dna, rna or auto, not {quoted(name)}")
    return choices[name.lower()]


def _draws(given: Arguments) -> int:
    if not (kind := given.last(*_ENSEMBLES) or "-diversified" * ("-replicates" in given)):
        return 0
    usual, each = _ENSEMBLES[kind]
    return each * given.number("-replicates", usual, 1, MAX_SAMPLES // each)


def _write(alignment: AlignedRows, format: str, is_5: bool, warn: Warn, stream: TextIO) -> None:
    if format.startswith("-clw"):
        layouts.write_clustal(stream, alignment, _CLUSTAL_NAME, warn, strict=format == "-clwstrict")
    elif format.startswith("-phy"):
        layouts.write_phylip(stream, alignment, interleaved=format == "-phyi")
    else:
        layouts.write_wrapped(stream, alignment, _WIDTH_5 if is_5 else 60)
