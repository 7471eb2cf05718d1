import os
from pathlib import Path

import pytest

from betaalign_plugin import parallel
from betaalign_plugin.errors import BetaAlignError

V1 = "4:memory:/other\n2:cpu,cpuacct:/job/step\n0::/\n"


def version_1(folder, quota):
    return {f"cpu,cpuacct/{folder}/cpu.cfs_quota_us": f"{quota}\n", f"cpu,cpuacct/{folder}/cpu.cfs_period_us": "100\n"}


@pytest.mark.parametrize(
    ("groups", "files", "slurm", "cores"),
    [
        ("0::/\n", {"cpu.max": "max 100\n"}, "", 64),
        ("0::/\n", {"cpu.max": "250 100\n"}, "", 3),
        ("0::/job/step\n", {"job/cpu.max": "400 100\n", "job/step/cpu.max": "800 100\n"}, "", 4),
        (V1, version_1("job/step", -1) | version_1("job", 500), "", 5),
        (V1, version_1(".", 50), "", 1),
        (V1, version_1("other", 100), "6", 6),
        (None, {}, "100", 64),
        (None, {}, "0", 64),
    ],
    ids=["no quota", "v2", "v2 nested", "v1 nested", "v1 container", "slurm", "slurm above affinity", "slurm 0"],
)
def test_the_tightest_limit_sets_the_cores(write, monkeypatch, groups, files, slurm, cores):
    for name, text in files.items():
        write(f"cgroup/{name}", text)
    monkeypatch.setattr(parallel, "_CGROUPS", Path("cgroup"))
    monkeypatch.setattr(parallel, "_OWN_CGROUPS", write("own", groups) if groups else Path("none"))
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64), raising=False)
    monkeypatch.setenv("SLURM_CPUS_PER_TASK", slurm)
    assert parallel.available_cores() == cores


def test_processes_answer_in_order():
    items = list(map(str, range(500)))
    assert list(parallel.process_map(int, items, 3)) == list(range(500))


def test_a_worker_that_dies_is_reported():
    with pytest.raises(BetaAlignError, match="a worker was killed"):
        list(parallel.process_map(os._exit, [1, 1], 2))


def test_an_error_in_a_worker_is_raised_here():
    def refuse(item):
        raise BetaAlignError(f"no {item}")

    with pytest.raises(BetaAlignError, match="no 1"):
        list(parallel.process_map(refuse, [1, 2], 2))


@pytest.mark.parametrize(("may_fork", "tasks", "forks"), [(True, 16, True), (True, 15, False), (False, 99, False)])
def test_work_forks_only_where_it_may_and_that_pays(may_fork, tasks, forks):
    processes = set(parallel.Work(2, may_fork=may_fork).map_in_processes(lambda *_: os.getpid(), range(tasks)))
    assert (os.getpid() not in processes) == forks
