"""`betaalign join`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Argument

from betaalign_plugin.aligner import Aligner
from betaalign_plugin.cli import console
from betaalign_plugin.cli.options import with_align_options
from betaalign_plugin.cli.runs import Run, with_run
from betaalign_plugin.cli.summary import failure_summarised, write_summary
from betaalign_plugin.engines.engine import Request
from betaalign_plugin.engines.model import SHIPPED_MODELS
from betaalign_plugin.errors import InputError, some
from betaalign_plugin.formats import check_distinct, check_writable, stem
from betaalign_plugin.formats.output import is_file_output
from betaalign_plugin.options import AlignOptions
from betaalign_plugin.parallel import Work
from betaalign_plugin.parts.joining import AlignedPart, join_parts
from betaalign_plugin.parts.manifest import Manifest
from betaalign_plugin.parts.splitting import MANIFEST, PLAN_FOLDER, engine_in_parts
from betaalign_plugin.product import Product


@with_align_options(["esm_dir", "device"])
@with_run("scores", "summary")
def join(
    job: Annotated[Path, Argument(metavar="DIR", readable=False, help="The folder that split wrote.")],
    aligned: Annotated[Path, Argument(metavar="ALIGNED_DIR", readable=False, help="The alignments of its parts.")],
    *,
    run: Run,
    settings: AlignOptions,
) -> None:
    """Join the aligned parts of a job that was split. Confidences need those of the parts."""
    outputs = run.outputs()
    summary, written = run.given["summary"], [*outputs.paths, *filter(None, [run.given["summary"]])]
    plan = job / PLAN_FOLDER
    manifest = Manifest.read(plan / MANIFEST)
    parts = AlignedPart.find_all(manifest, aligned)
    lacking = [part.confidence.name for part in parts if not part.confidence.exists()]
    if lacking and outputs.need_confidence:
        raise InputError(f"{aligned}: no {some(lacking)}; align the parts with --confidence, into this folder")
    console.hide_downloads(run.quiet)
    models = [name if name in SHIPPED_MODELS else plan / name for name in manifest.settings.model]
    options_of_job = replace(manifest.settings, model=models, device=settings.device, esm_dir=settings.esm_dir)
    engine = engine_in_parts(Aligner(options_of_job))
    inputs = [path for part in parts for path in (part.alignment, part.confidence)]
    check_distinct([*inputs, *job.glob("part-*.fa"), *plan.iterdir(), *engine.files], written)
    for path in written:
        check_writable(path)
    name, notes = stem(outputs.alignment) if is_file_output(outputs.alignment) else job.resolve().name, list[str]()
    with failure_summarised(summary, name, job):
        with console.progress_bars(run.shows_progress) as progress:
            request = Request(work=Work(run.threads, progress), scores=bool(outputs.scores))
            result = join_parts(manifest, engine, parts, request, notes.append)
        outcome = outputs.write(name, Product.of(result), notes)
    for note in () if run.quiet else notes:
        console.warn(note)
    write_summary(summary, {name: outcome})
