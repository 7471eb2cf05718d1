"""`betaalign-mafft` and `betaalign-muscle`. Where the alignment is beyond doubt, the bytes are real MAFFT's."""

import io
import os
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from Bio import AlignIO, SeqIO
from Bio.Seq import reverse_complement

from betaalign_plugin import cli
from betaalign_plugin.cli.stand_ins.mafft import SYNTAX

ROOT = Path(__file__).parents[2]
needs_mafft = pytest.mark.skipif(not shutil.which("mafft"), reason="needs mafft on PATH")

# No gap below can slide.
LEFT, RIGHT = "ACGTTGCAAGGCTTAGCCATGGACTCAGTTCAGAACGTCA", "GATCCGATTACAGGCATCGATCGGATATCGCGATTAGCTAGCTAGGATC"
WHOLE, SHORT, LONG = f"{LEFT}CTT{RIGHT}", f"{LEFT}---{RIGHT}", f"{LEFT}CTT{RIGHT[:20]}CCCC{RIGHT[20:]}"
PROTEIN = "MKVLAWHEDPQRSTFYCINGMKELAWHFDPQRSTGYCIN"


def fasta(**rows):
    return "".join(f">{name}\n{row}\n" for name, row in rows.items())


def rows_of(text, format="fasta"):
    return {record.id: str(record.seq) for record in AlignIO.read(io.StringIO(text), format)}


FILES = {
    "old.fa": f">whole genome, 1 \n{WHOLE}\n>short_with_a_long_name\n{SHORT.lower()}\n",
    "new.fa": fasta(long=LONG, piece=WHOLE[10:70]),
    "turned.fa": fasta(first=WHOLE, b=reverse_complement(LONG), c=reverse_complement(WHOLE)),
    "hollow.fa": fasta(a=f"{LEFT}--CTT{RIGHT}", b=f"{LEFT}-----{RIGHT}"),
    "ends.fa": fasta(ends=f"TTTTT{LONG}GGGGG", same=WHOLE),
    "vague.fa": fasta(vague=WHOLE[:30] + "N" * 20 + WHOLE[50:], clear=WHOLE),
    "odd.fa": fasta(odd=LONG[:20] + "E" + LONG[21:80] + "*" + LONG[81:].lower(), whole=WHOLE),
    "one.fa": fasta(one="ACGT-acgt"),
    "twins.fa": fasta(a=WHOLE) + fasta(a=SHORT),
    "proteins.fa": fasta(a=f"{PROTEIN}*", b=PROTEIN.replace("HEDP", "").lower()),
    "empty.fa": "",
    "all.fa": fasta(a=WHOLE, lone=LONG, b=SHORT, c=WHOLE[5:], d="-" * 5 + WHOLE[10:]),
    "table": "1 3 # the first\n\n 4 5\n",
}


@pytest.fixture(autouse=True)
def files(write):
    for name, text in FILES.items():
        write(name, text)


@pytest.fixture
def call(betaalign, monkeypatch):
    """Run a line that starts with mafft or muscle, in this process."""

    def run(line, stdin=b""):
        monkeypatch.setattr(sys, "argv", line.split())
        monkeypatch.setitem(betaalign.__globals__, "main", lambda _: getattr(cli, f"{sys.argv[0]}_main")())
        return betaalign(stdin=stdin)

    return run


@pytest.fixture
def installed(tmp_path):
    """A shell in which a clone's launchers are on the path, and links to them are in `links`."""
    scripts = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["scripts"]
    for folder in ("bin", ".venv/bin", "links"):
        Path(folder).mkdir(parents=True)
    for name in ("mafft", "muscle"):
        module, function = scripts[f"betaalign-{name}"].split(":")
        script = Path(f".venv/bin/betaalign-{name}")
        script.write_text(f"#!{sys.executable}\nfrom {module} import {function}\nraise SystemExit({function}())\n")
        script.chmod(0o755)
        Path("links", name).symlink_to(shutil.copy(ROOT / "bin" / script.name, tmp_path / "bin"))
    path = os.pathsep.join([f"{tmp_path}/links", f"{tmp_path}/bin", os.environ["PATH"]])

    def shell(script):
        environment = os.environ | {"PATH": path, "HOME": str(tmp_path)}
        done = subprocess.run(["bash", "-ec", script], env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return shell


@needs_mafft
@pytest.mark.parametrize(
    "arguments",
    [
        "old.fa",
        "one.fa",
        "empty.fa",
        "twins.fa",
        "proteins.fa",
        "--anysymbol proteins.fa",
        "--anysymbol odd.fa",
        "--adjustdirection turned.fa",
        "--phylipout old.fa",
        "--phylipout --namelength 25 old.fa",
        "--add new.fa hollow.fa",
        "--addfull new.fa --keeplength hollow.fa",
        "--addfragments vague.fa --maxambiguous 0.1 old.fa",
        "--add odd.fa --keeplength --preservecase old.fa",
        "--add turned.fa --adjustdirection --mapout old.fa",
        "--merge table all.fa",
    ],
)
def test_the_bytes_are_maffts(call, arguments):
    def maps():
        return {path: path.rename("moved").read_text() for path in Path().glob("*.map")}

    real = subprocess.run(["mafft", "--quiet", *arguments.split()], capture_output=True, text=True, check=True)
    real_maps, ours = maps(), call(f"mafft --quiet {arguments}")
    assert (ours.status, ours.out, ours.err, maps()) == (0, real.stdout, "", real_maps)


@needs_mafft
def test_the_compact_map_and_clustal_names_are_maffts(call):
    arguments = "--clustalout --add ends.fa --compactmapoutfile {} old.fa"
    real = subprocess.run(["mafft", *arguments.format("real").split()], capture_output=True, text=True, check=True)
    ours = rows_of(call(f"mafft {arguments.format('ours')}").out, "clustal")
    assert Path("ours").read_text() == Path("real").read_text()
    assert list(ours.items())[:2] == list(rows_of(real.stdout, "clustal").items())[:2]


@needs_mafft
def test_each_of_maffts_options_is_known_with_its_values():
    script = re.sub(r"(?m)^\s*#.*", "", Path(shutil.which("mafft")).read_text(errors="replace"))
    branches = re.findall(r'(?s)elif \[ "\$1" = "(--\w+)" \](.*?)(?=\n\t\telif )', script)
    assert len(branches) > 100
    for option, body in branches:
        takes_value = re.search(r"(?m)^\s*shift\b", body)
        assert option in f"{SYNTAX.valued if takes_value else SYNTAX.switches} {SYNTAX.lacking}".split()


@pytest.mark.parametrize(
    ("line", "case"),
    [
        ("--localpair --maxiterate 1000 --anysymbol", str.upper),  # OrthoFinder
        ("--anysymbol --memsave", str.upper),
        ("--preservecase --inputorder --thread -1 --parttree", str.upper),  # QIIME 2
        ("--auto --nuc --thread 2", str.lower),  # Panaroo
        ("--auto --amino", str.upper),
        ("--auto --quiet", str.lower),  # Roary
        ("--op 1.53 --ep -0.1 --thread 0", str.lower),
    ],
)
def test_callers_command_lines(call, line, case):
    done = call(f"mafft {line} -", fasta(a=WHOLE, b=SHORT).encode())
    assert (rows_of(done.out), done.err) == ({"a": case(WHOLE), "b": case(SHORT)}, "")


def test_callers_find_the_version(call, monkeypatch):
    version, usage = call("mafft --version"), call("mafft --help")
    assert (version.status, version.out, usage.status, usage.out) == (0, "", 1, "")
    assert re.fullmatch(r"v7\.\d+ \(BetaAlign .*\)\n", version.err)
    assert re.search(r"BetaAlign.*MAFFT v\d+\.\d+", usage.err)
    assert re.match(r"muscle 5\.\d .*BetaAlign", call("muscle --version").out)
    monkeypatch.setenv("BETAALIGN_MUSCLE_VERSION", "3")
    assert re.match(r"MUSCLE v3\.8\S* by BetaAlign", call("muscle -version").out)


def test_adding_nothing_gives_the_alignment(call):
    assert call("mafft --add empty.fa --mapout old.fa").out == call("mafft old.fa").out
    assert Path("empty.fa.map").read_text() == ""


@pytest.mark.parametrize("line", ["mafft --reorder in.fa", "muscle -group -in in.fa"])
def test_relatives_can_be_put_together(call, write, line):
    other = PROTEIN.replace("A", "S").replace("K", "R").replace("F", "Y")
    given = {"a": PROTEIN, "x": other, "b": PROTEIN[:-1], "y": other[1:]}
    write("in.fa", fasta(**given))
    rows = rows_of(call(line).out)
    assert set(list(rows)[:2]) in ({"a", "b"}, {"x", "y"})
    assert {name: row.replace("-", "") for name, row in rows.items()} == given


@pytest.mark.parametrize("line", ["mafft --preservecase --addprofile b.fa a.fa", "muscle -profile -in1 a.fa -in2 b.fa"])
def test_profiles_keep_their_columns(call, write, line):
    write("a.fa", fasta(a=WHOLE, b=SHORT))
    write("b.fa", fasta(c=f"{WHOLE[5:]}---", d=f"{WHOLE[5:-3]}---{WHOLE[-3:]}"))
    rows = rows_of(call(line).out)
    assert (list(rows), rows["b"], rows["c"]) == (list("abcd"), f"{SHORT}---", f"-----{WHOLE[5:]}---")


def test_warnings_name_the_callers_options(call):
    assert "use --adjustdirection" in call("mafft turned.fa").err
    assert (
        "--keeplength left out 4 inserted residues, which --mapout"
        in call("mafft --add new.fa --keeplength old.fa").err
    )


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("mafft --seed old.fa new.fa", "--seed needs the real MAFFT"),
        ("mafft --fast old.fa", "'--fast' is not a known option"),
        ("mafft old.fa --thread", "--thread needs a value"),
        ("mafft --thread many old.fa", "--thread takes a number"),
        ("mafft --auto", "give one input file"),
        ("mafft missing.fa", "missing.fa: cannot be read"),
        ("mafft odd.fa", "use --amino"),
        ("mafft --keeplength old.fa", "--keeplength needs"),
        ("mafft --add new.fa --merge table old.fa", "do not go together"),
        ("mafft --add - -", "only once"),
        ("mafft --add old.fa new.fa", "new.fa: not an alignment"),
        ("mafft --add old.fa empty.fa", "empty.fa: no record"),
        ("mafft --add proteins.fa old.fa", "is not a nucleotide letter"),
        ("mafft --add /dev/fd/0 --mapout old.fa", "--mapoutfile"),
        ("mafft --add new.fa --mapoutfile old.fa old.fa", "it is also the input"),
        ("mafft --merge table old.fa", "line 1 of table: '3'"),
        ("muscle -in old.fa -msf", "-msf needs the real MUSCLE"),
        ("muscle -align old.fa -perm all", "-perm all needs"),
        ("muscle -align old.fa -stratified -output a@.fa", "'@'"),
        ("muscle -align old.fa -replicates 2 -clw", "do not go together"),
        ("muscle old.fa", "belongs to no option"),
        ("muscle -in empty.fa", "empty.fa: the file is empty"),
        ("muscle -profile -in1 old.fa", "need each other"),
        ("muscle -in old.fa -seqtype x", "-seqtype takes"),
        ("muscle -in old.fa -out a -clwout no/b", "no/b: cannot be written"),
    ],
)
def test_refusals_name_the_cause_and_write_nothing(call, line, cause):
    assert cause in call(line).refusal
    assert {path.name: path.read_text() for path in Path().iterdir()} == FILES


def test_each_muscle_has_its_own_letters_and_lines(call):
    assert call("muscle -MaxIters 2 -diags", fasta(a=f"{WHOLE.lower()}*").encode()).out == fasta(
        a=f"{WHOLE[:60]}\n{WHOLE[60:]}"
    )
    assert call("muscle -super5 odd.fa -output odd.fa -threads 2 -perturb 0").status == 0
    letters = FILES["odd.fa"].split()[1]
    assert Path("odd.fa").read_text().startswith(fasta(odd=f"{letters[:80]}\n{letters[80:]}"))


def test_muscle_writes_several_formats_and_a_log(call, write):
    write("in.fa", fasta(a=WHOLE, b=SHORT))
    write("in.nwk", "(a,b);")
    done = call("muscle -in in.fa -usetree in.nwk -fastaout f -clwstrictout c -phyiout i -physout s -loga log")
    assert (done.status, done.out) == (0, "")
    for name, format in {"f": "fasta", "c": "clustal", "i": "phylip", "s": "phylip-sequential"}.items():
        assert rows_of(Path(name).read_text(), format) == {"a": WHOLE, "b": SHORT}
    assert Path("c").read_text().startswith("CLUSTAL W (1.81)") and "-in in.fa" in Path("log").read_text()


def test_muscle_refines_and_samples(call, write):
    write("in.fa", fasta(a=WHOLE, b=f"---{LEFT}{RIGHT}"))
    assert rows_of(call("muscle -refine -in in.fa").out) == {"a": WHOLE, "b": SHORT}
    samples = re.split(r"<.*\n", call("muscle -align in.fa -stratified -replicates 2").out)[1:]
    assert [rows_of(sample)["b"].replace("-", "") for sample in samples] == [LEFT + RIGHT] * 8


def test_aligning_imports_little():
    script = "import sys; from betaalign_plugin.cli import mafft_main; mafft_main(); print(*sys.modules)"
    words = subprocess.check_output([sys.executable, "-c", script, "old.fa"], text=True).split()
    assert ">whole" in words and not {"typer", "Bio", "pydantic", "betaalign_plugin.adding"} & set(words)


def test_links_work_as_the_manual_says_and_on_pipes(installed):
    shutil.copy("old.fa", "family.fasta")
    manual = re.search(r"(?s)```sh\n(.*?)```", (ROOT / "docs/stand-ins.md").read_text())[1]
    installed(f"{manual}\nmafft --thread 2 --addfragments <(cat new.fa) <(cat family.aln) | muscle -clw > out")
    assert Path("stand-ins/mafft").is_symlink()
    assert [len(row) for row in rows_of(Path("out").read_text(), "clustal").values()] == [len(LONG)] * 4


def test_a_closed_pipe_ends_quietly(installed):
    assert installed('exec 3> >(:); wait $!; mafft old.fa 2>&1 >&3 || echo "$?"') == "141\n"


@pytest.mark.skipif(not shutil.which("augur"), reason="needs augur on PATH")
@pytest.mark.parametrize("option", ["--reference-sequence", "--existing-alignment"])
def test_augur_aligns_through_the_link(installed, write, option):
    write("reference.fa", fasta(reference=WHOLE))
    write("in.fa", fasta(long=reverse_complement(LONG), short=reverse_complement(LEFT + RIGHT)))
    said = installed(f"mafft --version 2>&1; augur align --sequences in.fa {option} reference.fa --output out.fa")
    assert "BetaAlign" in said and '"short" was reverse-complemented' in said
    rows = {record.id: str(record.seq) for record in SeqIO.parse("out.fa", "fasta")}
    assert rows == {"reference": WHOLE, "long": WHOLE, "short": SHORT}
