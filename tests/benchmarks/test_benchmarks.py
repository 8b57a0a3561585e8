"""The benchmarks keep working. Nothing here judges a time."""

import os
import subprocess
import sys

import pytest

from benchmarks import __main__ as command
from benchmarks.figures import better, median_of_five, within
from benchmarks.peers import ROOT
from kvtest.backends.fake.backend import DEFAULT_K8S

NEED_BINARIES = ["fresh", "cycle", "serve", "migration", "kopf"]

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="memory is read from /proc")


def run_tiny(*rows, **variables):
    """The names of the rows that gave a figure, and of those that were skipped."""
    arguments = [sys.executable, "-m", "benchmarks", "--tiny", *rows]
    done = subprocess.run(arguments, cwd=ROOT, env=os.environ | variables, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    lines = done.stdout.splitlines()[1:]
    skipped = {line.split()[0] for line in lines if "skipped: there is no kube-apiserver" in line}
    return {line.split()[0] for line in lines} - skipped, skipped


@pytest.mark.slow
def test_every_row_runs_or_says_that_it_needs_the_real_binaries(private_cache):
    assert run_tiny() == (set(command.ROWS) - set(NEED_BINARIES), set(NEED_BINARIES))


@pytest.mark.real_server
def test_the_rows_with_a_real_peer_run(real_binaries):
    if real_binaries.k8s != DEFAULT_K8S:
        pytest.skip(f"the benchmarks compare with {DEFAULT_K8S}")

    assert run_tiny(*NEED_BINARIES, KUBEBUILDER_ASSETS=str(real_binaries.folder)) == (set(NEED_BINARIES), set())


@pytest.mark.parametrize(
    ("figure", "status"),
    [
        (better("ours", 1, "theirs", 25, times=25), 0),
        (better("ours", 1, "theirs", 24, times=25), 1),
        (within("large", 13, "small", 1, times=13), 0),
        (within("large", 14, "small", 1, times=13), 1),
    ],
)
def test_only_a_ratio_that_falls_short_fails_the_run(monkeypatch, capsys, figure, status):
    monkeypatch.setattr(command, "ROWS", {"made-up": lambda effort: [figure]})

    assert command.main([]) == status
    assert ("SHORT" in capsys.readouterr().out) == bool(status)


@pytest.mark.parametrize(("ratios", "status"), [([1, 90, 8, 2, 7], 0), ([90, 1, 80, 6, 2], 1)])
def test_a_repeated_row_is_judged_by_its_median_ratio(monkeypatch, capsys, ratios, status):
    runs = iter(ratios)
    row = median_of_five(lambda effort: [better("ours", 1, "theirs", next(runs), times=7)])
    monkeypatch.setattr(command, "ROWS", {"made-up": row})

    assert command.main([]) == status
    assert "runs from 1.00 to 90.00" in capsys.readouterr().out


def test_a_row_that_cannot_be_measured_fails_the_run(private_cache, capsys):
    assert command.main(["fresh"]) == 1
    assert "kvtest setup" in capsys.readouterr().out
