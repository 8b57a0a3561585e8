"""A watcher whose objects may need a conversion webhook, which must not be called under the store's lock.

- Changes wait here, in order. The thread that lets go of the lock converts them, and takes it again to deliver each.
- If a conversion fails, the watch is closed, and the client's next list is told why.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable

from kvtest.api.errors import ApiError, NotSupported
from kvtest.api.wire import WatchEvent
from kvtest.fakes.apiserver.storage.lock import StoreLock
from kvtest.fakes.apiserver.storage.store import Change
from kvtest.fakes.apiserver.storage.watches import CLOSED, Watcher, Watches


class ConvertingWatcher(Watcher):
    def __init__(self, plain: Watcher, watches: Watches, lock: StoreLock) -> None:
        """`plain` says what the client asked for. Its query is about converted objects."""
        super().__init__(plain.query.of_identity(), plain.sink, plain.present, plain.after)
        self._plain = plain
        self._watches = watches
        self._lock = lock
        self._waiting: deque[Callable[[], list[WatchEvent]]] = deque()

    def event_for(self, change: Change) -> None:
        if change.revision > self.after and self.query.matches(change.new or change.old or {}):
            self.postpone(lambda: self._events_for(change))

    def postpone(self, events: Callable[[], list[WatchEvent]]) -> None:
        """The caller holds the lock, and `events` is called without it."""
        self._waiting.append(events)
        if len(self._waiting) == 1:
            self._watches.unconverted += 1
            self._lock.after_release(self._catch_up)

    def _events_for(self, change: Change) -> list[WatchEvent]:
        needs_old = change.new is None or self._plain.query != self.query
        old = self.present(change.old) if change.old and needs_old else change.old
        event = self._plain.event_for(change._replace(old=old, new=change.new and self.present(change.new)))
        return [event] if event else []

    def _catch_up(self) -> None:
        is_behind = True
        while is_behind:
            try:
                events = [] if self.stopped else self._waiting[0]()
            except (ApiError, NotSupported):
                events = [CLOSED]
            with self._lock:
                self._waiting.popleft()
                is_behind = bool(self._waiting)
                self._watches.unconverted -= not is_behind
                self._watches.send(self, events)
                self.stopped |= events == [CLOSED]
