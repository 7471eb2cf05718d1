"""Reading a fairseq checkpoint, without fairseq and without running anything that the file holds."""

import json
import re
import warnings
from argparse import Namespace
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

import torch

from betaalign_plugin.engines.transformer.export import EXPORT_FORMAT, MANIFEST
from betaalign_plugin.engines.transformer.weights import SPECIAL_TOKENS, Scope, Transformer
from betaalign_plugin.errors import ModelError, located, quoted
from betaalign_plugin.formats.small_files import read_text

# The named sizes of fairseq's one model class `transformer`.
ARCHITECTURES = (
    "transformer",
    "transformer_tiny",
    "transformer_iwslt_de_en",
    "transformer_wmt_en_de",
    "transformer_wmt_en_de_big",
    "transformer_wmt_en_de_big_t2t",
    "transformer_vaswani_wmt_en_de_big",
    "transformer_vaswani_wmt_en_fr_big",
)
_UNSUPPORTED_OPTIONS = (
    "adaptive_input",
    "adaptive_softmax_cutoff",
    "base_layers",
    "cross_self_attention",
    "decoder_xformers_att_config",
    "encoder_xformers_att_config",
    "no_cross_attention",
    "no_decoder_final_norm",
    "no_token_positional_embeddings",
)
_BOOKKEEPING = (".version", "._float_tensor")
Settings = Mapping[str, Any]


def import_checkpoint(path: Path, data: Path | None = None, **scope: object) -> Transformer:
    """`data` holds the dictionaries. `scope` gives fields of `Scope`, over those of an export's manifest."""
    with located(path):
        state = _load(path)
        try:
            settings = _settings(state)
            architecture = _architecture(settings)
            folder, dictionaries = _dictionaries(settings, [data] if data else [path.parent, Path(settings["data"])])
            tensors = {
                name: tensor.detach().float().numpy()
                for name, tensor in state["model"].items()
                if not name.endswith(_BOOKKEEPING)
            }
            return Transformer({"architecture": architecture, **dictionaries, "scope": _scope(folder) | scope}, tensors)
        except ValueError as error:
            raise ModelError(str(error)) from error
        except (LookupError, TypeError, AttributeError) as error:
            raise ModelError("not a checkpoint of fairseq's task 'translation'") from error


class _Unread:
    """Stands for the NumPy values among a checkpoint's metrics, as from --eval-bleu, so that none is ever built."""

    def __init__(self, *_: object) -> None: ...

    def __setstate__(self, _: object) -> None: ...


def _load(path: Path) -> Any:
    builders = [f"numpy.{core}.multiarray.{name}" for core in ("core", "_core") for name in ("_reconstruct", "scalar")]
    unread = [(_Unread, name) for name in ("numpy.ndarray", "numpy.dtype", *builders)]
    try:
        with torch.serialization.safe_globals([Namespace, *unread]), warnings.catch_warnings(action="ignore"):
            return torch.load(path, "cpu", weights_only=True)
    except OSError as error:
        raise ModelError(f"cannot be read: {error.strerror or error}") from error
    except MemoryError:
        raise
    except Exception as error:  # the unpickler passes on whatever a damaged file causes
        if named := re.search(r"GLOBAL (\S+)", str(error)):
            raise ModelError(f"it holds the Python object {quoted(named[1])}, whose code is not run here") from error
        raise ModelError("not a fairseq checkpoint, or one that is damaged or older than PyTorch 1.6") from error


def _settings(state: Any) -> Settings:
    """By the names of fairseq-train's options. Up to fairseq 0.10 they are "args", and then sections of "cfg"."""
    if state.get("args"):
        return dict(vars(state["args"]))
    settings: dict[str, Any] = {}
    for section in (state["cfg"]["task"], state["cfg"]["model"]):
        for key, value in (vars(section) if isinstance(section, Namespace) else section).items():
            if isinstance(value, dict):  # as fairseq-hydra-train nests the encoder's and the decoder's
                settings |= {f"{key}_{inner}": setting for inner, setting in value.items()}
            elif value is not None:
                settings[key] = value
    return settings


def _architecture(settings: Settings) -> dict[str, object]:
    if (name := settings.get("arch") or settings["_name"]) not in ARCHITECTURES:
        raise ModelError(f"the architecture {quoted(str(name))} is not supported, only 'transformer' and its sizes")
    activation = settings.get("activation_fn", "relu")
    options = [key.replace("_", "-") for key in _UNSUPPORTED_OPTIONS if settings.get(key)]
    if options := options + ([] if activation in ("relu", "gelu") else [f"activation-fn {activation}"]):
        raise ModelError(f"a transformer with --{options[0]} is not supported")
    stacks = {
        side: {
            "layers": settings[f"{side}_layers"],
            "width": settings[f"{side}_embed_dim"],
            "hidden": settings[f"{side}_ffn_embed_dim"],
            "heads": settings[f"{side}_attention_heads"],
            "norm_first": settings[f"{side}_normalize_before"],
            "learned_positions": settings[f"{side}_learned_pos"],
            "positions": settings[f"max_{language}_positions"],
        }
        for side, language in (("encoder", "source"), ("decoder", "target"))
    }
    return stacks | {
        "activation": activation,
        "scaled_embedding": not settings.get("no_scale_embedding"),
        "normed_embedding": bool(settings.get("layernorm_embedding")),
    }


def _dictionaries(settings: Settings, folders: list[Path]) -> tuple[Path, dict[str, list[str]]]:
    """From the first folder that has both. A checkpoint holds none."""
    for folder in folders:
        languages: list[Any] = [settings.get("source_lang"), settings.get("target_lang")]
        if None in languages and (index := next(folder.glob("*.*-*.*.idx"), None)):
            languages = index.name.split(".")[1].split("-")  # as fairseq infers them: train.SOURCE-TARGET.SIDE.idx
        paths = [folder / f"dict.{language or '*'}.txt" for language in languages]
        if all(map(Path.is_file, paths)):
            return folder, {
                f"{side}_tokens": [*SPECIAL_TOKENS, *(line.split(" ")[0] for line in read_text(path).splitlines())]
                for side, path in zip(("source", "target"), paths, strict=True)
            }
    raise ModelError(
        f"{paths[0].name} and {paths[1].name} are not in {' or '.join(map(str, folders))}; "
        "give `data`, the folder that fairseq-preprocess wrote"
    )


def _scope(folder: Path) -> dict[str, object]:
    if not (path := folder / MANIFEST).is_file():
        return {}
    try:
        manifest = json.loads(read_text(path))
        if manifest["format"] != EXPORT_FORMAT:
            raise ValueError("another format")
        return {key: manifest[key] for key in asdict(Scope())}
    except (ValueError, LookupError, TypeError) as error:
        raise ModelError(f"{path} is not an export's manifest of format {EXPORT_FORMAT}") from error
