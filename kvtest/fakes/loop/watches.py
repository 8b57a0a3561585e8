"""A process's watch over HTTP, as a feed of the loop: pass `partial(WatchFeed, loop, process)` to `respond`.

- Its opening is a call like any other, so a fault can refuse it.
- What the server sends at the opening goes straight to the stream, unless the test holds that cache. Later events wait
  until the loop delivers them.
- No bookmark, time-out or error overtakes an event that waits.
"""

from __future__ import annotations

import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from kvtest.api.errors import Expired
from kvtest.api.objects import Kind
from kvtest.api.wire import Request, Response, WatchEvent
from kvtest.fakes.apiserver.http.streams import HANG_UP, Sink, Source
from kvtest.fakes.loop.feed import Feed
from kvtest.fakes.loop.process import Process
from kvtest.fakes.loop.scheduler import Loop
from kvtest.runtime.intercept import Interceptor


class WatchFeed(Feed, Source):
    def __init__(self, loop: Loop, process: Process, request: Request, call: Interceptor | None = None) -> None:
        """`call` is for a process that has more to do about a call than pass it to the loop."""
        found = loop.server.registry.find(request.api_version, request.resource)
        Feed.__init__(self, process.name, Kind(found.api_version, found.kind, found.plural, found.namespaced))
        Source.__init__(self, loop.server, request)
        self._loop = loop
        self._process = process
        self._call = call or partial(loop.call, process)
        self._sink: Sink = lambda _: None
        self._opener: int | None = None
        self._endings: list[Callable[[], None]] = []

    # As a stream's source

    def open(self, sink: Sink) -> None:
        self._sink = sink
        try:
            self._call(self.request, self._connect)
        except BaseException:  # a fault may strike after the watch has been opened
            self.close()
            raise

    @property
    def is_behind(self) -> bool:
        return bool(self.pending)

    def finish(self, end: Callable[[], None]) -> None:
        self._stop()
        self._endings.append(end)
        self._end_if_caught_up()

    def close(self) -> None:
        self._stop()
        self.pending.clear()
        self._process.remove_feed(self)

    # As a feed

    def deliver_one(self) -> None:
        with suppress(IndexError):  # the client may hang up at any moment
            self._sink(self.pending[0])
            self.pending.popleft()  # only now, so that it `is_behind` until the stream has the event
        self._end_if_caught_up()

    def relist(self) -> None:
        self._break(WatchEvent("ERROR", Expired("too old resource version: injected fault").status))

    def mend(self) -> None:
        """The server ends the watch if it has to, and the client opens another."""

    def disconnect(self) -> None:
        self._break(HANG_UP)

    def _connect(self, request: Request) -> Response:
        self._process.add_feed(self)
        self._opener = None if self._loop.delays.holds_feed(self) else threading.get_ident()
        Source.open(self, self._receive)
        self._opener = None
        return Response(200, {})

    def _receive(self, event: WatchEvent) -> None:
        if event.type == "ERROR":
            self.finish(lambda: self._sink(event))
        elif self._opener == threading.get_ident():
            self._sink(event)
        else:
            self.pending.append(event)
            self._loop.wake(self)

    def _break(self, last: WatchEvent) -> None:
        if self in self._process.feeds:
            self.close()
            self._sink(last)

    def _end_if_caught_up(self) -> None:
        if self._endings and not self.pending:
            with suppress(IndexError):  # another thread was first
                self._endings.pop()()
