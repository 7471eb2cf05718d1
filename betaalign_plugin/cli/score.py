"""`betaalign score`."""

import json
from pathlib import Path
from typing import Annotated, NamedTuple

import numpy as np
import typer
from numpy.typing import NDArray
from typer import Argument, Option

from betaalign_plugin import scoring
from betaalign_plugin.alignment import Alignment
from betaalign_plugin.cli.console import warn
from betaalign_plugin.errors import InputError, located, printable
from betaalign_plugin.formats import files_by_stem, read_alignment, text_output
from betaalign_plugin.formats.folders import only_alignment
from betaalign_plugin.formats.text import STANDARD_STREAM, input_name
from betaalign_plugin.scoring import Scores
from betaalign_plugin.scoring.gap_features import Deviation, deviations, features

_NOTHING_FOUND = Scores(0, 0, 0)


class _Scored(NamedTuple):
    scores: Scores
    features: tuple[NDArray[np.float64], ...]  # of the test and of the reference, if they were asked for


def score(
    test: Annotated[Path, Argument(metavar="TEST", readable=False, help="An alignment, or a folder of them.")],
    reference: Annotated[Path, Argument(metavar="REF", readable=False, help="Its reference, or a folder of them.")],
    as_json: Annotated[bool, Option("--json", help="Print JSON in place of a table.")] = False,
    with_features: Annotated[
        bool, Option("--features", help="Add how far the number, length and sharing of gaps are from the reference's.")
    ] = False,
) -> None:
    """Score alignments against references: CS, SP and TC."""
    if test.exists() and reference.exists() and test.is_dir() != reference.is_dir():
        raise typer.BadParameter("TEST and REF must be two files or two folders")
    if test.is_dir() or reference.is_dir():
        scored = _score_folder(test, reference, with_features)
        valid = [family for family in scored.values() if family]
        families = {stem: family.scores if family else None for stem, family in scored.items()}
        found = [scores or _NOTHING_FOUND for scores in families.values()]
        means = Scores(*(sum(values) / len(found) for values in zip(*found, strict=True)))
        invalid = sum(scores is None for scores in families.values())
        per_family = {stem: scores and _rounded(scores) for stem, scores in families.items()}
        summary = {"families": len(families), "invalid": invalid, **_rounded(means), "per_family": per_family}
        table = [*families.items(), (f"mean of {len(families)}, {invalid} invalid", means)]
    else:
        valid = [_score_file(test, read_alignment(reference), with_features)]
        summary, table = {**_rounded(valid[0].scores)}, [(input_name(test), valid[0].scores)]
    text = _table(table)
    if with_features:
        bias = deviations([family.features[0] for family in valid], [family.features[1] for family in valid])
        summary["features"] = {name: deviation.rounded()._asdict() for name, deviation in bias.items()}
        text += f"\n{_feature_table(bias)}"
    with text_output(STANDARD_STREAM) as stream:
        stream.write(json.dumps(summary) + "\n" if as_json else text)


def _score_file(test: Path, reference: Alignment, with_features: bool) -> _Scored:
    alignment = read_alignment(test)
    with located(input_name(test)):
        layouts = (scoring.paired_layout(alignment, reference), reference.layout) if with_features else ()
        return _Scored(scoring.score(alignment, reference), tuple(map(features, layouts)))


def _score_folder(tests: Path, references: Path, with_features: bool) -> dict[str, _Scored | None]:
    """Each reference's scores; None where its test alignment is missing or invalid."""
    candidates = files_by_stem(tests)
    pairs = {
        stem: (only_alignment(candidates.get(stem, [])), reference)
        for stem, paths in files_by_stem(references).items()
        if (reference := only_alignment(paths))
    }
    if not any(test for test, _ in pairs.values()):
        raise InputError(f"{tests}: no file has the stem of a file in {references}")
    families: dict[str, _Scored | None] = dict.fromkeys(pairs)
    for stem, (test, reference) in pairs.items():
        truth = read_alignment(reference)
        try:
            if test is None:
                raise InputError(f"{tests}: no alignment for {reference.name}")
            families[stem] = _score_file(test, truth, with_features)
        except InputError as error:
            warn(f"{error}; it scores 0")
    return families


def _rounded(scores: Scores) -> dict[str, float]:
    return {name: round(value, 4) for name, value in scores._asdict().items()}


def _feature_table(bias: dict[str, Deviation]) -> str:
    lines = [f"{'feature':30}  {'test':>10}  {'reference':>10}  deviation\n"]
    for name, (test, reference, deviation, rare) in bias.items():
        share = "n/a" if deviation is None else f"{deviation:+.1%}"
        lines.append(f"{name:30}  {test:10.2f}  {reference:10.2f}  {share:>9}{'  rare' * rare}\n")
    return "".join(lines)


def _table(rows: list[tuple[str, Scores | None]]) -> str:
    cells = [("family", "CS      SP      TC")]
    cells += [
        (printable(name), "  ".join(f"{x:.4f}" for x in scores) if scores else "invalid") for name, scores in rows
    ]
    width = max(len(name) for name, _ in cells)
    return "".join(f"{name:{width}}  {figures}\n" for name, figures in cells)
