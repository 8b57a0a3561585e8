"""An HTTPS server on loopback: the one under the fake cluster, and under the webhooks that a real server calls.

- Each connection has a thread, which reads its requests and answers them. So a handler may block, or call this very
  server, and no request is handed from one thread to another.
- After `close`, no thread or socket remains.
"""

from __future__ import annotations

import os
import socket
import ssl
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from selectors import EVENT_READ
from weakref import WeakSet

import trustme

from kvtest.api.errors import UsageError
from kvtest.fakes.transports.sockets.connection import Connection, Selector, is_ready
from kvtest.fakes.transports.sockets.exchanges import Exchange, Requests
from kvtest.runtime.clock import real_seconds

HOST = "127.0.0.1"
_MOST_BODY_BYTES = 256 * 2**20
_LONGEST_FLUSH = 1.0
"""A connection that carries an endless flood is never at rest."""
_FLUSH_POLL_SECONDS = 0.0002
_ACCEPT_RETRY_SECONDS = 0.05


class Listener:
    def __init__(
        self,
        name: str,
        handle: Callable[[Exchange], None],
        tls: ssl.SSLContext,
        port: int = 0,
        host: str = HOST,
        most_body_bytes: int = _MOST_BODY_BYTES,
    ) -> None:
        """`name` is for its threads."""
        self._name = name
        self._handle = handle
        self._tls = tls
        self._most_body_bytes = most_body_bytes
        family, shown = (socket.AF_INET6, f"[{host}]") if ":" in host else (socket.AF_INET, host)
        try:
            self._socket = socket.create_server((host, port), family=family, backlog=512)
        except OSError as error:
            raise UsageError(f"cannot listen on {shown}:{port}: {os.strerror(error.errno or 0)}") from None
        self._socket.setblocking(False)
        self.url = f"https://{shown}:{self._socket.getsockname()[1]}"
        self._stop, self._stopped = socket.socketpair()
        self._accepting = threading.Lock()
        self._connections: set[Connection] = set()
        self._threads: WeakSet[threading.Thread] = WeakSet()
        self._thread = threading.Thread(target=self._listen, name=name, daemon=True)

    def start(self) -> None:
        self._thread.start()

    def flush(self) -> None:
        """Returns once what clients have sent has reached the handler, and what was ready for them has been sent."""
        deadline = real_seconds() + _LONGEST_FLUSH

        def wait_until(holds: Callable[[], bool]) -> None:
            while not holds() and real_seconds() < deadline:
                time.sleep(_FLUSH_POLL_SECONDS)

        wait_until(lambda: not is_ready(self._socket, EVENT_READ))
        with self._accepting:
            connections = self._connections.copy()
        for connection in connections:
            wait_until(connection.is_at_rest)

    def close(self) -> None:
        """Drops the connections first, which frees any handler that is waiting for this very server."""
        self._stop.send(b"!")
        self._thread.join()
        for each in (self._stop, self._stopped, self._socket):
            each.close()
        for connection in self._connections.copy():
            connection.abort()
        for thread in list(self._threads):
            thread.join()

    def _listen(self) -> None:
        with Selector() as selector:
            selector.register(self._socket, EVENT_READ)
            selector.register(self._stopped, EVENT_READ)
            while all(key.fileobj is self._socket for key, _ in selector.select()):
                try:
                    self._accept()
                except OSError:  # the client has gone already, or there is no file descriptor to spare
                    time.sleep(_ACCEPT_RETRY_SECONDS)

    def _accept(self) -> None:
        with self._accepting, self._socket.accept()[0] as accepted:
            connection = Connection(accepted, self._tls)
            thread = threading.Thread(target=self._serve, args=(connection,), name=self._name, daemon=True)
            self._connections.add(connection)
            self._threads.add(thread)
            thread.start()

    def _serve(self, connection: Connection) -> None:
        try:
            with suppress(OSError):
                connection.shake_hands()
                Requests(connection, self._most_body_bytes).serve(self._handle)
                connection.say_goodbye()
        finally:
            connection.close()
            self._connections.remove(connection)


def tls_context(certificate: trustme.LeafCert) -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    certificate.configure_cert(context)
    return context
