"""Keeps one informer in step with a real server, on a thread of its own.

- It lists, then watches. A watch that ends or is cut off resumes from the last event or bookmark.
- If the server cannot continue from there (410 Gone), it lists again, and the informer reports the difference.
- A kind that is not served yet, or that the caller may not read, is waited for.
- Every `resync` seconds, the informer reports all its objects as updated.
"""

from __future__ import annotations

import logging
import math
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from kvtest.api.errors import ApiError, TooManyRequests, Unavailable
from kvtest.api.objects import Object
from kvtest.api.wire import Request
from kvtest.runtime.client import Client
from kvtest.runtime.http import Watch
from kvtest.runtime.informer import Informer

_FIRST_PAUSE = 0.01
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Watching:
    """How the caches of a manager follow the server."""

    resync: float = 600.0
    longest_pause: float = 30.0
    """The back-off after failures stops growing here."""
    includes: Callable[[Object], bool] = lambda _: True
    """Caches leave out other objects. The answer must not change during an object's life."""


class Reflector:
    def __init__(
        self,
        informer: Informer[Any],
        client: Client,
        watch: Callable[[Request], Watch],
        settings: Watching,
        *,
        on_listed: Callable[[], None],
        on_change: Callable[[], None],
        on_bug: Callable[[BaseException], None],
    ) -> None:
        self.informer = informer
        self.client = client
        self.error: ApiError | None = None
        """Why it is not connected."""
        self._kind = informer.kind.KIND
        self._open_watch = watch
        self._settings = settings
        self._on_listed = on_listed
        self._on_change = on_change
        self._on_bug = on_bug
        self._version = ""
        self._next_resync = time.monotonic() + settings.resync
        self._delivering = threading.Lock()
        self._stopped = threading.Event()
        self._watch: Watch | None = None
        self.thread = threading.Thread(target=self._run, name=str(self), daemon=True)

    def stop(self) -> None:
        self._stopped.set()
        if watch := self._watch:
            watch.interrupt()

    def resync(self) -> None:
        with self._delivering:
            self.informer.resync()
        self._on_change()

    def cached_versions(self) -> dict[str, str] | None:
        """The resourceVersion of each object that handlers have been told of; `None` before the first list."""
        with self._delivering:
            return _versions(self.informer.list()) if self.informer.has_synced else None

    def served_versions(self) -> dict[str, str]:
        return _versions(self._list()[0])

    def _run(self) -> None:
        pause = 0.0
        while not self._stopped.wait(pause):
            began = time.monotonic()
            try:
                self._follow()
            except ApiError as error:
                self._failed(error)
            except BaseException as bug:
                bug.add_note(f"Raised by a handler of {self}.")
                self._version = ""
                self._on_bug(bug)
            healthy = time.monotonic() - began >= 1
            pause = 0 if healthy else min(max(2 * pause, _FIRST_PAUSE), self._settings.longest_pause)

    def _failed(self, error: ApiError) -> None:
        if self._stopped.is_set():
            return
        if not isinstance(error, Unavailable | TooManyRequests):
            self._version = ""
        if type(error) is not type(self.error):
            _log.info("%s will reconnect: %s", self, error)
        self.error = error

    def _follow(self) -> None:
        if not self._version:
            objects, self._version = self._list()
            with self._delivering:
                self.informer.replace(objects)
            self._on_listed()
            self._on_change()
        if time.monotonic() >= self._next_resync:
            self._next_resync = time.monotonic() + self._settings.resync
            self.resync()
        self._watch = self._open_watch(self._watch_request())
        self.error = None
        try:
            if not self._stopped.is_set():
                self._deliver(self._watch)
        finally:
            self._watch.close()

    def _deliver(self, watch: Watch) -> None:
        for event in watch:
            if event.type != "BOOKMARK" and self._settings.includes(Object(event.object)):
                with self._delivering:
                    self.informer.deliver(event)
                self._on_change()
            self._version = event.object["metadata"]["resourceVersion"]

    def _list(self) -> tuple[list[Any], str]:
        objects, version = self.client.snapshot(self.informer.kind, labels=self.informer.labels)
        return list(filter(self._settings.includes, objects)), version

    def _watch_request(self) -> Request:
        """The server ends the watch when the next resync is due, which saves a timer."""
        params = {
            "resourceVersion": self._version,
            "allowWatchBookmarks": "true",
            "timeoutSeconds": str(max(1, math.ceil(self._next_resync - time.monotonic()))),
        }
        if self.informer.labels:
            params["labelSelector"] = self.informer.labels
        return Request(self.client.caller, "watch", self._kind.api_version, self._kind.resource, params=params)

    def __str__(self) -> str:
        return f"{self.client.caller.name}'s {self._kind.name} cache"


def _versions(objects: list[Any]) -> dict[str, str]:
    return {obj.key: obj.metadata.resource_version for obj in objects}
