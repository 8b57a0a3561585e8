"""Whose turn it is: one thread at a time runs the loop. The API server serves all others meanwhile."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from weakref import WeakSet

NO_COMPANY: WeakSet[threading.Thread] = WeakSet()
"""Threads that act only in a loop's turn, and so are no reason for it to go over to real time."""


class Turn:
    """A re-entrant lock that knows its holder. Take it before the store's lock, and never in a server's observer."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._holders: list[int] = []
        self._handed_over: list[Callable[[], None]] = []
        self._borrowers: set[int] = set()

    def __enter__(self) -> None:
        if (thread := threading.get_ident()) not in self._borrowers:
            self._lock.acquire()
            self._holders.append(thread)

    def __exit__(self, *_: object) -> None:
        if threading.get_ident() not in self._borrowers:
            try:
                while self._handed_over and len(self._holders) == 1:
                    self._handed_over.pop(0)()
            finally:
                self._holders.pop()
                self._lock.release()

    def run_soon(self, action: Callable[[], None]) -> None:
        """Runs it in the turn, without waiting: the holder may be waiting for this thread, and then runs it last."""
        with self.if_free() as is_taken:
            if is_taken or self.is_mine:
                action()
            else:
                self._handed_over.append(action)

    @contextmanager
    def if_free(self) -> Iterator[bool]:
        """Takes it for the block if that needs no waiting, and says whether it did."""
        if not self._lock.acquire(blocking=False):
            yield False
            return
        try:
            with self:
                yield True
        finally:
            self._lock.release()

    @contextmanager
    def borrowed(self) -> Iterator[None]:
        """For a thread that only ever runs while the holder waits for it."""
        self._borrowers.add(threading.get_ident())
        try:
            yield
        finally:
            self._borrowers.remove(threading.get_ident())

    @property
    def is_mine(self) -> bool:
        return (thread := threading.get_ident()) in self._holders or thread in self._borrowers

    @property
    def is_free(self) -> bool:
        return not self._holders
