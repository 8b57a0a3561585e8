"""Drops old Events, as etcd does for a real server. Only `kvtest serve` runs it: a test keeps its Events."""

from __future__ import annotations

from collections import OrderedDict

from kvtest.api.core import Event
from kvtest.runtime import Context, Controller, Tombstone, last_state
from kvtest.runtime.clock import steady

LIFETIME = 3600
MOST_EVENTS = 10_000
"""An hour of the fake's work can be many more than fit in memory."""

_OLDEST = "oldest"


class EventExpiry(Controller):
    """An Event lasts for an hour from its last write."""

    workers = 1

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._ends: OrderedDict[str, float] = OrderedDict()  # the earliest first
        self._events = self.watch(Event)
        self._events.subscribe(on_add=self._written, on_update=self._rewritten, on_delete=self._left)

    def sync(self, key: str) -> None:
        while self._ends:
            oldest, end = next(iter(self._ends.items()))
            if end > steady(self.clock).now() and len(self._ends) <= MOST_EVENTS:
                self.queue.add_at_steady(_OLDEST, end)
                return
            if event := self._events.get(oldest):
                self.client.delete(event, if_unchanged=True)
            self._ends.pop(oldest, None)

    def _written(self, event: Event) -> None:
        self._ends.pop(event.key, None)
        self._ends[event.key] = steady(self.clock).now() + LIFETIME
        if len(self._ends) == 1 or len(self._ends) > MOST_EVENTS:
            self.queue.add(_OLDEST)

    def _rewritten(self, old: Event, new: Event) -> None:
        if old.metadata.resource_version != new.metadata.resource_version:
            self._written(new)

    def _left(self, deleted: Event | Tombstone[Event]) -> None:
        self._ends.pop(last_state(deleted).key, None)
