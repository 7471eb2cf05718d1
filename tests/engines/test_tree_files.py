import io

import pytest

from betaalign_plugin.alignment import Record
from betaalign_plugin.engines.tree_files import read_tree, write_tree
from betaalign_plugin.errors import InputError
from betaalign_plugin.prepare.intake import LIMITS

HEADERS = ["ant", "bee-1", "cow's x", "lane#4"]
TRANSLATE = "#NEXUS\n[ID: 7]\nBegin trees;\n\tTranslate\n\t\t1 lane#4,\n\t\t2 bee-1,\n\t\t3 'cow''s x',\n\t\t4 ant\n;\n"
WRITTEN_BY = {
    "BEAST": TRANSLATE + "tree STATE_0 [&lnP=-1.5,posterior=-2] = [&R] "
    "((4[&height_95%_HPD={0.1,0.2}]:[&rate=1.0]0.1,3:0.1):1E-4,(2:0.1,1:0.1):0.1);\nEnd;\n",
    "MrBayes": TRANSLATE + 'tree con_50 = [&U] ((4[&prob(percent)="100"]:0.1[&length=0.1],3:0.1)1.00,(2,1));\n'
    "[Note: the same without support]\ntree con_50 = ((4,3),(2,1));\nend;\n",
    "FigTree": "#NEXUS\nbegin taxa; dimensions ntax=4; end;\nbegin trees;\n\ttree 'a = b' = [&R] "
    "((ant[&!color=#ff0000]:0.1,'cow''s x':0.1),('bee-1':0.1,'lane#4':0.1));\nend;\n"
    'begin figtree;\n\tset tipLabels.fontName="sansserif";\nend;\n',
    "PAML": " 4  1\n\n((ant #1,cow's:0.1 #2) $1,(bee-1#1,lane#4 #1) '>.06<.08');  // a note\n",
    "PAML, by number": "1\n((1 #1,3),(2,4) #1);\n//end of file\n",
    "HyPhy": "((ant{Test}:0.1,cow's:0.1{Test})Node1{Test}:0.1,(bee-1{Two words},lane#4));",
    "fold": "((a\nnt:0.\n1,cow's),(be\r\ne-1,\n  lane#4));\n",
    "a reader of our NEXUS": "((ant,cow_s_x),(bee_1,lane_4));",
}


@pytest.fixture
def understood(write):
    def read_and_write(text, headers=HEADERS):
        records = [Record(header, "A") for header in headers]
        write_tree(stream := io.StringIO(), read_tree(write("tree", text), records, LIMITS), records)
        return stream.getvalue()

    return read_and_write


@pytest.mark.parametrize("program", WRITTEN_BY)
def test_trees_as_programs_write_them(understood, program):
    assert understood(WRITTEN_BY[program]) == "((ant,'cow''s'),(bee-1,lane#4));\n"


def test_names_that_look_like_labels_or_numbers_come_first(understood):
    assert understood("3 1\n((a#2,a#3),a#1);", ["a#1", "a#2", "a#3"]) == "((a#2,a#3),a#1);\n"
    assert understood("3 1\n((1,2),3);", ["3", "2", "1"]) == "((1,2),3);\n"


def test_names_that_our_nexus_cut_short(understood):
    assert understood(f"(b,a_{'x' * 89});", ["a " + "x" * 200, "b"]) == "(b,a);\n"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (TRANSLATE + "tree a = ((1,2),(3,4)); tree b = ((1,3),(2,4)); end;", "has 2; give their consensus"),
        (TRANSLATE + "tree a = ((1,2),(3,4", "no complete TREES block"),
        (TRANSLATE + "tree a = ((1,2),(3,5)); end;", "leaves without a sequence: '5'"),
        ("#NEXUS\nbegin trees; [", "not valid NEXUS"),
        ("4 2\n((1,2),(3,4));\n((1,3),(2,4));\n", "the first line declares 2"),
        ("((1,2),(3,4));", "does not match the sequences"),
    ],
)
def test_refusals(understood, text, cause):
    with pytest.raises(InputError, match=f"^tree: .*{cause}"):
        understood(text)
