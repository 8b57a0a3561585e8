"""A program's HTTP connections to the API server, in memory. Its end is bytes; the other is requests and replies."""

from __future__ import annotations

from collections.abc import Iterable
from http.client import responses
from itertools import count
from typing import TYPE_CHECKING, NamedTuple

import h11

from kvtest.api.errors import ApiError
from kvtest.fakes.apiserver.http.handler import Reply, Stream, Upgrade, refuse

if TYPE_CHECKING:
    from kvtest.fakes.transports.websocket import WebSocket

HOST, PORT = "127.0.0.1", 1
URL = f"http://{HOST}:{PORT}"
"""The API server's address for a program's threads. Any other code that dials it is refused, as nothing is there."""

_arrivals = count(1)


class Call(NamedTuple):
    method: str
    target: str
    body: bytes
    headers: dict[str, str]


class Connection:
    def __init__(self, everyone: Connections) -> None:
        self.readable_since = 0
        """Zero while there is nothing to read. Otherwise it tells which of two connections became readable first."""
        self.is_closed = False
        self.stream: Stream | None = None
        self.websocket: WebSocket | None = None
        self.expiry = float("inf")
        self._everyone = everyone
        self._http = h11.Connection(h11.SERVER)
        self._unread = bytearray()
        self._request: h11.Request | None = None
        self._body = bytearray()

    @property
    def is_port_forward(self) -> bool:
        """If so, what it reads comes from the real world, in real time."""
        return self.websocket is not None and self.websocket.upgrade.target.request.subresource == "portforward"

    # The program's end

    def write(self, data: bytes) -> None:
        if self.is_closed:
            raise BrokenPipeError("the connection to the API server is closed")
        if self.websocket:
            self.websocket.receive(data)
            return
        self._http.receive_data(data)
        while (event := self._http.next_event()) not in (h11.NEED_DATA, h11.PAUSED):
            if isinstance(event, h11.Request):
                self._request, self._body = event, bytearray()
            elif isinstance(event, h11.Data):
                self._body += event.data
            elif self._request:
                method, target = self._request.method.decode(), self._request.target.decode()
                headers = {name.decode(): value.decode("latin-1") for name, value in self._request.headers}
                self._everyone.arrived.append((Call(method, target, bytes(self._body), headers), self))
                return

    def read(self, most: int) -> bytes:
        """Empty at the end."""
        data = bytes(self._unread[:most])
        del self._unread[:most]
        if not self._unread and not self.is_closed:
            self.readable_since = 0
            if self._unread:  # a forwarded port has just sent more, from a thread of its own
                self._put(b"")
        return data

    def close(self) -> None:
        self.is_closed = True
        self._put(b"")
        self._drop_stream()
        if self.websocket:
            self.websocket.upgrade.session.close()

    # The server's end

    def answer(self, reply: Reply | Stream | Upgrade) -> None:
        if isinstance(reply, Upgrade):
            self._upgrade(reply)
        elif isinstance(reply, Stream):
            self.stream = reply
            self._everyone.watching[self] = None
            self._send(_head(reply.code, reply.headers))
            reply.on_ready = self._relay
            self._relay()
        else:
            self._send(_head(reply.code, [*reply.headers, ("Content-Length", str(len(reply.body)))]))
            self._send(h11.Data(b"" if self._request and self._request.method == b"HEAD" else reply.body))
            self._finish()
        if self.is_closed:
            self._drop_stream()

    def _upgrade(self, upgrade: Upgrade) -> None:
        from kvtest.fakes.transports.websocket import WebSocket

        assert self._request
        if not upgrade.target.is_websocket:
            self.answer(refuse(ApiError("in virtual time, kvtest upgrades only to a WebSocket", code=501)))
        elif not self.is_closed:
            self.websocket = WebSocket(upgrade, self._put, upgrade.session.close)
            headers = self.websocket.handshake(dict(self._request.headers)[b"sec-websocket-key"])
            self._send(h11.InformationalResponse(status_code=101, headers=headers, reason="Switching Protocols"))
            upgrade.session.open(self.websocket)

    def _relay(self) -> None:
        while self.stream and (chunk := self.stream.read()):
            self._send(h11.Data(chunk))
        if self.stream and self.stream.ended:
            self._drop_stream()
            self._finish()

    def _finish(self) -> None:
        self._send(h11.EndOfMessage())
        if self._http.our_state is h11.DONE and self._http.their_state is h11.DONE:
            self._http.start_next_cycle()
        else:
            self.close()

    def _send(self, event: h11.Event) -> None:
        if not self.is_closed:
            self._put(self._http.send(event) or b"")

    def _put(self, data: bytes) -> None:
        self._unread += data
        self.readable_since = self.readable_since or next(_arrivals)

    def _drop_stream(self) -> None:
        stream, self.stream = self.stream, None
        if stream:
            self._everyone.watching.pop(self, None)
            stream.close()


class Connections:
    def __init__(self) -> None:
        self.by_descriptor: dict[int, Connection] = {}
        self.arrived: list[tuple[Call, Connection]] = []
        self.watching: dict[Connection, None] = {}

    def open(self, descriptor: int) -> Connection:
        self.by_descriptor[descriptor] = connection = Connection(self)
        return connection

    def take(self) -> list[tuple[Call, Connection]]:
        """The calls that have arrived, sorted: their order at one instant may depend on addresses and string hashes."""
        arrived, self.arrived = self.arrived, []
        return sorted(arrived, key=lambda each: each[0][:3])

    def close(self) -> None:
        self.arrived.clear()
        for connection in list(self.by_descriptor.values()):
            connection.close()


def _head(code: int, headers: Iterable[tuple[str, str]]) -> h11.Response:
    encoded = [(name.encode(), value.encode()) for name, value in headers]
    return h11.Response(status_code=code, headers=encoded, reason=responses.get(code, ""))
