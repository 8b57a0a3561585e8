"""Runs the loop by itself, in real time, for a cluster with clients that kvtest does not schedule.

- A thread runs what is runnable as soon as a write gives it work, and fires timers as the clock reaches them.
- While the test waits, it runs the loop itself, so as to look after every sync. The thread stands back unless the
  test's probe blocks.
- Time during which the process is stopped, as by a debugger, does not count towards any wait.
"""

from __future__ import annotations

import math
import threading
from collections.abc import Callable, Iterator

from kvtest.fakes.loop.scheduler import Loop
from kvtest.runtime.clock import real_seconds

_TICK = 0.05
_BLOCKED_PROBE = 0.25
_LONGEST_COUNTED_GAP = 2.0


class Stopwatch:
    """Real seconds, less any long gap between two readings."""

    def __init__(self) -> None:
        self._total = 0.0
        self._last = real_seconds()
        self._lock = threading.Lock()

    def read(self) -> float:
        with self._lock:
            self._last, before = real_seconds(), self._last
            self._total += min(self._last - before, _LONGEST_COUNTED_GAP)
            return self._total


class Pacer:
    def __init__(self, loop: Loop, on_failure: Callable[[BaseException], None]) -> None:
        self._loop = loop
        self._on_failure = on_failure
        self._changed = threading.Condition()
        self._changes = 0
        self._has_work = threading.Event()
        self._stopped = False
        self._last_look = -math.inf
        self.leaves_the_test_a_moment = False
        """The thread also stands back between a test's lines, so that they do not race with it."""
        loop.server.observers.append(lambda _: loop.server.after_commit(self._saw_commit))
        self.thread = threading.Thread(target=self._run, name="kvtest-loop", daemon=True)
        self.thread.start()

    def wake(self) -> None:
        self._has_work.set()
        self._wake_waits()

    def moments(self, seconds: float) -> Iterator[None]:
        """Runs the loop for that long, yielding after each sync, after each write by others, and at every tick."""
        stopwatch = Stopwatch()
        try:
            while True:
                seen = self._changes
                for _ in self._due_now():
                    self._last_look = real_seconds()
                    yield
                    if stopwatch.read() >= seconds:
                        return
                self._sleep(seen)
        finally:
            self._last_look = real_seconds() if self.leaves_the_test_a_moment else -math.inf
            self.wake()

    def stand_back(self) -> None:
        """The calling thread is running the loop."""
        if self.leaves_the_test_a_moment and threading.current_thread() is not self.thread:
            self._last_look = real_seconds()

    def wait(self, ready: Callable[[], bool], seconds: float | None) -> bool:
        """Waits, running nothing, until `ready` or for that long on the cluster's clock."""
        deadline = math.inf if seconds is None else self._loop.clock.now() + seconds
        while True:
            seen = self._changes
            if (is_ready := ready()) or self._loop.clock.now() >= deadline:
                return is_ready
            self._sleep(seen)

    def stop(self) -> None:
        self._stopped = True
        self.wake()
        self.thread.join()

    def _saw_commit(self) -> None:
        if self._loop.may_have_work:
            self._has_work.set()
        self._wake_waits()

    def _wake_waits(self) -> None:
        with self._changed:
            self._changes += 1
            self._changed.notify_all()

    def _run(self) -> None:
        while not self._stopped:
            self._has_work.clear()
            try:
                self._run_unless_watched()
            except BaseException as failure:
                self._on_failure(failure)
                self._has_work.clear()
            self._has_work.wait(self._nap())

    def _run_unless_watched(self) -> None:
        steps = self._due_now()
        while not self._stopped and real_seconds() - self._last_look > _BLOCKED_PROBE:
            if next(steps, True):
                return

    def _due_now(self) -> Iterator[None]:
        self._loop.fire_timers(self._loop.clock.now())
        yield from self._loop.steps()
        yield

    def _nap(self) -> float:
        due = self._loop.next_due()
        return _TICK if due is None else min(max(due - self._loop.clock.now(), 0.001), _TICK)

    def _sleep(self, seen: int) -> None:
        seconds = self._nap()
        with self._changed:
            if self._changes == seen:
                self._changed.wait(seconds)
