"""The line from the server to one informer. Events wait here until the loop delivers them."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable
from typing import Any

from kvtest.api.errors import ApiError, Expired, NoSuchKind
from kvtest.api.wire import Caller, Request, WatchEvent
from kvtest.fakes.apiserver import ApiServer
from kvtest.runtime.informer import Informer


class Feed:
    def __init__(
        self, server: ApiServer, caller: Caller, informer: Informer[Any], wake: Callable[[Feed], None]
    ) -> None:
        self.caller = caller
        self.informer = informer
        self.kind = informer.kind.KIND
        self.pending: deque[WatchEvent] = deque()
        self.error: ApiError | None = None
        """Why it is not connected: the kind is not served yet, or the caller may not list it."""
        self._server = server
        self._wake = wake
        self._stop: Callable[[], None] | None = None

    def connect(self, as_of: str = "") -> None:
        """Lists, then watches. `as_of` lists an earlier resourceVersion, as a lagging API server would."""
        self.disconnect()
        stale = {"resourceVersion": as_of, "resourceVersionMatch": "Exact"} if as_of else {}
        try:
            listed = self._server.handle(self._request("list", stale)).body
            since = {"resourceVersion": listed["metadata"]["resourceVersion"]}
            self._stop = self._server.watch(self._request("watch", since), self._receive)
        except Expired:  # no server remembers that far back
            self.connect()
            return
        except ApiError as error:
            self.error = error
            if isinstance(error, NoSuchKind) and self.informer.has_synced:
                self.informer.replace([])  # the objects went with their CRD
            return
        self.error = None
        type_meta = {"apiVersion": self.kind.api_version, "kind": self.kind.name}
        self.informer.replace(self.informer.kind(type_meta | item) for item in listed["items"])

    def disconnect(self) -> None:
        if self._stop:
            self._stop()
        self._stop = None
        self.pending.clear()

    def deliver_one(self) -> None:
        self.informer.deliver(self.pending.popleft())

    def _receive(self, event: WatchEvent) -> None:
        if event.type in ("ADDED", "MODIFIED", "DELETED"):
            self.pending.append(event)
            self._wake(self)

    def _request(self, verb: Any, params: dict[str, str]) -> Request:
        selector = {"labelSelector": self.informer.labels} if self.informer.labels else {}
        return Request(self.caller, verb, self.kind.api_version, self.kind.resource, params=params | selector)

    def __str__(self) -> str:
        return f"{self.caller.name}'s {self.kind.name} cache"
