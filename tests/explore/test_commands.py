"""Exploring commands in lock-step."""

import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from kvtest.cluster.programs import LockStep
from kvtest.explore.confirming import Confirmer
from kvtest.explore.schedule import Disturbance

COPIER = Path(__file__).parents[1] / "operators" / "copier.py"
TESTS = """
import sys

import pytest

def copy(cluster, *flags):
    @cluster.invariant(after="Secret")
    def at_most_one_copy(world):
        return len(world.list("Secret")) <= 1

    cluster.start([sys.executable, "-IS", COPIER, "--kubeconfig={kubeconfig}", "default", *flags], name="copier")
    a = cluster.create({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a", "labels": {"copy": ""}}})
    cluster.wait_for(a, {"metadata": {"labels": {"copy": "done"}}})

def test_racy(cluster):
    copy(cluster)

def test_careful(cluster):
    copy(cluster, "--careful")

def test_careful_but_fragile(cluster):
    copy(cluster, "--careful", "--exit-on-error")

def test_elsewhere(cluster, monkeypatch):
    monkeypatch.setattr("kvtest.backends.fake.programs.keeper.CAN_SEE_THREADS", False)
    copy(cluster)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="commands are explored on Linux only")
def test_a_planted_race_is_caught_and_its_mended_twins_pass(pytester):
    pytester.makepyfile(TESTS.replace("COPIER", repr(str(COPIER))))

    result = pytester.runpytest_subprocess("-p", "no:kmock", "--kvtest-explore=1")

    result.assert_outcomes(failed=1, passed=3)
    result.stdout.fnmatch_lines(
        [
            "Invariant broken: at most one copy   (run 1, 1 fault, came back in 3 of 3 reruns)",
            "*copier*FAULT*create Secret is applied, but its reply is lost",
            "Replay: *::test_racy --kvtest-replay=*",
            "tests: 3, runs: 3, *",
            "1 test left out: commands can be explored on Linux only",
            "*::test_elsewhere",
        ]
    )
    result.stdout.no_fnmatch_line("*not confirmed*")


def attempt(symptom, *, may_be_too_soon=True):
    struck = (Disturbance(b"abc", 0, b"def"),)
    return SimpleNamespace(
        symptom=symptom, struck=struck, may_be_too_soon=may_be_too_soon, body_passed=False, lock_step=LockStep()
    )


@pytest.mark.parametrize(
    ("may_be_too_soon", "reruns", "patient", "came_back", "is_reported"),
    [
        (True, ["stuck", "stuck", "stuck"], [True, False, False], 3, True),
        (True, [None], [True], 0, False),
        (True, ["stuck", None, None], [True, False, False], 1, False),
        (False, [None, "stuck", "stuck"], [False, False, False], 2, True),
        (False, ["other", "other", "stuck"], [False, False, False], 1, False),
    ],
)
def test_a_failure_is_reported_only_if_it_outlasts_patience_and_mostly_comes_back(
    may_be_too_soon, reruns, patient, came_back, is_reported
):
    symptoms, were_patient = iter(reruns), []

    def run(plan, terms):
        were_patient.append(terms.give_up_after == float("inf"))
        return attempt(next(symptoms))

    verdict = Confirmer(run, attempt(None)).confirm(attempt("stuck", may_be_too_soon=may_be_too_soon))

    assert (were_patient, verdict.came_back, verdict.witness is not None) == (patient, came_back, is_reported)
