"""One client's TLS connection.

- One thread reads and writes it. Any other may call `wake`, `abort` and `is_at_rest`.
- That thread blocks on the socket only in `wait`, so others can tell whether it has anything left to do.
- Once the client has gone, reading and writing raise `OSError`.
"""

from __future__ import annotations

import selectors
import socket
import ssl
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from selectors import EVENT_READ, EVENT_WRITE

from kvtest.runtime.clock import real_seconds

_RECORD_BYTES = 2**14
"""The most that a TLS record holds. Reading whole ones leaves nothing in OpenSSL, where `wait` would not see it."""
_LINGER_SECONDS = 10
Selector = getattr(selectors, "PollSelector", selectors.SelectSelector)
"""Unlike the default, neither of these uses up a file descriptor."""


class Connection:
    def __init__(self, accepted: socket.socket, tls: ssl.SSLContext) -> None:
        accepted.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        accepted.setblocking(False)
        self.socket = tls.wrap_socket(accepted, server_side=True, do_handshake_on_connect=False)
        self.is_elsewhere = False
        """Its thread is at work on something that may take long, and that `is_at_rest` is not to wait for."""
        self.is_aborted = False
        self._selector = Selector()
        self._selector.register(self.socket, EVENT_READ)
        self._awaited: list[int] = []  # a new list for each wait, by which two waits are told apart
        self._bell: tuple[socket.socket, ...] = ()
        self._is_woken = False
        self._lock = threading.Lock()

    def shake_hands(self) -> None:
        while True:
            try:
                return self.socket.do_handshake()
            except ssl.SSLWantReadError:
                self.wait(EVENT_READ)
            except ssl.SSLWantWriteError:
                self.wait(EVENT_WRITE)

    def read(self) -> bytes:
        """Whatever has come, which may be nothing. Never blocks."""
        try:
            data = self.socket.recv(_RECORD_BYTES)
        except (ssl.SSLWantReadError, ssl.SSLWantWriteError):
            return b""
        if not data:
            raise ConnectionResetError
        return data

    def write_some(self, data: memoryview) -> memoryview:
        """Never blocks. Returns the rest, which must be what is written next."""
        try:
            return data[self.socket.send(data) :]
        except (ssl.SSLWantReadError, ssl.SSLWantWriteError):
            return data

    def write(self, data: bytes) -> None:
        rest = memoryview(data)
        while rest and (rest := self.write_some(rest)):
            self.wait(EVENT_WRITE)

    def wait(self, events: int = EVENT_READ, seconds: float | None = None) -> bool:
        """Until the socket is ready for one of `events`, or `wake` is called. Returns whether the socket is."""
        self._selector.modify(self.socket, events)
        self._awaited = [events]
        ready = [key.fileobj for key, _ in self._selector.select(seconds)]
        self._awaited = []
        if self._bell and self._bell[0] in ready:
            with self._lock:
                self._bell[0].recv(1)
                self._is_woken = False
        return self.socket in ready

    @contextmanager
    def wakeable(self) -> Iterator[None]:
        """Only within this does `wake` do anything, since it takes two more file descriptors."""
        ear, clapper = self._bell = socket.socketpair()
        with ear, clapper:
            self._selector.register(ear, EVENT_READ)
            try:
                yield
            finally:
                self._selector.unregister(ear)
                with self._lock:
                    self._bell, self._is_woken = (), False

    def wake(self) -> None:
        """Ends the present `wait`, or else the next."""
        with self._lock:
            if self._bell and not self._is_woken:
                self._is_woken = True
                self._bell[1].send(b"!")

    def is_at_rest(self) -> bool:
        """Whether all that the client has sent is taken up, and all that it has room for is sent."""
        with self._lock:
            if self.is_elsewhere or self.socket.fileno() < 0:
                return True
            awaited = self._awaited
            if not awaited or self._is_woken or is_ready(self.socket, awaited[0]):
                return False
            return self._awaited is awaited

    def say_goodbye(self) -> None:
        """Lets the client hang up first. Closing while it still sends would reset the connection, and lose output."""
        with suppress(ssl.SSLError):  # this sends TLS's own goodbye, and complains that no answer has come yet
            self.socket.unwrap()
        self.socket.shutdown(socket.SHUT_WR)
        deadline = real_seconds() + _LINGER_SECONDS
        while (left := deadline - real_seconds()) > 0 and self.wait(seconds=left) and self.socket.recv(2**16):
            pass

    def abort(self) -> None:
        self.is_aborted = True
        with self._lock, suppress(OSError):
            socket.socket.shutdown(self.socket, socket.SHUT_RDWR)  # SSLSocket's own would turn TLS off under its thread

    def close(self) -> None:
        with self._lock:
            self.socket.close()


def is_ready(sock: socket.socket, events: int) -> bool:
    with Selector() as selector:
        selector.register(sock, events)
        return bool(selector.select(0))
