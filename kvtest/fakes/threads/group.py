"""The threads of one life of a program, run one at a time.

They are real threads, so thread-locals, debuggers and coverage work as they always do.

- A thread runs only inside `run`, and only until it waits. Whoever has waited longest, and can go on, is next.
- The time stands still while a thread runs.
- A thread that neither waits nor ends is given up on (see `watchdog`).
- After `kill`, each wait raises `Crash`, so the threads unwind and end.
"""

from __future__ import annotations

import math
import os
import sys
import threading
from _thread import LockType, allocate_lock
from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from contextlib import contextmanager
from functools import partial
from typing import Any, TypeVar

from kvtest.fakes.loop.process import Crash
from kvtest.fakes.loop.turn import NO_COMPANY
from kvtest.fakes.threads.connections import Connections
from kvtest.fakes.threads.outside import Outside
from kvtest.fakes.threads.watchdog import await_turns_end, interrupt
from kvtest.runtime.clock import real_seconds

T = TypeVar("T")

_TURNS_IN_A_RUN = 500
_POLLS_IN_A_TURN, _POLLS_IN_AN_INSTANT = 100, 10_000
_SECONDS_FOR_A_POLL = 1e-4
_CRASHES_IGNORED = 200

# The patches replace these while a program runs.
_acquire = LockType.acquire
_start, _join = threading.Thread.start, threading.Thread.join


class _Local(threading.local):
    thread: ScheduledThread | None = None


_local = _Local()
os.register_at_fork(after_in_child=lambda: vars(_local).clear())  # a child has nobody to give it turns


def current() -> ScheduledThread | None:
    """None for any code but a program's."""
    return _local.thread


@contextmanager
def unscheduled() -> Iterator[None]:
    """For kvtest's own short errands on a program's thread: the block has real clocks and real locks."""
    thread, _local.thread = _local.thread, None
    try:
        yield
    finally:
        _local.thread = thread


class ScheduledThread:
    def __init__(self, group: ThreadGroup, thread: threading.Thread) -> None:
        self.group = group
        self.thread = thread
        self.is_daemon = thread.daemon
        self.due = math.inf
        self.is_ready: Callable[[], object] = _always
        self.has_ended = False
        self.outlives_kill = False
        self._turn = _held_lock()
        self._polls = 0
        self._crashes = 0

    def wait(self, is_ready: Callable[[], object], seconds: float | None = None) -> bool:
        """Lets others run until `is_ready`, which any thread may ask, or for that long. False if the time ran out."""
        __tracebackhide__ = True
        self._end_if_killed()
        if is_ready():
            return True
        if seconds is None or seconds > 0:
            self._polls = 0
        else:
            self._polls += 1
            if self._polls % _POLLS_IN_A_TURN:
                return False
            # A thread that only ever polls is waiting for time to pass, which it would not otherwise do.
            seconds = min(max(0, self._polls - _POLLS_IN_AN_INSTANT) * _SECONDS_FOR_A_POLL, 1)
        if self.group.epoch is None:
            self.group.now = real_seconds()
        self.give_way(is_ready, math.inf if seconds is None else self.group.now + seconds)
        self._end_if_killed()
        return bool(is_ready())

    def give_way(self, is_ready: Callable[[], object], due: float) -> None:
        self.is_ready, self.due = is_ready, due
        self.group.turn_ended.release()
        _acquire(self._turn)
        if self.group.is_killed:
            sys.set_coroutine_origin_tracking_depth(1)  # marks the coroutines that this thread makes as it dies

    def resume(self) -> None:
        self._turn.release()

    def live(self, run: Callable[[], object]) -> None:
        """The whole life of the real thread."""
        _acquire(self._turn)
        _local.thread = self
        try:
            if not self.group.is_killed:
                run()
        except BaseException as error:
            if not self.group.is_killed:
                self.group.on_uncaught(self.thread, error)
        finally:
            _local.thread = None
            self.has_ended = True
            self.group.turn_ended.release()

    def _end_if_killed(self) -> None:
        if not self.group.is_killed:
            return
        self._crashes += 1
        if self._crashes > _CRASHES_IGNORED:  # a bare `except:` in a loop
            self.outlives_kill = True
            self.give_way(_never, math.inf)
        raise Crash


class ThreadGroup:
    def __init__(
        self,
        name: str,
        *,
        surround: Callable[[Callable[[], object]], object],
        on_uncaught: Callable[[threading.Thread, BaseException], None],
    ) -> None:
        """Each thread's body is handed to `surround`, on that thread."""
        self.name = name
        self.on_uncaught = on_uncaught
        self.now = 0.0
        """The seconds on its steady clock. Whoever runs the group sets this, and `epoch`, beforehand."""
        self.epoch: float | None = None
        """The date at which `now` was zero. None leaves the program the real clocks."""
        self.is_killed = False
        self.threads: list[ScheduledThread] = []
        self.main_thread: threading.Thread | None = None
        self.pools: list[Executor] = []
        self.connections = Connections()
        self.outside = Outside()
        self.signal_handlers: dict[int, Callable[[], object]] = {}
        self.event_loop_timers: list[Callable[[], list[float]]] = []
        """For each event loop, when its timers are due. Its thread's `due` shows only the first."""
        self.at_kill: list[Callable[[], object]] = []
        """Called just before the threads unwind."""
        self.after_kill: list[Callable[[], object]] = []
        self.on_log: Callable[[Any], None] = lambda record: None
        self.on_print: Callable[[str], None] = lambda text: None
        self.on_exit: Callable[[BaseException], None] = lambda reason: None
        self.turn_ended = _held_lock()
        self._surround = surround
        self._belongings: dict[object, Any] = {}
        self._running: ScheduledThread | None = None

    def own(self, key: object, make: Callable[[], T]) -> T:
        """This life's one instance of something that a real program would have one of."""
        if key not in self._belongings:
            self._belongings[key] = make()
        return self._belongings[key]  # type: ignore[no-any-return]

    def start(self, thread: Any, start: Callable[[Any], None] = _start) -> None:
        """The thread comes into being at once, and waits for its turn."""
        scheduled, run = ScheduledThread(self, thread), thread.run

        def live() -> None:
            vars(thread).pop("run", None)
            scheduled.live(lambda: self._surround(run))

        thread.run = live
        thread.daemon = True  # one that has been given up on must not keep Python from exiting
        with unscheduled():
            start(thread)
        thread._daemonic = scheduled.is_daemon  # the threads that it starts inherit this
        self.main_thread = self.main_thread or thread
        NO_COMPANY.add(thread)
        self.threads.append(scheduled)

    @property
    def is_running(self) -> bool:
        return self._running is not None

    def next_to_run(self, now: float) -> ScheduledThread | None:
        return next((each for each in self.threads.copy() if each.due <= now or each.is_ready()), None)

    def next_due(self) -> float:
        return min((thread.due for thread in self.threads.copy()), default=math.inf)

    def run(self, until: Callable[[], object] = bool) -> None:
        """Until no thread can go on. It returns after some time even if they never stop waking one another."""
        __tracebackhide__ = True
        for _ in range(_TURNS_IN_A_RUN):
            if until() or self.is_killed or (thread := self.next_to_run(self.now)) is None:
                return
            self._give_turn(thread)

    def kill(self) -> None:
        """Safe to repeat. Afterwards, `threads` has those that would not end."""
        self.is_killed = True
        self.connections.close()
        if self._running:  # it is the killer, or else blocked: either way no other thread can have a turn
            return
        while self.pools:
            self.pools.pop().shutdown(wait=False, cancel_futures=True)
        while self.at_kill:
            self.at_kill.pop()()
        while left := [thread for thread in self.threads if not thread.outlives_kill]:
            self._give_turn(left[0])
        while self.after_kill:
            self.after_kill.pop()()
        self._belongings.clear()

    def _give_turn(self, thread: ScheduledThread) -> None:
        __tracebackhide__ = True
        self.threads.remove(thread)
        self._running = thread
        thread.resume()
        if blocked := await_turns_end(self.name, thread.thread, partial(_acquire, self.turn_ended, True)):
            self.is_killed = True
            interrupt(thread.thread)
            raise blocked
        self._running = None
        if thread.has_ended:
            _join(thread.thread)
        else:
            self.threads.append(thread)


def _held_lock() -> LockType:
    lock = allocate_lock()
    _acquire(lock)
    return lock


def _always() -> bool:
    return True


def _never() -> bool:
    return False
