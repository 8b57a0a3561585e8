"""Judges a mutant with e2e/ and the explorer.

Exploring every scenario for every mutant would take days. So a survey of the sound controllers first notes where each
mutant would make a difference, and a budget of runs is spent there. What that finds, a full exploration would find too.
"""

import json
import os
import re
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[2]
_PLUGIN = ["-p", "tests.mutants.plugin"]
_STORY = re.compile(r"^(?:E +)?(.*)   \(.*?run (\d+), .*?(\d+) fault", re.MULTILINE)
_FAILED = re.compile(r"^(?:FAILED|ERROR) (e2e/\S+::.+?)(?: - (.*))?$", re.MULTILINE)
_TOKEN = re.compile(r"--kvtest-replay=\S+")
_RUNS_FOR_A_GLANCE, _CLOSE_LOOKS = 8, 4
_PATIENCE_SECONDS = 300


class Catch(NamedTuple):
    scenario: str
    run: int
    """0 if the scenario fails even undisturbed."""
    faults: int
    symptom: str
    replay: str


def run_pytest(*arguments, timeout=None):
    command = [sys.executable, "-m", "pytest", "-p", "kvtest.plugin", "-q", "-o", "filterwarnings=ignore", *arguments]
    environment = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "COLUMNS": "400"}
    return subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True, timeout=timeout)


def run_scenarios(scenarios, options):
    """The first failure, if there is one. Merely running out of time does not count as one."""
    try:
        result = run_pytest("-x", *options, *scenarios, timeout=_PATIENCE_SECONDS)
    except subprocess.TimeoutExpired:
        return None
    if result.returncode == 0:
        return None
    if not (failed := _FAILED.search(result.stdout)):
        raise RuntimeError(result.stdout + result.stderr)
    if (story := _STORY.search(result.stdout)) and (token := _TOKEN.search(result.stdout)):
        return Catch(failed[1], int(story[2]), int(story[3]), story[1], token[0])
    return Catch(failed[1], 0, 0, failed[2] or "", "")


class Survey:
    """Which mutants each passing scenario reaches, and how often they would make a difference in it."""

    def __init__(self, file):
        lines = map(json.loads, file.read_text().splitlines())
        self._scenarios = list({line["scenario"]: line for line in lines}.values())
        reached = {name for each in self._scenarios for name in each["reached"]}
        self.void = {name for each in self._scenarios for name in each["void"]} - reached

    @staticmethod
    def take(file, scenarios, runs, workers):
        """Adds to the file. Returns pytest's output."""
        parallel = ["-p", "xdist.plugin", f"-n{workers}", "--dist=worksteal"] if workers > 1 else []
        return run_pytest(*_PLUGIN, *parallel, f"--survey={file}", f"--kvtest-explore={runs}", *scenarios).stdout

    def where_it_matters_undisturbed(self, name):
        cheapest_first = sorted(self._scenarios, key=lambda each: each["seconds"])
        return [each["scenario"] for each in cheapest_first if name in each["plain"]]

    def likeliest_first(self, name):
        """Those that reach the mutant. Each file's best comes before any file's second best."""

        def promise(each):
            return (each["mattered"].get(name, 0) + 0.01) / each["seconds"] ** 0.5

        reaching = sorted((each for each in self._scenarios if name in each["reached"]), key=promise, reverse=True)
        files = [each["scenario"].partition("::")[0] for each in reaching]
        ranks = [(name not in each["mattered"], files[:at].count(files[at])) for at, each in enumerate(reaching)]
        return [each["scenario"] for _, each in sorted(zip(ranks, reaching, strict=True), key=lambda pair: pair[0])]


def judge(name, survey, runs):
    """The scenarios as they are, then a glance at many with the explorer, and last a close look at a few."""
    likeliest = survey.likeliest_first(name)
    glanced_at = likeliest[: runs // 4 // _RUNS_FOR_A_GLANCE]
    looked_at = _with_a_drawn_one(likeliest)
    rounds = [
        (survey.where_it_matters_undisturbed(name), 0),
        (glanced_at, _RUNS_FOR_A_GLANCE),
        (looked_at, runs * 3 // 4 // max(len(looked_at), 1)),
    ]
    for scenarios, each in rounds if runs else rounds[:1]:
        options = [*_PLUGIN, f"--mutant={name}", f"--kvtest-explore={each}"]
        if scenarios and (catch := run_scenarios(scenarios, options)):
            _require_that_the_mutant_is_to_blame(catch)
            return catch
    return None


def _with_a_drawn_one(likeliest):
    drawn = [scenario for scenario in likeliest if "drawn" in scenario.partition("::")[0]]
    return list(dict.fromkeys([*likeliest[: _CLOSE_LOOKS - 1], *drawn[:1], *likeliest]))[:_CLOSE_LOOKS]


def _require_that_the_mutant_is_to_blame(catch):
    if catch.replay and (sound := run_scenarios([catch.scenario], [catch.replay])) and sound.symptom == catch.symptom:
        raise RuntimeError(f"This fails without the mutant too: pytest '{catch.scenario}' {catch.replay}")
