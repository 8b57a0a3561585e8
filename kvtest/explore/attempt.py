"""One run of a test under one plan."""

from __future__ import annotations

import traceback
from collections.abc import Callable, Collection, Hashable
from dataclasses import dataclass, field
from functools import partial

from kvtest.cluster.actions.draw import Draw
from kvtest.cluster.backend import Backend
from kvtest.cluster.harness import Harness
from kvtest.cluster.invariants import InvariantBroken
from kvtest.cluster.programs import LockStep
from kvtest.explore import oracles
from kvtest.explore.disturbing import Disturber
from kvtest.explore.effects import Effects
from kvtest.explore.plans import Plan, Point, Strike
from kvtest.explore.schedule import Schedule
from kvtest.explore.waits import OUR_CODE, Waits
from kvtest.fakes.loop.chooser import Chooser
from kvtest.fakes.loop.hot_loop import HotLoop
from kvtest.operators.program import ProgramEnded


@dataclass(frozen=True)
class Terms:
    """What a test says of how it is to be explored."""

    seed: int = 0
    also: Collection[str] = ()
    """Faults that change the outcome."""
    may_vary: Collection[str] = ()
    """Kinds whose number rightly depends on timing."""


@dataclass
class Baseline:
    """What the undisturbed run shows, and the others are held to."""

    census: dict[oracles.Family, list[str]] = field(default_factory=dict)
    waived: set[str] = field(default_factory=set)
    """Checks at rest that fail even undisturbed, as they may in a test that ends with a pod stuck on purpose."""
    lasting_waits: dict[Hashable, bool] = field(default_factory=dict)


class Attempt:
    """Whoever runs the test calls `attach` with its cluster, then `finish` if its body returns, or else `fail`."""

    def __init__(
        self, terms: Terms, baseline: Baseline, plan: Plan | None, lock_step: LockStep, *, hurries: bool
    ) -> None:
        """The undisturbed run has no plan, and fills in `baseline`."""
        self.seed = terms.seed
        self.draw = Draw(terms.seed)
        self.lock_step = lock_step
        self.failure: BaseException | None = None
        self.body_passed = False
        self.failed_in_a_hurry = False
        """It failed after a wait for "gone" and before the cluster had caught up, so it may have looked too soon."""
        self.backend: Backend | None = None
        self._baseline = baseline
        self._plan = plan
        self._terms = terms
        self.hurries = hurries
        self._census = oracles.Census()
        self._disturber: Disturber | None = None

    def attach(self, harness: Harness) -> None:
        self.backend = backend = harness.backend
        harness.draw = self.draw
        self._effects = Effects(backend, harness.started.bundles.values(), self._terms.also)
        waits = Waits(self._baseline.lasting_waits, learning=self._plan is None)
        self._disturber = Disturber(
            backend.loop, self._effects, self._plan, waits, self.lock_step, hurries=self.hurries
        )
        backend.programs.lock_step = self.lock_step
        backend.loop.chooser = self._disturber
        backend.loop.server.observers += [self._disturber.saw, self._census.saw]

    def finish(self) -> None:
        """Lets the cluster come to rest, still under the plan, then consults the oracles."""
        __tracebackhide__ = True
        backend = self.backend
        if backend is None or self.obstacle:
            return
        self._effects.check_opt_ins()
        may_vary = [backend.admin.resolve(kind).KIND.name for kind in self._terms.may_vary]
        self.body_passed = True
        backend.waiter.catch_up()
        for program in [program for program in backend.programs.running if program in backend.programs.paused]:
            backend.programs.set_paused(program.name, False)
        backend.loop.paused.clear()
        backend.programs.settle()
        self._consult("rest", partial(oracles.comes_to_rest, backend))
        backend.loop.chooser = Chooser()
        backend.loop.chooser.disturbs = self.is_disturbed
        if self.lock_step.is_used:
            # Its timers cannot be run out. So it gets time, and work that a resync or a restart finds proves nothing.
            may_vary.append("Lease")
            backend.waiter.wait_until(partial(self._is_in_order, backend, may_vary), self.lock_step.at_rest)
            self._check_state(backend, may_vary)
            return
        self._check_state(backend, may_vary)
        self._consult("resync", partial(oracles.resync_changes_nothing, backend))
        self._consult("restart", partial(oracles.restart_changes_nothing, backend))

    def fail(self, failure: BaseException) -> None:
        if self.failure is None:
            self.failure, self.failed_in_a_hurry = (
                failure,
                self.backend is not None and self.backend.loop.chooser.is_behind,
            )

    @property
    def is_disturbed(self) -> bool:
        return self._plan is not None

    @property
    def obstacle(self) -> str:
        """Why the test cannot be explored, if it cannot."""
        if self.lock_step.obstacle:
            return self.lock_step.obstacle
        if self.backend and self.backend.waiter.in_real_time and not self.lock_step.is_used:
            return "the cluster goes over to real time, for a kubeconfig or a thread"
        if not (self.backend and self.backend.loop.has_had_code_under_test):
            return "no controller or operator is started with cluster.start"
        return ""

    @property
    def may_be_too_soon(self) -> bool:
        """Whether the failure might have mended itself in time. A write that breaks an invariant cannot."""
        if isinstance(self.failure, InvariantBroken) and self.backend:
            return any(invariant.name == self.failure.invariant for invariant in self.backend.invariants.at_rest)
        return not isinstance(self.failure, ProgramEnded)

    @property
    def points(self) -> list[Point]:
        return self._disturber.points if self._disturber else []

    @property
    def strikes(self) -> list[Strike]:
        return self._disturber.strikes if self._disturber else []

    @property
    def struck(self) -> Schedule:
        """What it takes to repeat this run."""
        return tuple(strike.disturbance for strike in self.strikes)

    @property
    def symptom(self) -> object:
        """What makes two failures the same one, whatever names and numbers their messages hold."""
        failure = self.failure
        if isinstance(failure, InvariantBroken):
            return failure.invariant
        if isinstance(failure, oracles.OracleFailure):
            return failure.headline
        if failure is None or isinstance(failure, HotLoop):
            return type(failure)
        frames = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(failure.__traceback__)]
        return type(failure), [frame for frame in frames if not frame[0].startswith(OUR_CODE)][-1:]

    def _check_state(self, backend: Backend, may_vary: Collection[str]) -> None:
        __tracebackhide__ = True
        for invariant in backend.invariants.at_rest:
            self._consult(invariant.name, partial(backend.invariants.verify, invariant))
        if self._plan is None:
            self._baseline.census = self._census.count()
        elif not (self._effects.changed_outcome or self.draw.calls):  # a fault moves the actions that follow it
            oracles.nothing_extra(self._census.count(), self._baseline.census, may_vary)

    def _is_in_order(self, backend: Backend, may_vary: Collection[str]) -> bool:
        """Never for the undisturbed run, which has nothing to be held to, and so waits for all that may yet come."""
        if self._plan is None:
            return False
        try:
            self._check_state(backend, may_vary)
        except (oracles.OracleFailure, InvariantBroken):
            return False
        return True

    def _consult(self, name: str, oracle: Callable[[], None]) -> None:
        __tracebackhide__ = True
        if name in self._baseline.waived:
            return
        try:
            oracle()
        except (oracles.OracleFailure, InvariantBroken):
            if self._plan or self.draw.calls:
                raise
            self._baseline.waived.add(name)
