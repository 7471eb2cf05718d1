"""What only a process of its own can show."""

import os
import pty
import subprocess
import sys
import termios
from pathlib import Path

PROGRAM = [sys.executable, "-m", "betaalign_plugin"]
FAMILY = ">a\x1b[2J\nACGT\n>b\nACGT\n"


def on_terminal(*arguments):
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, 80))
    subprocess.run([*PROGRAM, *arguments], stdout=theirs, stderr=theirs, check=True)
    shown = os.read(ours, 1 << 16).decode()
    os.close(ours)
    os.close(theirs)
    return shown


def test_version_and_usage(betaalign):
    assert betaalign("--version").out == "betaalign 0.3.0\n"
    assert all(command in betaalign("--help").out for command in ("align", "score", "simulate"))
    assert betaalign("unknown").status == 2
    assert (bare := betaalign("align")).status == 2 and "Missing argument" in bare.err


def test_aligning_fasta_imports_no_slow_library(write):
    script = (
        "import sys; from betaalign_plugin.cli import main; assert 'numpy' not in sys.modules;"
        "main(['align', 'in.fa', '-o', 'out']); print(*sys.modules)"
    )
    write("in.fa", FAMILY)
    modules = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert Path("out").read_text() == FAMILY
    assert not {"torch", "Bio", "rich", "tqdm", "msasim", "scipy"} & set(modules)


def test_a_closed_pipe_ends_quietly_and_keeps_the_other_outputs(write):
    reader, writer = os.pipe()
    os.close(reader)
    command = [*PROGRAM, "align", write("in.fa", FAMILY), "--confidence", "c.tsv"]
    done = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr, len(Path("c.tsv").read_text().splitlines())) == (141, b"", 5)


def test_a_redirected_input_is_not_overwritten(write):
    with write("in.fa", FAMILY).open() as stream:
        done = subprocess.run([*PROGRAM, "align", "-", "-o", "in.fa"], stdin=stream, capture_output=True, text=True)
    assert (done.returncode, "it is also the input" in done.stderr) == (1, True)


def test_a_terminal_gets_no_control_codes_from_a_header(write):
    assert on_terminal("align", write("in.fa", FAMILY)).startswith(">a\\x1b[2J\r\n")


def test_a_terminal_gets_a_progress_bar(write):
    write("in/a.fa", FAMILY)
    assert "1/1" in on_terminal("align", "in", "-o", "out")
