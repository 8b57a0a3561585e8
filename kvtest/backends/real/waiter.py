"""Waiting on a real server, while actors run on their threads."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterable
from contextlib import closing, suppress

from kvtest.api.errors import Unavailable
from kvtest.backends.real.progress import Progress
from kvtest.cluster.backend import Waiter, real_pause
from kvtest.cluster.failures import Failures
from kvtest.cluster.waiting.goals import timed_out
from kvtest.runtime.threads.manager import Manager
from kvtest.timeline.recording import Timeline

_RUN_ON_SECONDS = 1.0


class ThreadWaiter(Waiter):
    def __init__(
        self, manager: Manager, progress: Progress, timeline: Timeline, failures: Failures, patience: float
    ) -> None:
        self._manager = manager
        self._progress = progress
        self._timeline = timeline
        self._failures = failures
        self._patience = patience
        self._test_thread = threading.current_thread()

    @property
    def in_real_time(self) -> bool:
        return True

    @property
    def patience(self) -> float:
        return self._patience

    def settle(self) -> None:
        __tracebackhide__ = True
        if not self._watch_for(self._is_settled, self.patience):
            raise timed_out("the cluster to settle", self.patience, False, "it was still changing", self.busy())

    def wait_until(self, holds: Callable[[], bool], timeout: float, *, sees_state: bool = True) -> bool:
        """As on the fake, once it holds, the actors finish what they are doing, for as long as it goes on holding."""
        __tracebackhide__ = True
        if not self._watch_for(holds, timeout):
            return False
        seen = self._timeline.total

        def is_over() -> bool:
            nonlocal seen
            return (seen != (seen := self._timeline.total) and not holds()) or self._is_settled()

        self._watch_for(is_over, _RUN_ON_SECONDS)
        return True

    def run_for(self, writes: int, seconds: float) -> None:
        __tracebackhide__ = True
        enough = self._timeline.total + writes
        self._watch_for(lambda: self._timeline.total >= enough, real_pause(seconds))

    def busy(self) -> Iterable[str]:
        return self._manager.busy()

    def _watch_for(self, holds: Callable[[], bool], seconds: float) -> bool:
        __tracebackhide__ = True
        with closing(self._progress.moments(seconds)) as moments:
            for _ in moments:
                self._raise_failure()
                with suppress(Unavailable):  # the server may be restarting
                    if holds():
                        self._raise_failure()
                        return True
        return False

    def _is_settled(self) -> bool:
        changes = self._progress.changes
        if not self._manager.is_idle() or not self._manager.caches_are_current():
            return False
        return self._manager.is_idle() and changes == self._progress.changes

    def _raise_failure(self) -> None:
        __tracebackhide__ = True
        if threading.current_thread() is self._test_thread:
            self._failures.raise_first()
