"""One run of `betaalign guide`, from its files to its outputs."""

import io
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO, cast

from betaalign_plugin import guiding
from betaalign_plugin.alignment.extended import Extended
from betaalign_plugin.alignment.reference import Reference
from betaalign_plugin.alphabet import Alphabet
from betaalign_plugin.cli import console
from betaalign_plugin.errors import ModelError, located, printable, require_extra
from betaalign_plugin.formats import Format, binary_output, check_distinct, check_writable, write_confidence
from betaalign_plugin.formats.extended import write_extended, write_samples, write_scores
from betaalign_plugin.formats.output import write_together
from betaalign_plugin.formats.reference import read_reference
from betaalign_plugin.formats.text import input_name
from betaalign_plugin.guiding.guide_model import GuideModel, load_guide_model
from betaalign_plugin.guiding.sizes import modelled_columns


@dataclass(frozen=True, kw_only=True)
class Job:
    source: Path | None  # None to fit and save, and no more
    reference: Path | None  # either this or the model
    model: Path | None
    save_model: Path | None
    output: Path
    format: Format
    keep_length: bool
    scores: Path | None
    confidence: Path | None
    ensemble: Path | None
    draws: int
    alphabet: Alphabet | None
    seed: int
    threads: int
    quiet: bool

    def run(self) -> None:
        self._check_paths()
        notes: list[str] = []  # held back, so that a failure stays one line
        saved = self._saved_model()
        reference, alphabet = (saved.reference, saved.alphabet) if saved else self._read_reference(notes)
        chunks = self.source and self._chunks(self.source, reference, alphabet, notes)
        model = saved or guiding.fit_guide(reference, alphabet, self.seed)
        if self.save_model:
            with binary_output(self.save_model) as stream:
                stream.write(model.to_bytes())
        if chunks:
            with guiding.extend(
                model, chunks, keep_length=self.keep_length, draws=self.draws, seed=self.seed, threads=self.threads
            ) as extended:
                self._write(extended, notes)
        for note in [] if self.quiet else notes:
            console.warn(note)

    def _check_paths(self) -> None:
        results = (self.source and self.output, self.scores, self.confidence, self.ensemble, self.save_model)
        outputs = [path for path in results if path]
        check_distinct([path for path in (self.source, self.reference, self.model) if path], outputs)
        for path in outputs:
            check_writable(path)

    def _saved_model(self) -> GuideModel | None:
        if not self.model:
            return None
        model = load_guide_model(self.model)
        if self.alphabet not in (None, model.alphabet):
            raise ModelError(f"{self.model}: a {model.alphabet.name} model, which does not fit --alphabet")
        return model

    def _read_reference(self, notes: list[str]) -> tuple[Reference, Alphabet]:
        assert self.reference
        require_extra("train", "torch")
        name = input_name(self.reference)
        reference = read_reference(self.reference, lambda note: notes.append(f"{name}: {note}"))
        with located(name):
            modelled_columns(reference)
            return reference, guiding.alphabet_of(reference, self.alphabet)

    def _chunks(
        self, path: Path, reference: Reference, alphabet: Alphabet, notes: list[str]
    ) -> Iterator[guiding.Chunk]:
        name = input_name(path)
        with located(name):
            rows = guiding.stream_rows(path, lambda note: notes.append(f"{name}: {note}"))
            chunks = guiding.checked_chunks(rows, reference, alphabet, guess=not self.alphabet)

        def read_on() -> Iterator[guiding.Chunk]:
            with located(name):
                yield from chunks

        return read_on()

    def _write(self, extended: Extended, notes: list[str]) -> None:
        writers: list[tuple[Path | None, Callable[[TextIO], None]]] = [
            (self.output, lambda out: write_extended(_guarded(out), extended, self.format, notes.append)),
            (self.scores, lambda out: write_scores(_guarded(out), extended)),
            (self.confidence, lambda out: write_confidence(out, extended.confidence())),
            (self.ensemble, lambda out: write_samples(_guarded(out), extended)),
        ]
        write_together(*writers)
        if left_out := guiding.left_out_note(extended):
            console.warn(left_out)
        if unrelated := guiding.unrelated_note(extended):
            notes.append(unrelated)


def _guarded(stream: TextIO) -> TextIO:
    return cast(TextIO, _Terminal(stream)) if stream.isatty() else stream


class _Terminal(io.TextIOBase):
    """Spells out the control characters in names."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def write(self, text: str) -> int:
        return self._stream.write("\n".join(printable(line.expandtabs()) for line in text.split("\n")))
