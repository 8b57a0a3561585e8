"""Explores one test: the undisturbed run, the search, shrinking, and proof that the failure repeats."""

from __future__ import annotations

import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from itertools import count, islice, zip_longest

from kvtest.cluster.actions.draw import Draw
from kvtest.cluster.actions.moves import Script
from kvtest.cluster.programs import LockStep
from kvtest.explore import story
from kvtest.explore.attempt import Attempt, Baseline, Terms
from kvtest.explore.confirming import RERUNS, Confirmer, Verdict
from kvtest.explore.draws import scattering, shrink_with_actions
from kvtest.explore.harmless import merely_slow
from kvtest.explore.oracles.comparison import Run
from kvtest.explore.oracles.failure import EndStateDiffers
from kvtest.explore.plans import Plan, following
from kvtest.explore.schedule import Schedule, to_token
from kvtest.explore.search import Search
from kvtest.explore.shrink import shrink

_CAUSES = (
    "Likely causes: the real clock or unseeded random numbers, threads, iterating over a set, "
    "or state that outlives a run (a global, or a fixture of wider scope)."
)
_DISTURBED_RUNS_PER_DRAW = 2


class Unrepeatable(AssertionError):
    """The same schedule gave two different runs, or does not fit the test any more."""


@dataclass
class Coverage:
    runs: int = 0
    draws: int = 0
    singles: int = 0
    singles_tried: int = 0
    budget_ran_out: bool = False
    waived: list[str] = field(default_factory=list)
    needless_waivers: list[str] = field(default_factory=list)
    unconfirmed: list[str] = field(default_factory=list)
    """A line for each failure of a command that was neither reported nor explained by slowness."""


class Exploration:
    def __init__(self, run_test: Callable[[Attempt], None], terms: Terms) -> None:
        """`run_test` runs the test once, afresh, and reports to the attempt."""
        self.coverage = Coverage()
        self.found: Schedule = ()
        self.script: Script | None = None
        """The actions that go with `found`, if the test draws any. During a search, those that are being tried."""
        self.shrunk_from = 0
        self.actions_shrunk_from = 0
        self.failure: BaseException | None = None
        """What `final_attempt` should fail with."""
        self.obstacle = ""
        """Why the search had nothing to try, if it had not."""
        self.verdict = Verdict()
        """For a command, what the reruns of `found` showed."""
        self._confirmer: Confirmer | None = None
        """Only where a command runs in lock-step."""
        self._run_test = run_test
        self._terms = terms
        self._baseline = Baseline()
        self._may_hurry = True
        self._draw_number = 0

    def search(self, budget: int) -> None:
        """Leaves the smallest failing schedule in `found`, if there is one within `budget` runs."""
        undisturbed = self._run_undisturbed()
        self.failure = undisturbed.failure
        self.obstacle = undisturbed.obstacle
        if undisturbed.failure and undisturbed.lock_step.is_used:  # the reported run shows if it fails without, too
            self.failure = None
            self.obstacle = f"in lock-step it fails with no fault: {story.headline(undisturbed.failure):.200}"
        if self.obstacle or (self.failure and not undisturbed.draw.taken):
            return
        if not self._confirmer:
            _must_agree(undisturbed, self.run(None), "Two undisturbed runs differ")
        if undisturbed.draw.calls:
            self._search_draws(undisturbed, budget)
        else:
            self._search_faults(undisturbed, budget)

    def _search_draws(self, first: Attempt, budget: int) -> None:
        for attempt in islice(self._drawn_attempts(first), budget):
            self.coverage.runs += 1
            self.coverage.draws += not attempt.is_disturbed
            if attempt.failure:
                self._pin_down(attempt)
                if self.failure:
                    return
        self.script, self._draw_number, self.coverage.budget_ran_out = None, 0, True

    def _drawn_attempts(self, first: Attempt) -> Iterator[Attempt]:
        dice = random.Random(self._terms.seed)
        for number in count():
            self.script, self._draw_number = None, number
            undisturbed = self.run(None) if number else first
            self.script = tuple(undisturbed.draw.moves)
            yield undisturbed
            for _ in range(_DISTURBED_RUNS_PER_DRAW if undisturbed.points and not undisturbed.failure else 0):
                yield self.run(scattering(undisturbed.points, dice))

    def _search_faults(self, undisturbed: Attempt, budget: int) -> None:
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
                if self.found:
                    return
            search.learn(attempt.points, attempt.strikes)
        self.coverage.budget_ran_out = self.coverage.runs == budget

    def replay(self, schedule: Schedule, script: Script | None = None) -> bool:
        """Prepares `final_attempt` to follow a schedule from a token. True if it all strikes and does no harm."""
        self.script = script
        undisturbed = self._run_undisturbed()
        attempt = self.run(following(schedule)) if schedule or script is None else undisturbed
        self._excuse_if_slowness_does_the_same(attempt)
        self.found, self.failure, self._may_hurry = schedule, attempt.failure, attempt.hurries
        if attempt.failure and self._confirmer:
            self.verdict = self._confirmer.confirm(attempt)
            self.failure = self.verdict.witness.failure if self.verdict.witness else None
        return not self.failure and len(attempt.struck) == len(schedule) and not self.actions_missed(attempt)

    def actions_missed(self, attempt: Attempt) -> int:
        """How many of the script's actions the test no longer offers."""
        return len(self.script) - len(attempt.draw.moves) if self.script else 0

    def final_attempt(self) -> Attempt:
        """For the run that is reported: under the schedule that was found, or else undisturbed."""
        was_only_slow = self._confirmer and self.verdict.was_patient and not self.failure
        terms = self._confirmer.patient() if self._confirmer and was_only_slow else None
        return self._attempt(following(self.found) if self.found else None, self._may_hurry, terms)

    def run(self, plan: Plan | None, lock_step: LockStep | None = None) -> Attempt:
        baseline, attempt = self._baseline, self._attempt(plan, may_hurry=True, lock_step=lock_step)
        self._run_test(attempt)
        while isinstance(attempt.failure, EndStateDiffers) and baseline.run and not baseline.noise.is_done:
            baseline.noise.learn_more(baseline.run, self._terms.seed, self._run_harmless)
            attempt.reconsider()
        if self._confirmer and (attempt.failure or attempt.obstacle):
            self._baseline = baseline  # an undisturbed run that went wrong by chance is no standard for the others
        if attempt.failed_in_a_hurry:
            patient = self._attempt(following(attempt.struck), may_hurry=False)
            self._run_test(patient)
            if not patient.failure:
                return patient
        return attempt

    def _attempt(self, plan: Plan | None, may_hurry: bool, lock_step: LockStep | None = None) -> Attempt:
        if plan is None:
            self._baseline = Baseline(noise=self._baseline.noise)
        lock_step = lock_step or (self._confirmer.hasty() if self._confirmer else LockStep())
        hurries = may_hurry and plan is not None and not self._confirmer
        attempt = Attempt(self._terms, self._baseline, plan, lock_step, hurries=hurries)
        attempt.draw = Draw(self._terms.seed, self._draw_number, self.script)
        return attempt

    def _run_harmless(self, seed: int, plan: Plan | None) -> Run | None:
        lock_step = self._confirmer.hasty() if self._confirmer else LockStep()
        baseline = replace(self._baseline, run=None) if plan else Baseline()
        attempt = Attempt(replace(self._terms, seed=seed), baseline, plan, lock_step, hurries=False)
        self._run_test(attempt)
        return attempt.at_rest

    def _excuse_if_slowness_does_the_same(self, failed: Attempt) -> None:
        """Harmless runs that are drawn at random seldom hit the one moment at which an order is decided."""
        if isinstance(failed.failure, EndStateDiffers) and self._baseline.run and not self._confirmer:
            slow = self._run_harmless(self._terms.seed, merely_slow(failed.strikes, failed.points))
            self._baseline.noise.learn_from(self._baseline.run, slow, is_reordered=True)
            failed.reconsider()

    def _run_undisturbed(self) -> Attempt:
        attempt = self.run(None)
        self.coverage.waived = self._terms.waivers.describe(self._baseline.waived)
        self.coverage.needless_waivers = self._terms.waivers.needless(self._baseline.waived)
        if attempt.lock_step.is_used:
            self._confirmer = Confirmer(self.run, attempt)
        return attempt

    def _pin_down(self, failed: Attempt) -> None:
        if self._confirmer and self._confirmer.is_only_slow(failed):
            return
        if failed.draw.calls and not self._confirmer:  # a command's runs take too long to try many scripts
            self._pin_down_draw(failed)
            return
        smallest = shrink(failed, self.run)
        if self._confirmer:
            self._confirm(self._confirmer, smallest, len(failed.struck))
            return
        self._excuse_if_slowness_does_the_same(smallest)
        if not smallest.failure:
            return
        again = self.run(following(smallest.struck))
        _must_agree(smallest, again, f"A run failed with {smallest.failure!r:.300}, but not again")
        if not smallest.struck:
            raise Unrepeatable(
                f"Not deterministic: it began to fail with no fault at all: {failed.failure!r:.300}\n{_CAUSES}"
            )
        self.found, self.shrunk_from, self.failure = smallest.struck, len(failed.struck), smallest.failure

    def _pin_down_draw(self, failed: Attempt) -> None:
        def run(script: Script, plan: Plan | None) -> Attempt:
            self.script = script
            return self.run(plan)

        smallest = shrink_with_actions(failed, run)
        again = run(tuple(smallest.draw.moves), None)  # as a replay will begin
        if smallest.struck:
            again = self.run(following(smallest.struck))
        _must_agree(smallest, again, f"A run failed with {smallest.failure!r:.300}, but not again")
        self.found, self.failure = smallest.struck, smallest.failure
        self.shrunk_from, self.actions_shrunk_from = len(failed.struck), len(failed.draw.taken)

    def _confirm(self, confirmer: Confirmer, failed: Attempt, shrunk_from: int) -> None:
        verdict = confirmer.confirm(failed) if failed.struck else Verdict()
        if verdict.witness:
            self.found, self.shrunk_from, self.failure = failed.struck, shrunk_from, verdict.witness.failure
            self.verdict = verdict
        elif failed.failure and (verdict.came_back or not verdict.was_patient):
            why = f"came back in {verdict.came_back} of {RERUNS} reruns" if failed.struck else "no fault had struck"
            why = "no time was left to wait for a slow retry" if verdict.is_unchecked else why
            token = to_token(self._terms.seed, failed.struck, self.script)
            self.coverage.unconfirmed.append(f"{story.headline(failed.failure):.120} ({why}; --kvtest-replay={token})")


def _must_agree(first: Attempt, second: Attempt, problem: str) -> None:
    sites = zip_longest((point.site for point in first.points), (point.site for point in second.points))
    parting = next(((one, other) for one, other in sites if one != other), None)
    if parting or first.symptom != second.symptom:
        where = " They part where one has {!r} and the other {!r}.".format(*parting) if parting else ""
        raise Unrepeatable(f"Not deterministic, so it cannot be explored. {problem}.{where}\n{_CAUSES}")
