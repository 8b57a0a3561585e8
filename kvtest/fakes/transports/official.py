"""Answers the calls of the official `kubernetes` client with no socket, in the forms that urllib3 would."""

from __future__ import annotations

import hashlib
import io
import tempfile
from collections.abc import Callable, Iterator
from http import HTTPStatus
from pathlib import Path
from typing import Any, Protocol

import urllib3
from urllib3.exceptions import ReadTimeoutError

from kvtest.api.errors import UsageError
from kvtest.api.wire import Caller
from kvtest.fakes.apiserver import ApiServer
from kvtest.fakes.apiserver.http.handler import Reply, Stream, Upgrade, respond
from kvtest.runtime.intercept import Send

_AWAITED = {
    "watch": "an event on a watch that has no timeout_seconds",
    "get": "more of a followed log, which stays open until its container ends",
}


class Home(Protocol):
    """The cluster that is called."""

    server: ApiServer
    socketless_address: str
    closed: bool

    def steady_now(self) -> float: ...

    def before_read(self, target: str) -> None: ...

    def wait_for_watch(self, ready: Callable[[], bool], seconds: float | None, what: str) -> bool:
        """False if the time ran out. With no limit, it raises rather than wait for what can never come."""


def forget_discovery(host: str) -> None:
    """The dynamic client leaves what it discovered in a file named after the host, for the next cluster to trip on."""
    digest = hashlib.md5(host.encode(), usedforsecurity=False).hexdigest()
    Path(tempfile.gettempdir(), f"osrcp-{digest}.json").unlink(missing_ok=True)


def urlopen(home: Home, caller: Caller, send: Send, method: str, url: str, **options: Any) -> urllib3.HTTPResponse:
    __tracebackhide__ = True
    if home.closed:
        raise UsageError("this client belongs to a cluster that has been closed; was a thread left running?")
    target, body = target_of(url), options.get("body") or b""
    if method == "GET":
        home.before_read(target)
    data = body.encode() if isinstance(body, str) else body
    reply = respond(home.server, caller, method, target, options.get("headers") or {}, data, send)
    if isinstance(reply, Upgrade):
        raise UsageError("to exec, attach or forward a port, use kubernetes.stream")
    if isinstance(reply, Stream):
        return _WatchResponse(reply, home, url, options.get("timeout"))
    return http_response(reply, options.get("preload_content", True))


def target_of(url: str) -> str:
    """The path and query, less the prefix that says which socketless cluster is meant."""
    path = url.split("/", 3)[3]
    return "/" + (path.partition("/")[2] if path.startswith("kvtest-") else path)


def http_response(reply: Reply, preload: bool) -> urllib3.HTTPResponse:
    headers: Any = reply.headers
    reason = HTTPStatus(reply.code).phrase
    return urllib3.HTTPResponse(io.BytesIO(reply.body), headers, reply.code, reason=reason, preload_content=preload)


class _WatchResponse(urllib3.HTTPResponse):
    """It also stands in for its own connection and socket, which `Watch.stop()` shuts down to wake a blocked reader."""

    def __init__(self, stream: Stream, home: Home, url: str, timeout: urllib3.Timeout | None) -> None:
        self._events = stream
        self._home = home
        self._url = url
        self._unread = b""
        self._deadline = stream.timeout and home.steady_now() + stream.timeout
        read_timeout = timeout.clone().read_timeout if timeout else None
        self._read_timeout = read_timeout if isinstance(read_timeout, int | float) else None
        self.sock = self
        super().__init__(b"", dict(stream.headers), stream.code, reason="OK", preload_content=False)

    @property
    def connection(self) -> Any:
        return self

    def shutdown(self, _how: int = 0) -> None:
        self._events.close()

    def close(self) -> None:
        self._events.close()

    @property
    def closed(self) -> bool:
        return self._events.ended and not self._unread

    @property
    def data(self) -> bytes:
        return self.read()

    def read(self, amt: int | None = None, *_: Any, **__: Any) -> bytes:
        if amt is None:
            return b"".join(self.stream())
        chunk = self._next_chunk()
        self._unread = chunk[amt:]
        return chunk[:amt]

    def stream(self, *_: Any, **__: Any) -> Any:
        __tracebackhide__ = True
        return self._chunks()

    read_chunked = stream

    def _chunks(self) -> Iterator[bytes]:
        __tracebackhide__ = True
        while chunk := self._next_chunk():
            yield chunk

    def _next_chunk(self) -> bytes:
        __tracebackhide__ = True
        home = self._home

        def ready() -> bool:
            self._unread = self._unread or self._events.read()
            return bool(self._unread) or self._events.ended or home.closed

        left = self._deadline - home.steady_now() if self._deadline else None
        seconds = min((limit for limit in (left, self._read_timeout) if limit is not None), default=None)
        if left is not None and left <= 0:
            self._events.expire()
        if not ready() and not home.wait_for_watch(ready, seconds, _AWAITED[self._events.request.verb]):
            if seconds != left:
                raise ReadTimeoutError(None, self._url, "Read timed out.")  # type: ignore[arg-type]
            self._events.expire()
            ready()
        chunk, self._unread = self._unread, b""
        return chunk
