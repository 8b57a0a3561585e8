"""Tells a command's bugs from accidents of timing. Its clock is real, so no two runs are sure to be the same.

- The search's runs are *hasty*: a wait ends once the command has been silent for a little longer than it ever was in
  the undisturbed run. It may only have been backing off, so such a failure proves nothing yet.
- A failure is rerun three times. Unless no amount of time could have mended it, the first rerun is *patient*: it sits
  out every wait in full, and lingers before each look at the cluster.
- It is reported only if it comes back in the patient rerun, and in two of the three.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

from kvtest.cluster.programs import LockStep
from kvtest.explore.attempt import Attempt
from kvtest.explore.plans import Plan, following
from kvtest.runtime.clock import real_seconds

RERUNS = 3
_LEAST_SILENCE = 2.0
"""client-go lists again within 1.6 s of a broken watch."""
_LESS_HASTE = 4
_LINGER = 3.0
_LINGER_AT_REST = 5.0
_SECONDS_FOR_SLOW_RECOVERIES = 60.0


@dataclass
class Verdict:
    witness: Attempt | None = None
    """The rerun that shows the failure best, if it is to be reported."""
    came_back: int = 0
    was_patient: bool = False
    is_unchecked: bool = False
    """Patient reruns that came to nothing have used up their time."""


class Confirmer:
    def __init__(self, run: Callable[[Plan | None, LockStep], Attempt], undisturbed: Attempt) -> None:
        self._run = run
        self._give_up_after = _LEAST_SILENCE + 1.5 * undisturbed.lock_step.longest_silence
        self._seconds_left = _SECONDS_FOR_SLOW_RECOVERIES
        self._has_patient_baseline = False

    def hasty(self) -> LockStep:
        return LockStep(give_up_after=self._give_up_after, at_rest=self._give_up_after)

    def patient(self) -> LockStep:
        return LockStep(linger=_LINGER, at_rest=max(_LINGER_AT_REST, self._give_up_after))

    def is_only_slow(self, failed: Attempt) -> bool:
        """A cheap look before shrinking, which is not: back-offs add up when faults do."""
        if len(failed.struck) < 2 or not failed.may_be_too_soon:
            return False
        terms = replace(self.patient(), give_up_after=_LESS_HASTE * self._give_up_after)
        rerun = self._run(following(failed.struck), terms)
        return not rerun.failure and len(rerun.struck) == len(failed.struck)

    def confirm(self, failed: Attempt) -> Verdict:
        plan, reruns = following(failed.struck), []
        if needs_patience := failed.may_be_too_soon:
            if self._seconds_left <= 0:
                return Verdict(is_unchecked=True)
            began = real_seconds()
            reruns.append(self._run_patiently(plan, failed))
            if reruns[0].symptom != failed.symptom:
                self._seconds_left -= real_seconds() - began
                return Verdict(was_patient=True)
        reruns += [self._run(plan, self.hasty()) for _ in range(RERUNS - len(reruns))]
        alike = [rerun for rerun in reruns if rerun.symptom == failed.symptom and rerun.struck]
        return Verdict(alike[0] if 2 * len(alike) > RERUNS else None, len(alike), needs_patience)

    def _run_patiently(self, plan: Plan, failed: Attempt) -> Attempt:
        if failed.body_passed and not self._has_patient_baseline:  # what looks leaked may only have come late
            self._has_patient_baseline = True
            self._run(None, self.patient())
        return self._run(plan, self.patient())
