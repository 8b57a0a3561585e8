"""One life of a program that runs in real time, as a process of the loop.

- As a rule it runs freely: each call is answered at once, on the thread that received it.
- While it is paused or stalled, its calls are parked, and a step of the loop answers one.
- In lock-step all its calls are parked. The loop releases one event or one call at a time, and then waits until the
  program is idle. Parked calls go in sorted order, so a run does not depend on which thread was first.
- Leases and Events always pass freely: they are written on timers, and nothing else depends on their order.
"""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import Protocol

from kvtest.api.errors import ApiError
from kvtest.api.objects import Kind
from kvtest.api.wire import Request, Response
from kvtest.fakes.apiserver.http.streams import Source
from kvtest.fakes.loop.old_lists import OldLists
from kvtest.fakes.loop.pacing import Stopwatch
from kvtest.fakes.loop.process import Crash, Process, Runner
from kvtest.fakes.loop.scheduler import Loop
from kvtest.fakes.loop.watches import WatchFeed
from kvtest.operators.real_time import RealTimeProgram, stay_idle
from kvtest.runtime.intercept import Send

_PASS_FREELY = frozenset({"leases", "events"})
_IDLE_SAMPLE_SECONDS = 0.001
_LONGEST_STEP = 20.0
_QUICK_RETRY_SECONDS = 0.05
_USUAL_ANSWERS = (404, 501)


class Keeper(Protocol):
    """Who looks after all of a cluster's programs."""

    loop: Loop
    seconds_at_work: float
    """For how long lock-step has waited for a program to become idle, within the test's present wait."""

    def heard(self, news: object = None) -> None:
        """A program was told or has done something. The same `news` again, as from polling, does not count."""

    def wake_loop(self) -> None: ...

    def flush(self) -> None:
        """Returns once the server has sent what it had to send, and taken up what it had been sent."""

    def start_again(self, dead: ProgramProcess, stale: Mapping[str, str]) -> None: ...


@dataclass(eq=False)
class _ParkedCall:
    request: Request
    send: Send
    reply: Future[Response] = field(default_factory=Future)


class ProgramProcess(Process):
    def __init__(
        self, keeper: Keeper, name: str, program: RealTimeProgram, stale: Mapping[str, str], *, in_lock_step: bool
    ) -> None:
        super().__init__(name)
        self.program = program
        self.in_lock_step = in_lock_step
        self.is_restless = False
        """It stayed busy for so long that the loop no longer waits for it."""
        self.has_exited = False
        """By itself, and it is to be started again."""
        self.was_refused = False
        """Its latest call failed, so it may be about to try again."""
        self.broken_watches: set[Kind] = set()
        """Those that it has not opened again."""
        self.leases: set[tuple[str, str]] = set()
        """The namespace and name of each that it has written."""
        self._keeper = keeper
        self._loop = keeper.loop
        self._old_lists = OldLists(self._loop.server, stale)
        self._lock = threading.Lock()
        self._serving = 0
        self._parked: list[_ParkedCall] = []
        self._is_known_idle = False
        self._loop.add(_ProgramRunner(self))

    # What the server calls, on any thread

    @contextmanager
    def serving(self) -> Iterator[None]:
        with self._lock:
            self._serving += 1
        try:
            yield
        finally:
            with self._lock:
                self._serving -= 1

    def send(self, request: Request) -> Response:
        return self.call(request, self._handle)

    def watch(self, request: Request) -> Source:
        return _ProgramFeed(self._loop, self, request)

    def call(self, request: Request, send: Send) -> Response:
        with self._lock:
            is_held = self.in_lock_step or self.is_held
            passes = request.resource in _PASS_FREELY or self.program.is_stopping or self._loop.is_calling_back
            if parks := is_held and self.alive and not passes:
                self._parked.append(call := _ParkedCall(request, send))
                self._is_known_idle = False
        if not parks:
            return self._answer(request, send, explorable=False)
        self._keeper.wake_loop()
        return call.reply.result()

    # What the loop and the keeper call

    @property
    def waiting_calls(self) -> list[_ParkedCall]:
        return [call for call in self._parked.copy() if not call.reply.running()]

    @property
    def is_held(self) -> bool:
        return self.name in self._loop.paused or self._loop.delays.holds_actor(self.name)

    @property
    def is_being_served(self) -> bool:
        with self._lock:
            return self._serving > len(self._parked)

    def step(self) -> str:
        if self.has_exited:
            self._loop.restart(self.name)
            return "a restart"
        if not self._is_known_idle:
            self.await_idle()
        with self._lock:
            if not (waiting := self.waiting_calls):
                return ""
            call = min(waiting, key=lambda call: (call.request.path, call.request.verb))
            call.reply.set_running_or_notify_cancel()
        self._release(call, explorable=self.in_lock_step)
        self.await_idle()
        return f"{call.request.verb} {call.request.path}"

    def run_freely(self) -> None:
        with self._lock:
            self.in_lock_step = False
            released = [call for call in self.waiting_calls if call.reply.set_running_or_notify_cancel()]
        for call in released:
            self._release(call, explorable=False)

    def await_idle(self) -> None:
        """In lock-step, until the program has done all that it will do without hearing more."""
        stopwatch = Stopwatch()
        while self.in_lock_step and self.alive and not (self.is_restless or self.is_idle()):
            self.is_restless = stopwatch.read() > _LONGEST_STEP
            time.sleep(_IDLE_SAMPLE_SECONDS)
        self._keeper.seconds_at_work += stopwatch.read()
        self._is_known_idle = True

    def is_idle(self) -> bool:
        if self.is_being_served:
            return False
        return stay_idle([self.program], _IDLE_SAMPLE_SECONDS, self._keeper.flush) and not self.is_being_served

    def was_told(self) -> None:
        self._keeper.heard()
        self.await_idle()

    def may_list_stale(self, kind: str) -> bool:
        return kind in self._old_lists.kinds_accepted

    def kill(self) -> None:
        self.alive = False
        if not self.program.is_stopping:
            self.program.kill()
        super().kill()
        self.run_freely()

    def start_again(self, stale: Mapping[str, str]) -> None:
        self._keeper.start_again(self, stale)

    def resync(self) -> None:
        """All that can be done from outside is to break its watches, so that it lists again."""
        for feed in self.feeds:
            feed.relist()

    def _release(self, call: _ParkedCall, *, explorable: bool) -> None:
        finish: Callable[[], None]
        try:
            finish = partial(call.reply.set_result, self._answer(call.request, call.send, explorable=explorable))
        except BaseException as failure:
            finish = partial(call.reply.set_exception, failure)
            if not isinstance(failure, Exception | Crash):
                raise
        finally:
            with self._lock:
                self._parked.remove(call)
            finish()

    def _answer(self, request: Request, send: Send, *, explorable: bool) -> Response:
        if request.resource in _PASS_FREELY:
            return self._loop.call(self, request, send, explorable=False)
        self._keeper.heard((self.name, request.verb, request.path))
        self.was_refused = False
        try:
            return self._loop.call(self, request, send, explorable=explorable)
        except ApiError as error:
            self.was_refused = error.code not in _USUAL_ANSWERS
            raise

    def _handle(self, request: Request) -> Response:
        response = self._old_lists.handle(request)
        if request.resource == "leases" and request.verb in ("create", "update", "patch"):
            self.leases.add((request.namespace, response.body["metadata"]["name"]))
        return response


class _ProgramFeed(WatchFeed):
    def __init__(self, loop: Loop, process: ProgramProcess, request: Request) -> None:
        super().__init__(loop, process, request, process.call)
        self._life = process
        self.is_explorable = request.resource not in _PASS_FREELY
        process.broken_watches.discard(self.kind)

    def deliver_one(self) -> None:
        super().deliver_one()
        if self.is_explorable:
            self._life.was_told()

    def relist(self) -> None:
        if self in self._life.feeds:
            self._life.broken_watches.add(self.kind)
            super().relist()
            self._life.was_told()


class _ProgramRunner(Runner):
    def __init__(self, process: ProgramProcess) -> None:
        super().__init__(process.name, process, is_under_test=True)
        self._life = process

    def is_runnable(self) -> bool:
        return self._life.has_exited or bool(self._life.waiting_calls)

    def step(self) -> str:
        return self._life.step()

    def backlog(self) -> int:
        return len(self._life.waiting_calls)

    def next_due(self) -> None:
        """Its timers are real, and cannot be seen."""

    def fire_timers(self) -> None:
        pass

    def busy(self, *, paused: bool) -> Iterator[str]:
        if paused:
            yield f"{self.name} is paused"
        for call in self._life.waiting_calls:
            yield f"{self.name} awaits the reply to {call.request.verb} {call.request.path}"

    def failing(self) -> Iterable[str]:
        return ["its latest call"] if self._life.in_lock_step and self._life.was_refused else []

    def retry(self, work: str) -> None:
        """Its back-off cannot be cut short, but a first one is mostly brief enough to wait for."""
        stopwatch = Stopwatch()
        while not self._life.waiting_calls and stopwatch.read() < _QUICK_RETRY_SECONDS:
            time.sleep(_IDLE_SAMPLE_SECONDS)
