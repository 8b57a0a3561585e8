"""Time that stands still until it is told to move, or to keep pace with real time."""

from __future__ import annotations

from collections.abc import Callable

from kvtest.runtime.clock import Calendar

START = 1735689600.0
"""2025-01-01T00:00:00Z."""


class VirtualClock:
    """Steady: it times waits and timers. What writes or reads a timestamp asks its `calendar`."""

    def __init__(self, start: float = START) -> None:
        self._now = start
        self.calendar = Calendar(self)
        self._elapsed: Callable[[], float] | None = None
        self.followers: list[Callable[[float], None]] = []
        """Told the new date after every move."""
        self.before_moving: list[Callable[[float], None]] = []
        """Told the time to which it is about to move."""

    def now(self) -> float:
        return self._now + self._elapsed() if self._elapsed else self._now

    @property
    def unpaced(self) -> float:
        """The time, less what has passed by itself."""
        return self._now

    def move_to(self, when: float) -> None:
        """Never moves back."""
        for listener in self.before_moving if when > self.now() else ():
            listener(when)
        if self._elapsed:
            self._now = max(self._now, when - self._elapsed())
        elif when > self._now:
            self._now = when
        else:
            return
        for follower in self.followers:
            follower(self.calendar.now())

    def keep_pace(self, elapsed: Callable[[], float]) -> None:
        """From now on it also runs by itself, as `elapsed` counts up from zero."""
        self._elapsed = elapsed
