"""Where the weights of a pretrained language model come from."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

from betaalign_plugin.errors import ModelError, require_extra
from betaalign_plugin.immutable import immutable

FILES = ("config.json", "vocab.txt", "model.safetensors")


@immutable
class Weights:
    """An encoder fits only the very weights that it was trained on top of."""

    name: str  # on Hugging Face
    revision: str
    checksum: str  # of FILES

    def locate(self, folder: Path | None = None) -> Path:
        """The given folder once it is checked, or else the cached copy, which is downloaded if there is none."""
        folder = folder or self._fetch()
        if missing := [name for name in FILES if not (folder / name).is_file()]:
            raise ModelError(f"{folder}: not a folder of {self.name}, since it has no {missing[0]}")
        if _checksum(folder) != self.checksum:
            raise ModelError(
                f"{folder}: its files are not those of {self.name} at revision {self.revision}; "
                "`betaalign download` fetches them"
            )
        return folder

    def _fetch(self) -> Path:
        require_extra("esm", "huggingface_hub")
        from huggingface_hub import constants, hf_hub_download

        try:
            with suppress(FileNotFoundError):  # the client takes a cache that it cannot open for an empty one
                os.scandir(constants.HF_HUB_CACHE).close()
            # With a commit as the revision, a cached file is returned without asking the network.
            paths = [hf_hub_download(self.name, name, revision=self.revision) for name in FILES]
        except Exception as error:  # the client's HTTP library has errors of its own
            if isinstance(error, OSError) and error.errno and not isinstance(error, ConnectionError | TimeoutError):
                raise ModelError(
                    f"{error.filename or constants.HF_HUB_CACHE}: Hugging Face's cache cannot be used: "
                    f"{error.strerror}; mend it, or set HF_HUB_CACHE to another folder"
                ) from error
            raise ModelError(
                f"{self.name} is not in the cache and cannot be downloaded from Hugging Face ({type(error).__name__}); "
                "run `betaalign download -o DIR` where there is a network, and give `esm_dir` DIR"
            ) from error
        return Path(paths[0]).parent


def _checksum(folder: Path) -> str:
    digest = hashlib.sha256()
    for name in FILES:
        with (folder / name).open("rb") as stream:
            digest.update(hashlib.file_digest(stream, "sha256").digest())
    return digest.hexdigest()


# A model file names one of these, so that it cannot make us fetch anything else.
ESM2 = {
    "8M": Weights(
        "facebook/esm2_t6_8M_UR50D",
        "c731040fcd8d73dceaa04b0a8e6329b345b0f5df",
        "aea63353b1cff6d17b08649c7ad0f71c36accc2196697f3b42c6bb812a6a2a35",
    ),
    "35M": Weights(
        "facebook/esm2_t12_35M_UR50D",
        "6fbf070e65b0b7291e7bbcd451118c216cff79d8",
        "cced74848654d11fba1396e0d9224c709f54969f64bbd76a40455140cbcb596d",
    ),
    "150M": Weights(
        "facebook/esm2_t30_150M_UR50D",
        "a695f6045e2e32885fa60af20c13cb35398ce30c",
        "54469adfbf6c28cf0c0ee7f4ebd5e28bcbc2967548598b217ab39b3c6b8ae842",
    ),
}
