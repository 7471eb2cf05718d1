"""The default engine: pair HMMs, with the decoder or with residue embeddings."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from betaalign_plugin.alphabet import ALPHABETS, PROTEIN
from betaalign_plugin.engines.codon_states import are_states_telling, job_of_states
from betaalign_plugin.engines.decoder.search import Decoder
from betaalign_plugin.engines.embeddings.esm_files import FILES
from betaalign_plugin.engines.engine import DEFAULT_DRAWS, Engine, Request, Result
from betaalign_plugin.engines.model import Model, load_model, model_files
from betaalign_plugin.engines.relatedness import Relatedness
from betaalign_plugin.engines.routes import Aligned, Job
from betaalign_plugin.engines.segments import Segmenter
from betaalign_plugin.engines.survey import FEWEST_IN_FAMILY
from betaalign_plugin.errors import ModelError, UsageError, Warn, record_label, some
from betaalign_plugin.options import AlignOptions
from betaalign_plugin.parallel import Work
from betaalign_plugin.prepare.intake import Family


class StandardEngine(Engine):
    def __init__(self, options: AlignOptions) -> None:
        given, esm_dir = [(str(name), load_model(name)) for name in options.model], options.esm_dir
        reads_esm, on_gpu = any(model.weights for _, model in given), options.device == "cuda"
        if esm_dir and not reads_esm:
            raise UsageError("`esm_dir` is for a model that reads ESM-2, such as `model` protein-esm")
        if on_gpu and not reads_esm:
            raise UsageError("`device` cuda is for protein-esm and transformers; other models run on the CPU")
        self._options = options
        self._given = [(name, model.with_language_model(esm_dir, "cuda" if on_gpu else "cpu")) for name, model in given]
        self._shipped = cache(load_model)
        self.files = [*model_files(options.model), *(esm_dir / name for name in FILES if esm_dir)]
        self.may_fork = not on_gpu

    def align(self, family: Family, request: Request, warn: Warn) -> Result:
        if family.genes and are_states_telling(family.genes, (segmenter := self.segmenter(family)).decoder):
            job = job_of_states(family.genes, segmenter, request.work)
        else:
            job = self.job(family, request.work)
        tree = job.backbone_tree(request.tree)
        draws = (self._options.samples or DEFAULT_DRAWS) if request.ensemble else 0
        result = self.result_of(family, job, job.complete(job.align_backbone(tree, draws), request.scores), warn)
        return replace(result, tree=request.tree or (job.whole_tree(tree) if request.keep_tree else None))

    def result_of(self, family: Family, job: Job, aligned: Aligned, warn: Warn) -> Result:
        _warn_of_strangers(family, aligned.relatedness, warn)
        if aligned.unpacked_width:
            warn(
                f"with every insertion in columns of its own there would be {aligned.unpacked_width:,} columns, so "
                "insertions at one place share columns, related or not; those have a confidence of 0"
            )
        return Result(
            family,
            family.alignment(aligned.layout, aligned.confidence, aligned.certainty),
            self.models_for(family)[0],
            map(family.alignment, aligned.ensemble),
            route=str(job.plan),
            relatedness=aligned.relatedness,
        )

    def schedule(self, stems: Sequence[str], read: Callable[[str], Family], threads: int) -> Iterable[str]:
        for name in () if self._given else ALPHABETS:  # now, or each forked process would load them
            self._shipped(name)
        return stems

    def models_for(self, family: Family) -> tuple[list[str], list[Model]]:
        """The models for the family's residues, with their names."""
        alphabet = PROTEIN if family.genes else family.alphabet
        if not self._given:
            return [alphabet.name], [self._shipped(alphabet.name)]
        if fitting := [(name, model) for name, model in self._given if model.alphabet is alphabet]:
            return [name for name, _ in fitting], [model for _, model in fitting]
        name, model = self._given[0]
        need = "codons are aligned as protein" if family.genes else f"the sequences are {alphabet.name}"
        raise ModelError(f"{need}, but the model '{name}' is a {model.alphabet.name} model")

    def job(self, family: Family, work: Work) -> Job:
        """Of the family's residues: for genes, their translations."""
        records, alphabet = family.residues
        return Job([alphabet.encode(record.letters) for record in records], self.segmenter(family), work)

    def segmenter(self, family: Family) -> Segmenter:
        options = self._options
        return Segmenter(Decoder(self.models_for(family)[1], options.samples, options.seed), options.segment_size)


def _warn_of_strangers(family: Family, relatedness: Relatedness, warn: Warn) -> None:
    strangers = np.flatnonzero(~relatedness.related & relatedness.telling)
    if not len(strangers):
        return
    groups = relatedness.groups[strangers]
    in_families = (np.bincount(groups)[groups] >= FEWEST_IN_FAMILY) & relatedness.related.any()
    count, others = 1 + len(np.unique(groups[in_families])), strangers[in_families]
    families = f"two families; these {len(others):,} are related only to each other"
    if count > 2:
        families = f"{count:,} families; these {len(others):,} are not related to the largest"
    for rows, finding in (
        (others, f"the file seems to hold {families}"),
        (strangers[~in_families], "no sign of homology to the other sequences"),
    ):
        if len(rows):
            names = some([record_label(row, family.records[row].header) for row in rows.tolist()])
            warn(f"{finding}: {names}")
