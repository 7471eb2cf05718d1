"""The default engine: pair HMMs, with the decoder or with residue embeddings."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cache

from betaalign_plugin.alphabet import ALPHABETS, PROTEIN, Codes
from betaalign_plugin.engines.codon_states import CodonStates
from betaalign_plugin.engines.decoder.search import Decoder
from betaalign_plugin.engines.embeddings.esm_files import FILES
from betaalign_plugin.engines.engine import DEFAULT_DRAWS, Engine, Request, Result
from betaalign_plugin.engines.model import Model, load_model, model_files
from betaalign_plugin.engines.parameters import DECODER_ROWS
from betaalign_plugin.engines.routes import align_codes, guide_tree
from betaalign_plugin.engines.segments import Segmenter
from betaalign_plugin.errors import ModelError, OptionError, Warn
from betaalign_plugin.options import AlignOptions
from betaalign_plugin.prepare.intake import Family


class StandardEngine(Engine):
    def __init__(self, options: AlignOptions) -> None:
        given, esm_dir = [(str(name), load_model(name)) for name in options.model], options.esm_dir
        reads_esm, on_gpu = any(model.weights for _, model in given), options.device == "cuda"
        if esm_dir and not reads_esm:
            raise OptionError("`esm_dir` is for a model that reads ESM-2, such as `model` protein-esm")
        if on_gpu and not reads_esm:
            raise OptionError("`device` cuda is for protein-esm and transformers; other models run on the CPU")
        self._options = options
        self._given = [(name, model.with_language_model(esm_dir, "cuda" if on_gpu else "cpu")) for name, model in given]
        self._shipped, self._codon_states = cache(load_model), cache(CodonStates)
        self.files = [*model_files(options.model), *(esm_dir / name for name in FILES if esm_dir)]
        self.may_fork = not on_gpu

    def align(self, family: Family, request: Request, warn: Warn) -> Result:
        (codes, segmenter), tree = self._encoded(family), request.tree
        if tree:
            warn_of_needless_tree(codes, warn)
        elif request.keep_tree:
            tree = guide_tree(codes, len(segmenter.decoder.alphabet.states), request.work)
        draws = (self._options.samples or DEFAULT_DRAWS) if request.ensemble else 0
        decoded = align_codes(codes, segmenter, request.work, tree=tree, draws=draws)
        alignment = family.alignment(decoded.layout, decoded.confidence)
        return Result(family, alignment, self.models_for(family)[0], map(family.alignment, decoded.ensemble), tree)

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

    def segmenter(self, family: Family) -> Segmenter:
        options = self._options
        return Segmenter(Decoder(self.models_for(family)[1], options.samples, options.seed), options.segment_size)

    def _encoded(self, family: Family) -> tuple[list[Codes], Segmenter]:
        segmenter, genes = self.segmenter(family), family.genes
        reads_esm = any(model.weights for model in segmenter.decoder.models)  # which knows only amino acids
        if (
            genes
            and not reads_esm
            and (states := self._codon_states(genes.code)).are_telling(genes.codons, segmenter.decoder)
        ):
            return list(map(states.encode, genes.codons)), replace(segmenter, decoder=states.decoder(segmenter.decoder))
        records, alphabet = family.residues
        return [alphabet.encode(record.letters) for record in records], segmenter


def warn_of_needless_tree(sequences: Sequence[Codes], warn: Warn) -> None:
    if len({codes.tobytes() for codes in sequences if len(codes)}) <= DECODER_ROWS:
        warn(f"the tree was not needed: up to {DECODER_ROWS} distinct sequences are aligned at once, without one")
