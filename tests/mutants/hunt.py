"""Sets the explorer on each mutant. `python -m tests.mutants.hunt [--seed N] [NAME...]` prints the docs' table."""

import argparse
import os
import re
import resource
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from tests.mutants.catalogue import all_mutants

BUDGET = 500
MUST_FIND = 0.9
PLAIN_FAILURE = r"^(?:FAILED|ERROR) \S+ - (?:\S+: )?((?:Invariant broken|assert|Waited).*)"


class Catch(NamedTuple):
    run: int
    """0 if the scenario fails even undisturbed."""
    faults: int
    symptom: str


def hunt(mutant, seed=0):
    command = [sys.executable, "-m", "pytest", "-p", "kvtest.plugin", "-p", "tests.mutants.plugin", "-x", "-q"]
    command += ["-o", "filterwarnings=", f"--mutant={mutant.name}", f"--kvtest-explore={BUDGET}", mutant.scenario]
    command += [f"--kvtest-seed={seed}"]
    environment = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "COLUMNS": "400"}
    result = subprocess.run(command, cwd=Path(__file__).parents[2], env=environment, capture_output=True, text=True)
    if result.returncode == 0:
        return None
    if story := re.search(r"^(.*)   \(run (\d+), (\d+) fault", result.stdout, re.MULTILINE):
        return Catch(int(story[2]), int(story[3]), story[1])
    if plain := re.search(PLAIN_FAILURE, result.stdout, re.MULTILINE):
        return Catch(0, 0, plain[1])
    raise RuntimeError(result.stdout + result.stderr)


def main():
    mutants = all_mutants()
    parser = argparse.ArgumentParser()
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("names", nargs="*", default=list(mutants))
    options = parser.parse_args()
    print("| Mutant | Found in run | CPU seconds | Faults | Shows as |\n|---|---|---|---|---|")
    missed = 0
    for name in options.names:
        started = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime
        catch = hunt(mutants[name], options.seed)
        missed += catch is None
        run, faults, symptom = catch or (f"not in {BUDGET}", "", "")
        seconds = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - started
        print(f"| {name.replace('-', ' ')} | {run} | {seconds:.1f} | {faults} | {symptom[:90]} |", flush=True)
    return 0 if len(options.names) - missed >= MUST_FIND * len(options.names) else 1


if __name__ == "__main__":
    sys.exit(main())
