"""Reasons to think that a test which passes has not shown what it claims.

- Each is a `KvtestWarning`. Those about something that never happened wait until the test's body has passed.
- A run that the explorer disturbs gives none: it may rightly take another course, and the undisturbed run has spoken.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager

from kvtest.api.answers import about_condition
from kvtest.cluster.scopes import Scopes
from kvtest.schema.conditions import ConditionUses
from kvtest.timeline.recording import Timeline


class Doubts:
    def __init__(self, timeline: Timeline, scopes: Scopes, is_disturbed: Callable[[], bool]) -> None:
        self.conditions = ConditionUses()
        self._timeline = timeline
        self._is_disturbed = is_disturbed
        self._scopes = scopes

    def warn(self, text: str) -> None:
        if not self._is_disturbed():
            self._timeline.warn("test", text)

    def at_end(self, doubt: Callable[[], str], *, about: Hashable = None) -> None:
        """`doubt` will be asked for a warning's text, which is empty if all is well. One is kept for each `about`."""
        self._scopes.current.doubts[about or doubt] = doubt

    @contextmanager
    def by_chance(self) -> Iterator[None]:
        """What the block sets up was drawn and not planned, so it is no surprise if it never comes into play."""
        scope = self._scopes.current
        before = scope.doubts.copy()
        try:
            yield
        finally:
            scope.doubts = before

    def review(self) -> None:
        __tracebackhide__ = True
        for doubt in list(self._scopes.current.doubts.values()):
            if text := doubt():
                self.warn(text)
        for wanted, present in list(self.conditions.miscased.items()):
            self.warn(f"There is no condition {wanted!r}, so it is never true. Write {present!r}.")
        for condition, place in self.conditions.unread():
            self.warn(f"{place} tests the truth of {about_condition(condition)}")
