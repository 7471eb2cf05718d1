"""What the commands that make an alignment share: their output options, and running on a file or a folder."""

import sys
from collections.abc import Callable
from dataclasses import fields
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Option

from betaalign_plugin.aligner import Aligner
from betaalign_plugin.cli import console, options
from betaalign_plugin.cli.jobs import Inputs, Job, Task, run_file
from betaalign_plugin.cli.outputs import Outputs
from betaalign_plugin.errors import InputError
from betaalign_plugin.formats import Format
from betaalign_plugin.formats.output import is_standard_output
from betaalign_plugin.formats.text import STANDARD_STREAM
from betaalign_plugin.immutable import immutable
from betaalign_plugin.options import AlignOptions
from betaalign_plugin.parallel import available_cores


def _path(help: str) -> Any:
    return Annotated[Path | None, Option(metavar="PATH", readable=False, help=help)]


def _share(help: str) -> Any:
    return Annotated[float | None, Option(min=0, max=1, metavar="X", callback=options.check_number, help=help)]


_FLAGS: dict[str, Any] = {
    "output": Annotated[
        Path | None,
        Option("--output", "-o", metavar="OUT", readable=False, help="Where the alignment goes.  [default: -]"),
    ],
    "format": Annotated[
        Format | None, Option(case_sensitive=False, help="The output format.  [default: by OUT's extension, or fasta]")
    ],
    "confidence": _path("Write each column's confidence as TSV."),
    "residue_confidence": _path("Write each residue's confidence as TSV."),
    "report": _path("Write a web page on the alignment and its uncertainty."),
    "min_confidence": _share("Drop the columns with a lower expected share of right pairs."),
    "column_map": _path("Write the kept columns' numbers as TSV.  [default: beside OUT]"),
    "mask_residues": _share("Replace the residues of a lower confidence with N, or X in proteins."),
    "threads": options.Threads,
    "quiet": options.Quiet,
}
_FURTHER_FLAGS: dict[str, Any] = {
    "ensemble": _path("Write the sampled alignments as EFA."),
    "reversed_out": options.ReversedOut,
    "tree_out": _path("Write the guide tree."),
    "scores": _path("Write whether each sequence is related, as TSV."),
    "insertions": _path("Write the residues outside REF's columns, as TSV."),
    "summary": options.Summary,
    "resume": Annotated[
        bool, Option("--resume", help="In a folder, skip the families that are done with this input and these options.")
    ],
}


@immutable
class Run:
    command: str
    given: dict[str, Any]  # by the flags' names

    @property
    def threads(self) -> int:
        return int(self.given["threads"] or available_cores())

    @property
    def quiet(self) -> bool:
        return bool(self.given["quiet"])

    @property
    def shows_progress(self) -> bool:
        return not self.quiet and sys.stderr.isatty()

    def outputs(self, is_folder: bool = False) -> Outputs:
        output = self.given["output"] or STANDARD_STREAM
        format = self.given["format"] or (Format.FASTA if is_folder else Format.of(output))
        named = {each.name: self.given[each.name] for each in fields(Outputs) if each.name in self.given}
        named["format"] = format
        return Outputs(output, command=self.command, **named).with_column_map(is_folder)

    def start(self, task: Task, inputs: Inputs, settings: AlignOptions) -> None:
        is_folder = inputs.sequences != STANDARD_STREAM and inputs.sequences.is_dir()
        outputs, summary, resume = self.outputs(is_folder), self.given.get("summary"), self.given.get("resume", False)
        options.check_reversed_out(outputs.reversed_out, settings)
        if is_folder and any(map(is_standard_output, outputs.paths)):
            raise typer.BadParameter("IN is a folder, so results need a folder too: give -o FOLDER")
        if is_folder and inputs.tree and not inputs.tree.is_dir():
            raise typer.BadParameter("IN is a folder, so --tree must be a folder of STEM.nwk")
        if resume and not is_folder:
            raise typer.BadParameter("--resume needs a folder as IN")
        if inputs.paths.count(STANDARD_STREAM) + (is_folder and STANDARD_STREAM in inputs.paths) > 1:
            raise typer.BadParameter("standard input can be read only once")
        for path in inputs.alignments if is_folder else ():
            if not path.exists():
                raise InputError(f"{path}: there is no such file or folder")
        console.hide_downloads(self.quiet)
        aligner = Aligner(settings)
        always = {"output", "format", "column_map", "reversed_out", "summary", "resume", "threads", "quiet"}
        asked = {name: value for name, value in self.given.items() if name not in always}
        aligner.engine.check_options(**asked, tree=inputs.tree)
        manner = {"summary": summary, "threads": self.threads, "quiet": self.quiet, "bar": self.shows_progress}
        try:
            if is_folder:
                from betaalign_plugin.cli.folders import Folder

                Folder(task, inputs, outputs, settings, aligner).run(resume=resume, **manner)  # type: ignore[arg-type]
            else:
                run_file(task, Job(inputs, outputs, aligner, task.limits), **manner)  # type: ignore[arg-type]
        finally:
            if remark := aligner.engine.closing_remark():
                console.say(remark)


def with_run(*further: str) -> Callable[[options.Command], options.Command]:
    """Give a command the flags that all have, and these, which it receives as its `run`."""
    flags = _FLAGS | {name: _FURTHER_FLAGS[name] for name in further}
    parameters = [
        options.parameter(name, flag, False if name in ("quiet", "resume") else None) for name, flag in flags.items()
    ]
    parameters.append(options.parameter("context", typer.Context, None))
    return options.with_group("run", parameters, lambda given: Run(given.pop("context").obj, given))
