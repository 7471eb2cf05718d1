"""The files beside a model while it trains: the checkpoint, the loss log, and the scenario of `--like`."""

from dataclasses import asdict, dataclass, field
from pathlib import Path

from betaalign_plugin.engines.model import Tensors, load_model, pack, unpack
from betaalign_plugin.errors import ModelError
from betaalign_plugin.formats import binary_output, text_output

CHECKPOINT_FORMAT = 1
# The digest of the shipped `protein` at version 0.2.0. A run that started from it holds its network, and can go on.
_FORMER_PROTEIN = "37d68dda0328759acb82235439437fa6faafac8819544a00db4d7b9d9af1787e"
_LOG_HEADER = ["families", "seconds", "loss", "validation_column_score"]


@dataclass
class Progress:
    rounds: int = 0
    steps: int = 0
    seconds: float = 0
    log: list[list[float | str]] = field(default_factory=list)


def scenario_path(model: Path) -> Path:
    return Path(f"{model}.scenario.toml")


class Checkpoint:
    def __init__(self, model: Path, origin: list[object]) -> None:
        """`origin` tells this run from any other, whose checkpoint must not be resumed. Its start comes last."""
        self.path, self.log_path = Path(f"{model}.checkpoint"), Path(f"{model}.log.tsv")
        self.origin = origin

    def check(self, resume: bool) -> None:
        if resume and not self.path.exists():
            raise ModelError(f"{self.path}: no checkpoint to resume; leave out `resume` to start anew")
        if not resume and self.path.exists():
            raise ModelError(f"{self.path}: an unfinished run; add `resume` to go on with it, or delete it")

    def save(self, progress: Progress, tensors: Tensors) -> None:
        with binary_output(self.path) as stream:
            stream.write(pack("checkpoint", CHECKPOINT_FORMAT, {"origin": self.origin, **asdict(progress)}, tensors))
        self.write_log(progress)

    def load(self) -> tuple[Progress, Tensors]:
        notes, tensors = unpack(self.path, "checkpoint", CHECKPOINT_FORMAT)
        origin = notes.pop("origin", None)
        if origin == [*self.origin[:-1], _FORMER_PROTEIN] != self.origin:
            origin[-1] = load_model("protein").digest
        if origin != self.origin:
            raise ModelError(f"{self.path}: made with other data, another seed or another `from`")
        return Progress(**notes), tensors

    def write_log(self, progress: Progress) -> None:
        with text_output(self.log_path) as stream:
            print(*_LOG_HEADER, sep="\t", file=stream)
            for row in progress.log:
                print(*row, sep="\t", file=stream)
