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
from betaalign_plugin.engines.codon_states import are_states_telling, job_of_states
from betaalign_plugin.engines.guide_tree import GuideTree
from betaalign_plugin.engines.model import SHIPPED_MODELS
from betaalign_plugin.engines.plan import Route
from betaalign_plugin.engines.routes import Job
from betaalign_plugin.engines.standard import StandardEngine
from betaalign_plugin.engines.tree_files import write_tree
from betaalign_plugin.errors import UsageError
from betaalign_plugin.formats import binary_output, text_output, write_fasta
from betaalign_plugin.formats.output import make_folder
from betaalign_plugin.options import AlignOptions
from betaalign_plugin.parts.divisions import Clades, Division, Segments
from betaalign_plugin.parts.manifest import Manifest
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


def plan_job(family: Family, job: Job, settings: AlignOptions, count: int, tree: GuideTree | None) -> Manifest:
    """At most `count` parts of the backbone that `align` would choose. A job that cannot be divided is one part."""
    genes, by_states = family.genes, False
    if genes and (by_states := are_states_telling(genes, job.segmenter.decoder)):
        job = job_of_states(genes, job.segmenter, job.work)
    settings, frames = replace(settings, alphabet=family.alphabet.name), genes.frames if genes else ()
    return Manifest(family.records, settings, *_divide(family, job, count, tree), frames, by_states)


def _divide(family: Family, job: Job, count: int, tree: GuideTree | None) -> tuple[Division, list[int] | None]:
    """The division, and the backbone that it divides, unless that is all rows."""
    backbone = job.plan.backbone.tolist()
    division: Division | None = None
    if job.plan.route is Route.SEGMENTS and len(backbone) > 1:
        division = Segments.of([job.rows[row] for row in backbone], count, job.segmenter, job.work)
    elif job.plan.route is Route.CLADES:
        division = Clades.of(job.backbone_tree(tree), count)
    if division and len(division.parts()) > 1:
        return division, [job.order[row] for row in backbone]
    places = [job.order[place] if place >= 0 else -1 for place in job.places]
    if tree and len(job.rows) > 1:
        whole = tree.pruned(places)
        return Clades(whole.joins, [whole.root]), None
    lengths = {place: len(record.letters) for place, record in zip(places, family.residues[0], strict=True)}
    stops = [lengths[place] for place in range(len(job.rows))]
    return Segments([[0] * len(stops), stops]), None


def parts_of(manifest: Manifest) -> Iterator[tuple[str, list[Record], GuideTree | None]]:
    """Each part's name, records and tree. The records are named after the job, so that no other's can pass for them."""
    for number, part in enumerate(manifest.division.parts(), 1):
        prefix = f"{manifest.checksum[:12]}_{number}"
        records = [Record(f"{prefix}_{row}", manifest.letters(row, stretch)) for row, stretch in part.pieces]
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
        ("alphabet", settings.alphabet if manifest.has_codons else manifest.family.residues[1].name),
        ("codon --genetic-code", settings.codon_table if manifest.has_codons else None),
        ("seed", settings.seed),
        ("samples", settings.samples),
        ("segment-size", settings.segment_size),
        ("tree", '"$plan/$part.nwk"' if isinstance(manifest.division, Clades) else None),
        *(("model", name if name in SHIPPED_MODELS else f'"$plan/{name}"') for name in settings.model),
    ]
    return [f"--{option} {value}" for option, value in options if value is not None]
