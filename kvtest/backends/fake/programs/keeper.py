"""Looks after a fake cluster's real-time programs. The server sees their calls, and so their silence too."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial
from itertools import count
from typing import TYPE_CHECKING

from kvtest.api.errors import ApiError
from kvtest.api.wire import Caller, Request, Response
from kvtest.backends.fake.endpoint import FakeEndpoint
from kvtest.backends.fake.waiter import REAL_PATIENCE, LoopWaiter
from kvtest.cluster.programs import LockStep, Programs
from kvtest.fakes.apiserver import Commit
from kvtest.fakes.loop.pacing import Pacer, Stopwatch
from kvtest.fakes.loop.scheduler import Loop
from kvtest.operators.process_group import CAN_SEE_THREADS
from kvtest.operators.real_time import Access, RealTimeProgram
from kvtest.runtime.clock import real_seconds
from kvtest.timeline.recording import Timeline

if TYPE_CHECKING:
    from kvtest.backends.fake.programs.process import ProgramProcess

_QUIET_SECONDS = 0.12
"""client-go looks every 0.1 s whether its caches are filled, and only then starts to work."""
_QUIET_AFTER_A_REFUSAL = 1.2
_QUIET_WITH_A_BROKEN_WATCH = 2.0
"""client-go lists again after 0.8 to 1.6 s."""
_LONGEST_RELIST = 6.5
_MARGIN = 10.0
_MOST_EXITS = 3


class LoopPrograms(Programs):
    def __init__(self, loop: Loop, timeline: Timeline, waiter: LoopWaiter, endpoint: FakeEndpoint) -> None:
        super().__init__(timeline)
        self.loop = loop
        self.seconds_at_work = 0.0
        self._waiter = waiter
        self._endpoint = endpoint
        self._lives: dict[RealTimeProgram, ProgramProcess] = {}
        self._exits = 0
        self._last_heard = 0.0
        self._old_news: set[object] = set()

    def restart(self, name: str) -> None:
        self.loop.restart(self._lives[program := self._only(name)].name)
        self._await_start(program)

    def resync(self, name: str) -> None:
        with self.loop.turn:
            self._lives[self._only(name)].resync()

    def set_paused(self, name: str, paused: bool) -> None:
        with self.loop.turn:
            (self.loop.paused.add if paused else self.loop.paused.discard)(self._lives[self._only(name)].name)
            super().set_paused(name, paused)
            self.heard()

    # What a process uses

    def heard(self, news: object = None) -> None:
        if news is None or news not in self._old_news:
            self._old_news.add(news)
            self._last_heard = real_seconds()

    def wake_loop(self) -> None:
        self._pacer.wake()

    def flush(self) -> None:
        self._pacer.stand_back()
        self._endpoint.flush()

    def start_again(self, dead: ProgramProcess, stale: Mapping[str, str]) -> None:
        if self.lock_step:
            self._free_leases(dead)
        self._begin_life(dead.program, dead.name, stale)

    # The rest

    def _begin(self, program: RealTimeProgram) -> None:
        if not self._lives:
            self._pacer = self._waiter.go_live()
            self.loop.server.observers.append(self._saw_commit)
        with self.loop.turn:
            names = (f"{program.name} #{number}" if number > 1 else program.name for number in count(1))
            name = next(name for name in names if name not in self.loop.runners and name not in self.loop.processes)
            if self.lock_step:
                self._enter_lock_step(self.lock_step, program, name)
            self._begin_life(program, name, {})

    def _begin_life(self, program: RealTimeProgram, name: str, stale: Mapping[str, str]) -> None:
        from kvtest.backends.fake.programs.process import ProgramProcess

        if program.is_stopping:
            return
        in_lock_step = bool(self.lock_step and not self.lock_step.obstacle)
        self._lives[program] = life = ProgramProcess(self, name, program, stale, in_lock_step=in_lock_step)
        program.around_stop = partial(self._around_stop, life)
        program.excuses_exit = partial(self._excuses_exit, life)
        program.begin(Access(self._endpoint.kubeconfig_as(program.caller, life), partial(_send_in_process, life)))
        program.set_paused(program in self.paused)
        life.was_told()
        self.heard()

    def _enter_lock_step(self, terms: LockStep, program: RealTimeProgram, name: str) -> None:
        if not program.is_command:
            terms.obstacle = "kopf runs in real time, on a thread"
        elif not CAN_SEE_THREADS:
            terms.obstacle = "commands can be explored on Linux only"
        elif name != program.name:
            terms.obstacle = "a command has the name of another actor"
        else:
            terms.is_used = self._pacer.leaves_the_test_a_moment = True
            self._waiter.real_moments = partial(self._lock_step_moments, terms)
            self._waiter.lingering = partial(self._lingering, terms)

    @contextmanager
    def _around_stop(self, life: ProgramProcess) -> Iterator[None]:
        life.run_freely()
        try:
            yield
        finally:
            with self.loop.turn:
                if life.alive:
                    self.loop.kill(life.name)
                    self.loop.paused.discard(life.name)

    def _excuses_exit(self, life: ProgramProcess, how: str) -> bool:
        """Many a program gives up when a call fails, and relies on being started again. That is no finding."""
        if not (self.lock_step and self.lock_step.has_struck and life.in_lock_step and self._exits < _MOST_EXITS):
            return False
        self._exits += 1
        self._timeline.note(life.name, "error", f"{how}, and is started again as its pod would be")
        life.has_exited = True
        self.heard()
        self.wake_loop()
        return True

    def _free_leases(self, dead: ProgramProcess) -> None:
        """Or else the next life would spend 15 real seconds of every such run on waiting to become the leader."""
        for namespace, name in dead.leases:
            vacant = {"spec": {"holderIdentity": None}}
            request = Request(
                Caller("kvtest"), "patch", "coordination.k8s.io/v1", "leases", namespace, name, "", vacant
            )
            with suppress(ApiError):
                self.loop.server.handle(request)

    def _saw_commit(self, commit: Commit) -> None:
        if (commit.new or commit.old or {})["kind"] not in ("Event", "Lease"):
            self._old_news = set()
            self.heard()

    def _settle_actors(self) -> None:
        __tracebackhide__ = True
        self._waiter.settle()

    def _may_wait(self) -> bool:
        return super()._may_wait() and not self.loop.is_calling_back

    def _are_at_rest(self, programs: list[RealTimeProgram]) -> bool:
        self._pacer.stand_back()
        if self.lock_step:
            self.loop.settle()
        lives = [self._lives[program] for program in programs if not self._lives[program].is_held]
        quiet = max(
            _QUIET_SECONDS,
            self.lock_step.linger if self.lock_step and self.lock_step.has_struck else 0,
            _QUIET_AFTER_A_REFUSAL * any(life.was_refused for life in lives),
            _QUIET_WITH_A_BROKEN_WATCH * any(life.broken_watches for life in lives),
        )
        return (
            self._silence >= quiet
            and all(life.is_idle() and not life.waiting_calls for life in lives)
            and self._silence >= quiet
        )

    def _give_up_on(self, programs: list[RealTimeProgram]) -> None:
        if self.lock_step:
            self.lock_step.obstacle = "a command never comes to rest"
            self._restless.update(programs)
        else:
            super()._give_up_on(programs)

    @property
    def _silence(self) -> float:
        return real_seconds() - self._last_heard

    @property
    def _time_to_list_again(self) -> float:
        """client-go's back-off doubles each time that a watch breaks."""
        return _LONGEST_RELIST * any(life.broken_watches for life in self._lives.values())

    def _lock_step_moments(self, terms: LockStep, pacer: Pacer, seconds: float) -> Iterator[None]:
        """Lock-step is slow, so it is silence that counts towards a time-out."""
        self.heard()
        if terms.has_struck and seconds == REAL_PATIENCE:
            seconds += _MARGIN  # kopf retries after just that long
        patience, longest = min(seconds, terms.give_up_after), 0.0
        # A command that is never silent gets a limit too. Its time at work is added, since a busy machine stretches it.
        limit, stopwatch = patience + min(2 * patience, _MARGIN) + _MARGIN / 2, Stopwatch()
        self.seconds_at_work = 0.0
        for _ in pacer.moments(limit + min(seconds, REAL_PATIENCE)):
            earlier, terms.longest_silence = terms.longest_silence, max(terms.longest_silence, longest)
            yield
            terms.longest_silence, longest = earlier, max(longest, self._silence)
            if self._silence >= _QUIET_SECONDS and (due := self.loop.delays.next_due()):
                yield from self.loop.advance_to(due)  # the explorer's long faults last ten minutes
                self.heard()
            elif self._silence >= min(seconds, max(patience, self._time_to_list_again)) and all(
                life.is_idle() and (life.is_held or not life.waiting_calls) for life in self._lives.values()
            ):
                break
            if stopwatch.read() >= limit + self.seconds_at_work:
                break
        terms.gave_up |= patience < seconds

    def _lingering(self, terms: LockStep) -> Iterator[None]:
        if any(life.is_restless for life in self._lives.values()):
            terms.obstacle = "a command is never idle"
        for _ in self._pacer.moments(5 * terms.linger) if terms.linger and terms.has_struck else ():
            yield
            if self._silence >= terms.linger:
                return


def _send_in_process(life: ProgramProcess, request: Request) -> Response:
    with life.serving():
        return life.send(request)
