"""The sizes, data and schedules of the two shipped protein encoders."""

import math
from collections.abc import Sequence
from concurrent.futures import Executor
from copy import deepcopy
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from Bio.SeqIO.FastaIO import SimpleFastaParser

from betaalign_plugin.alignment import Alignment
from betaalign_plugin.alphabet import PROTEIN, Codes
from betaalign_plugin.engines.embeddings import profiles
from betaalign_plugin.engines.embeddings.encoder import encoder_of
from betaalign_plugin.engines.embeddings.esm_files import ESM2
from betaalign_plugin.engines.embeddings.language_model import LanguageModel
from betaalign_plugin.engines.model import Model
from betaalign_plugin.training.data import Data, Truth
from betaalign_plugin.training.embeddings.assembly import assemble
from betaalign_plugin.training.embeddings.corpus import Corpus, Protein
from betaalign_plugin.training.embeddings.distillation import blend, student_loss
from betaalign_plugin.training.embeddings.families import Split, weight_of
from betaalign_plugin.training.embeddings.fitting import alignment_loss, descend
from betaalign_plugin.training.embeddings.flanks import flanked
from betaalign_plugin.training.embeddings.lessons import Excerpt, Lesson, present_of
from betaalign_plugin.training.embeddings.network import Network
from betaalign_plugin.training.embeddings.references import Reference, draw, evenly, of_families, of_scop_pairs
from betaalign_plugin.training.embeddings.relatives import gather_relatives
from betaalign_plugin.training.embeddings.states import states_of
from betaalign_plugin.training.embeddings.trials import Trial

_EMBEDDING = 64
_SAMPLE, _LONGEST_SAMPLED = 1600, 600  # whole proteins for the teacher to read, beside SCOP's domains


class Sources(NamedTuple):
    families: Path  # a folder of structural alignments
    scop_pairs: Path
    scop_domains: Path  # FASTA, like the next
    proteins: Path


class ProteinRecipe:
    """All that is slow is kept in `cache`, so a run goes on where it stopped. `scale` shrinks it."""

    def __init__(self, sources: Sources, decoder: Model, size: str, cache: Path, pool: Executor, scale: float) -> None:
        self._decoder, self._size, self._cache, self._pool, self._scale = decoder, size, cache, pool, scale
        families, scop, domains, proteins = sources
        self._split = split = Split.of(Data(None, families))
        pairs = of_scop_pairs(scop, split.for_confidence + split.validation)
        self._references = evenly([pairs, of_families(split.encoder, PROTEIN)])
        natural = list(map(PROTEIN.encode, _residues(proteins)))
        rows = {record.letters.upper() for family in split.families for record in family.records}
        rows |= {row for path in scop.iterdir() for row in _residues(path)}
        aligned, others = (list(map(PROTEIN.encode, sorted(own))) for own in (rows, set(_residues(domains)) - rows))
        sample = [codes for codes in natural if len(codes) <= _LONGEST_SAMPLED][:_SAMPLE]
        self._unaligned = others + sample

        language_model = LanguageModel(ESM2[size].locate(), "cpu")
        shown = [[flanked(codes, natural) for codes in aligned]]
        shown += [[(codes, np.arange(len(codes))) for codes in group] for group in (others, sample)]
        states = [
            own for group in shown for own in states_of([codes for codes, _ in group], language_model, cache, pool)
        ]
        kin = gather_relatives(aligned + self._unaligned, proteins, cache)
        self._proteins: dict[bytes, Protein] = {}
        for (codes, own), table, relatives in zip((one for group in shown for one in group), states, kin, strict=True):
            self._proteins.setdefault(codes[own].tobytes(), Protein(codes, own, table, relatives))
        self._width = language_model.width

    def teacher(self) -> Network:
        """The encoder on top of ESM-2."""
        torch.manual_seed(0)
        network = Network(self._width, 160, 2, _EMBEDDING, dropout=0.2)

        def loss(_: int, rng: np.random.Generator) -> torch.Tensor:
            lessons = [
                Lesson.of_proteins(
                    [self._for_teacher(*row).maybe_cut(rng) for row in reference.pair(rng)], self._decoder.substitution
                )
                for reference in draw(self._references, 8, rng)
            ]
            return alignment_loss(
                network([row.features for lesson in lessons for row in lesson.rows]), lessons, self._pool
            )

        descend(network, loss, self._steps(2400), rate=1e-3, decay=0.3, checkpoint=self._cache / "teacher.checkpoint")
        return network

    def student(self, teacher: Network) -> Network:
        """The default encoder. It starts as a copy of the teacher, whose doubts it cannot share and so hedges.

        Then a second last layer goes on copying, and the first is free to align. In the end the two are blended.
        """
        read = encoder_of(teacher.tensors())
        targets = {key: read([own.states], 1)[0][own.own].astype(np.float16) for key, own in self._proteins.items()}
        torch.manual_seed(0)
        network, corpus = (
            Network(profiles.FEATURES, 128, 8, _EMBEDDING),
            Corpus(self._proteins, targets, self._unaligned),
        )
        copier, parting = deepcopy(network.last), self._steps(3400)

        def loss(step: int, rng: np.random.Generator) -> torch.Tensor:
            if step == parting:
                copier.load_state_dict(network.last.state_dict())
            copying = (network.last, 0.1) if step < parting else (copier, 0.05)
            return student_loss(
                network, *copying, corpus, self._references, self._decoder.substitution, self._pool, rng
            )

        both = torch.nn.ModuleList([network, copier])
        descend(both, loss, self._steps(14_000), rate=4e-3, decay=0.05, checkpoint=self._cache / "student.checkpoint")
        blend(network, copier, corpus)
        return network

    def model_of(self, student: Network, teacher: Network | None = None) -> Model:
        networks = {"encoder": teacher, "profile_encoder": student} if teacher else {"encoder": student}

        def trials(families: Sequence[Alignment], count: int, stream: int) -> list[Trial]:
            rng, drawn = np.random.default_rng(stream), []
            references = [Reference.of(one, PROTEIN, weight_of(one)) for one in families]
            for reference in draw(references, self._steps(count), rng):
                chosen = rng.permutation(len(reference.sequences))[: rng.integers(2, 13)]
                rows = [self._for_teacher(reference.sequences[row], reference.columns[row]) for row in chosen]
                rows = [row.maybe_cut(rng) for row in rows]
                trial = Trial.of(Truth([row.codes for row in rows], present_of(rows)), self._decoder.substitution)
                drawn.append(trial._replace(features=[row.features for row in rows]) if teacher else trial)
            return drawn

        unseen = trials(self._split.for_confidence, 600, 1), trials(self._split.validation, 200, 2)
        return assemble(self._decoder, networks, *unseen, {"language_model": self._size} if teacher else {}, self._pool)

    def _for_teacher(self, codes: Codes, columns: np.ndarray) -> Excerpt:
        return self._proteins[codes.tobytes()].for_teacher(columns)

    def _steps(self, full: int) -> int:
        return math.ceil(full * self._scale)


def _residues(path: Path) -> Sequence[str]:
    with path.open() as stream:
        return [row.replace("-", "").upper() for _, row in SimpleFastaParser(stream)]
