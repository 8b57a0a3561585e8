"""Reasons to think that a test which passes has not shown what it claims.

- Each is a `KvtestWarning`. Those about something that never happened wait until the test's body has passed.
- A run that the explorer disturbs gives none: it may rightly take another course, and the undisturbed run has spoken.
"""

from __future__ import annotations

import sys
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from kvtest.api.answers import about_condition
from kvtest.schema.conditions import ConditionUses
from kvtest.timeline.recording import Timeline


class Doubts:
    def __init__(self, timeline: Timeline, is_disturbed: Callable[[], bool]) -> None:
        self.conditions = ConditionUses()
        self._timeline = timeline
        self._is_disturbed = is_disturbed
        self._at_end: list[Callable[[], str]] = []

    def warn(self, text: str) -> None:
        if not self._is_disturbed():
            self._timeline.warn("test", text)

    def at_end(self, doubt: Callable[[], str]) -> None:
        """`doubt` will be asked for a warning's text, which is empty if all is well."""
        self._at_end.append(doubt)

    def review(self) -> None:
        __tracebackhide__ = True
        for doubt in self._at_end:
            if text := doubt():
                self.warn(text)
        for condition, place in self.conditions.unread():
            self.warn(f"{place} tests the truth of {about_condition(condition)}")


class Call(NamedTuple):
    """One of kvtest's functions, and the line that called it."""

    function: str
    place: str

    def __str__(self) -> str:
        return f"{self.function}() at {self.place}"


def call_from_the_test(inside: tuple[type, ...] = ()) -> Call:
    """The call that is under way. Methods of the classes in `inside` count as kvtest's own."""
    frame, function = sys._getframe(), ""
    while frame.f_back and (
        str(frame.f_globals.get("__name__")).startswith("kvtest.")
        or (inside and isinstance(frame.f_locals.get("self"), inside))
    ):
        function = frame.f_code.co_name
        frame = frame.f_back
    return Call(function, f"{Path(frame.f_code.co_filename).name}:{frame.f_lineno}")
