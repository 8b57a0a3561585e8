"""Reads of kinds that most guests never name, such as claims and instancetypes.

- Each read asks the server, and the key that made it is queued when that object next changes or appears.
- A kind is watched only from its first read on. So a cluster without CDI serves every guest that has no DataVolume.
"""

from __future__ import annotations

import threading
from typing import Any

from kvtest.api.objects import AnyObject, Object
from kvtest.runtime import Controller
from kvtest.runtime.informer import Informer

POLL_SECONDS = 5.0


class Lookups:
    def __init__(self, controller: Controller) -> None:
        self._controller = controller
        self._lock = threading.Lock()
        self._caches: dict[type[Object], Informer[Any]] = {}
        self._readers: dict[tuple[str, str], set[str]] = {}

    def find(self, kind: type[AnyObject], key: str, *, reader: Object) -> AnyObject | None:
        with self._lock:
            self._readers.setdefault((kind.KIND.name, key), set()).add(reader.key)
        found = self._controller.client.find(kind, key)
        cache = self._cache(kind)
        if found and cache.has_synced and not cache.get(key):
            # Should it go within a gap in the watch, no event would tell.
            self._controller.queue.add_after(reader.key, POLL_SECONDS)
        return found

    def _cache(self, kind: type[AnyObject]) -> Informer[AnyObject]:
        if kind not in self._caches:  # two threads may both subscribe, which does no harm
            self._caches[kind] = self._controller.watch(kind)
            self._caches[kind].on_change(self._changed)
        return self._caches[kind]

    def _changed(self, obj: Object) -> None:
        with self._lock:
            readers = self._readers.pop((obj.KIND.name, obj.key), ())
        for key in sorted(readers):
            self._controller.queue.add(key)
