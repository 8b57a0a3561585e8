"""One forwarded connection, from a client of the cluster to a port on loopback.

- Nothing but 127.0.0.1 is ever dialled.
- A thread of its own passes on what the port sends, no faster than the client's transport takes it, and ends with it.
"""

from __future__ import annotations

import socket
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from kvtest.api.core import Pod
from kvtest.fakes.loop.turn import NO_COMPANY

_PIECE = 32 * 1024
_MOST_STALLED_SECONDS = 60
"""A port that takes no data for so long is dropped, or it would hold up its client and the cluster's end for good."""


class PortForward(NamedTuple):
    """One connection that a client made to a port of a pod."""

    pod: Pod
    port: int
    by: str


class Forward:
    def __init__(self, local_port: int, on_close: Callable[[Forward], None]) -> None:
        """Raises `OSError` if nothing listens there."""
        self._socket = socket.create_connection(("127.0.0.1", local_port), _MOST_STALLED_SECONDS)
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._on_close = on_close

    def start(self, send: Callable[[bytes], None], end: Callable[[], None]) -> None:
        thread = threading.Thread(target=self._pass_on, args=(send, end), name="kvtest-forward", daemon=True)
        NO_COMPANY.add(thread)
        thread.start()

    def feed(self, data: bytes) -> None:
        try:
            self._socket.sendall(data)
        except OSError:
            self.kill()

    def close_input(self) -> None:
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_WR)

    def kill(self) -> None:
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)

    def _pass_on(self, send: Callable[[bytes], None], end: Callable[[], None]) -> None:
        with self._socket, suppress(OSError):
            while data := self._receive():
                send(data)
        self._on_close(self)
        end()

    def _receive(self) -> bytes:
        while True:
            with suppress(TimeoutError):  # it may well have nothing to say
                return self._socket.recv(_PIECE)


Dial = Callable[[int], Forward]
"""Connects to a port of one pod, or raises a `ConnectionError` whose text is for the client."""
