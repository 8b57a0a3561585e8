"""Sockets. One that dials the API server becomes a connection in memory, whichever client it belongs to.

Any other is real. A thread that would block on it waits instead, and the group is told when to expect an answer.
"""

from __future__ import annotations

import errno
import os
import select
import socket
import ssl
from collections.abc import Iterable
from typing import Any

from kvtest.clients.stdlib.swapping import Swap
from kvtest.fakes.threads.connections import HOST, PORT, Connection, Connections
from kvtest.fakes.threads.group import ScheduledThread, current, unscheduled
from kvtest.fakes.threads.outside import PATIENCE_SECONDS, is_ready

_REST_OF_A_REPLY_SECONDS = 0.05
"""An event loop reads from its idle connections too, so there is no telling whether a reply is complete."""

_connected: dict[int, tuple[Connection, Connections]] = {}


class _InMemory(socket.socket):
    """Its descriptor is never connected, and serves only to name it to a selector."""

    __slots__ = ()

    @property
    def _connection(self) -> Connection:
        if self.fileno() < 0:
            raise OSError(errno.EBADF, os.strerror(errno.EBADF))
        return _connected[self.fileno()][0]

    def send(self, data: Any, _flags: int = 0, /) -> int:
        connection, thread = self._connection, current()
        if connection.websocket is None:
            connection.write(data := bytes(data))
            return len(data)
        with unscheduled():  # it may wake a handler of the test's, and wait for it
            connection.write(data := bytes(data))
        if thread and connection.is_port_forward and not connection.websocket.has_hung_up:
            outside = thread.group.outside
            outside.expect(connection, outside.here("a forwarded port"), lambda: connection.readable_since)
        return len(data)

    def sendall(self, data: Any, _flags: int = 0, /) -> None:
        self.send(data)

    def sendmsg(self, buffers: Iterable[Any], *_: Any) -> int:
        return self.send(b"".join(buffers))

    def recv(self, size: int, _flags: int = 0, /) -> bytes:
        __tracebackhide__ = True
        connection, thread, timeout = self._connection, current(), self.gettimeout()
        if timeout != 0 and thread and not thread.wait(lambda: connection.readable_since, timeout):
            raise TimeoutError("timed out")
        if not connection.readable_since:
            raise BlockingIOError(errno.EAGAIN, os.strerror(errno.EAGAIN))
        if thread and connection.is_port_forward:
            thread.group.outside.forget(connection)
            thread.group.outside.allow(self.fileno(), _REST_OF_A_REPLY_SECONDS)
        return connection.read(size)

    def recv_into(self, buffer: Any, nbytes: int = 0, flags: int = 0) -> int:
        __tracebackhide__ = True
        data = self.recv(nbytes or len(buffer))
        buffer[: len(data)] = data
        return len(data)

    def getpeername(self) -> tuple[str, int]:
        return HOST, PORT

    def shutdown(self, _how: int, /) -> None:
        with unscheduled():
            self._connection.close()

    def _real_close(self) -> None:
        if self.fileno() >= 0:
            self.shutdown(socket.SHUT_RDWR)
        self.__del__()

    def __del__(self) -> None:
        """With no warning, since a program that was killed cannot close it."""
        if entry := _connected.pop(self.fileno(), None):
            del entry[1].by_descriptor[self.fileno()]
            os.close(self.detach())


def _connect(thread: ScheduledThread, original: Any, sock: socket.socket, address: Any) -> Any:
    group = thread.group
    if group.is_killed:
        raise ConnectionRefusedError(f"{group.name} has been killed")
    if address == (HOST, PORT) and type(sock) is socket.socket:
        _connected[sock.fileno()] = group.connections.open(sock.fileno()), group.connections
        sock.__class__ = _InMemory
        return 0
    if sock.type == socket.SOCK_STREAM:
        place = f"{address[0]}:{address[1]}" if isinstance(address, tuple) else address
        group.outside.callers[sock.fileno()] = what = group.outside.here(f"an answer from {place}")
        if sock.gettimeout() == 0:
            group.outside.expect(sock.fileno(), what, lambda: sock.fileno() < 0 or is_ready(sock, select.POLLOUT))
    return original(sock, address)


def _send(thread: ScheduledThread, original: Any, sock: socket.socket, *args: Any) -> Any:
    outside, descriptor = thread.group.outside, sock.fileno()
    if descriptor in outside.callers and sock.gettimeout() == 0:
        outside.expect(descriptor, outside.callers[descriptor])
    return original(sock, *args)


def _receive(thread: ScheduledThread, original: Any, sock: socket.socket, *args: Any, **options: Any) -> Any:
    __tracebackhide__ = True
    outside, descriptor, timeout = thread.group.outside, sock.fileno(), sock.gettimeout()
    what = outside.callers.get(descriptor)
    if timeout == 0:
        if what:
            outside.allow(descriptor, _REST_OF_A_REPLY_SECONDS)
    elif descriptor >= 0 and not (isinstance(sock, ssl.SSLSocket) and sock.pending()):
        if what and timeout and timeout <= PATIENCE_SECONDS:
            outside.allow(descriptor, timeout)
        elif what:
            outside.expect(descriptor, what)
        try:
            if not thread.wait(lambda: sock.fileno() < 0 or is_ready(sock), timeout):
                raise TimeoutError("timed out")
        finally:
            outside.forget(descriptor)
    return original(sock, *args, **options)


def _listen(thread: ScheduledThread, original: Any, sock: socket.socket, *args: Any) -> None:
    original(sock, *args)
    thread.group.after_kill.append(sock.close)  # so that its next life can have the port
    thread.group.outside.serving.add(sock)
    thread.group.outside.on_listen()


def _accept(thread: ScheduledThread, original: Any, sock: socket.socket) -> Any:
    __tracebackhide__ = True
    accepted, address = _receive(thread, original, sock)
    thread.group.outside.serving.add(accepted)
    return accepted, address


def _close(thread: ScheduledThread, original: Any, sock: socket.socket, *args: Any) -> None:
    thread.group.outside.callers.pop(sock.fileno(), None)
    thread.group.outside.forget(sock.fileno())
    original(sock, *args)


SWAPS = [
    *(Swap(socket.socket, name, _connect) for name in ("connect", "connect_ex")),
    *(Swap(socket.socket, name, _send) for name in ("send", "sendmsg")),
    *(Swap(socket.socket, name, _receive) for name in ("recv", "recv_into", "recvfrom")),
    Swap(socket.socket, "accept", _accept),
    Swap(ssl.SSLSocket, "read", _receive),
    Swap(socket.socket, "listen", _listen),
    Swap(socket.socket, "_real_close", _close),
]
