"""Explores one test: the undisturbed run, the search, shrinking, and proof that the failure repeats."""

from __future__ import annotations

import random
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import islice, zip_longest

from kvtest.explore.attempt import Attempt, Baseline, Terms
from kvtest.explore.plans import Plan, following
from kvtest.explore.schedule import Schedule
from kvtest.explore.search import Search
from kvtest.explore.shrink import shrink

_CAUSES = (
    "Likely causes: the real clock or unseeded random numbers, threads, iterating over a set, "
    "or state that outlives a run (a global, or a fixture of wider scope)."
)


class Unrepeatable(AssertionError):
    """The same schedule gave two different runs, or does not fit the test any more."""


@dataclass
class Coverage:
    runs: int = 0
    singles: int = 0
    singles_tried: int = 0
    budget_ran_out: bool = False
    waived: list[str] = field(default_factory=list)


class Exploration:
    def __init__(self, run_test: Callable[[Attempt], None], terms: Terms) -> None:
        """`run_test` runs the test once, afresh, and reports to the attempt."""
        self.coverage = Coverage()
        self.found: Schedule = ()
        self.shrunk_from = 0
        self.failure: BaseException | None = None
        """What `final_attempt` should fail with."""
        self.obstacle = ""
        """Why the search had nothing to try, if it had not."""
        self._run_test = run_test
        self._terms = terms
        self._baseline = Baseline()
        self._may_hurry = True

    def search(self, budget: int) -> None:
        """Leaves the smallest failing schedule in `found`, if there is one within `budget` runs."""
        undisturbed = self._run_undisturbed()
        self.failure = undisturbed.failure
        self.obstacle = undisturbed.obstacle
        if undisturbed.failure or self.obstacle:
            return
        _must_agree(undisturbed, self.run(None), "Two undisturbed runs differ")
        search = Search(undisturbed.points, random.Random(self._terms.seed))
        self.coverage.singles = search.singles
        if not search.singles:
            self.obstacle = "the controllers do nothing that a fault could strike"
        for plan in islice(search, budget):
            attempt = self.run(plan)
            self.coverage.runs += 1
            self.coverage.singles_tried = search.singles_tried
            if attempt.failure:
                self._pin_down(attempt)
                return
            search.learn(attempt.points, attempt.strikes)
        self.coverage.budget_ran_out = self.coverage.runs == budget

    def replay(self, schedule: Schedule) -> bool:
        """Prepares `final_attempt` to follow a schedule from a token. True if it all strikes and does no harm."""
        self._run_undisturbed()
        attempt = self.run(following(schedule))
        self.found, self.failure, self._may_hurry = schedule, attempt.failure, attempt.hurries
        return not attempt.failure and len(attempt.struck) == len(schedule)

    def final_attempt(self) -> Attempt:
        """For the run that is reported: under the schedule that was found, or else undisturbed."""
        return self._attempt(following(self.found) if self.found else None, self._may_hurry)

    def run(self, plan: Plan | None) -> Attempt:
        attempt = self._attempt(plan, may_hurry=True)
        self._run_test(attempt)
        if attempt.failed_in_a_hurry:
            patient = self._attempt(following(attempt.struck), may_hurry=False)
            self._run_test(patient)
            if not patient.failure:
                return patient
        return attempt

    def _attempt(self, plan: Plan | None, may_hurry: bool) -> Attempt:
        if plan is None:
            self._baseline = Baseline()
        return Attempt(self._terms, self._baseline, plan, hurries=may_hurry and plan is not None)

    def _run_undisturbed(self) -> Attempt:
        attempt = self.run(None)
        self.coverage.waived = sorted(self._baseline.waived)
        return attempt

    def _pin_down(self, failed: Attempt) -> None:
        smallest = shrink(failed, self.run)
        again = self.run(following(smallest.struck))
        _must_agree(smallest, again, f"A run failed with {smallest.failure!r:.300}, but not again")
        if not smallest.struck:
            raise Unrepeatable(
                f"Not deterministic: it began to fail with no fault at all: {failed.failure!r:.300}\n{_CAUSES}"
            )
        self.found, self.shrunk_from, self.failure = smallest.struck, len(failed.struck), smallest.failure


def _must_agree(first: Attempt, second: Attempt, problem: str) -> None:
    sites = zip_longest((point.site for point in first.points), (point.site for point in second.points))
    parting = next(((one, other) for one, other in sites if one != other), None)
    if parting or first.symptom != second.symptom:
        where = " They part where one has {!r} and the other {!r}.".format(*parting) if parting else ""
        raise Unrepeatable(f"Not deterministic, so it cannot be explored. {problem}.{where}\n{_CAUSES}")
