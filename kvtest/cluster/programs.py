"""The programs that run in real time beside a cluster. Each back end watches them in its own way."""

from __future__ import annotations

import math
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass

from kvtest.api.errors import UsageError
from kvtest.fakes.loop.pacing import Stopwatch
from kvtest.operators.real_time import RealTimeProgram
from kvtest.timeline.recording import Timeline

LONGEST_SETTLE = 20.0


@dataclass
class LockStep:
    """The explorer's terms for the commands of one run, and what came of them. Silence is time with no new call."""

    give_up_after: float = math.inf
    """Seconds of silence that end a wait before its time-out does."""
    linger: float = 0.0
    """After a fault, seconds of silence before a wait or `settle` returns, for retries on timers that nobody sees."""
    at_rest: float = 0.0
    """Seconds of silence that the checks at the end of a run allow for."""
    is_used: bool = False
    has_struck: bool = False
    gave_up: bool = False
    longest_silence: float = 0.0
    """Of those that a wait sat out with success."""
    obstacle: str = ""
    """Why some program does not run in lock-step."""


class Programs(ABC):
    lock_step: LockStep | None = None
    """Set by the explorer, before any program starts."""

    def __init__(self, timeline: Timeline) -> None:
        self.paused: set[RealTimeProgram] = set()
        self._all: list[RealTimeProgram] = []
        self._restless: set[RealTimeProgram] = set()
        self._timeline = timeline
        self._test_thread = threading.current_thread()

    @property
    def running(self) -> list[RealTimeProgram]:
        return [program for program in self._all if not program.is_stopping]

    @property
    def has_had_any(self) -> bool:
        return bool(self._all)

    def errors(self) -> list[str]:
        return [line for program in self._all for line in program.errors()]

    def named(self, name: str) -> list[RealTimeProgram]:
        return [program for program in self.running if program.name == name]

    def start(self, program: RealTimeProgram) -> None:
        try:
            self._begin(program)
        except BaseException:
            program.stop()
            raise
        self._all.append(program)
        self._await_start(program)

    @abstractmethod
    def restart(self, name: str) -> None: ...

    @abstractmethod
    def resync(self, name: str) -> None: ...

    def set_paused(self, name: str, paused: bool) -> None:
        program = self._only(name)
        (self.paused.add if paused else self.paused.discard)(program)
        program.set_paused(paused)

    def settle(self) -> None:
        """Waits until they, and the cluster's actors, have nothing to do that can be seen."""
        __tracebackhide__ = True
        self._await_rest(lambda: [one for one in self.running if one not in self.paused], self._settle_actors)

    @abstractmethod
    def _begin(self, program: RealTimeProgram) -> None: ...

    @abstractmethod
    def _settle_actors(self) -> None: ...

    @abstractmethod
    def _are_at_rest(self, programs: list[RealTimeProgram]) -> bool: ...

    def _may_wait(self) -> bool:
        """Any other thread than the test's may be one that a program is waiting for."""
        return threading.current_thread() is self._test_thread

    def _await_start(self, program: RealTimeProgram) -> None:
        if program.is_awaited_at_start and program not in self.paused:
            self._await_rest(lambda: [program], tuple)

    def _await_rest(self, programs: Callable[[], list[RealTimeProgram]], run_actors: Callable[[], object]) -> None:
        __tracebackhide__ = True
        if not self._all or not self._may_wait():
            return
        stopwatch = Stopwatch()
        while awaited := [program for program in programs() if program not in self._restless]:
            run_actors()
            if self._are_at_rest(awaited):
                return
            if stopwatch.read() > LONGEST_SETTLE:
                self._give_up_on([one for one in awaited if not self._are_at_rest([one])] or awaited)
            time.sleep(0.002)

    def _give_up_on(self, programs: list[RealTimeProgram]) -> None:
        self._restless.update(programs)
        for program in programs:
            self._timeline.warn(
                program.name,
                f"{program.name} was still busy after {LONGEST_SETTLE:g} seconds, so settle() no longer waits for it. "
                "Wait for what it should do, with cluster.wait_for(...).",
            )

    def _only(self, name: str) -> RealTimeProgram:
        first, *others = self.named(name)
        if others:
            raise UsageError(f"{len(others) + 1} programs are called {name!r}; start each with a name= of its own")
        return first
