"""A cache that follows the server and tells its handlers what changed. Whoever runs it feeds it; it does no I/O.

It promises that the cache is updated before handlers are called, and that changes to one object arrive in order.

It does not promise that the cache is current, that two caches agree, or that every state is seen. After a gap in the
watch, an object may come and go unseen, a delete arrives as a `Tombstone`, and a delete followed by a create arrives as
one update. These are exactly the liberties that the explorer takes.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Generic

from kvtest.api.answers import require_plain
from kvtest.api.frozen import freeze
from kvtest.api.objects import AnyObject
from kvtest.api.wire import WatchEvent
from kvtest.runtime.store import Store


@dataclass(frozen=True)
class Tombstone(Generic[AnyObject]):
    """A deletion that the watch missed. `last_seen` may be older than the object's final state."""

    last_seen: AnyObject


def last_state(deleted: AnyObject | Tombstone[AnyObject]) -> AnyObject:
    return deleted.last_seen if isinstance(deleted, Tombstone) else deleted


class Informer(Store[AnyObject]):
    def __init__(self, kind: type[AnyObject], labels: str = "") -> None:
        super().__init__()
        self.kind = kind
        self.labels = labels
        self.has_synced = False
        self._on_add: list[Callable[[AnyObject], None]] = []
        self._on_update: list[Callable[[AnyObject, AnyObject], None]] = []
        self._on_delete: list[Callable[[AnyObject | Tombstone[AnyObject]], None]] = []

    def subscribe(
        self,
        *,
        on_add: Callable[[AnyObject], None] | None = None,
        on_update: Callable[[AnyObject, AnyObject], None] | None = None,
        on_delete: Callable[[AnyObject | Tombstone[AnyObject]], None] | None = None,
    ) -> None:
        """`on_add` first hears of what is cached already. `on_update` gets old and new, the same on a resync."""
        for handler in filter(None, (on_add, on_update, on_delete)):
            require_plain(handler, "a handler")
        if on_add:
            self._on_add.append(on_add)
            for obj in self.list():
                on_add(obj)
        if on_update:
            self._on_update.append(on_update)
        if on_delete:
            self._on_delete.append(on_delete)

    def on_change(self, handler: Callable[[AnyObject], None]) -> None:
        """Calls one handler with the latest known state on every add, update, resync and delete."""
        self.subscribe(on_add=handler)
        self._on_update.append(lambda _, new: handler(new))
        self._on_delete.append(lambda deleted: handler(last_state(deleted)))

    def deliver(self, event: WatchEvent) -> None:
        obj = self.kind(freeze(event.object))
        if event.type != "DELETED":
            self._arrived(obj)
        elif self.remove(obj.key) is not None:
            self._left(obj)

    def replace(self, objects: Iterable[AnyObject]) -> None:
        """Takes a fresh list, at the start or after a gap."""
        listed = {obj.key: self.kind(freeze(obj.raw)) for obj in objects}
        for obj in listed.values():
            self._arrived(obj)
        for obj in self.list():
            if obj.key not in listed:
                self.forget(obj.key)
        self.has_synced = True

    def forget(self, key: str) -> None:
        """Drops an object whose deletion the watch missed."""
        if (last_seen := self.remove(key)) is not None:
            self._left(Tombstone(last_seen))

    def resync(self) -> None:
        for obj in self.list():
            for on_update in self._on_update:
                on_update(obj, obj)

    def _arrived(self, obj: AnyObject) -> None:
        old = self.put(obj)
        if old is None:
            for on_add in self._on_add:
                on_add(obj)
        else:
            for on_update in self._on_update:
                on_update(old, obj)

    def _left(self, deleted: AnyObject | Tombstone[AnyObject]) -> None:
        for on_delete in self._on_delete:
            on_delete(deleted)
