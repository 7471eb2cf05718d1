import io
import shutil
import subprocess
from pathlib import Path

import pytest
from Bio import AlignIO

import betaalign_plugin
from betaalign_plugin.alignment.markup import base_pairs
from tests.sequences import fasta

TRNA = "GCGGAUUUAGCUCAGUUGGGAGAGCGCCAGACUGAAGAUCUGGAGGUCCUGUGUUCGAUCCACAGAAUUCGCA"
FOLD = "(((((((..<<<<........>>>>.<<<<<.......>>>>>.....<<<<<.......>>>>>)))))))."
NOTES = "#=GF CC one\n#=GF AU someone\n#=GF CC two\n#=GF CC one\n"


def stockholm(name, rows, fold):
    return (
        f"# STOCKHOLM 1.0\n#=GF ID {name}\n{NOTES}#=GF SQ {len(rows)}\n#=GS {name}0 AC X1\n"
        + "".join(f"{name}{number} {row}\n" for number, row in enumerate(rows))
        + f"#=GR {name}0 SS {fold}\n#=GC SS_cons {fold}\n//\n"
    )


def parsed(text):
    return AlignIO.read(io.StringIO(text), "stockholm")


def is_balanced(fold):
    return 2 * len(base_pairs(fold)) == len(fold.replace(".", ""))


WHOLE = stockholm("a", [TRNA, TRNA], FOLD)
SHORTER = stockholm("b", [TRNA[:33] + TRNA[35:]], FOLD[:33] + FOLD[35:])
DISPUTING = stockholm("b", [TRNA], f"{FOLD[:8]}<.{FOLD[10:]}")
# The last rows are a column off at their end, which the first alone annotates.
SHIFTED = stockholm("a", [f"{TRNA}-", *[f"{TRNA[:68]}-{TRNA[68:]}"] * 2, f"{TRNA}-"], f"{FOLD}.")


def test_a_merge_keeps_what_holds_and_names_the_rest(betaalign, write):
    done = betaalign("merge", write("a.sto", WHOLE), write("b.sto", SHORTER), "--format", "stockholm")
    assert done.err.endswith("dropped the annotation that no longer holds: #=GF ID\n")
    assert done.out.startswith(f"# STOCKHOLM 1.0\n{NOTES}#=GF SQ 3\n#=GS a0 AC X1\n#=GS b0 AC X1\n")
    merged = parsed(done.out)
    assert merged.column_annotations["secondary_structure"] == FOLD
    assert [row.letter_annotations.get("secondary_structure") for row in merged] == [FOLD, None, FOLD]


def test_disputed_base_pairs_leave_the_structure_balanced(betaalign, write):
    done = betaalign("merge", write("a.sto", WHOLE), write("b.sto", DISPUTING), "--format", "stockholm")
    fold = parsed(done.out).column_annotations["secondary_structure"]
    assert is_balanced(fold) and fold[25:] == FOLD[25:]
    assert "#=GC SS_cons in" in done.err


def test_refining_takes_a_residues_marks_along_and_drops_whole_pairs(betaalign, write):
    done = betaalign("refine", write("a.sto", SHIFTED), "--format", "stockholm")
    refined = parsed(done.out)
    fold = refined.column_annotations["secondary_structure"]
    assert refined[0].letter_annotations["secondary_structure"] == FOLD
    assert is_balanced(fold) and fold[7:65] == FOLD[7:65]
    assert f"#=GC SS_cons in {fold.count('.') - FOLD.count('.')} columns" in done.err


def test_another_format_is_said_to_lose_the_annotation(betaalign, write):
    for command in (["merge", write("a.sto", WHOLE), write("b.sto", SHORTER)], ["refine", "a.sto"]):
        assert "dropped the annotation, which only --format stockholm holds: #=GF" in betaalign(*command).err


def test_python_keeps_the_tracks_that_biopython_read():
    whole = parsed(WHOLE.replace("//", f"#=GC own {FOLD}\n//"))
    for result in (
        betaalign_plugin.merge(whole, parsed(SHORTER)),
        betaalign_plugin.refine(whole),
        betaalign_plugin.add(parsed(SHORTER), whole),
    ):
        assert [result.column_annotations[key] for key in ("secondary_structure", "GC:own")] == [FOLD] * 2
        assert result[0].letter_annotations == {"secondary_structure": FOLD}


@pytest.mark.skipif(not shutil.which("hmmbuild"), reason="needs HMMER")
@pytest.mark.parametrize(
    "command", ["merge a.sto b.sto", "refine a.sto", "add new.fa --reference a.sto --min-confidence 0.9"]
)
def test_hmmbuild_reads_the_result(betaalign, write, command):
    write("a.sto", SHIFTED), write("b.sto", DISPUTING), write("new.fa", fasta([f"{TRNA[:30]}AAAA{TRNA[30:]}"]))
    assert betaalign(*command.split(), "-o", "out.sto").status == 0
    subprocess.run(["hmmbuild", "--cpu", "0", "out.hmm", "out.sto"], check=True, capture_output=True)
    assert "CS    yes" in Path("out.hmm").read_text()
