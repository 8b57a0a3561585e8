"""Whose turn it is: one thread at a time runs the loop. The API server serves all others meanwhile."""

from __future__ import annotations

import threading


class Turn:
    """A re-entrant lock that knows its holder. Take it before the store's lock, and never in a server's observer."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._holders: list[int] = []

    def __enter__(self) -> None:
        self._lock.acquire()
        self._holders.append(threading.get_ident())

    def __exit__(self, *_: object) -> None:
        self._holders.pop()
        self._lock.release()

    @property
    def is_mine(self) -> bool:
        return threading.get_ident() in self._holders

    @property
    def is_free(self) -> bool:
        return not self._holders
