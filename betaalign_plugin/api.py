"""Align records: take them in, choose the models, run the engine, and put the letters back."""

import math
import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from betaalign_plugin.alignment import Alignment, Record
from betaalign_plugin.alphabet import ALPHABETS, NUCLEOTIDE, Alphabet, Codes
from betaalign_plugin.codons import GeneticCode
from betaalign_plugin.engines.codon_states import CodonStates
from betaalign_plugin.engines.decoder import Decoder
from betaalign_plugin.engines.guide_tree import GuideTree
from betaalign_plugin.engines.limits import DECODER_ROWS, MAX_SAMPLES, MAX_SEGMENT_SIZE, MIN_SEGMENT_SIZE
from betaalign_plugin.engines.routes import align_codes, guide_tree
from betaalign_plugin.engines.segments import Segmenter
from betaalign_plugin.engines.work import Progress, Work, unreported
from betaalign_plugin.errors import InputError, UsageError, Warn, ignore
from betaalign_plugin.intake import LIMITS as LIMITS
from betaalign_plugin.intake import Family, Intake
from betaalign_plugin.model_choice import Models

MAX_SEED = 2**32 - 1
ALPHABET_CHOICES: dict[str, Alphabet | None] = {"auto": None, **ALPHABETS, "dna": NUCLEOTIDE, "rna": NUCLEOTIDE}
DEFAULT_DRAWS = 16


@dataclass(frozen=True, eq=False)
class Result:
    family: Family
    alignment: Alignment
    models: Sequence[str] = ()  # the names or paths of those that were used
    ensemble: Iterable[Alignment] = ()  # drawn as it is read, and only once
    tree: GuideTree | None = None  # with a leaf for each record, if one was given or asked for


class Aligner:
    """The settings of a run, with each model loaded once. A genetic code makes it align codons."""

    def __init__(
        self,
        models: Sequence[str | Path] = (),
        *,
        alphabet: str = "auto",
        genetic_code: int | None = None,
        adjust_direction: bool = False,
        samples: int | None = None,
        seed: int = 0,
        segment_size: int | None = None,
        device: str = "auto",
        decoding: str = "constrained",
        esm_dir: str | Path | None = None,
    ) -> None:
        if alphabet not in ALPHABET_CHOICES:
            raise InputError(f"the alphabet must be one of {', '.join(ALPHABET_CHOICES)}, not {alphabet!r}")
        if samples is not None and not 1 <= samples <= MAX_SAMPLES:
            raise InputError(f"samples must be from 1 to {MAX_SAMPLES:,}, not {samples}")
        if not 0 <= seed <= MAX_SEED:
            raise InputError(f"the seed must be from 0 to {MAX_SEED:,}, not {seed}")
        if segment_size is not None and not MIN_SEGMENT_SIZE <= segment_size <= MAX_SEGMENT_SIZE:
            raise InputError(
                f"the segment size must be from {MIN_SEGMENT_SIZE} to {MAX_SEGMENT_SIZE:,}, not {segment_size}"
            )
        code = None if genetic_code is None else GeneticCode.numbered(genetic_code)
        self.intake = Intake(ALPHABET_CHOICES[alphabet], code, adjust_direction)
        self._codon_states = code and CodonStates(code)
        self._samples = samples
        self._seed = seed
        self._segment_size = segment_size
        self.models = Models(models, device, decoding, None if esm_dir is None else Path(esm_dir))
        self.check_options(samples=samples, segment_size=segment_size)

    def check_options(self, **options: object) -> None:
        """Refuse any of these options, which only the cursor decoder serves, if a transformer is to align."""
        given = [f"--{name.replace('_', '-')}" for name, value in options.items() if value is not None]
        if given and self.models.transformer:
            raise UsageError(f"a transformer has no confidence, samples or tree, so it takes no {' or '.join(given)}")

    def align(
        self,
        records: Sequence[Record],
        *,
        tree: GuideTree | None = None,
        keep_tree: bool = False,
        ensemble: bool = False,
        threads: int = 1,
        progress: Progress = unreported,
        warn: Warn = ignore,
    ) -> Result:
        family, work = self.intake(records, warn), Work(threads, progress)
        if transformer := self.models.transformer:
            return Result(family, *transformer.align(family, warn))
        codes, segmenter = self._encoded(family)
        if tree:
            warn_of_needless_tree(codes, warn)
        elif keep_tree:
            tree = guide_tree(codes, len(segmenter.decoder.alphabet.states), work)
        draws = (self._samples or DEFAULT_DRAWS) if ensemble else 0
        decoded = align_codes(codes, segmenter, work, tree=tree, draws=draws)
        alignment = family.alignment(decoded.layout, decoded.confidence)
        return Result(family, alignment, self.models.fitting(family)[0], map(family.alignment, decoded.ensemble), tree)

    def segmenter(self, family: Family) -> Segmenter:
        """The engine, with the models for the family's residues."""
        _, models = self.models.fitting(family)
        return Segmenter(Decoder(models, self._samples, self._seed), self._segment_size)

    def _encoded(self, family: Family) -> tuple[list[Codes], Segmenter]:
        segmenter, states, genes = self.segmenter(family), self._codon_states, family.genes
        reads_esm = any(model.weights for model in segmenter.decoder.models)  # which knows only amino acids
        if states and genes and not reads_esm and states.are_telling(genes.codons, segmenter.decoder):
            return list(map(states.encode, genes.codons)), replace(segmenter, decoder=states.decoder(segmenter.decoder))
        records, alphabet = family.residues
        return [alphabet.encode(record.letters) for record in records], segmenter


def available_cores() -> int:
    """The cores that this process may use, given its affinity and its container's quota."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    with suppress(OSError, ValueError):  # no such file, or the quota is "max"
        quota, period = map(int, Path("/sys/fs/cgroup/cpu.max").read_text().split())
        cores = min(cores, math.ceil(quota / period))
    return cores


def warn_of_needless_tree(sequences: Sequence[Codes], warn: Warn) -> None:
    if len({codes.tobytes() for codes in sequences if len(codes)}) <= DECODER_ROWS:
        warn(f"the tree was not needed: up to {DECODER_ROWS} distinct sequences are aligned at once, without one")
