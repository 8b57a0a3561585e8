"""A watch as a stream of bytes.

Events wait here, still shared with the store, until the transport reads them. A client that falls more than
`MOST_WAITING` events or `MOST_WAITING_BYTES` behind is cut off after those, as on a real server, and can resume from
the last that it saw.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable
from typing import TypeAlias

from kvtest.api.frozen import Json
from kvtest.api.wire import Request, WatchEvent
from kvtest.fakes.apiserver.http.negotiation import JSON, Form
from kvtest.fakes.apiserver.pipeline import reads
from kvtest.fakes.apiserver.requests import options
from kvtest.fakes.apiserver.server import ApiServer
from kvtest.fakes.apiserver.storage.watches import CLOSED

MOST_WAITING = 10_000
MOST_WAITING_BYTES = 64 * 2**20
_BATCH = 100

Sink: TypeAlias = Callable[[WatchEvent], None]
HANG_UP = CLOSED
"""Given to a stream's sink, it ends the stream without a word to the client."""


class Source:
    """Where a stream's events come from. This one passes them on at once; the loop has one that holds them."""

    def __init__(self, server: ApiServer, request: Request) -> None:
        self.server = server
        self.request = request
        self._stop: Callable[[], None] = lambda: None

    def open(self, sink: Sink) -> None:
        self._stop = self.server.watch(self.request, sink)

    @property
    def is_behind(self) -> bool:
        """Whether it holds events that the sink has not had."""
        return False

    def finish(self, end: Callable[[], None]) -> None:
        """Takes no more events, and calls `end` once the sink has had those that it holds."""
        end()

    def close(self) -> None:
        self._stop()


class Stream(ABC):
    """Send `read()` until it is empty; then finish if `ended`, or else wait for `on_ready`. Always `close()` it."""

    code = 200
    headers = (("Content-Type", JSON), ("Cache-Control", "no-cache, private"))

    def __init__(self, request: Request) -> None:
        self.request = request
        self.timeout: int | None = None
        """The seconds after which the transport should call `expire`, if the client named any."""
        self.on_ready: Callable[[], None] = lambda: None
        """Called when there is more to read, or the end has come: in any thread, perhaps under the store's lock."""

    @property
    @abstractmethod
    def ended(self) -> bool:
        """Whether everything has been read and nothing more will come."""

    @abstractmethod
    def read(self) -> bytes:
        """Some whole lines, or nothing. Never blocks."""

    @abstractmethod
    def close(self) -> None: ...

    def bookmark(self) -> None:  # noqa: B027
        """Transports call it about once a minute. Only a watch has anything to say."""

    def expire(self) -> None:
        self.close()


class WatchStream(Stream):
    def __init__(self, source: Source, convert: Callable[[Json], Json]) -> None:
        server, request = source.server, source.request
        super().__init__(request)
        self.timeout = options.integer(request.params, "timeoutSeconds") or None
        self._source = source
        self._convert = convert
        self._waiting: deque[WatchEvent] = deque()
        self._backlog = float("inf")  # the objects that exist at the start are no sign of a slow client
        self._late_bytes = 0
        self._open = True
        self._resource = server.registry.find(request.api_version, request.resource)
        source.open(self._receive)
        self._backlog = len(self._waiting)

    @property
    def ended(self) -> bool:
        return not self._open and not self._waiting

    def read(self) -> bytes:
        events = [self._waiting.popleft() for _ in range(min(len(self._waiting), _BATCH))]
        if not self._waiting:
            self._backlog = self._late_bytes = 0
        return b"".join(
            Form().encode({"type": type_, "object": obj if type_ == "ERROR" else self._convert(obj)})
            for type_, obj in events
        )

    def bookmark(self) -> None:
        """Tell the client how far it has got, if it allows that. A real server does so about once a minute."""
        if options.flag(self.request.params, "allowWatchBookmarks"):
            self._source.server.report_progress(self._receive_bookmark)

    def expire(self) -> None:
        """End it as a timeout does. What is waiting can still be read."""
        self.bookmark()
        self._source.finish(self._end)

    def close(self) -> None:
        self._source.close()  # first, so that nothing comes once it has `ended`
        self._open = False

    def _receive_bookmark(self, revision: int) -> None:
        if self._open and not self._source.is_behind:
            self._receive(reads.bookmark(self._resource, revision))

    def _receive(self, event: WatchEvent) -> None:
        if event is not CLOSED:
            self._waiting.append(event)
        if len(self._waiting) > self._backlog + _BATCH:  # only a client that lags is worth the cost of weighing
            self._late_bytes += len(Form().encode(event.object))
        is_too_late = len(self._waiting) >= self._backlog + MOST_WAITING or self._late_bytes > MOST_WAITING_BYTES
        if event.type == "ERROR" or is_too_late:
            self._end()
        else:
            self.on_ready()

    def _end(self) -> None:
        self.close()
        self.on_ready()
