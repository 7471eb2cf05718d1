import gzip
from pathlib import Path

import pytest
from Bio import Phylo, SeqIO

import betaalign_plugin

FOUR = (
    ">sp|P1|A_B first (x), y: z [Homo sapiens]\nMKVLEAGIFQPLSDW\n>b.1/2-3 it's\nMKVLEAGQPLSDW\n"
    ">chr1:100-200\nMKVLEAGIFQPLSDWW\n>d+e café\nMKILEAGIFQPLSDW\n"
)
A, B, C, D = "sp|P1|A_B", "b.1/2-3", "'chr1:100-200'", "d+e"
WRITTEN_BY = {
    "FAMSA": (
        "(((chr1:100-200:1.0,sp|P1|A_B first (x), y: z [Homo sapiens]:1.0):1.0,d+e café:1.0):1.0,b.1/2-3 it's:1.0);",
        f"((({C},{A}),{D}),{B});",
    ),
    "MAFFT": (
        "(((\n1_sp_P1_A_B_first__x___y__z__Homo_sapiens_\n:0.01306,\n4_d_e_caf__\n:0.01306):0.08753,\n"
        "3_chr1_100-200\n:0.10060):0.02041,\n2_b_1/2-3_it_s\n:0.12101);\n",
        f"((({A},{D}),{C}),{B});",
    ),
    "FastTree": (
        "(b.1/2-3:0.000000005,d+e:0.072004351,(chr1:0.000000005,sp|P1|A_B:0.000000005)0.911:0.000000005);",
        f"(({C},{A}),({B},{D}));",
    ),
    "IQ-TREE": (
        "(sp|P1|A_B:0.000001,(b.1/2-3:0.000001,d_e:0.07)91.5/100:0.000001,chr1_100-200:0.000001);",
        f"({C},({A},({B},{D})));",
    ),
    "a line for each token": (
        "(\r\n(\r\nsp|P1|A_B:0.1\r\n,\r\nchr1:100-200:-1e-3\r\n)\r\n:0.2\r\n,\r\n(b.1/2-3:0,d+e:0)\r\n)\r\n;\r\n",
        f"(({A},{C}),({B},{D}));",
    ),
    "quotes and comments": (
        "[&R] ((('sp|P1|A_B'[&a=1,b=(2)]),'b.1/2-3 it''s')'x,y',(\"d+e\",'chr1:100-200'))",
        f"(({A},{B}),({D},{C}));",
    ),
}


@pytest.mark.parametrize("program", WRITTEN_BY)
def test_trees_of_other_programs(betaalign, write, program):
    given, understood = WRITTEN_BY[program]
    tree = write("tree", gzip.compress(given.encode()))
    done = betaalign("align", write("in.fa", FOUR), "--tree", tree, "--tree-out", "out.nwk")
    assert (done.status, done.err) == (0, "")
    assert Path("out.nwk").read_text() == understood + "\n"


def test_underscores_stand_for_spaces(betaalign, write):
    write("in.fa", ">Homo sapiens\nACGT\n>Homo erectus\nACGT\n>Pan\nACT\n")
    betaalign("align", "in.fa", "--tree", write("t", "((Homo_erectus,Pan),Homo_sapiens);"), "--tree-out", "out")
    assert Path("out").read_text() == "(('Homo erectus',Pan),'Homo sapiens');\n"


@pytest.mark.parametrize(
    ("tree", "cause"),
    [
        ("((a,b),x);", "the sequences; leaves without a sequence: 'x'; sequences without a leaf: 'c d'"),
        ("(a,b);", "sequences without a leaf: 'c d'"),
        ("(a,b,c,1,2,3,4,5,6,7);", "leaves without a sequence: '1', '2', '3', '4', '5', and 2 more"),
        ("(a,b,c,a);", "leaves with the same name: 'a', 'a'"),
        ("(1_b,2_a,3_c_d);", "does not match the sequences"),
        ("((a,b),c;", "expected ',' or ')' at character 9"),
        ("(a,b),c);", "expected ';' at character 6"),
        ("(a,b,c);(a,b,c);", "expected one Newick tree"),
        ("", "expected one Newick tree"),
        (">a\nACGT\n", "not a Newick tree"),
    ],
)
def test_bad_trees(betaalign, write, tree, cause):
    refusal = betaalign("align", write("in.fa", ">a\nAC\n>b\nAG\n>c d\nAT\n"), "--tree", write("t.nwk", tree)).refusal
    assert refusal.startswith("betaalign: error: t.nwk: ") and cause in refusal


def test_a_written_tree_gives_the_same_alignment_and_another_tree_does_not(betaalign, write, relatives):
    text = relatives(40, 50)
    write("in.fa", f"{text}>s1 again\n{text.split()[3].lower()}\n>empty\n>\nACGTTT\n>it's (odd)\nACGTT\n")

    def aligned(*options):
        done = betaalign("align", "in.fa", "--confidence", "c.tsv", *options)
        assert done.status == 0
        return done.out, Path("c.tsv").read_text()

    built = aligned("--tree-out", "built.nwk")
    assert built == aligned() == aligned("--tree", "built.nwk", "--tree-out", "again.nwk")
    assert Path("built.nwk").read_text() == Path("again.nwk").read_text()
    headers = [*(f"s{row}" for row in range(40)), "s1 again", "empty", "unnamed", "it's (odd)"]
    assert sorted(leaf.name for leaf in Phylo.read("built.nwk", "newick").get_terminals()) == sorted(headers)
    star = "(" + ",".join("'" + name.replace("'", "''") + "'" for name in sorted(headers)) + ");"
    assert aligned("--tree", write("star.nwk", star)) != built


def test_a_caterpillar_far_deeper_than_pythons_stack(betaalign, write):
    rows = 5000
    tree = "(" * (rows - 1) + "s0" + "".join(f",s{row})" for row in range(1, rows)) + ";\n"
    write("in.fa", "".join(f">s{row}\nACGT\n" for row in range(rows)))
    assert betaalign("align", "in.fa", "--tree", write("t.nwk", tree), "--tree-out", "out.nwk").status == 0
    assert Path("out.nwk").read_text() == tree


def test_folders_of_trees(betaalign, write):
    write("in/a.fa", ">x\nACGT\n")
    write("in/b.fa", FOUR)
    assert betaalign("align", "in", "-o", "out", "--tree-out", "trees").status == 0
    assert Path("trees/a.nwk").read_text() == "x;\n"
    assert "it is also the input" in betaalign("align", "in", "-o", "out", "--tree", "trees", "--tree-out", "trees").err
    assert betaalign("align", "in", "-o", "out", "--tree", "trees/a.nwk").status == 2
    Path("trees/a.nwk").unlink()
    done = betaalign("align", "in", "-o", "out", "--tree", "trees", "-q")
    assert done.err.startswith("in/a.fa: trees/a.nwk: cannot be read: No such file")
    assert sorted(path.name for path in Path("out").glob("*.aln")) == ["a.aln", "b.aln"]


def test_no_output_replaces_the_tree(betaalign, write):
    tree = write("t.nwk", "(a,b);")
    assert "also the input t.nwk" in betaalign("align", write("in.fa", FOUR), "--tree", tree, "-o", tree).refusal


def test_python_takes_the_same_options(betaalign, write, relatives):
    path = write("in.fa", relatives(26, 70))
    expected = betaalign("align", path, "--segment-size", 40, "--tree-out", "cli.nwk").out
    built = betaalign_plugin.align(SeqIO.parse(path, "fasta"), segment_size=40, tree_out="python.nwk")
    given = betaalign_plugin.align(SeqIO.parse(path, "fasta"), segment_size=40, tree="cli.nwk")
    assert ["".join(f">{row.id}\n{row.seq}\n" for row in rows) for rows in (built, given)] == [expected] * 2
    assert Path("python.nwk").read_text() == Path("cli.nwk").read_text()
