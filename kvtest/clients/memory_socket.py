"""What stands in for a socket when the official client opens a WebSocket to a cluster that it reaches with none."""

from __future__ import annotations

from kvtest.api.errors import UsageError
from kvtest.api.wire import Caller
from kvtest.fakes.apiserver.http.handler import respond
from kvtest.fakes.threads.connections import Connections
from kvtest.fakes.transports.official import Home
from kvtest.runtime.intercept import Send


class MemorySocket:
    """Each request is answered as it is sent. Waiting for more to read lets the cluster run, as on a watch."""

    def __init__(self, home: Home, caller: Caller, send: Send) -> None:
        if home.closed:
            raise UsageError("this client belongs to a cluster that has been closed; was a thread left running?")
        self._home = home
        self._caller = caller
        self._send = send
        self._connections = Connections()
        self._connection = self._connections.open(0)
        self._timeout: float | None = None

    @property
    def is_readable(self) -> bool:
        return bool(self._connection.readable_since) or self._home.closed

    def wait(self, seconds: float | None) -> bool:
        """Whether there is something to read by then."""
        __tracebackhide__ = True
        what = "more output from an exec whose handler is waiting for input"
        return self.is_readable or (seconds != 0 and self._home.wait_for_watch(lambda: self.is_readable, seconds, what))

    def send(self, data: bytes) -> int:
        __tracebackhide__ = True
        self._connection.write(data)
        for call, connection in self._connections.take():
            self._home.before_read(call.target)
            connection.answer(
                respond(self._home.server, self._caller, call.method, call.target, call.headers, b"", self._send)
            )
        return len(data)

    def recv(self, size: int) -> bytes:
        __tracebackhide__ = True
        if not self.wait(self._timeout):
            raise TimeoutError("timed out")
        return self._connection.read(size)

    def gettimeout(self) -> float | None:
        return self._timeout

    def settimeout(self, seconds: float | None) -> None:
        self._timeout = seconds

    def shutdown(self, _how: int) -> None:
        self.close()

    def close(self) -> None:
        self._connection.close()
