"""What a program awaits from the real world, such as a reply on a socket or the end of a subprocess.

While it awaits anything, virtual time must stand still, or its time-outs would fire before the world could answer.
"""

from __future__ import annotations

import select
import socket
import threading
from collections.abc import Callable, Hashable
from typing import NamedTuple
from weakref import WeakSet

from kvtest.fakes.threads.stacks import line_of
from kvtest.runtime.clock import real_seconds

PATIENCE_SECONDS = 10.0


class _Awaited(NamedTuple):
    until: float
    complaint: str
    has_come: Callable[[], object]


class Outside:
    def __init__(self) -> None:
        self.callers: dict[int, str] = {}
        """For each socket that it has connected, by descriptor: where to, and from which line."""
        self.serving: WeakSet[socket.socket] = WeakSet()
        """The sockets on which it listens, and those that it has accepted."""
        self.on_listen: Callable[[], None] = lambda: None
        self._awaited: dict[Hashable, _Awaited] = {}

    @staticmethod
    def here(what: str) -> str:
        return f"{what}, from {line_of(threading.current_thread())}"

    def expect(self, key: Hashable, what: str, has_come: Callable[[], object] = bool) -> None:
        self._awaited[key] = _Awaited(real_seconds() + PATIENCE_SECONDS, what, has_come)

    def allow(self, key: Hashable, seconds: float) -> None:
        """For something that may come within that many real seconds, and that is not missed if it doesn't."""
        self._awaited[key] = _Awaited(real_seconds() + seconds, "", bool)

    def forget(self, key: Hashable) -> None:
        self._awaited.pop(key, None)

    def has_visitors(self) -> bool:
        return any(map(is_ready, self.serving))

    def is_awaited(self, on_overdue: Callable[[str], None]) -> bool:
        for key, awaited in list(self._awaited.items()):
            if awaited.has_come():
                self.forget(key)
            elif real_seconds() > awaited.until:
                self.forget(key)
                if awaited.complaint:
                    on_overdue(awaited.complaint)
        return bool(self._awaited)


def is_ready(sock: socket.socket, events: int = select.POLLIN) -> bool:
    if (descriptor := sock.fileno()) < 0:
        return False
    poll = select.poll()
    poll.register(descriptor, events)
    return bool(poll.poll(0))
