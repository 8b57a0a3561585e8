"""The creates and deletes that a controller has sent and its cache has yet to show.

A sync that acted on such a cache would repeat them, so it holds back while they are open.

- An expectation is raised before the call, since the event can overtake the reply.
- It is lowered when a handler reports the event, or when the call fails for any reason.
- It lapses after five minutes in case the event was missed, and a sync that it held back runs again at that moment.
"""

from __future__ import annotations

import threading
from dataclasses import dataclass, field

from kvtest.api.errors import ApiError
from kvtest.api.objects import AnyObject, Object
from kvtest.runtime.client import Client
from kvtest.runtime.clock import Clock, steady
from kvtest.runtime.workqueue import WorkQueue

LAPSE_SECONDS = 300.0


@dataclass
class _Awaited:
    lapses: float = 0.0
    creates: int = 0
    deletes: set[str] = field(default_factory=set)


class Expectations:
    def __init__(self, client: Client, clock: Clock, queue: WorkQueue) -> None:
        self._client = client
        self._clock = steady(clock)
        self._queue = queue
        self._lock = threading.RLock()
        self._awaited: dict[str, _Awaited] = {}

    def create(self, key: str, obj: AnyObject) -> AnyObject:
        """Creates an object on behalf of `key`, and expects to see it."""
        self.expect_create(key)
        try:
            return self._client.create(obj)
        except ApiError:
            self.saw_create(key)
            raise

    def delete(self, key: str, obj: Object, *, if_unchanged: bool = False) -> bool:
        """Deletes an object on behalf of `key`, and expects to see it go. False if it had gone already."""
        self.expect_delete(key, obj)
        deleted = False
        try:
            deleted = self._client.delete(obj, if_unchanged=if_unchanged)
        finally:
            if not deleted:
                self.saw_delete(key, obj)
        return deleted

    def expect_create(self, key: str) -> None:
        with self._lock:
            self._renewed(key).creates += 1

    def expect_delete(self, key: str, obj: Object) -> None:
        with self._lock:
            self._renewed(key).deletes.add(obj.key)

    def saw_create(self, key: str) -> None:
        with self._lock:
            if awaited := self._awaited.get(key):
                awaited.creates = max(0, awaited.creates - 1)
                self._open(key)

    def saw_delete(self, key: str, obj: Object) -> None:
        with self._lock:
            if awaited := self._awaited.get(key):
                awaited.deletes.discard(obj.key)
                self._open(key)

    def hold_back(self, key: str) -> bool:
        """Whether the key's sync must wait for its cache. If so, the key is requeued for when the wait lapses."""
        with self._lock:
            awaited = self._open(key)
        if awaited:
            self._queue.add_at_steady(key, awaited.lapses, reason="expectation")
        return awaited is not None

    def any_create_open(self) -> bool:
        with self._lock:
            return any(awaited.creates for awaited in map(self._open, list(self._awaited)) if awaited)

    def drop(self, key: str) -> None:
        with self._lock:
            self._awaited.pop(key, None)

    def _renewed(self, key: str) -> _Awaited:
        awaited = self._awaited[key] = self._open(key) or _Awaited()
        awaited.lapses = self._clock.now() + LAPSE_SECONDS
        return awaited

    def _open(self, key: str) -> _Awaited | None:
        """What the key still waits for. A record that is met or has lapsed is dropped, so none can pile up."""
        awaited = self._awaited.get(key)
        if awaited and (awaited.creates or awaited.deletes) and self._clock.now() < awaited.lapses:
            return awaited
        self.drop(key)
        return None
