"""Time that stands still until it is told to move."""

from __future__ import annotations

from collections.abc import Callable

START = 1735689600.0
"""2025-01-01T00:00:00Z."""


class VirtualClock:
    def __init__(self, start: float = START) -> None:
        self._now = start
        self.followers: list[Callable[[float], None]] = []
        """Told the new time after every move."""

    def now(self) -> float:
        return self._now

    def move_to(self, when: float) -> None:
        """Never moves back."""
        if when > self._now:
            self._now = when
            for follower in self.followers:
                follower(when)
