import re
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

from betaalign_plugin.alphabet import NUCLEOTIDE, PROTEIN
from betaalign_plugin.errors import InputError
from betaalign_plugin.simulation import load_scenario, parse_scenario, shipped_scenarios, simulate
from betaalign_plugin.simulation.schema import PROTEIN_MODELS, Region, ScenarioFile, Stage, Substitution
from betaalign_plugin.simulation.trees import parse_newick, random_tree

HEAD = 'format = 1\nalphabet = "nucleotide"\n'
MANUAL = Path(__file__).parents[2] / "docs" / "scenarios.md"


def family_of(keys):
    return parse_scenario(HEAD + keys).families[0]


def test_shipped_scenarios_have_their_alphabets():
    assert {name: load_scenario(name).alphabet for name in shipped_scenarios()} == {
        **dict.fromkeys(["nucleotide", "dna-short", "dna-long", "dna-shifted"], NUCLEOTIDE),
        **dict.fromkeys(
            ["protein", *(f"protein-{x}" for x in ("short", "long", "fly", "domains", "shifted"))], PROTEIN
        ),
    }


def test_stages():
    def stages(name):
        return [(stage.share, stage.max_rows) for stage in load_scenario(name).stages]

    assert stages("dna-short") == [(1, None)]
    assert stages("protein") == stages("nucleotide") == [(0.04, 4), (0.08, 10), (0.88, None)]


def test_text_is_the_whole_scenario():
    scenario = load_scenario("nucleotide")
    first, second = (simulate(s, np.random.default_rng(0)) for s in (scenario, parse_scenario(scenario.text)))
    assert list(first.rows()) == list(second.rows())


def test_bom_and_crlf(tmp_path):
    path = tmp_path / "windows.toml"
    path.write_bytes(("\ufeff" + HEAD + "rows = 3\n").replace("\n", "\r\n").encode())
    assert load_scenario(path).text == HEAD + "rows = 3\n"


def test_families_inherit_the_top_keys():
    first, second = parse_scenario(HEAD + "rows = 3\nroot_length = 7\n[[family]]\n[[family]]\nrows = 5").families
    rng = np.random.default_rng(0)
    assert [(f.rows.draw(rng), f.root_length.draw(rng)) for f in (first, second)] == [(3, 7), (5, 7)]


@pytest.mark.parametrize(
    ("written", "quartiles"),
    [
        ("0.5", [0.5, 0.5, 0.5]),
        ("[1, 5]", [2, 3, 4]),
        ("{log = [0.5, 8]}", [1, 2, 4]),
        ("{exponential = 1}", [0.288, 0.693, 1.386]),
        ("{one_of = [1, [2, 8]], weights = [2, 3]}", [1, 3, 5.5]),
    ],
)
def test_numbers_follow_their_distributions(written, quartiles):
    prior, rng = family_of(f"branch_length = {written}").branch_length, np.random.default_rng(0)
    assert np.percentile([prior.draw(rng) for _ in range(8000)], [25, 50, 75]) == pytest.approx(quartiles, rel=0.06)


def test_whole_ranges_include_both_ends_evenly():
    prior, rng = family_of("rows = [2, 5]").rows, np.random.default_rng(0)
    counts = Counter(prior.draw_integer(rng) for _ in range(4000))
    assert counts == pytest.approx(dict.fromkeys([2, 3, 4, 5], 1000), rel=0.1)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "needs the line format = 1"),
        ("format = 2\nnovelty = 1", "needs the line format = 1"),
        ("format = 1", "alphabet: Field required"),
        ("format = ", "not valid TOML"),
        ("a = " + "[" * 5000, "not valid TOML"),
        (HEAD + "row = 3", "row: unknown key"),
        (HEAD + "[[family]]\n[[family]]\nregion = [{rows = 3}]", "family[2].region[1].rows: unknown key"),
        (HEAD + "rows = 1", "rows: 1 is not a whole number from 2 to 10,000"),
        (HEAD + "rows = 2.5", "not a whole number"),
        (HEAD + "rows = [9, 3]", "runs backwards"),
        (HEAD + "root_length = 10_000_000", "from 1 to 1,000,000"),
        (HEAD + "speed = true", "True is not a number"),
        (HEAD + "speed = nan", "nan is not a number"),
        (HEAD + 'speed = "1"', "expected a number, [low, high]"),
        (HEAD + "speed = {log = [1, 2], mean = 1}", "expected a number, [low, high]"),
        (HEAD + "gamma_alpha = [1, inf]", "inf is not a number"),
        (HEAD + "insertion_rate = {log = [0, 1]}", "cannot start at 0"),
        (HEAD + "speed = {one_of = [1, 2], weights = [1]}", "one positive number"),
        (HEAD + 'substitution = "K80"', "unknown model 'K80'"),
        (HEAD + 'region = [{substitution = "LG"}]', "LG is not a nucleotide model"),
        (HEAD + 'substitution = {model = "JC", kappa = 2}', "JC takes no kappa"),
        (HEAD + 'substitution = {model = "HKY", frequencies = [0.5, 0.5, 0.5, 0.5]}', "add up to 1"),
        (HEAD + 'substitution = {model = "HKY", frequencies = [0.5, 0.5]}', "HKY takes 4 frequencies"),
        (HEAD + 'substitution = "GTR20"', "GTR20 is not a nucleotide model"),
        (HEAD + "deletion_lengths = [0, 0]", "needs a weight above 0"),
        (HEAD + "min_length = 9\nmax_length = 8", "min_length is above max_length"),
        (HEAD + "stage = [{share = 0.5}]", "add up to 1"),
        (HEAD + 'tree = "(a:1,b:1);"\nrows = 3', "cannot stand beside tree"),
        (HEAD + 'tree = "(a:1,b:1);"\nfamily = [{rows = 3}]', "the tree at the top"),
        (HEAD + 'tree = "(a,b);"', "tree: every branch needs a length"),
    ],
    ids=lambda value: value[-30:],
)
def test_faults_get_one_line(text, message):
    with pytest.raises(InputError, match=rf"\Amine\.toml: .*{re.escape(message)}.*\Z"):
        parse_scenario(text, "mine.toml")


def test_unreadable_files(tmp_path):
    (tmp_path / "binary").write_bytes(b"\xff\xfe")
    for name, message in [("absent", "nor a shipped scenario .*dna-short"), ("binary", "UTF-8"), (".", "directory")]:
        with pytest.raises(InputError, match=message):
            load_scenario(tmp_path / name)


def test_newick_with_quotes_comments_and_support():
    tree = parse_newick("(('Homo sapiens':0.1, 7:2e-1[&x=1])95:0.25,\n c:0.5, d:0):9;\n")
    assert list(tree.leaves.values()) == ["Homo_sapiens", "7", "c", "d"]
    assert (tree.height(), sum(tree.lengths)) == pytest.approx((0.5, 1.05))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "expected one Newick tree"),
        ("(a:1,b:1);\n(a:1,b:1);", "expected one Newick tree"),
        ("((a:1,b:1);", "not a Newick tree"),
        ("(Homo sapiens:1,Homo_sapiens:1);", "two leaves are named Homo_sapiens"),
        ("(a:0.1x,b:1);", "not 'a:0.1x'"),
        ("(a:-1,b:1);", "from 0 to 10"),
        ("(a:65,b:1);", "from 0 to 10"),
        ("(a:1);", "2 to 10,000 leaves"),
        ("(:1,b:1);", "needs a name"),
        ("(a:1,a:1);", "two leaves are named a"),
    ],
)
def test_bad_newick(text, message):
    with pytest.raises(ValueError, match=message):
        parse_newick(text)


@pytest.mark.parametrize(("topology", "balanced"), [("ete", 1 / 2), ("yule", 1 / 3)])
def test_share_of_balanced_four_leaf_trees(topology, balanced):
    rng = np.random.default_rng(0)
    heights = [random_tree(topology, [1] * 6, rng).height() for _ in range(2000)]
    assert heights.count(2) / 2000 == pytest.approx(balanced, abs=0.03)


def test_the_manual_names_every_key_and_its_examples_run():
    manual = MANUAL.read_text()
    keys = {key for table in (ScenarioFile, Region, Stage, Substitution) for key in table.model_fields}
    names = {*keys, *PROTEIN_MODELS, *shipped_scenarios()}
    assert {name for name in names if not re.search(rf"`(\[\[)?{name}(\]\])?`", manual)} == set()
    for example in re.findall(r"```toml\n(.*?)```", manual, re.DOTALL):
        assert len(simulate(parse_scenario(example), np.random.default_rng(0)).records) >= 2
