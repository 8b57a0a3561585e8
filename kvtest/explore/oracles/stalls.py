"""A controller does its work far later than the faults explain, and only because a timer fires.

A fault may cost two minutes, which covers kopf's retry after one. It may also cost a back-off after errors, and a round
of a poll that the undisturbed run shows too. An expectation may lapse if its object came and went within a gap.
"""

from __future__ import annotations

import math
from collections import defaultdict

from kvtest.explore.oracles.allowances import STALLS, advice
from kvtest.explore.oracles.comparison import Comparison, name_of
from kvtest.explore.oracles.failure import OracleFailure
from kvtest.explore.oracles.record import Step
from kvtest.explore.oracles.timers import SetTimer

__tracebackhide__ = True

_SECONDS_FOR_A_FAULT = 120.0
_AT_ONCE = 10.0
_JITTER = 2.0
"""A timer is familiar up to this many times the longest of its sort in the undisturbed run."""
_CAUSES = {
    "expectation": "It was waiting for an event that never came, until the expectation lapsed.",
    "poll": "The undisturbed run shows no poll that slow.",
    "sleep": "The undisturbed run shows no sleep that long.",
}


def no_stall(comparison: Comparison) -> None:
    run, undisturbed = comparison.run.record, comparison.undisturbed.record
    shared = run.stages_shared_with(undisturbed, hurry_counts=False)
    explained: defaultdict[int, float] = defaultdict(float)
    for step in run.steps:
        if (timer := step.timer) and step.stage < shared and (wait := _wait(step, timer)) > _SECONDS_FOR_A_FAULT:
            took, usual = step.time - run.stages[step.stage].began, undisturbed.stages[step.stage].took
            explained[step.stage] += min(wait, _explained(comparison, timer))
            if took - usual - explained[step.stage] > _SECONDS_FOR_A_FAULT * len(comparison.faults):
                lateness = f"That is {took:.0f} s after the test's last write; undisturbed, it takes {usual:.0f} s."
                _report(comparison, step, timer, lateness)


def no_expectation_lapses(comparison: Comparison) -> None:
    """All that can be said where a fault changes the outcome. Only a broken watch explains a missed event."""
    usual = {step.actor for step in comparison.undisturbed.record.steps if _ends_an_expectation(step)}
    for step in comparison.run.record.steps if "gap" not in comparison.faults else ():
        if step.timer and _ends_an_expectation(step) and step.actor not in usual:
            _report(comparison, step, step.timer, "No watch was broken.")


def _ends_an_expectation(step: Step) -> bool:
    return step.timer is not None and step.timer.reason == "expectation"


def _wait(step: Step, timer: SetTimer) -> float:
    """A program may build a slow poll out of short sleeps, so its silence proves nothing."""
    return timer.length if timer.reason == "sleep" else max(timer.length, step.silence)


def _explained(comparison: Comparison, timer: SetTimer) -> float:
    """How many seconds a wait that this timer ends may take. Each fault may cost one round of a familiar timer."""
    undisturbed = comparison.undisturbed.record
    if timer.reason == "back-off":
        return math.inf
    if timer.reason == "expectation" and comparison.run.record.missed_an_object:
        return timer.length
    if timer.reason in ("poll", "sleep"):
        longest = undisturbed.timers.longest_poll.get(timer.owner, 0)
    else:
        fired = filter(None, (step.timer for step in undisturbed.steps))
        longest = max((t.length for t in fired if (t.owner, t.reason) == (timer.owner, timer.reason)), default=0)
    return (len(comparison.faults) + 1) * timer.length if timer.length <= _JITTER * longest else 0


def _report(comparison: Comparison, step: Step, timer: SetTimer, lateness: str) -> None:
    if comparison.allowances.cover(STALLS, timer.owner):
        return
    at_once = (later for later in comparison.run.record.steps[step.order :] if later.time <= step.time + _AT_ONCE)
    if work := next((each for each in at_once if each.actor == step.actor and _is_work(comparison, each)), None):
        lines = (
            f"It wrote {name_of(work)} only at {comparison.when(work.time)}. {lateness}",
            f"What ended the wait was {timer.owner}'s timer for {timer.key}, "
            f"set at {comparison.when(timer.set_at)} for {timer.length:.0f} s. {_CAUSES.get(timer.reason, '')}".strip(),
            advice(STALLS, timer.owner),
        )
        raise OracleFailure(f"Stalled: {timer.owner} does nothing until a timer fires", "\n".join(lines), [work.commit])


def _is_work(comparison: Comparison, step: Step) -> bool:
    """As opposed to bookkeeping, which some controllers do at every sync."""
    old, new, fields = step.commit.old, step.commit.new, comparison.run.blanker.fields
    return step.object["kind"] != "Lease" and (not (old and new) or fields([old]) != fields([new]))
