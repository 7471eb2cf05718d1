"""The sizes, data and schedules of the two shipped protein encoders."""

import math
from collections.abc import Sequence
from concurrent.futures import Executor
from copy import deepcopy
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from Bio.SeqIO.FastaIO import SimpleFastaParser

from betaalign_plugin.alignment import Alignment
from betaalign_plugin.alphabet import PROTEIN, Codes
from betaalign_plugin.engines.draft import Columns
from betaalign_plugin.engines.embeddings import profiles
from betaalign_plugin.engines.embeddings.encoder import encoder_of
from betaalign_plugin.engines.embeddings.esm_files import ESM2
from betaalign_plugin.engines.embeddings.language_model import LanguageModel
from betaalign_plugin.engines.model import Model
from betaalign_plugin.engines.substitution import Ints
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
from betaalign_plugin.training.embeddings.relatives import Kin, gather_relatives
from betaalign_plugin.training.embeddings.states import states_of
from betaalign_plugin.training.embeddings.trials import Trial

_EMBEDDING = 64
_SAMPLE, _LONGEST_SAMPLED = 1600, 600  # whole proteins for the teacher to read, beside SCOP's domains


class Sources(NamedTuple):
    families: Path  # a folder of structural alignments
    scop_pairs: Path
    scop_domains: Path  # FASTA, like the next
    proteins: Path


class Teacher(NamedTuple):
    """An encoder on top of ESM-2."""

    size: str  # of that
    network: Network
    proteins: dict[bytes, Protein]  # the aligned ones, by their codes

    def excerpt(self, codes: Codes, columns: Columns) -> Excerpt:
        return self.proteins[codes.tobytes()].for_teacher(columns)


class ProteinRecipe:
    """All that is slow is kept in `cache`, so a run goes on where it stopped. `scale` shrinks it."""

    def __init__(self, sources: Sources, decoder: Model, cache: Path, pool: Executor, scale: float) -> None:
        self._decoder, self._cache, self._pool, self._scale = decoder, cache, pool, scale
        families, scop, domains, proteins = sources
        self._split = split = Split.of(Data(None, families))
        pairs = of_scop_pairs(scop, split.for_confidence + split.validation)
        self._references = evenly([pairs, of_families(split.encoder, PROTEIN)])
        natural = list(map(PROTEIN.encode, _residues(proteins)))
        rows = {record.letters.upper() for family in split.families for record in family.records}
        rows |= {row for path in scop.iterdir() for row in _residues(path)}
        aligned, others = (list(map(PROTEIN.encode, sorted(own))) for own in (rows, set(_residues(domains)) - rows))
        sample = [codes for codes in natural if len(codes) <= _LONGEST_SAMPLED][:_SAMPLE]
        self._unaligned = others, sample
        self._flanked = [flanked(codes, natural) for codes in aligned]
        queries = aligned + others + sample
        self._kin = dict[bytes, Kin]()
        for codes, kin in zip(queries, gather_relatives(queries, proteins, cache), strict=True):
            self._kin.setdefault(codes.tobytes(), kin)

    def teacher(self, size: str) -> Teacher:
        proteins = self._read(self._flanked, size)
        torch.manual_seed(0)
        width = next(iter(proteins.values())).states.shape[1]
        teacher = Teacher(size, network := Network(width, 160, 2, _EMBEDDING, dropout=0.2), proteins)

        def loss(_: int, rng: np.random.Generator) -> torch.Tensor:
            lessons = [
                Lesson.of_proteins(
                    [teacher.excerpt(*row).maybe_cut(rng) for row in reference.pair(rng)], self._decoder.substitution
                )
                for reference in draw(self._references, 8, rng)
            ]
            return alignment_loss(
                network([row.features for lesson in lessons for row in lesson.rows]), lessons, self._pool
            )

        checkpoint = self._cache / f"teacher-{size}.checkpoint"
        descend(network, loss, self._steps(2400), rate=1e-3, decay=0.3, checkpoint=checkpoint)
        return teacher

    def student(self, teacher: Teacher) -> Network:
        """The default encoder. It starts as a copy of the teacher, whose doubts it cannot share and so hedges.

        Then a second last layer goes on copying, and the first is free to align. In the end the two are blended.
        """
        read, proteins = encoder_of(teacher.network.tensors()), teacher.proteins
        for group in self._unaligned:
            proteins = self._read([(codes, np.arange(len(codes))) for codes in group], teacher.size) | proteins
        targets = {key: read([own.states], 1)[0][own.own].astype(np.float16) for key, own in proteins.items()}
        corpus = Corpus(self._kin, targets, list(chain(*self._unaligned)))
        torch.manual_seed(0)
        network = Network(profiles.FEATURES, 128, 8, _EMBEDDING)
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

    def model_of(self, student: Network, teacher: Teacher, with_teacher: bool) -> Model:
        """Either way, the trials are of the proteins as the teacher has them."""

        def trials(families: Sequence[Alignment], count: int, stream: int) -> list[Trial]:
            rng, drawn = np.random.default_rng(stream), []
            references = [Reference.of(one, PROTEIN, weight_of(one)) for one in families]
            for reference in draw(references, self._steps(count), rng):
                chosen = rng.permutation(len(reference.sequences))[: rng.integers(2, 13)]
                rows = [teacher.excerpt(reference.sequences[row], reference.columns[row]) for row in chosen]
                rows = [row.maybe_cut(rng) for row in rows]
                trial = Trial.of(Truth([row.codes for row in rows], present_of(rows)), self._decoder.substitution)
                drawn.append(trial._replace(features=[row.features for row in rows]) if with_teacher else trial)
            return drawn

        unseen = trials(self._split.for_confidence, 600, 1), trials(self._split.validation, 200, 2)
        if not with_teacher:
            return assemble(self._decoder, {"encoder": student}, *unseen, {}, self._pool)
        networks = {"encoder": teacher.network, "profile_encoder": student}
        return assemble(self._decoder, networks, *unseen, {"language_model": teacher.size}, self._pool)

    def _read(self, shown: Sequence[tuple[Codes, Ints]], size: str) -> dict[bytes, Protein]:
        """Each protein is shown among some flanks, with the places of its own residues."""
        language_model, proteins = LanguageModel(ESM2[size].locate(), "cpu"), dict[bytes, Protein]()
        states = states_of([codes for codes, _ in shown], language_model, self._cache, self._pool)
        for (codes, own), table in zip(shown, states, strict=True):
            proteins.setdefault(codes[own].tobytes(), Protein(codes, own, table))
        return proteins

    def _steps(self, full: int) -> int:
        return math.ceil(full * self._scale)


def _residues(path: Path) -> Sequence[str]:
    with path.open() as stream:
        return [row.replace("-", "").upper() for _, row in SimpleFastaParser(stream)]
