"""An HTTPS connection after its upgrade, to a WebSocket or to SPDY.

- A session may block, so it is called on a thread of its own, while the connection's thread carries the bytes.
- A thread that sends faster than the other side reads is made to wait. One that only deletes the pod is not.
- What a client sent before it went away still arrives. Then the session is closed, however the connection ended.
"""

from __future__ import annotations

import threading
import time
from collections import Counter
from collections.abc import Callable
from contextlib import closing
from queue import SimpleQueue
from selectors import EVENT_READ, EVENT_WRITE

from kvtest.fakes.apiserver.http.upgrades import SPDY, Upgrade
from kvtest.fakes.apiserver.subresources.sessions import Peer, Session
from kvtest.fakes.transports.sockets.connection import Connection
from kvtest.fakes.transports.sockets.exchanges import Exchange
from kvtest.fakes.transports.websocket import WebSocket

_MOST_WAITING = 64
_POLL_SECONDS = 0.002
"""How often to look whether a session that has fallen behind has room again."""


def serve(exchange: Exchange, upgrade: Upgrade) -> None:
    pipe = _Pipe(exchange.connection)
    if upgrade.target.is_websocket:
        frames = WebSocket(upgrade, pipe.send, pipe.end)
        key = exchange.headers["sec-websocket-key"].encode(errors="surrogateescape")
        early = exchange.switch_protocols(frames.handshake(key))
        pipe.carry(upgrade.session, frames, frames.receive, early)
    else:
        protocol = ("X-Stream-Protocol-Version", upgrade.target.protocol)
        early = exchange.switch_protocols([("Connection", "Upgrade"), ("Upgrade", SPDY), protocol])
        pipe.carry(upgrade.session, pipe, upgrade.session.receive, early)


class _Pipe:
    """Bytes both ways between a connection and a session. It is the `Peer` of one that speaks SPDY."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._incoming: SimpleQueue[bytes] = SimpleQueue()
        self._outgoing: SimpleQueue[tuple[int, bytes | None]] = SimpleQueue()
        self._waiting_by_thread: Counter[int] = Counter()
        self._room = threading.Condition()
        self._is_open = True

    def send(self, message: bytes | str | None) -> None:
        assert not isinstance(message, str)
        sender = threading.get_ident()
        with self._room:
            self._room.wait_for(lambda: self._waiting_by_thread[sender] < _MOST_WAITING or not self._is_open)
            if self._is_open:
                self._waiting_by_thread[sender] += 1
                self._outgoing.put((sender, message))
        self._connection.wake()

    def end(self) -> None:
        self.send(None)

    def carry(self, session: Session, peer: Peer, receive: Callable[[bytes], None], early: bytes) -> None:
        if early:
            self._incoming.put(early)
        arguments = (session, peer, receive)
        threading.Thread(target=self._converse, args=arguments, name="kvtest-session", daemon=True).start()
        try:
            with self._connection.wakeable():
                self._pump()
        finally:
            with self._room:
                self._is_open = False
                self._room.notify_all()
            self._incoming.put(b"")

    def _converse(self, session: Session, peer: Peer, receive: Callable[[bytes], None]) -> None:
        try:
            with closing(session):
                session.open(peer)
                for data in iter(self._incoming.get, b""):
                    receive(data)
        finally:
            self.end()

    def _next_message(self) -> bytes | None:
        sender, message = self._outgoing.get()
        with self._room:
            self._waiting_by_thread[sender] -= 1
            self._room.notify_all()
        return message

    def _pump(self) -> None:
        connection, unsent = self._connection, memoryview(b"")
        while True:
            if not unsent and not self._outgoing.empty():
                if (message := self._next_message()) is None:
                    return
                unsent = memoryview(message)
            try:
                unsent = unsent and connection.write_some(unsent)
            except OSError:  # reading notices that too, once it has had what the client sent
                unsent = memoryview(b"")
            has_room = self._incoming.qsize() < _MOST_WAITING or connection.is_aborted
            if has_room and (data := connection.read()):
                self._incoming.put(data)
            elif unsent and has_room:
                connection.wait(EVENT_READ | EVENT_WRITE)
            elif unsent:
                connection.wait(EVENT_WRITE, _POLL_SECONDS)
            elif self._outgoing.empty() and has_room:
                connection.wait(EVENT_READ)
            elif self._outgoing.empty():
                time.sleep(_POLL_SECONDS)
