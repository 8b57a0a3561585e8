"""A life of a program as a process of the loop.

- A step either runs its threads until all of them wait, or answers one of its calls and then does so.
- Calls are answered in the order of their arrival, on the loop's thread, so a fault never unwinds the program's code.
- Discovery and Events take no step of their own, as nothing races with them.
"""

from __future__ import annotations

import math
import threading
from collections import deque
from collections.abc import Callable, Iterable, Mapping
from functools import partial

from kvtest.api.wire import Caller, Request, Response
from kvtest.fakes.apiserver.http.handler import Stream, respond
from kvtest.fakes.loop.old_lists import OldLists
from kvtest.fakes.loop.process import Process, Runner, Timer
from kvtest.fakes.loop.scheduler import Loop
from kvtest.fakes.loop.watches import WatchFeed
from kvtest.fakes.threads.connections import Call, Connection
from kvtest.fakes.threads.outside import PATIENCE_SECONDS
from kvtest.fakes.threads.stacks import line_of
from kvtest.operators.virtual import kopf_calls
from kvtest.operators.virtual.life import GRACE_SECONDS, Life
from kvtest.operators.virtual.recovery import Recovery
from kvtest.timeline.recording import Timeline

_UPTIME_AT_START = 1000.0
_BOOKMARK_SECONDS = 60
_MOST_STEPS_TO_STOP = 1000
_CALLS_IN_A_SYNC = 20
"""The loop looks for hot loops by counting syncs, and a step here is only one call."""
_POLL_SECONDS = 0.0005
_THREADS_NAMED = 4
_EPSILON = 1e-6
"""The cluster's clock counts from 1970, so it may stop this much short of a timer."""


class VirtualProcess(Process):
    def __init__(self, name: str, old_lists: OldLists, start_again: Callable[[Mapping[str, str]], None]) -> None:
        super().__init__(name)
        self._old_lists = old_lists
        self._start_again = start_again

    def may_list_stale(self, kind: str) -> bool:
        return kind in self._old_lists.kinds_accepted

    def start_again(self, stale: Mapping[str, str]) -> None:
        self._start_again(stale)

    def resync(self) -> None:
        for feed in self.feeds:
            feed.relist()


class _Feed(WatchFeed):
    def __init__(self, loop: Loop, process: Process, recovery: Recovery, request: Request) -> None:
        super().__init__(loop, process, request)
        self._recovery = recovery

    def relist(self) -> None:
        self._recovery.saw_broken_watch(self.request)
        super().relist()


class VirtualRunner(Runner):
    keeps_ticking = True

    def __init__(
        self,
        loop: Loop,
        timeline: Timeline,
        process: Process,
        life: Life,
        caller: Caller,
        *,
        on_end: Callable[[], None],
        old_lists: OldLists | None = None,
        not_before: float = 0,
    ) -> None:
        super().__init__(process.name, process, is_under_test=True)
        self.recovery = Recovery(loop, not_before)
        self._loop = loop
        self._timeline = timeline
        self._life = life
        self._threads = life.threads
        self._caller = caller
        self._handle = (old_lists or loop.server).handle
        self._on_end = on_end
        self._not_before = not_before
        self._calls: deque[tuple[Call, Connection]] = deque()
        self._answering: Call | None = None
        self._origin = timeline.start - _UPTIME_AT_START
        self._ahead = 0.0
        self._next_bookmark = math.inf

    @property
    def is_serving(self) -> bool:
        return bool(self._threads.outside.serving)

    def is_runnable(self) -> bool:
        if self._life.has_ended or self._threads.is_killed or self._loop.clock.now() < self._not_before:
            return False
        return bool(self._calls) or self._has_work()

    def step(self) -> str:
        __tracebackhide__ = True
        work = "its events and timers"
        if self._calls and not self._has_work():
            call, connection = self._calls.popleft()
            work = f"{call.method} {call.target.partition('?')[0]}"
            self._answering = call
            try:
                self._answer(call, connection)
            finally:
                self._answering = None
        self._run()
        if self._life.has_ended and self.process.alive:
            self._on_end()
        return work

    def backlog(self) -> int:
        return 1 if self._has_work() else _CALLS_IN_A_SYNC * max(1, len(self._calls))

    def next_due(self) -> float | None:
        if self._life.has_ended or self._threads.is_killed:
            return None
        now = self._loop.clock.now()
        timers = [connection.expiry for connection in list(self._threads.connections.watching)]
        timers += (self._origin + self._threads.next_due(), self._next_bookmark, self._not_before)
        # A timer that has fired is work in hand, and stays so for as long as the program is paused.
        return min((due for due in timers if now < due < math.inf), default=None)

    def fire_timers(self) -> None:
        now, watching = self._loop.clock.now(), list(self._threads.connections.watching)
        for connection in watching:
            if connection.stream and connection.expiry <= now:
                connection.expiry = math.inf
                connection.stream.expire()
            elif connection.stream and self._next_bookmark <= now:
                connection.stream.bookmark()
        if self._next_bookmark <= now:
            self._next_bookmark = now + _BOOKMARK_SECONDS if watching else math.inf

    def busy(self, *, paused: bool) -> Iterable[str]:
        yield from self._life.log.errors()
        if self._life.has_ended:
            yield f"{self.name} has ended"
        elif paused:
            yield f"{self.name} is paused"
        else:
            lines = dict.fromkeys(line_of(each.thread, own_only=True) for each in self._threads.threads)
            yield from [f"{self.name} is waiting at {line}" for line in lines if line][:_THREADS_NAMED]

    def timers(self) -> Iterable[Timer]:
        sleeps = [("a task of its event loop", due) for dues in self._threads.event_loop_timers for due in dues()]
        sleeps += ((f"its thread {each.thread.name}", each.due) for each in self._threads.threads)
        return [Timer(sleeper, self._origin + due, "sleep") for sleeper, due in sleeps if due < math.inf]

    def unfair_effects(self) -> frozenset[str]:
        waiting = (call for call, _ in self._calls)
        return kopf_calls.unfair_effects(self._answering, waiting, self.recovery.to_repeat.values())

    def kill(self) -> None:
        self._life.kill()

    def linger(self) -> bool:
        if self._life.has_ended:
            return False
        if self._threads.outside.is_awaited(self._warn_of_overdue):
            threading.Event().wait(_POLL_SECONDS)
            return True
        return self.is_runnable() or self.recovery.let_time_pass(self.next_due())

    def serve_visitors(self) -> bool:
        if not self.is_serving or self._threads.is_running or not self.is_runnable():
            return False
        self.step()
        return True

    def stop(self) -> None:
        """Sends SIGTERM, and lets only its own time pass until it has ended, or its grace period has."""
        __tracebackhide__ = True
        self._on_end = lambda: None
        if self._threads.is_running or not self._life.terminate():
            return
        self._not_before = 0
        for _ in range(_MOST_STEPS_TO_STOP):
            while self._threads.outside.is_awaited(self._warn_of_overdue) and not self.is_runnable():
                threading.Event().wait(_POLL_SECONDS)
            if not self.is_runnable():
                self._ahead += self._threads.next_due() - self._now() + _EPSILON
                if self._life.has_ended or self._ahead > GRACE_SECONDS:
                    return
            self.step()

    def _now(self) -> float:
        return self._loop.clock.now() - self._origin + self._ahead

    def _has_work(self) -> bool:
        return self._threads.next_to_run(self._now() + _EPSILON) is not None

    def _run(self) -> None:
        __tracebackhide__ = True
        while self.process.alive:
            now = self._now()
            if (due := self._threads.next_due()) <= now + _EPSILON:
                now = max(now, due)
            self._life.run(now, self._origin + self._loop.clock.calendar.offset)
            arrived = self._threads.connections.take()
            self._calls += (each for each in arrived if not _is_uneventful(each[0]))
            if not (uneventful := [each for each in arrived if _is_uneventful(each[0])]):
                return
            for call, connection in uneventful:
                self._answer(call, connection)

    def _answer(self, call: Call, connection: Connection) -> None:
        __tracebackhide__ = True
        loop = self._loop
        watch = partial(_Feed, loop, self.process, self.recovery)
        reply = respond(loop.server, self._caller, call.method, call.target, call.headers, call.body, self._send, watch)
        self.recovery.saw_answer(call, reply)
        if isinstance(reply, Stream):
            connection.expiry = loop.clock.now() + (reply.timeout or math.inf)
            self._next_bookmark = min(self._next_bookmark, loop.clock.now() + _BOOKMARK_SECONDS)
        connection.answer(reply)

    def _send(self, request: Request) -> Response:
        __tracebackhide__ = True
        return self._loop.call(self.process, request, self._handle)

    def _warn_of_overdue(self, what: str) -> None:
        self._timeline.warn(
            self.name,
            f"{self.name} has waited {PATIENCE_SECONDS:g} real seconds for {what}. Virtual time stood still for it, "
            "and now goes on. Mock that call, or read cluster.kubeconfig first, which puts the cluster in real time.",
        )


def _is_uneventful(call: Call) -> bool:
    segments = call.target.partition("?")[0].strip("/").split("/")
    if call.method == "POST":
        return segments[-1] == "events"
    return len(segments) <= (3 if segments[0] == "apis" else 2)
