"""The cluster's time, as a test sees it."""

from __future__ import annotations

from datetime import UTC, datetime, timedelta

from kvtest.api.errors import UsageError
from kvtest.api.spelling import Suggesting
from kvtest.cluster.backend import Backend


class ClusterClock(Suggesting):
    def __init__(self, backend: Backend) -> None:
        self._backend = backend

    def now(self) -> datetime:
        return datetime.fromtimestamp(self._backend.calendar.now(), UTC)

    @property
    def elapsed(self) -> float:
        """Seconds since the cluster was made."""
        return self._backend.clock.now() - self._backend.timeline.start

    def advance(self, seconds: float | timedelta = 0, *, minutes: float = 0, hours: float = 0) -> None:
        """Moves virtual time on. Timers fire in order, and the cluster settles after each."""
        __tracebackhide__ = True
        self._backend.need("virtual-clock")
        span = (seconds.total_seconds() if isinstance(seconds, timedelta) else seconds) + 60 * minutes + 3600 * hours
        if span < 0:
            raise UsageError(f"the clock cannot go back, but was asked to advance by {span:g} seconds")
        for program in self._backend.programs.running if span else ():
            way_out = (
                ", or start kopf's module or registry with virtual_time=True" if program.is_awaited_at_start else ""
            )
            self._backend.doubts.warn(
                f"clock.advance does not move the timers of {program.name}, which runs in real time. "
                f"Wait for what it should do{way_out}."
            )
        for _ in self._backend.loop.advance_to(self._backend.clock.now() + span):
            pass
        self._backend.programs.settle()
