"""Delivery of changes to watchers.

- Every watcher sees its changes once and in order, even if a sink writes while it is being called.
- Watchers of one change are told in the order in which they started.
- A change costs nothing for the watchers that name another namespace, name, label value or field value.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import count

from kvtest.api.errors import Expired
from kvtest.api.frozen import Json, freeze
from kvtest.api.wire import WatchEvent
from kvtest.fakes.apiserver.storage.drafts import with_metadata
from kvtest.fakes.apiserver.storage.query import Query, Reader
from kvtest.fakes.apiserver.storage.store import Change

CLOSED = WatchEvent("ERROR", freeze(Expired("the watch was closed because its resource's definition changed").status))
"""The last event of a watch that a real server would simply hang up on."""


@dataclass(eq=False, slots=True)
class Watcher:
    query: Query
    sink: Callable[[WatchEvent], None]
    present: Callable[[Json], Json]
    """Turns a stored object into the version that was asked for."""
    after: int
    serial: int = 0
    stopped: bool = False

    def event_for(self, change: Change) -> WatchEvent | None:
        revision, _, old, new = change
        if revision <= self.after:
            return None
        was_seen = old is not None and self.query.matches(old)
        if new is not None and self.query.matches(new):
            return WatchEvent("MODIFIED" if was_seen else "ADDED", self.present(new))
        if old is not None and was_seen:
            return WatchEvent("DELETED", self.present(with_metadata(old, resourceVersion=str(revision))))
        return None


@dataclass(slots=True)
class _Audience:
    """The watchers that wait for some value of one label or field."""

    read: Reader
    by_value: dict[str, dict[int, Watcher]] = field(default_factory=dict)


class Watches:
    def __init__(self) -> None:
        self._audiences: dict[tuple[str, str], dict[str, _Audience]] = {}
        self._serials = count()
        self._undelivered: deque[tuple[Watcher, WatchEvent]] = deque()
        self._delivering = False
        self.unconverted = 0
        """How many watchers have changes that wait for a conversion webhook."""

    def __bool__(self) -> bool:
        return any(self._audiences.values())

    def add(self, table: tuple[str, str], watcher: Watcher, backlog: list[WatchEvent]) -> None:
        watcher.serial = next(self._serials)
        dimension, read, values = _anchor(watcher.query)
        audience = self._audiences.setdefault(table, {}).setdefault(dimension, _Audience(read))
        for value in values:
            audience.by_value.setdefault(value, {})[watcher.serial] = watcher
        self.send(watcher, backlog)

    def send(self, watcher: Watcher, events: list[WatchEvent]) -> None:
        self._undelivered.extend((watcher, event) for event in events)
        self._deliver()

    def remove(self, table: tuple[str, str], watcher: Watcher) -> None:
        watcher.stopped = True
        dimension, _, values = _anchor(watcher.query)
        audiences = self._audiences.get(table, {})
        if dimension not in audiences:
            return
        by_value = audiences[dimension].by_value
        for value in values:
            if by_value.get(value, {}).pop(watcher.serial, None) and not by_value[value]:
                del by_value[value]
        if not by_value:
            del audiences[dimension]

    def publish(self, table: tuple[str, str], change: Change) -> None:
        if not self._audiences.get(table):
            return
        interested = dict(self._interested(table, change))
        for serial in sorted(interested):
            if event := interested[serial].event_for(change):
                self._undelivered.append((interested[serial], event))
        self._deliver()

    def close(self, table: tuple[str, str]) -> None:
        watchers: dict[int, Watcher] = {}
        for audience in self._audiences.pop(table, {}).values():
            for group in audience.by_value.values():
                watchers |= group
        self._undelivered.extend((watchers[serial], CLOSED) for serial in sorted(watchers))
        self._deliver()

    def _interested(self, table: tuple[str, str], change: Change) -> Iterator[tuple[int, Watcher]]:
        for audience in self._audiences[table].values():
            for value in {audience.read(obj) for obj in (change.old, change.new) if obj}:
                if value in audience.by_value:
                    yield from audience.by_value[value].items()

    def _deliver(self) -> None:
        if self._delivering:
            return
        self._delivering = True
        try:
            while self._undelivered:
                watcher, event = self._undelivered.popleft()
                if not watcher.stopped:
                    watcher.sink(event)
        finally:
            self._delivering = False


def _anchor(query: Query) -> tuple[str, Reader, tuple[str, ...]]:
    """The label or field to file a watcher under, and the values that it waits for."""
    for term in query.terms:
        if term.requirement.operator == "In":
            return term.dimension, term.read, term.requirement.values
    return "", lambda _: "", ("",)
