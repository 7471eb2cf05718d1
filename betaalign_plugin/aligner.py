"""One family's way through an engine."""

from collections.abc import Sequence

from betaalign_plugin.alignment import Record
from betaalign_plugin.engines.engine import Engine, Request, Result
from betaalign_plugin.engines.model import kind_of, model_files
from betaalign_plugin.engines.standard import StandardEngine
from betaalign_plugin.errors import ModelError, UsageError, Warn, ignore, require_extra
from betaalign_plugin.options import ALPHABET_CHOICES, AlignOptions
from betaalign_plugin.prepare.codons import GeneticCode
from betaalign_plugin.prepare.intake import Intake

_DEFAULTS, _PLAIN = AlignOptions(), Request()


class Aligner:
    """The options of a run, with each model loaded once."""

    def __init__(self, options: AlignOptions = _DEFAULTS) -> None:
        code = None if options.codon_table is None else GeneticCode.numbered(options.codon_table)
        self.intake = Intake(ALPHABET_CHOICES[options.alphabet], code, options.adjust_direction, options.rotate)
        self.engine = _engine_for(options)

    def align(self, records: Sequence[Record], request: Request = _PLAIN, warn: Warn = ignore) -> Result:
        return self.engine.align(self.intake(records, warn, request.work), request, warn)

    def standard_engine(self, job: str) -> StandardEngine:
        if not isinstance(self.engine, StandardEngine):
            raise UsageError(f"a transformer cannot {job}; give another `model`")
        return self.engine


def _engine_for(options: AlignOptions) -> Engine:
    """The kind of the models decides."""
    transformers = [path for path in model_files(options.model) if kind_of(path) == "transformer"]
    if not transformers:
        if options.decoding == "free":
            raise UsageError("`decoding` free needs a transformer as `model`, from `betaalign fairseq import`")
        return StandardEngine(options)
    if len(transformers) < len(options.model):
        raise ModelError("a transformer cannot be pooled with other models; each `model` must be a transformer's file")
    require_extra("transformer", "torch")
    from betaalign_plugin.engines.transformer.engine import TransformerEngine

    engine = TransformerEngine(options.model, options.device, options.decoding == "free")
    if options.esm_dir:
        raise UsageError("`esm_dir` is for a model that reads ESM-2, such as `model` protein-esm")
    engine.check_options(samples=options.samples, segment_size=options.segment_size)
    return engine
