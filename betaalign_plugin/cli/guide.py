"""`betaalign guide`."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Option

from betaalign_plugin import guiding
from betaalign_plugin.adding.chunks import alphabet_of
from betaalign_plugin.adding.products import Request, added_by
from betaalign_plugin.alignment.reference import Reference
from betaalign_plugin.alphabet import Alphabet
from betaalign_plugin.cli import console
from betaalign_plugin.cli.add import KeepLength, draws_of, reference_in
from betaalign_plugin.cli.jobs import Inputs, Job
from betaalign_plugin.cli.options import with_align_options
from betaalign_plugin.cli.runs import Run, with_run
from betaalign_plugin.cli.summary import Outcome, failure_summarised, write_summary
from betaalign_plugin.errors import ModelError, Warn, ignore, located, require_extra
from betaalign_plugin.formats import binary_output, check_distinct, check_writable
from betaalign_plugin.formats.limits import ANY_NUMBER
from betaalign_plugin.formats.reading import stream_rows
from betaalign_plugin.formats.text import input_name
from betaalign_plugin.guiding.guide_model import GuideModel, load_guide_model
from betaalign_plugin.guiding.sizes import modelled_columns
from betaalign_plugin.options import ALPHABET_CHOICES, AlignOptions
from betaalign_plugin.parallel import Work
from betaalign_plugin.product import Product


def _file(metavar: str, help: str) -> object:
    return Option(metavar=metavar, readable=False, help=help)


@with_align_options(["alphabet", "samples", "seed"])
@with_run("ensemble", "scores", "insertions", "summary")
def guide(
    source: Annotated[
        Path | None, Argument(metavar="IN", readable=False, help="The sequences to add, or - for standard input.")
    ] = None,
    reference: Annotated[Path | None, _file("REF", "The alignment to add them to. A model is fitted to it.")] = None,
    model: Annotated[Path | None, _file("FILE", "A saved model, which holds its reference, in place of REF.")] = None,
    save_model: Annotated[Path | None, _file("FILE", "Keep the fitted model. IN may then be left out.")] = None,
    keep_length: KeepLength = False,
    *,
    run: Run,
    settings: AlignOptions,
) -> None:
    """As add, but with a VAE and a warp that are fitted to the reference."""
    if not (known := reference or model) or (reference and model):
        raise BadParameter("give either --reference or --model")
    if model and save_model:
        raise BadParameter("--save-model needs --reference, since --model fits nothing")
    asked = {name for name, value in run.given.items() if value}
    wants_rows = keep_length or asked - {"threads", "quiet", "summary"}
    if not source and (not save_model or wants_rows):
        raise BadParameter("give IN, the sequences to add")
    if source and source.is_dir():
        raise BadParameter("IN is a folder, which only betaalign add takes")
    task = Guide(keep_length, draws_of(run, settings), settings, is_saved=bool(model), save_as=save_model)
    if save_model:
        check_distinct(
            [path for path in (source, known) if path], [save_model, *(run.outputs().paths if source else ())]
        )
        if summary := run.given["summary"]:
            check_distinct([known], [save_model, summary])
        check_writable(save_model)
    if source:
        run.start(task, Inputs(source, alignments=(known,)), settings)
    else:
        with failure_summarised(summary := run.given["summary"], name := Inputs(known).name, known):
            fitted = task.fit(*task.read(known, ignore if run.quiet else console.warn))
        write_summary(summary, {name: Outcome(sequences=len(fitted.reference.headers), route="guide")})


@dataclass(frozen=True)
class Guide:
    keep_length: bool
    draws: int
    settings: AlignOptions
    is_saved: bool  # then the job's reference is a model's file
    save_as: Path | None
    limits = ANY_NUMBER

    @contextmanager
    def __call__(self, job: Job, work: Work, warn: Warn) -> Iterator[Product]:
        source, (path,), stated = job.inputs.sequences, job.inputs.alignments, job.aligner.intake.alphabet
        saved = load_guide_model(path) if self.is_saved else None
        if saved and stated not in (None, saved.alphabet):
            raise ModelError(f"{path}: a {saved.alphabet.name} model, which does not fit --alphabet")
        reference, alphabet = (saved.reference, saved.alphabet) if saved else self.read(path, warn)
        with located(input_name(source)):
            chunks = guiding.checked_chunks(stream_rows(source, warn), reference, alphabet, guess=not stated)
        engine = guiding.Guide(saved or self.fit(reference, alphabet), self.settings.seed)
        with ExitStack() as stack:
            with located(input_name(source)):
                product = stack.enter_context(
                    added_by(engine, chunks, Request(self.keep_length, self.draws, work), warn)
                )
            yield product

    def read(self, path: Path, warn: Warn) -> tuple[Reference, Alphabet]:
        reference = reference_in(path, warn)
        with located(input_name(path)):
            modelled_columns(reference)
            alphabet = alphabet_of(reference, ALPHABET_CHOICES[self.settings.alphabet])
        require_extra("train", "torch")
        return reference, alphabet

    def fit(self, reference: Reference, alphabet: Alphabet) -> GuideModel:
        model = guiding.fit_guide(reference, alphabet, self.settings.seed)
        if self.save_as:
            with binary_output(self.save_as) as stream:
                stream.write(model.to_bytes())
        return model
