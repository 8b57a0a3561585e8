"""Follows the timers of the code under test. Time passes only in jumps, so it need look only at those."""

from __future__ import annotations

from collections.abc import Hashable
from typing import NamedTuple

from kvtest.fakes.loop.process import Timer
from kvtest.fakes.loop.scheduler import Loop

_SAME_INSTANT = 0.01
"""A program that is woken early works out its time-out afresh, with rounding errors."""


class SetTimer(NamedTuple):
    owner: str
    key: str
    reason: str
    set_at: float
    due: float

    @property
    def length(self) -> float:
        return self.due - self.set_at


class Timers:
    def __init__(self, loop: Loop) -> None:
        self.longest_poll: dict[str, float] = {}
        """By runner."""
        self.pending: dict[Hashable, SetTimer] = {}
        """As they stood at the last look."""
        self._loop = loop
        self._now = loop.clock.now()

    def look(self, _date: float = 0) -> None:
        """Must be called whenever the clock has moved, before any timer fires."""
        self.pending = {
            _place(name, timer): self._dated(name, timer)
            for name, runner in self._loop.runners.items()
            if runner.is_under_test
            for timer in runner.timers()
        }
        self._now = self._loop.clock.now()

    def just_fired(self, owner: str) -> SetTimer | None:
        """The longest, if there were several."""
        now = self._loop.clock.now()
        fired = (each for each in self.pending.values() if each.owner == owner and abs(each.due - now) < _SAME_INSTANT)
        return max(fired, key=lambda each: each.length, default=None)

    def _dated(self, owner: str, timer: Timer) -> SetTimer:
        before = self.pending.get(_place(owner, timer))
        if before and abs(before.due - timer.due) < _SAME_INSTANT:
            return before._replace(reason=timer.reason) if before.reason == "expectation" else before
        is_set_again = before and before.reason != "expectation" and abs(before.due - self._now) < _SAME_INSTANT
        reason = "poll" if timer.reason == "deadline" and is_set_again else timer.reason
        if reason in ("poll", "sleep"):
            self.longest_poll[owner] = max(self.longest_poll.get(owner, 0), timer.due - self._now)
        return SetTimer(owner, timer.key, reason, self._now, timer.due)


def _place(owner: str, timer: Timer) -> Hashable:
    """A key has one timer at a time, but an event loop has many."""
    return owner, timer.key, timer.reason == "sleep" and round(timer.due, 1)
