"""What the pipeline makes of its parameters, before it starts a task."""

import json
import re
from pathlib import Path

import pytest

BOTH = {"a": "a.fa", "b": "b.fa"}
SHEETS = {
    "plain": ("id,fasta\na,a.fa\nb,b.fa\n", BOTH),
    "mark and CRLF": ("\ufeffid,fasta\r\na,a.fa\r\nb,b.fa", BOTH),
    "CR": ("id,fasta\ra,a.fa\rb,b.fa\r", BOTH),
    "semicolons": ("sep=;\nid;fasta\na,1;a.fa\n", {"a,1": "a.fa"}),
    "tabs": ("id\tfasta\ttree\na\ta.fa\t\nb\tb.fa\n", BOTH),
    "title and blank rows": ("My families,\n,\nid,fasta\n\na,a.fa\n,\nb,b.fa\n,\n", BOTH),
    "case and spaces": ("FASTA , Id,Reference\n a.fa ,a\u00a0,\n./b.fa, b\n", BOTH),
    "quotes": ('"id","fasta",note\n"5"" end, é",a.fa,"two\nlines"\n007,b.fa\n', {'5" end, é': "a.fa", "007": "b.fa"}),
    "guided": ("id,fasta,reference\na,a.fa,b.fa\nb,b.fa,\n", BOTH),
    "treed": ("id,fasta,tree\na,a.fa,b.fa\n", {"a": "a.fa"}),
    "nf-core": ("id,fasta,reference,optional_data\na,a.fa,b.fa,\nb,sheets/b.fa,,x\nc,,,x\n", BOTH),
    "glob characters": ("id,fasta\nc,../odd/c[1].fa\n", {"c": "c[1].fa"}),
}
BAD_SHEETS = {
    "no header": ("a,a.fa\n", "no header row with the columns id and fasta"),
    "no rows": ("id,fasta\n", "no sequence files"),
    "tree": ("id,fasta,Tree\na,a.fa,\nb,b.fa,b.nwk\n", "b.nwk is not a file"),
    "reference": ("id,fasta,reference\na,a.fa,b.sto\n", "b.sto is not a file"),
    "reference and tree": ("id,fasta,reference,tree\na,a.fa,b.fa,b.fa\n", "row 2: adding sequences to a reference"),
    "column twice": ("id,fasta,tree,tree\na,a.fa,a.nwk,\n", "the column tree appears twice"),
    "id twice": ("id,fasta\na,a.fa\na,b.fa\n", "Two families have the id 'a'"),
    "slash": ("id,fasta\nA/Ohio/1,a.fa\n", "row 2: the id cannot name a file"),
    "hidden id": ("id,fasta\n.a,a.fa\n", "row 2: the id cannot name a file"),
    "no id": ("id,fasta\n,a.fa\n", "row 2: the id cell is empty"),
    "no file": ("id,fasta\na,absent.fa\n", "absent.fa is not a file"),
    "extra cell": ("id,fasta\na,a.fa,a.nwk\n", "row 2: more cells than the header has"),
    "Windows-1252": ("id,fasta\n\udce9,a.fa\n", "not UTF-8 text"),
}
ODD = {"a.v1": "a.v1.fa", "a.v2": "a.v2.fa.GZ", "c[1]": "c[1].fa", "bare": "bare"}
FILES = [
    *("sheets/a.fa", "sheets/b.fa", "twins/a.fa", "twins/a.fa.gz", "results/alignments/a.aln"),
    *(f"odd/{name}" for name in [*ODD.values(), ".hidden.fa", "below/d.fa"]),
    *(f"many/f{number}.fa" for number in range(200)),
    "many/new.fasta",
    "named/Index.fa",
]
ACCEPTED = {
    "folder": ({"input": "odd"}, ODD),
    "file": ({"input": "odd/c[1].fa"}, {"c[1]": "c[1].fa"}),
    "glob": ({"input": "sheets/*.fa"}, BOTH),
    "text for numbers": ({"input": "sheets/{a,b}.fa", "batch_size": "2", "allow_failures": "false"}, BOTH),
    "of a site": ({"input": "sheets/*.fa", "config_profile_url": "x", "max_cpus": 4, "project": "p"}, BOTH),
    "switched off": ({"input": "sheets/guided.csv", "rotate": "false", "keep_columns": False}, BOTH),
    "for some": ({"input": "sheets/guided.csv", "parts": 2, "keep_length": True, "codon": True}, BOTH),
} | {name: ({"input": f"sheets/{name}.csv"}, families) for name, (_, families) in SHEETS.items()}
REFUSED = {
    "nothing": ({}, "Give --input, --scenario or both"),
    "absent": ({"input": "absent"}, "no sequence files in 'absent'"),
    "no match": ({"input": "odd/*.gb"}, "no sequence files in 'odd/*.gb'"),
    "one stem": ({"input": "twins"}, "Two families have the id 'a'"),
    "own results": ({"input": "results/alignments"}, "a result would replace it"),
    "no value": ({"input": True}, "--input needs a value"),
    "number": ({"input": "odd", "outdir": 7}, "Put ./ before the name"),
    "outdir a file": ({"input": "odd", "outdir": "odd/bare"}, "is a file, not a folder"),
    "no model": ({"input": "odd", "model": "absent"}, "absent is not a file"),
    "typo": ({"input": "odd", "modle": "x"}, "--modle is not a parameter"),
    "dashes": ({"input": "odd", "minConfidence": 1}, "--min-confidence is not a parameter"),
    "unquoted glob": ({"input": "odd/bare", "args": ["odd/a.v1.fa"]}, "Put a glob, or a name with spaces, in quotes"),
    "no image": ({"input": "odd", "skip_setup": False}, "containers/betaalign.sif does not exist. Build it"),
    "masked truth": ({"input": "sheets/nf-core.csv", "min_confidence": 0}, "'a' could not be scored"),
    "masked residues": ({"input": "sheets/nf-core.csv", "mask_residues": 0}, "--mask_residues drops letters"),
    "nothing to guide": ({"input": "odd", "guide": True}, "--guide needs --reference"),
    "no length to keep": ({"input": "sheets/nf-core.csv", "keep_length": True}, "--keep_length needs --reference"),
    "no columns to keep": ({"input": "odd", "keep_columns": True}, "--keep_columns needs --refine"),
    "refined in parts": ({"input": "odd", "refine": True, "parts": 2}, "--parts does not apply"),
    "refined by a tree": ({"input": "sheets/treed.csv", "refine": True}, "A guide tree does not apply to 'a'"),
    "nothing to refine": ({"input": "odd", "reference": "odd/bare", "refine": True}, "--refine does not apply"),
    "guided by a model": (
        {"input": "odd", "reference": "odd/bare", "guide": True, "model": "odd/bare"},
        "--model does",
    ),
    "guided circles": ({"input": "sheets/guided.csv", "rotate": True}, "--rotate does not apply"),
    "--tree": ({"input": "odd", "tree": "a.nwk"}, "a.nwk is not a file"),
    "reference twice": ({"input": "sheets/guided.csv", "reference": "odd/bare"}, "no reference or tree of their own"),
    "reference in parts": ({"input": "odd", "reference": "odd/bare", "parts": 2}, "--parts does not apply"),
    "too many": ({"input": "odd", "parts": 1001}, "--parts must be at most 1000"),
    "zero": ({"input": "odd", "batch_size": 0}, "must be a whole number of at least 1, not '0'"),
    "fraction": ({"input": "odd", "seed": 1.5}, "must be a whole number"),
    "choice": ({"input": "odd", "alphabet": "amino"}, "--alphabet must be one of"),
    "code alone": ({"input": "odd", "genetic_code": 2}, "--genetic_code needs --codon"),
    "no such code": ({"input": "odd", "codon": True, "genetic_code": 7}, "--genetic_code must be one of 1, 2"),
    "protein codons": ({"input": "odd", "codon": True, "alphabet": "protein"}, "not --alphabet protein"),
    "percent": ({"input": "odd", "min_confidence": 90}, "--min_confidence must be at most 1"),
    "guided codons": ({"input": "sheets/guided.csv", "guide": True, "codon": True}, "--codon does not apply to 'a'"),
    "nothing to report": ({"like": "odd", "report": True}, "--report needs --input"),
    "index": ({"input": "named", "report": True}, "would replace reports/index.html"),
    "two trainings": ({"like": "odd", "scenario": "odd/bare"}, "--scenario or --like, not both"),
    "like codons": ({"input": "odd", "like": "odd", "codon": True}, "--codon needs a protein model"),
    "like from ESM-2": ({"like": "odd", "model": "protein-esm"}, "--like cannot start from a model that reads ESM-2"),
    "ESM-2 unused": ({"input": "odd", "esm_dir": "odd"}, "--esm_dir needs --model protein-esm"),
    "not ESM-2": ({"input": "odd", "model": "protein-esm", "esm_dir": "odd"}, "has no config.json"),
    "switch": ({"input": "odd", "allow_failures": "no"}, "must be true or false"),
} | {name: ({"input": f"sheets/{name}.csv"}, message) for name, (_, message) in BAD_SHEETS.items()}
BATCHED = {
    "before": {"input": "many/*.fa", "batch_size": 40},
    "after": {"input": "many", "batch_size": 40},
    "large": {"input": "large"},
}


@pytest.fixture(scope="module")
def answers(nextflow, clone: Path, tmp_path_factory: pytest.TempPathFactory) -> dict:
    folder = tmp_path_factory.mktemp("inputs")
    contents = dict.fromkeys(FILES, ">x\nACGT\n") | {f"large/{name}.fa": "A" * 1_100_000 for name in "abc"}
    contents |= {f"sheets/{name}.csv": text for name, (text, _) in (SHEETS | BAD_SHEETS).items()}
    for name, text in contents.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode(errors="surrogateescape"))
    cases = {name: given for name, (given, _) in (ACCEPTED | REFUSED).items()} | BATCHED
    (folder / "cases.json").write_text(json.dumps(cases))
    pipelines = clone / "tests/nextflow/pipelines"
    (pipelines / "nextflow_schema.json").symlink_to(clone / "nextflow_schema.json")
    (folder / "nextflow.config").write_text(
        'singularity.enabled = true\nprocess.clusterOptions = "-A ${params.project}"'
    )
    typed = ["--modle", "x", "--min-confidence=1", "--project", "p"]
    run = nextflow(folder, "run", pipelines / "functions.nf", *typed)
    assert run.returncode == 0, run.stdout
    return json.loads((folder / "answers.json").read_text()) | {
        "help": (folder / "help.txt").read_text(),
        "printed": run.stdout,
    }


@pytest.mark.parametrize("case", ACCEPTED)
def test_finds_the_families(answers: dict, case: str) -> None:
    assert answers[case] == [ACCEPTED[case][1]]


@pytest.mark.parametrize("case", REFUSED)
def test_refuses_in_one_line(answers: dict, case: str) -> None:
    assert REFUSED[case][1] in answers[case]
    assert "\n" not in answers[case]


def test_a_new_family_changes_one_batch(answers: dict) -> None:
    before, after = answers["before"], answers["after"]
    assert sum(map(len, before)) == 200
    assert max(map(len, before)) <= 40
    (old,) = (batch for batch in before if batch not in after)
    (new,) = (batch for batch in after if batch not in before)
    assert new == old | {"new": "new.fasta"}


def test_large_families_do_not_share_a_task(answers: dict) -> None:
    assert list(map(len, answers["large"])) == [1, 1, 1]


def test_help_names_every_parameter(answers: dict, clone: Path) -> None:
    groups = json.loads((clone / "nextflow_schema.json").read_text())["$defs"].values()
    assert re.findall(r"(?m)^  --(\w+)", answers["help"]) == [name for group in groups for name in group["properties"]]


def test_what_is_passed_over_gets_a_warning(answers: dict) -> None:
    assert re.findall("These parameters are not used: (.*)", answers["printed"]) == ["max_cpus"]
    assert "nf-core.csv, row 4: skipped" in answers["printed"]
