"""Controllers are handed their time, so that a test can own it."""

from __future__ import annotations

import inspect
import sys
import time
from collections.abc import Callable
from typing import Protocol


class Clock(Protocol):
    def now(self) -> float:
        """Seconds since the epoch."""


class SystemClock:
    def now(self) -> float:
        return time.time()


class Calendar:
    """A clock whose date can be set, as a machine's can. A fake cluster's is set when it goes over to real time."""

    def __init__(self, steady: Clock) -> None:
        self.steady = steady
        self.offset = 0.0

    def now(self) -> float:
        return self.steady.now() + self.offset


def real_seconds() -> float:
    """`time.monotonic()`, even while freezegun has replaced it, or kvtest has for a program."""
    monotonic: Callable[[], float] = getattr(sys.modules.get("freezegun.api"), "real_monotonic", time.monotonic)
    return inspect.unwrap(monotonic)()  # type: ignore[no-any-return]


def steady(clock: Clock) -> Clock:
    """The same clock, but deaf to changes of date. Times that are kept in memory should come from it."""
    return clock.steady if isinstance(clock, Calendar) else clock


def date_offset(clock: Clock) -> float:
    """What turns a time of `steady(clock)` into one of `clock`."""
    return clock.offset if isinstance(clock, Calendar) else 0.0
