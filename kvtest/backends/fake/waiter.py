"""Waiting on a fake cluster, which is running its loop.

Time stays virtual for as long as the test's own thread is the only one that can act. Once a kubeconfig is out, or a
watch blocks while other threads are about, the loop runs by itself in real time, for good.
"""

from __future__ import annotations

import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from itertools import chain

from kvtest.api.errors import Forbidden, UsageError
from kvtest.api.wire import Caller
from kvtest.backends.fake.dates import move_to_today
from kvtest.cluster.backend import Waiter, real_pause
from kvtest.cluster.failures import Failures
from kvtest.cluster.waiting.goals import timed_out
from kvtest.fakes.loop.pacing import Pacer, Stopwatch
from kvtest.fakes.loop.scheduler import Loop
from kvtest.fakes.loop.turn import NO_COMPANY
from kvtest.timeline.recording import Timeline

VIRTUAL_PATIENCE = 3600.0
REAL_PATIENCE = 60.0
_FRUITLESS_READS = 3
_THREAD_START_SECONDS = 3.0
_THREAD_POLL_SECONDS = 0.02
_REFUSALS_NAMED = 4


class LoopWaiter(Waiter):
    def __init__(self, loop: Loop, timeline: Timeline, failures: Failures) -> None:
        self.real_moments: Callable[[Pacer, float], Iterator[None]] = Pacer.moments
        self.lingering: Callable[[], Iterable[None]] = tuple
        """How a wait passes real time, and what more runs once its goal is reached. Lock-step replaces both."""
        self._loop = loop
        self._timeline = timeline
        self._failures = failures
        self._pacer: Pacer | None = None
        self._closed = False
        self._starting = threading.RLock()
        self._gone_live = threading.Event()
        self._test_thread = threading.current_thread()
        self._bystanders = threading.enumerate()
        self._has_threaded_client = False
        self._reads: dict[str, int] = {}
        self._reads_since = (0, 0.0)
        self._refusals: dict[str, str] = {}

    @property
    def in_real_time(self) -> bool:
        return self._pacer is not None

    @property
    def patience(self) -> float:
        return REAL_PATIENCE if self._pacer else VIRTUAL_PATIENCE

    def settle(self) -> None:
        __tracebackhide__ = True
        self._loop.settle()
        self._failures.raise_first()

    def wait_until(self, holds: Callable[[], bool], timeout: float, *, sees_state: bool = True) -> bool:
        """Once it holds, what is runnable at that instant still runs, for as long as it goes on holding."""
        __tracebackhide__ = True
        loop, chooser = self._loop, self._loop.chooser
        hurries = chooser.hurries and not sees_state
        chooser.is_behind, deadline = False, loop.clock.now() + timeout
        while self._comes_about(holds, timeout):
            steps = iter(loop.step, False) if hurries else chain(loop.steps(), self.lingering())
            if chooser.ends_wait(self._lasts(holds, steps)):
                chooser.is_behind = hurries
                return True
            timeout = max(0, deadline - loop.clock.now())
        return False

    def run_for(self, writes: int, seconds: float) -> None:
        """With no seconds, what a fault holds back stays so, and meets what the test does next."""
        __tracebackhide__ = True
        enough = self._timeline.total + writes
        if seconds or self._pacer:
            self._comes_about(lambda: self._timeline.total >= enough, real_pause(seconds) if self._pacer else seconds)
        else:
            while self._timeline.total < enough and self._loop.step():
                pass

    def racing(self) -> AbstractContextManager[None]:
        return nullcontext() if self._pacer else self._loop.racing()

    def catch_up(self) -> None:
        __tracebackhide__ = True
        if self._loop.chooser.is_behind:
            self._loop.chooser.is_behind = False
            self.settle()

    def come_to_rest(self) -> None:
        __tracebackhide__ = True
        self._loop.run_to_rest()

    def busy(self) -> Iterable[str]:
        work = self._loop.busy()
        unsaid = [(who, why) for why, who in self._refusals.copy().items() if not any(why in line for line in work)]
        return [*(f"{who} was refused: {why}" for who, why in unsaid[-_REFUSALS_NAMED:]), *work]

    def saw_refusal(self, caller: Caller, refusal: Forbidden) -> None:
        """An operator may swallow a 403, and then nothing else would show why it did not do its job."""
        if refusal.message not in self._refusals:
            self._refusals[refusal.message] = caller.name
            self._timeline.note_once(caller.name, "error", f"was refused: {refusal}")

    def steady_now(self) -> float:
        return self._loop.clock.now()

    def go_live(self, elapsed: Callable[[], float] | None = None) -> Pacer:
        with self._starting:
            if self._closed:
                raise UsageError("the cluster has been closed")
            if self._pacer is None:
                move_to_today(self._loop, self._timeline.start)
                self._loop.clock.keep_pace(elapsed or Stopwatch().read)
                self._pacer = Pacer(self._loop, self._failures.add)
                self._gone_live.set()
            return self._pacer

    def before_read(self, target: str) -> None:
        """Runs the loop, so that code which has never heard of `settle` sees things happen."""
        __tracebackhide__ = True
        if self._loop.is_calling_back:
            return
        if threading.current_thread() is self._test_thread:
            self._loop.settle()
            if self._pacer is None:
                self._let_time_pass_if_polling(target)
            return
        self._has_threaded_client = True
        if self._loop.turn.is_free:  # whoever has the turn may be waiting for this very call
            try:
                self._loop.settle()
            except Exception as failure:
                self._failures.add(failure)

    def wait_for_watch(self, ready: Callable[[], bool], seconds: float | None, what: str) -> bool:
        """False if the time ran out. With no limit, it raises rather than wait for what can never come."""
        __tracebackhide__ = True
        if self._loop.is_calling_back:
            if seconds is None:
                raise UsageError(
                    "a sync or a webhook cannot block on a watch or a stream: nothing else runs until it returns"
                )
            return False
        if threading.current_thread() is not self._test_thread:
            with self._starting:
                pacer = None if self._closed else self.go_live()
            return pacer is None or pacer.wait(ready, seconds)
        if self._pacer is None and self._has_company():
            self.go_live()
        patience = self.patience
        if any(ready() for _ in self._moments(patience if seconds is None else seconds)):
            return True
        if seconds is None:
            raise timed_out(what, patience, self._pacer is None, "no event", self._loop.busy())
        return False

    def close(self) -> None:
        with self._starting:
            self._closed = True
        if self._pacer:
            self._pacer.stop()

    def _comes_about(self, holds: Callable[[], bool], timeout: float) -> bool:
        __tracebackhide__ = True
        self._loop.waiting = True
        try:
            return holds() or any(holds() for _ in self._moments(timeout))
        finally:
            self._loop.waiting = False

    def _lasts(self, holds: Callable[[], bool], steps: Iterable[object]) -> bool:
        __tracebackhide__ = True
        timeline, loop = self._timeline, self._loop
        seen, was_put_off = timeline.total, False
        for _ in steps:
            is_due = seen != timeline.total or (was_put_off and not loop.is_look_put_off)
            if is_due and not holds():
                return False
            seen, was_put_off = timeline.total, loop.is_look_put_off
        return True

    def _moments(self, seconds: float) -> Iterator[None]:
        """Lets that much time pass, virtual or real, yielding whenever something may have changed."""
        __tracebackhide__ = True
        if self._pacer is None:
            yield from self._virtual_moments(seconds)
            seconds = min(seconds, REAL_PATIENCE)
        for _ in self.real_moments(self._pacer, seconds) if self._pacer else ():
            self._failures.raise_first()
            yield

    def _virtual_moments(self, seconds: float) -> Iterator[None]:
        __tracebackhide__ = True
        for _ in self._loop.advance_to(self._loop.clock.now() + seconds):
            yield
            if self._pacer:
                return
        # A virtual hour is over before a thread that the test has started gets to make its call.
        stopwatch = Stopwatch()
        while self._pacer is None and "kubernetes" in sys.modules and self._has_company():
            if stopwatch.read() >= min(seconds, REAL_PATIENCE if self._has_threaded_client else _THREAD_START_SECONDS):
                return
            self._gone_live.wait(_THREAD_POLL_SECONDS)
            yield from self._loop.steps()
            yield

    def _let_time_pass_if_polling(self, target: str) -> None:
        """For a test that keeps reading an unchanged cluster, the clock moves on in ever longer steps."""
        __tracebackhide__ = True
        if self._reads_since != (self._loop.server.revision, self._loop.clock.now()):
            self._reads.clear()
        self._reads[target] = repeats = self._reads.get(target, 0) + 1
        if repeats > _FRUITLESS_READS and self._loop.next_due() is not None:
            revision, seconds = self._loop.server.revision, 2.0 ** min(repeats - _FRUITLESS_READS - 1, 6)
            for _ in self._loop.advance_to(self._loop.clock.now() + seconds):
                if self._loop.server.revision != revision:
                    break
            self._loop.settle()
        self._reads_since = (self._loop.server.revision, self._loop.clock.now())

    def _has_company(self) -> bool:
        return any(thread not in self._bystanders and thread not in NO_COMPANY for thread in threading.enumerate())
