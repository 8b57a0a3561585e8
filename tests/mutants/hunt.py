"""`make mutants`: judges one of ten samples of the mutants, and prints a line for each and the share that is caught."""

import argparse
import os
import sys
import tomllib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.mutants.judging import ROOT, Survey, judge
from tests.mutants.mutations import SAMPLES, all_mutants

FRESH_SAMPLE = 9
MUST_CATCH = 0.85
EQUIVALENT = tomllib.loads(Path(__file__).with_name("equivalent.toml").read_text())


def parse_options():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sample", type=int, nargs="+", choices=range(SAMPLES), default=[FRESH_SAMPLE])
    parser.add_argument("-k", dest="parts", nargs="+", default=[""], help="only mutants whose name has one of these")
    parser.add_argument("--runs", type=int, default=400, help="explored runs for each mutant")
    parser.add_argument("--survey-runs", type=int, default=12, help="explored runs of each scenario, in the survey")
    parser.add_argument("--resurvey", nargs="*", metavar="SCENARIO", help="keep the last survey, but for these")
    parser.add_argument("--list", action="store_true", help="only say how far the scenarios reach each mutant")
    parser.add_argument("--workers", type=int, default=os.cpu_count())
    return parser.parse_args()


def take_survey(options):
    file = ROOT / ".mutants-survey"
    if options.resurvey is None:
        file.unlink(missing_ok=True)
    if scenarios := ["e2e"] if options.resurvey is None else options.resurvey:
        output = Survey.take(file, scenarios, options.survey_runs, options.workers).splitlines()
        print(*(line for line in output if line.startswith(("tests:", "FAILED", "ERROR"))), output[-1], sep="\n")
    return Survey(file)


def reach(name, survey):
    differing, reaching = survey.where_it_matters_undisturbed(name), survey.likeliest_first(name)
    return f"reached by {len(reaching)} scenarios, and makes a difference in {len(differing)} undisturbed"


def main():
    options = parse_options()
    survey = take_survey(options)
    sampled = [name for name, mutant in all_mutants().items() if mutant.sample in options.sample]
    names = [name for name in sampled if name not in survey.void and any(part in name for part in options.parts)]
    if options.list:
        print(*(f"{name}\n    {reach(name, survey)}" for name in names), sep="\n")
        return 0

    def verdict(name):
        return None if name in EQUIVALENT else judge(name, survey, options.runs)

    catches = []
    with ThreadPoolExecutor(options.workers) as pool:
        for name, catch in zip(names, pool.map(verdict, names), strict=True):
            if catch:
                catches.append(catch)
                print(f"caught      {name}\n    run {catch.run} of {catch.scenario}: {catch.symptom:.100}", flush=True)
            elif name in EQUIVALENT:
                print(f"equivalent  {name}\n    {EQUIVALENT[name]}", flush=True)
            else:
                print(f"SURVIVED    {name}\n    {reach(name, survey)}", flush=True)
    judged, explored = len(set(names) - EQUIVALENT.keys()), sum(catch.run > 0 for catch in catches)
    print(f"{len(catches)} of {judged} caught, {explored} only by exploring; {len(names) - judged} are equivalent")
    return 0 if len(catches) >= MUST_CATCH * judged else 1


if __name__ == "__main__":
    sys.exit(main())
