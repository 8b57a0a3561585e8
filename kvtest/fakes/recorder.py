"""Assertions on events, and a recorder that keeps them in memory."""

from __future__ import annotations

import difflib
import re
import warnings
from abc import ABC, abstractmethod
from collections.abc import Iterator

from kvtest.api.core import Event
from kvtest.api.errors import KvtestWarning, UsageError
from kvtest.api.masking import printable, redact, safe
from kvtest.api.objects import Object, join_key
from kvtest.runtime.recorder import Recorder, event_about


class EventLog(ABC):
    """Events are named `"Warning FailedCreate"`, or by the reason alone. `message` need only be part of the text."""

    @abstractmethod
    def __iter__(self) -> Iterator[Event]: ...

    def find(self, what: str = "", *, on: Object | None = None, message: str = "") -> list[Event]:
        words = what.split()
        if len(words) > 2 or (len(words) == 2 and words[0] not in ("Normal", "Warning")):
            raise UsageError(f"name an event like 'Warning FailedCreate', not {what!r}; its text goes in message=")
        if not isinstance(on, Object | None):
            raise UsageError(f"on= takes the object, as create or make returned it, not {on!r:.80}")
        return [
            event
            for event in self
            if {event.type, event.reason}.issuperset(words) and message in event.message and _is_about(event, on)
        ]

    def expect(self, what: str, *, on: Object | None = None, message: str = "") -> None:
        __tracebackhide__ = True
        if not self.find(what, on=on, message=message):
            raise AssertionError(safe(self._explain_miss(what, on, message)))

    def expect_none(self, what: str, *, on: Object | None = None, message: str = "") -> None:
        __tracebackhide__ = True
        if found := self.find(what, on=on, message=message):
            raise AssertionError(f"Expected no {what} event, but found: {describe(found[0])}")
        self._warn_of_near_misses(what.split(), on, message)

    def __contains__(self, what: object) -> bool:
        return bool(self.find(what)) if isinstance(what, str) else any(what == event for event in self)

    def _warn(self, text: str) -> None:
        warnings.warn(text, KvtestWarning, stacklevel=4)

    def _warn_of_near_misses(self, words: list[str], on: Object | None, message: str) -> None:
        """A misspelt event is never there."""
        if len(words) == 1 and (meant := words[0].capitalize()) in ("Normal", "Warning") and meant != words[0]:
            self._warn(f"No event has the type {words[0]!r}, so expect_none cannot fail. Write {meant!r}.")
            return
        for event in self.find(on=on):
            names = (event.type, event.reason)
            is_near = all(any(_is_slip(word, name) for name in names) for word in words)
            if is_near and message.lower() in event.message.lower():
                wanted = " ".join(words) + (f" saying {message!r}" if message else "")
                self._warn(f"There is no event {wanted}, but is it misspelt? Write it as in: {describe(event)}")
                return

    def _explain_miss(self, what: str, on: Object | None, message: str) -> str:
        wanted = what + (f" on {on}" if on else "") + (f" saying {message!r}" if message else "")
        events = list(self)
        if not events:
            return f"No event {wanted}. Nothing was recorded."

        def likeness(event: Event) -> float:
            named = difflib.SequenceMatcher(None, what, f"{event.type} {event.reason}").ratio()
            return 3 * named + _is_about(event, on) / 2 + (message in event.message) / 2

        lines = [f"No event {wanted}."]
        if on:
            recorded = (f"{e.type} {e.reason}" + (f" (x{e.count})" if e.count > 1 else "") for e in self.find(on=on))
            lines.append(f"Recorded on it: {', '.join(recorded) or 'nothing'}.")
        return "\n".join([*lines, f"Nearest: {describe(max(events, key=likeness))}"])


class FakeRecorder(Recorder, EventLog):
    """Hand it to a controller in place of the real one."""

    def __init__(self) -> None:
        self._events: list[Event] = []

    def record(self, obj: Object, type: str, reason: str, message: str) -> None:
        self._events.append(event_about(obj, type, reason, message))

    def __iter__(self) -> Iterator[Event]:
        return iter(self._events)

    def clear(self) -> None:
        self._events.clear()


def describe(event: Event) -> str:
    subject = event.involved_object
    about = f"{subject.kind} {join_key(subject.namespace, subject.name)}"
    return printable(redact(f"{event.type} {event.reason} on {about}: {event.message}"))


def _is_slip(word: str, name: str) -> bool:
    """Whether they differ at most in case and by a letter or so. Those that differ in a number are distinct."""
    alike = difflib.SequenceMatcher(None, word.lower(), name.lower()).ratio() >= 0.9
    return alike and abs(len(word) - len(name)) <= 1 and re.findall(r"\d", word) == re.findall(r"\d", name)


def _is_about(event: Event, obj: Object | None) -> bool:
    subject = event.involved_object
    if obj is None:
        return True
    if obj.uid and subject.uid:
        return obj.uid == subject.uid
    return (subject.kind, subject.name) == (obj.kind, obj.name) and obj.namespace in ("", subject.namespace)
