import json
import os
import shutil
import subprocess
import sysconfig
from pathlib import Path

import pytest

from betaalign_plugin.alignment import Record
from betaalign_plugin.engines.model import load_model
from betaalign_plugin.formats import read_alignment
from betaalign_plugin.parts.joining import AlignedPart
from betaalign_plugin.scoring import score
from tests.sequences import fasta


def parts(folder="job"):
    return sorted(path.name for path in Path(folder).glob("*.fa"))


@pytest.mark.parametrize(("rows", "length", "count"), [(4, 400, 3), (40, 60, 4), (40, 60, 1)])
def test_a_joined_job_gives_back_the_input_aligned_as_in_one_process(betaalign, write, relatives, rows, length, count):
    text = relatives(rows, length)
    text += f">twin \udce9 'x'\t(y) \n{text.split()[1].lower().replace('t', 'u')}\n>empty\n\n"
    write("in.fa", text)
    done = betaalign("split", "in.fa", "-o", "job", "--parts", count, "--segment-size", 100)
    made = len(parts())
    assert min(count, 2) <= made <= count
    assert f"For each N from 1 to {made}, run: sh job/plan/align N ALIGNED_DIR" in done.err
    assert betaalign("align", "job", "-o", "aligned", "--confidence", "aligned").status == 0
    assert betaalign("join", "job", "aligned", "-o", "joined.aln", "--confidence", "joined.tsv").status == 0
    assert Path("joined.aln").read_text(errors="surrogateescape").replace("-", "") == text
    betaalign("align", "in.fa", "-o", "whole.aln")
    joined = read_alignment(Path("joined.aln"))
    assert score(joined, read_alignment(Path("whole.aln"))).sp > 0.98
    confidence = [float(line.split()[1]) for line in Path("joined.tsv").read_text().splitlines()[1:]]
    assert len(confidence) == joined.layout.width and 0.5 < sum(confidence) / len(confidence) < 1


@pytest.mark.parametrize("text", [">a\nACGT\n>b\nACT\n", ">a\nACGT\n"])
def test_a_small_job_is_one_part(betaalign, write, text):
    betaalign("split", write("in.fa", text), "-o", "job")
    betaalign("align", "job", "-o", "aligned", "--format", "stockholm")
    assert (parts(), betaalign("join", "job", "aligned").out) == (["part-1.fa"], betaalign("align", "in.fa").out)


def test_a_lopsided_tree_still_gives_even_parts(betaalign, write, relatives):
    fork = "((" + ",".join(f"s{row}" for row in range(14)) + "),(" + ",".join(f"s{row}" for row in range(14, 28)) + "))"
    tree = write("t.nwk", "(" * 3 + fork + ",s28),s29),s30);")
    betaalign("split", write("in.fa", relatives(31, 40)), "-o", "job", "--parts", 3, "--tree", tree)
    assert max(Path("job", name).read_text().count(">") for name in parts()) == 14


def test_the_script_carries_the_options_of_the_split(betaalign, write, relatives):
    write("in.fa", relatives(30, 40))  # it would pass for DNA
    write("my model", load_model("protein").to_bytes())
    options = ["--alphabet", "protein", "--seed", 5, "--samples", 3, "--model", "my model"]
    betaalign("split", "in.fa", "-o", "job", "--parts", 1, *options)
    expected = betaalign("align", "in.fa", *options).out
    Path("my model").unlink()
    Path("job").rename("moved $job")
    environment = os.environ | {"PATH": f"{sysconfig.get_path('scripts')}:{os.environ['PATH']}"}
    subprocess.run(["sh", "moved $job/plan/align", "1", "new folder", "--threads", "1"], env=environment, check=True)
    assert betaalign("join", "moved $job", "new folder").out == expected


def replace_in(name, old, new):
    Path(name).write_text(Path(name).read_text().replace(old, new, 1))


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda: Path("out/part-2.aln").unlink(), "out: no alignment of part-2"),
        (lambda: shutil.copy("out/part-1.aln", "out/part-2.aln"), "out/part-2.aln: its rows are those of another part"),
        (lambda: (shutil.rmtree("job"), shutil.move("other", "job")), "another split"),
        (lambda: replace_in("out/part-1.aln", "A", "C"), "has other letters than split wrote"),
        (lambda: replace_in("out/part-1.aln", ">", ">x"), "rows were added, removed or renamed"),
        (lambda: replace_in("out/part-1.aln", "A", "A-"), "not an alignment"),
        (lambda: Path("out/part-1.tsv").unlink(), "no part-1.tsv; align the parts with --confidence"),
        (lambda: replace_in("out/part-1.tsv", "\n2\t", "\n3\t"), "out/part-1.tsv: not the confidence table"),
        (lambda: replace_in("job/plan/manifest.json", '"s1"', '"s9"'), "not the manifest that split wrote"),
        (lambda: replace_in("job/plan/manifest.json", '"format": 4', '"format": 5'), "a manifest of format 5"),
        (lambda: Path("job/plan/manifest.json").write_text(json.dumps([1])), "not the manifest that split wrote"),
        (lambda: shutil.rmtree("job/plan"), "give the folder that split wrote"),
    ],
)
def test_join_refuses_what_is_missing_foreign_or_altered(betaalign, write, relatives, damage, cause):
    write("in.fa", relatives(2, 100))
    for folder, seed in (("job", 0), ("other", 1)):
        betaalign("split", "in.fa", "-o", folder, "--parts", 2, "--segment-size", 50, "--seed", seed)
    betaalign("align", "job", "-o", "out", "--confidence", "out")
    damage()
    assert cause in betaalign("join", "job", "out", "-o", "joined", "--confidence", "c.tsv").refusal
    assert not Path("joined").exists()


def test_neither_command_overwrites_an_input(betaalign, write):
    write("in.fa", ">a\nACGT\n>b\nACT\n")
    assert "the folder is not empty" in betaalign("split", "in.fa", "-o", ".").refusal
    betaalign("split", "in.fa", "-o", "job")
    betaalign("align", "job", "-o", "out")
    for path in ("out/part-1.aln", "job/part-1.fa", "job/plan/manifest.json"):
        assert "it is also the input" in betaalign("join", "job", "out", "-o", path).refusal


def test_a_manifest_of_format_1_still_joins(betaalign, write):
    write(
        "job/plan/manifest.json",
        json.dumps(
            {
                "kind": "betaalign split",
                "format": 1,
                "checksum": "789ea4c92c997e3f88c8a9398086ddfd4a0ded6550ed1fde263a123787b5847d",
                "settings": {"alphabet": "nucleotide", "models": [], "samples": None, "seed": 0, "segment_size": None},
                "plan": {"bounds": [[0, 0], [4, 3]]},
                "records": [["a", "ACGT"], ["b", "ACT"]],
            }
        ),
    )
    write("out/part-1.aln", ">789ea4c92c99_1_0\nACGT\n>789ea4c92c99_1_1\nAC-T\n")
    assert betaalign("join", "job", "out").out == ">a\nACGT\n>b\nAC-T\n"


def test_a_broken_codon_in_a_part_does_not_shift_the_codons_after_it(write):
    rows = ["A--ATGGCCTT-", "---ATG---TTT"]
    given = [Record(f"s{number}", row.replace("-", "")) for number, row in enumerate(rows)]
    table = "column\tconfidence\n" + "".join(f"{column + 1}\t0.{1 + column // 3}\n" for column in range(12))
    part = AlignedPart(given, write("part.aln", fasta(rows)), write("part.tsv", table), has_codons=True)
    assert part.read(with_confidence=True).confidence.tolist() == [0.2, 0.3, 0.4]
