"""One run of a test under one plan."""

from __future__ import annotations

import traceback
from collections.abc import Callable, Collection, Hashable
from dataclasses import dataclass, field
from functools import partial

from kvtest.cluster.actions.draw import Draw
from kvtest.cluster.backend import Backend
from kvtest.cluster.faults import Faults
from kvtest.cluster.harness import Harness
from kvtest.cluster.invariants import InvariantBroken
from kvtest.cluster.programs import LockStep
from kvtest.explore.disturbing import Disturber
from kvtest.explore.effects import Effects
from kvtest.explore.harmless import Learner
from kvtest.explore.oracles import destruction, end_state, leaks, rest, stalls
from kvtest.explore.oracles.allowances import Allowances
from kvtest.explore.oracles.comparison import Comparison, Run
from kvtest.explore.oracles.failure import EndStateDiffers, OracleFailure
from kvtest.explore.oracles.record import Record
from kvtest.explore.plans import Plan, Point, Strike
from kvtest.explore.schedule import Schedule
from kvtest.explore.waits import OUR_CODE, Waits
from kvtest.explore.waivers import Waivers
from kvtest.fakes.loop.chooser import Chooser
from kvtest.fakes.loop.hot_loop import HotLoop
from kvtest.operators.program import ProgramEnded

_SLOWEST_RETRY = 70.0
"""kopf tries a handler again after a minute, even across a restart."""


@dataclass(frozen=True)
class Terms:
    """What a test says of how it is to be explored."""

    seed: int = 0
    also: Collection[str] = ()
    """Faults that change the outcome."""
    may_vary: Collection[str] = ()
    """Kinds whose number rightly depends on timing."""
    allowed: Collection[tuple[str, ...]] = ()
    """The arguments of each `kvtest_allow`."""
    waivers: Waivers = field(default_factory=Waivers)


@dataclass
class Baseline:
    """What the undisturbed run shows, and the others are held to."""

    run: Run | None = None
    """None if it failed before it came to rest."""
    noise: Learner = field(default_factory=Learner)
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
        self.at_rest: Run | None = None
        """Set once the test has passed and the cluster has calmed down."""
        self._baseline = baseline
        self._plan = plan
        self._terms = terms
        self.hurries = hurries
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
        self._record = Record(backend.loop, is_undisturbed=self._plan is None)
        backend.loop.server.observers += [self._disturber.saw, self._record.saw]
        backend.loop.clock.followers.append(self._record.timers.look)

    def finish(self) -> None:
        """Lets the cluster come to rest, still under the plan, then consults the oracles."""
        __tracebackhide__ = True
        backend = self.backend
        if backend is None or self.obstacle:
            return
        self._effects.check_opt_ins()
        kind_named = partial(_kind_named, backend)
        self._may_vary = [kind_named(kind) for kind in self._terms.may_vary]
        self._allowances = Allowances(self._terms.allowed, kind_named)
        self.body_passed = True
        backend.waiter.catch_up()
        for program in [program for program in backend.programs.running if program in backend.programs.paused]:
            backend.programs.set_paused(program.name, False)
        backend.loop.paused.clear()
        backend.programs.settle()
        self._consult("rest", partial(rest.comes_to_rest, backend))
        backend.loop.chooser = Chooser()
        backend.loop.chooser.disturbs = self.is_disturbed
        if self.lock_step.is_used:
            # Its timers cannot be run out. So it gets time, and work that a resync or a restart finds proves nothing.
            self._may_vary.append("Lease")
            self._give_commands_time(backend)
        self._record.close()
        self.at_rest = Run(self._record)
        if self._plan is None:
            self._baseline.run = self.at_rest
        self._check_state(backend)
        entries = backend.timeline.total
        if not self.lock_step.is_used:
            self._consult("resync", partial(rest.resync_changes_nothing, backend))
            self._consult("restart", partial(rest.restart_changes_nothing, backend))
        if self._plan is None:
            self._terms.waivers.verify_all_needed(self._baseline.waived)
        try:
            self._compare(backend, self.at_rest)
        except OracleFailure as failure:
            failure.entries = entries
            raise

    def reconsider(self) -> None:
        """For a run whose end state differed, once the baseline has learnt more of what varies anyway."""
        self.failure = None
        try:
            if self.backend and self.at_rest:
                self._compare(self.backend, self.at_rest)
        except OracleFailure as failure:
            self.failure = failure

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
        if isinstance(failure, OracleFailure):
            return failure.headline
        if failure is None or isinstance(failure, HotLoop):
            return type(failure)
        frames = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(failure.__traceback__)]
        return type(failure), [frame for frame in frames if not frame[0].startswith(OUR_CODE)][-1:]

    def _check_state(self, backend: Backend) -> None:
        __tracebackhide__ = True
        for invariant in backend.invariants.at_rest:
            self._consult(invariant.name, partial(backend.invariants.verify, invariant))
        if self._baseline.run and self._should_end_the_same:
            leaks.nothing_extra(Run(self._record), self._baseline.run, self._may_vary)

    @property
    def _should_end_the_same(self) -> bool:
        """A fault moves the drawn actions that follow it."""
        return self.is_disturbed and not (self._effects.changed_outcome or self.draw.calls)

    def _compare(self, backend: Backend, run: Run) -> None:
        __tracebackhide__ = True
        baseline, is_virtual = self._baseline, not self.lock_step.is_used
        if baseline.run is None or not self.strikes:
            return
        faults = [strike.family for strike in self.strikes]
        comparison = Comparison(run, baseline.run, faults, self._allowances, self._may_vary, backend.timeline.start)
        if not self._should_end_the_same:
            stalls.no_expectation_lapses(comparison)
            return
        is_restless = "rest" in baseline.waived or backend.loop.changes_by_the_clock
        if not (is_restless and destruction.goes_by_the_clock(baseline.run)):
            destruction.nothing_destroyed(comparison)
        if is_restless:  # the rest depends on when the run is cut off
            return
        if is_virtual:
            stalls.no_stall(comparison)
        has_looked_again = is_virtual and baseline.waived.isdisjoint(("resync", "restart"))
        if has_looked_again or not run.record.awaits_a_timer:
            end_state.same_end_state(comparison, baseline.noise.known)

    def _give_commands_time(self, backend: Backend) -> None:
        """An end state may only be waiting for a slow poll. A restart stands in for that, once noise is ruled out."""
        is_in_order = partial(self._is_in_order, backend)
        if backend.waiter.wait_until(is_in_order, self.lock_step.at_rest) or not self._baseline.noise.is_done:
            return
        try:
            self._compare(backend, Run(self._record))
        except EndStateDiffers:
            self._check_state(backend)
            for program in list(backend.programs.running):
                Faults(backend).restart(program.name)
            backend.waiter.wait_until(is_in_order, _SLOWEST_RETRY)

    def _is_in_order(self, backend: Backend) -> bool:
        """Never for the undisturbed run, which has nothing to be held to, and so waits for all that may yet come."""
        if self._plan is None:
            return False
        try:
            self._check_state(backend)
            self._compare(backend, Run(self._record))
        except (OracleFailure, InvariantBroken):
            return False
        return True

    def _consult(self, name: str, oracle: Callable[[], None]) -> None:
        __tracebackhide__ = True
        if name in self._baseline.waived:
            return
        try:
            oracle()
        except (OracleFailure, InvariantBroken) as failure:
            waivers = self._terms.waivers
            if self._plan or (self.draw.calls and name not in waivers.reasons):
                raise
            if not waivers.grants(name):
                failure.add_note(waivers.advice(name))
                raise
            self._baseline.waived.add(name)


def _kind_named(backend: Backend, name: str) -> str:
    return backend.admin.resolve(name).KIND.name
