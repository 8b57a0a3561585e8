"""Whole processes: `kvtest serve`, and pytest with and without the plugin and xdist."""

from __future__ import annotations

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks import peers
from benchmarks.figures import Figure, better, size, within
from benchmarks.timing import Effort, timed

_EMPTY_TEST = "def test_nothing():\n    pass\n"
_FIRST_TEST = "def test_a_pod(cluster, make):\n    assert cluster.create(make.pod()).status.phase == 'Pending'\n"


def serve(effort: Effort) -> Iterator[Figure]:
    real = peers.median_start([peers.real_start() for _ in range(effort.size(3, 1))])
    ours = peers.median_start([peers.serve_start() for _ in range(effort.size(5, 1))])
    yield better("`kvtest serve` ready", ours.seconds, "real server", real.seconds, times=4)
    yield better("its memory", ours.memory, "real server and etcd", real.memory, times=3, show=size)


def pytest_runs(effort: Effort) -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "test_empty.py").write_text(_EMPTY_TEST)
        (folder / "test_first.py").write_text(_FIRST_TEST)
        without, unused, first = effort.medians(
            partial(_pytest, folder, "test_empty.py", "-p", "no:kvtest"),
            partial(_pytest, folder, "test_empty.py"),
            partial(_pytest, folder, "test_first.py"),
            rounds=7,
        )
    yield within("empty run, plugin unused", unused, "without the plugin", without, times=1.1)
    yield within("a first test with `cluster` and `make`", first, "empty run without the plugin", without, times=3)


def two_workers(effort: Effort) -> Iterator[Figure]:
    files = [f"e2e/test_{topic}.py" for topic in ("vmi", "vm", "migration", "budgets")]
    tests = effort.size(files, ["e2e/test_migration.py::test_a_migration_moves_the_vmi"])
    explore = partial(_pytest, peers.ROOT, *tests, f"--kvtest-explore={effort.size(8, 1)}")
    if not effort.tiny:
        _pytest(peers.ROOT, *tests, "--collect-only")  # for the bytecode
    one, two = (timed(partial(explore, f"--numprocesses={workers}")) for workers in (1, 2))
    yield better("exploring four files of e2e/ on two workers", two, "on one", one, times=1.7)


def _pytest(folder: Path, *arguments: str) -> None:
    # kmock's plugin is here only because kmock is a peer. Its slow import would flatter both ratios.
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:kmock", "-p", "no:cacheprovider", *arguments]
    done = subprocess.run(command, cwd=folder, env=peers.ENVIRONMENT, capture_output=True, text=True)
    if done.returncode:
        raise ChildProcessError(f"pytest {' '.join(arguments)} failed:\n{done.stdout}{done.stderr}")
