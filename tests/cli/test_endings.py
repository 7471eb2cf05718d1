"""Runs that a signal, a full disk or a lack of memory ends."""

import os
import resource
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from betaalign_plugin.aligner import Aligner
from betaalign_plugin.cli.journal import JOURNAL_NAME

DNA = ">a\nACGTTGCAAGCTTAGC\n>b\nACGTTGCTTAGC\n"
# The program, which says so and waits once it has drafted the alignment of the family named "stuck".
STUCK = """
import sys, time
from betaalign_plugin.cli import main, outputs
write = outputs.write_alignment

def write_and_wait(stream, alignment, *others, **options):
    write(stream, alignment, *others, **options)
    if alignment.records[0].header == "stuck":
        print(flush=True)
        time.sleep(600)

outputs.write_alignment = write_and_wait
sys.exit(main(sys.argv[1:]))
"""


def contents(folder="."):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir() if path.is_file()}


def ended(number, *arguments, whole_group):
    with subprocess.Popen(
        [sys.executable, "-c", STUCK, *arguments],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=lambda: [signal.signal(each, signal.SIG_DFL) for each in (signal.SIGINT, signal.SIGHUP)],
    ) as run:
        assert run.stdout.readline(), run.stderr.read()
        (os.killpg if whole_group else os.kill)(run.pid, number)
        errors = run.communicate(timeout=60)[1]  # the pipes close only once the workers are gone too
    return run.returncode, errors


def with_file_size(limit, *arguments, stdout=None):
    return subprocess.run(
        [sys.executable, "-m", "betaalign_plugin", *arguments],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
        stdout=stdout,
        stderr=subprocess.PIPE,
        text=True,
    )


@pytest.mark.parametrize(("number", "status"), [(signal.SIGTERM, -15), (signal.SIGHUP, -1), (signal.SIGINT, 130)])
def test_a_signal_leaves_the_old_file_and_no_draft(write, number, status):
    write("in.fa", DNA.replace(">a", ">stuck"))
    write("out.aln", "old")
    before = contents()
    assert ended(number, "align", "in.fa", "-o", "out.aln", whole_group=False) == (status, b"")
    assert contents() == before


@pytest.mark.skipif(sys.platform != "linux", reason="only forked workers get stuck")
@pytest.mark.parametrize(
    ("number", "whole_group", "status"),
    [
        (signal.SIGINT, True, 130),
        (signal.SIGTERM, True, -15),
        (signal.SIGTERM, False, -15),
        (signal.SIGKILL, False, -9),
    ],
)
def test_a_folder_ends_quietly_and_resumes(betaalign, write, number, whole_group, status):
    for family in range(30):
        write(f"in/{family:02}.fa", DNA.replace(">a", ">stuck") if family in (4, 5) else DNA)
    assert ended(number, "align", "in", "-o", "out", "--threads", "2", whole_group=whole_group) == (status, b"")
    assert [path.name for path in Path("out").glob(".*")] == [JOURNAL_NAME]
    for path in Path("out").glob("*.aln"):
        os.utime(path, (0, 0))
    assert betaalign("align", "in", "-o", "out", "--resume", "--threads", 1).status == 0
    assert len(list(Path("out").glob("*.aln"))) == 30
    assert sum(path.stat().st_mtime == 0 for path in Path("out").glob("*.aln")) >= 3  # the other worker held one


@pytest.mark.parametrize("threads", ["1", "2"])
def test_a_full_disk_leaves_a_folder_as_it_was(betaalign, write, threads):
    write("in/a.fa", DNA)
    write("in/b.fa", DNA)
    betaalign("align", "in", "-o", "out")
    before, done = contents("out"), with_file_size(0, "align", "in", "-o", "out", "--threads", threads)
    assert (done.returncode, "Traceback" in done.stderr, contents("out")) == (1, False, before)


def test_a_full_disk_replaces_no_output_of_a_family(write, relatives):
    write("in.fa", relatives(2, 1900))
    write("z.aln.xz", "old")  # an archive is written only as it is closed
    write("z.nwk", "old")
    with write("redirected", "").open("w") as redirected:
        before = contents()
        for output in ("z.aln.xz", "-"):
            done = with_file_size(300, "align", "in.fa", "-o", output, "--tree-out", "z.nwk", stdout=redirected)
            assert (done.returncode, done.stderr.endswith("cannot be written: File too large\n")) == (1, True)
            assert contents() | {"redirected": b""} == before


@pytest.mark.parametrize(
    "error",
    [
        MemoryError("std::bad_alloc"),
        RuntimeError("can't start new thread"),
        RuntimeError("Resource temporarily unavailable"),
        ImportError("libz.so: failed to map segment from shared object"),
    ],
    ids=str,
)
def test_a_lack_of_memory_is_one_line(betaalign, write, monkeypatch, error):
    def fail(*_):
        raise error

    monkeypatch.setattr(Aligner, "align", fail)
    assert "out of memory" in betaalign("align", write("in/a.fa", DNA)).refusal
    assert betaalign("align", "in", "-o", "out").err.startswith("in/a.fa: out of memory")
