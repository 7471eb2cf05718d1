"""Write a job as a folder of parts.

Only the parts lie directly in the folder, so that `betaalign align` takes it as it is.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory

from betaalign_plugin.aligner import Aligner
from betaalign_plugin.alignment import Record
from betaalign_plugin.engines.guide_tree import GuideTree
from betaalign_plugin.engines.model import SHIPPED_MODELS
from betaalign_plugin.engines.parameters import DECODER_ROWS
from betaalign_plugin.engines.routes import guide_tree, tree_of_distinct
from betaalign_plugin.engines.rows import Row, distinct_rows
from betaalign_plugin.engines.segments import Segmenter
from betaalign_plugin.engines.standard import StandardEngine, warn_of_needless_tree
from betaalign_plugin.errors import UsageError, Warn
from betaalign_plugin.formats import binary_output, text_output, write_fasta
from betaalign_plugin.formats.output import make_folder
from betaalign_plugin.formats.tree_files import write_tree
from betaalign_plugin.options import AlignOptions
from betaalign_plugin.parallel import Work
from betaalign_plugin.parts.manifest import Manifest
from betaalign_plugin.parts.plans import Clades, Plan, Segments
from betaalign_plugin.prepare.intake import Family

PLAN_FOLDER, MANIFEST = "plan", "manifest.json"
_SCRIPT = """#!/bin/sh
# Aligns one part with the options of its job. Further options, such as --threads, go to betaalign align.
[ $# -ge 2 ] || {{ echo "usage: $0 NUMBER ALIGNED_DIR [OPTION...]" >&2; exit 2; }}
plan=$(dirname -- "$0") part=part-$1 aligned=$2
shift 2
mkdir -p -- "$aligned" &&
exec betaalign align -o "$aligned/$part.aln" --confidence "$aligned/$part.tsv" --quiet \\
    {options} "$@" -- "$plan/../$part.fa"
"""


def engine_in_parts(aligner: Aligner) -> StandardEngine:
    if not isinstance(aligner.engine, StandardEngine):
        raise UsageError("a transformer cannot align in parts")
    return aligner.engine


def plan_job(
    family: Family,
    segmenter: Segmenter,
    settings: AlignOptions,
    count: int,
    tree: GuideTree | None,
    work: Work,
    warn: Warn,
) -> Manifest:
    """A job of at most `count` parts, by the route that `align` would take."""
    records, alphabet = family.residues
    codes = [alphabet.encode(record.letters) for record in records]
    distinct, places = distinct_rows(list(map(Row, codes)))
    if tree:
        warn_of_needless_tree(codes, warn)
    plan: Plan
    if len(distinct) <= DECODER_ROWS:
        plan = Segments.plan(distinct, count, segmenter, work)
    else:
        plan = Clades.plan(tree_of_distinct(tree or guide_tree(codes, len(alphabet.states), work), places), count)
    return Manifest(family.records, replace(settings, alphabet=family.alphabet.name), plan)


def parts_of(manifest: Manifest) -> Iterator[tuple[str, list[Record], GuideTree | None]]:
    """Each part's name, records and tree. The records are named after the job, so that no other's can pass for them."""
    residues, alphabet = manifest.family.residues
    _, places = distinct_rows([Row(alphabet.encode(record.letters)) for record in residues])
    letters = {place: record.letters for place, record in zip(places, residues, strict=True)}
    for number, part in enumerate(manifest.plan.parts(), 1):
        prefix = f"{manifest.checksum[:12]}_{number}"
        records = [Record(f"{prefix}_{row}", letters[row][stretch]) for row, stretch in part.pieces]
        yield f"part-{number}", records, part.tree


def write_job(manifest: Manifest, folder: Path) -> int:
    """Fill an empty folder, and return the number of parts. The plan, without which no join starts, comes last."""
    make_folder(folder)
    with TemporaryDirectory(dir=folder, prefix=".betaalign-") as draft:
        plan = Path(draft, PLAN_FOLDER)
        plan.mkdir()
        models = [name if name in SHIPPED_MODELS else _copy_model(Path(name), plan) for name in manifest.settings.model]
        manifest = replace(manifest, settings=replace(manifest.settings, model=models))
        parts = []
        for name, records, tree in parts_of(manifest):
            parts.append(Path(draft, f"{name}.fa"))
            with text_output(parts[-1]) as stream:
                write_fasta(stream, ((record.header, record.letters) for record in records))
            if tree:
                with text_output(plan / f"{name}.nwk") as stream:
                    write_tree(stream, tree, records)
        with text_output(plan / MANIFEST) as stream:
            manifest.write(stream)
        with text_output(plan / "align") as stream:
            stream.write(_SCRIPT.format(options=" ".join(_align_options(manifest))))
        for path in (*parts, plan):
            path.rename(folder / path.name)
    return len(parts)


def _copy_model(model: Path, plan: Path) -> str:
    content = model.read_bytes()
    name = f"{sha256(content).hexdigest()[:12]}.safetensors"
    with binary_output(plan / name) as stream:
        stream.write(content)
    return name


def _align_options(manifest: Manifest) -> Sequence[str]:
    settings = manifest.settings
    options = [
        ("alphabet", manifest.family.residues[1].name),
        ("seed", settings.seed),
        ("samples", settings.samples),
        ("segment-size", settings.segment_size),
        ("tree", '"$plan/$part.nwk"' if isinstance(manifest.plan, Clades) else None),
        *(("model", name if name in SHIPPED_MODELS else f'"$plan/{name}"') for name in settings.model),
    ]
    return [f"--{option} {value}" for option, value in options if value is not None]
