"""The deterministic loop: it decides the next thing that happens on a fake cluster.

- Left alone, it brings every feed up to date, then gives the next runner in turn one step, and so on.
- It moves the clock only when it is told to.
- Every call by a process passes `call`, where other runners may step, nested; the same one only in `run_beside`.
- What a disturbance holds back (see `Delays`) is let go before the loop reports that it is idle.
- A failure inside a nested step or an invariant reaches the test, whatever the runner beneath it catches.
- One thread runs it at a time, holding `turn`. Other threads may write to the server meanwhile.
"""

from __future__ import annotations

import math
import random
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager

from kvtest.api.errors import UsageError, did_you_mean
from kvtest.api.wire import Request, Response
from kvtest.fakes.apiserver import ApiServer, Commit
from kvtest.fakes.loop.chooser import Chooser
from kvtest.fakes.loop.clock import VirtualClock
from kvtest.fakes.loop.delays import Delays
from kvtest.fakes.loop.feed import Feed
from kvtest.fakes.loop.hot_loop import HotLoopDetector
from kvtest.fakes.loop.process import Crash, Process, Runner
from kvtest.fakes.loop.turn import Turn
from kvtest.runtime.intercept import Interceptor, Send

QUIET_SECONDS = 20 * 60
"""Longer than any controller's longest wait, so a cluster that has not changed for this long never will."""
RESTLESS_SECONDS = 6 * 3600
RESTLESS_SYNCS = 200_000
_ENOUGH_TICKS, _ENOUGH_TICKING_SECONDS = 20, 75
"""A program whose timers have fired that often, for longer than kopf's back-off, is as much at rest as it gets."""
_MAY_MEND_A_FEED = frozenset({"CustomResourceDefinition", "Role", "RoleBinding", "ClusterRole", "ClusterRoleBinding"})


class Loop:
    def __init__(
        self,
        server: ApiServer,
        clock: VirtualClock,
        *,
        seed: int,
        faults: Interceptor,
        on_error: Callable[[str, str], None],
    ) -> None:
        self.server = server
        self.clock = clock
        self.on_error = on_error
        """Hears, with a runner's name, of trouble that the runner deals with by itself."""
        self.turn = Turn()
        self.chooser = Chooser()
        self.processes: dict[str, Process] = {}
        self.runners: dict[str, Runner] = {}
        self.paused: set[str] = set()
        self.delays = Delays(self.runners)
        self.chances = 0
        """How often it has been asked for a step, whether or not anybody could take one."""
        self.has_stepped: set[str] = set()
        """The runners that have had a turn, in any of their lives."""
        self.stepping: list[str] = []
        """The runners that are in the middle of a step, outermost first."""
        self.waiting = False
        """The test is waiting for something, and so does not mind how much time passes."""
        self.is_look_put_off = False
        """A wait has skipped a look at the cluster. So once nothing can run, the loop clears this and yields again."""
        self.steps_under_test = 0
        self.has_had_code_under_test = False
        self.changes_by_the_clock = False
        """When it last ran to rest, a program's timers were still writing."""
        self._last_change = clock.now()
        self._schedules_end = math.inf
        self._seed = seed
        self._faults = faults
        self._order: list[Runner] = []
        self._overlapped: list[str] = []
        """While `stepping` is just this, the innermost runner may take a further step."""
        self._lives: Counter[str] = Counter()
        self._behind: dict[Feed, None] = {}
        self._to_relist: dict[Feed, None] = {}
        self._failure: BaseException | None = None
        self._hot_loops = HotLoopDetector(lambda: sum(each.backlog() for each in self._order if each.may_have_work))
        server.observers.append(self._saw_commit)

    # What a process uses

    def check_unused(self, name: str) -> None:
        if name in self.runners:
            raise UsageError(f"an actor called {name!r} is running already")

    def add(self, runner: Runner) -> None:
        """From now on it gets turns."""
        self.processes[runner.process.name] = runner.process
        runner.process.runners.append(runner)
        self.runners[runner.name] = runner
        self._order.append(runner)
        self.has_had_code_under_test |= runner.is_under_test

    def dice_for(self, name: str) -> random.Random:
        """Random numbers for a new life of that runner."""
        self._lives[name] += 1
        return random.Random(f"{self._seed}/{name}/{self._lives[name]}")

    def wake(self, feed: Feed) -> None:
        """The feed has events to deliver. For any thread."""
        self._behind[feed] = None

    def call(self, process: Process, request: Request, send: Send, *, explorable: bool = True) -> Response:
        """The one hook: here a test's faults and the explorer's strike, and a dead process learns that it is."""

        def send_if_alive(request: Request) -> Response:
            if not process.alive:
                raise Crash
            return send(request)

        def choose(request: Request) -> Response:
            return self.chooser.call(request, send_if_alive)

        try:
            return (
                self._faults(request, choose if explorable else send_if_alive)
                if process.alive
                else send_if_alive(request)
            )
        finally:
            if not process.alive:
                raise Crash

    def fail(self, failure: BaseException) -> None:
        """Has the first failure raised once the current step has ended."""
        self._failure = self._failure or failure

    # What faults use

    def process(self, name: str) -> Process:
        """By its own name, or that of one of its runners."""
        return self.processes.get(name) or self.runner(name).process

    def runner(self, name: str) -> Runner:
        if name not in self.runners:
            hint = did_you_mean(name, self.runners) or f" Running: {', '.join(self.runners) or 'none'}."
            raise UsageError(f"no actor called {name!r} is running.{hint}")
        return self.runners[name]

    def kill(self, name: str) -> Process:
        with self.turn:
            process = self.processes.pop(self.process(name).name)
            for feed in process.feeds:
                self.delays.catch_up(feed)
                self._to_relist.pop(feed, None)
            self.delays.thaw(process.name)
            process.kill()
            for runner in process.runners:
                del self.runners[runner.name]
                self._order.remove(runner)
            return process

    def restart(self, name: str, *, stale: Mapping[str, str] | None = None) -> None:
        """`stale` has, by kind, the earlier resourceVersion from which the new life's cache starts."""
        with self.turn:
            self.kill(name).start_again(stale or {})

    @contextmanager
    def undisturbed(self) -> Iterator[None]:
        chooser, self.chooser = self.chooser, Chooser()
        try:
            yield
        finally:
            self.chooser = chooser

    def give_next_turn(self, runner: Runner) -> None:
        self._order.remove(runner)
        self._order.insert(0, runner)

    def has_idle_worker(self, runner: Runner) -> bool:
        return self.stepping.count(runner.name) < runner.workers

    def run_beside(self, name: str) -> None:
        """Within a call by that runner, runs all that can run, its own idle workers included."""
        outer = self._overlapped
        if name in self.runners and self.has_idle_worker(self.runners[name]):
            self._overlapped = self.stepping.copy()
        try:
            while self.step():
                pass
        finally:
            self._overlapped = outer

    # Running

    @property
    def is_calling_back(self) -> bool:
        """Whether this thread is inside a step, a webhook or an invariant, and so must not wait for the loop."""
        return self.turn.is_mine or self.server.in_request

    @property
    def is_in_step(self) -> bool:
        """Whether this thread is inside a runner's step."""
        return bool(self.stepping) and self.turn.is_mine

    @property
    def may_have_work(self) -> bool:
        """False if a step would find nothing to do. For any thread."""
        return bool(self._behind or self._to_relist) or any(runner.may_have_work for runner in self._order.copy())

    def step(self, *, delivers: bool = True) -> bool:
        """Brings feeds up to date and gives one runner a step. False if none can run."""
        __tracebackhide__ = True
        with self.turn:
            self.chances += 1
            if delivers:
                self._deliver()
            if runner := self._whose_turn():
                self.chooser.before_step(runner)
                if chosen := self._whose_turn() if self.chooser.disturbs else runner:
                    self._step(chosen)
            if self._failure and not self.stepping:
                failure, self._failure = self._failure, None
                raise failure
            return runner is not None and not self._failure

    @contextmanager
    def racing(self) -> Iterator[None]:
        """Each runner that has work now does one step of it after the block, with its caches as they were before."""
        __tracebackhide__ = True
        with self.turn:
            self._deliver()
            due = sum(runner.is_runnable() and not self._is_held(runner.name) for runner in self._order)
        yield
        for _ in range(due):
            self.step(delivers=False)

    def steps(self) -> Iterator[None]:
        """Runs what is runnable, yielding after each step."""
        self._hot_loops.reset(self.clock.unpaced)
        return self._steps()

    def settle(self) -> None:
        __tracebackhide__ = True
        for _ in self.steps():
            pass

    def advance_to(self, when: float) -> Iterator[None]:
        """Fires timers in order and runs what each sets off, yielding after each step."""
        __tracebackhide__ = True
        yield from self.steps()
        while (due := self.next_due()) is not None and due <= when:
            self.fire_timers(due)
            yield from self._steps()
        self.clock.move_to(when)
        yield

    def run_to_rest(self, quiet: float = QUIET_SECONDS, *, schedules_for: float = 0) -> bool:
        """Runs until nothing but Events has changed for `quiet` seconds. False if that does not come to pass.

        A CronJob would never let it, so schedules are held once `schedules_for` seconds have passed.
        """
        __tracebackhide__ = True
        self._schedules_end = self.clock.now() + schedules_for
        try:
            return self._run_until_quiet(quiet)
        finally:
            self._schedules_end = math.inf

    def holds_schedules(self) -> bool:
        return self.clock.now() >= self._schedules_end

    def _run_until_quiet(self, quiet: float) -> bool:
        __tracebackhide__ = True
        self._last_change = self.clock.now()
        start, syncs, ticks = self.clock.now(), 0, 0
        self.settle()
        while (due := self.next_due()) is not None and due <= self._last_change + quiet:
            if due > start + RESTLESS_SECONDS or syncs > RESTLESS_SYNCS:
                return False
            ticks += any(runner.keeps_ticking and runner.next_due() == due for runner in self._order)
            if ticks > _ENOUGH_TICKS and due > start + _ENOUGH_TICKING_SECONDS:
                self.changes_by_the_clock = self._last_change > start + (due - start) / 5
                break
            self.fire_timers(due)
            syncs += sum(1 for _ in self._steps())
        return True

    def serve_visitors(self) -> bool:
        """Lets a program that has a server answer a call to it. For any thread; False if none could run just now."""
        with self.turn.if_free() as is_mine:
            for runner in self._order.copy() if is_mine else ():
                if runner.name not in self.paused and not self.delays.holds_actor(runner.name):
                    self.stepping.append(runner.name)
                    try:
                        if runner.serve_visitors():
                            return True
                    except Crash:
                        return True
                    except Exception as bug:
                        self.fail(bug)
                    finally:
                        self.stepping.pop()
            return False

    def next_due(self) -> float | None:
        """For any thread, without waiting for its turn."""
        timers = [runner.next_due() for runner in self._order.copy()] + [self.delays.next_due()]
        return min((due for due in timers if due is not None), default=None)

    def fire_timers(self, when: float) -> None:
        with self.turn:
            self.clock.move_to(when)
            self.delays.release_due(self.clock.now())
            for runner in self._order:
                runner.fire_timers()

    def busy(self) -> list[str]:
        """Who still has something to do, and what is in their way."""
        lines: list[str] = []
        with self.turn:
            for process in self.processes.values():
                lines += (f"{feed} cannot be filled: {feed.error}" for feed in process.feeds if feed.error)
                lines += (f"{feed} is {len(feed.pending)} events behind" for feed in process.feeds if feed.pending)
            for name, runner in self.runners.items():
                lines += runner.busy(paused=name in self.paused)
        return lines

    def _steps(self) -> Iterator[None]:
        __tracebackhide__ = True
        while self.step() or self._let_go() or self._linger():
            yield
        if self.is_look_put_off:
            self.is_look_put_off = False
            yield

    def _let_go(self) -> bool:
        with self.turn:
            return (self.delays.holding and self.chooser.before_letting_go()) or self.delays.let_one_go()

    def _linger(self) -> bool:
        with self.turn:
            return any(runner.linger() for runner in self._order.copy() if not self._is_held(runner.name))

    def _whose_turn(self) -> Runner | None:
        for runner in self._order:
            if runner.may_have_work and runner.is_runnable() and not self._is_held(runner.name):
                return runner
        return None

    def _is_held(self, name: str) -> bool:
        is_busy = name in self.stepping and not (self.stepping == self._overlapped and name == self.stepping[-1])
        return is_busy or name in self.paused or self.delays.holds_actor(name)

    def _deliver(self) -> None:
        while self._to_relist:
            self._to_relist.popitem()[0].mend()
        for feed in list(self._behind):
            while feed.pending and not self.delays.holds_feed(feed):
                if feed.is_explorable:
                    self.chooser.before_delivery(feed)
                if not self.delays.holds_feed(feed):
                    feed.deliver_one()
            if not feed.pending:
                del self._behind[feed]
                if feed.pending:  # another thread wrote just now
                    self.wake(feed)

    def _step(self, runner: Runner) -> None:
        self._order.remove(runner)
        self._order.append(runner)
        self.stepping.append(runner.name)
        self.has_stepped.add(runner.name)
        self.steps_under_test += runner.is_under_test
        try:
            work = runner.step()
        except Crash:
            return
        except Exception as bug:
            self.fail(bug)
            return
        finally:
            self.stepping.pop()
        self.delays.saw_step(runner.name, work)
        self._hot_loops.saw_sync(runner.name, work, self.clock.unpaced)

    def _saw_commit(self, commit: Commit) -> None:
        if not self.is_in_step:  # work that keeps coming from outside is no hot loop
            self._hot_loops.reset(self.clock.unpaced)
        self._hot_loops.saw_write(commit)
        changed = commit.new or commit.old or {}
        if changed["kind"] != "Event":
            self._last_change = self.clock.now()
        if changed["kind"] in _MAY_MEND_A_FEED:
            resource = changed["metadata"]["name"].partition(".")[0]
            for process in list(self.processes.values()):
                self._to_relist.update((f, None) for f in process.feeds if f.error or f.kind.resource == resource)
