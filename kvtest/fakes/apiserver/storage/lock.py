"""The store's lock. It is held to read the store, and to commit a change and tell of it, but never for admission."""

from __future__ import annotations

import threading
from collections.abc import Callable


class StoreLock:
    """Re-entrant, so that a sink or an observer may read."""

    __slots__ = ("_depth", "_postponed", "to_read")

    def __init__(self) -> None:
        self.to_read = threading.RLock()
        """The same lock, at less cost, for a block that commits nothing."""
        self._depth = 0
        self._postponed: list[Callable[[], object]] = []

    def __enter__(self) -> None:
        self.to_read.acquire()
        self._depth += 1

    def __exit__(self, *_: object) -> None:
        self._depth -= 1
        if self._depth or not self._postponed:
            self.to_read.release()
            return
        actions, self._postponed = self._postponed, []
        self.to_read.release()
        for action in actions:
            action()

    @property
    def is_mine(self) -> bool:
        """Whether this thread is inside `with lock:`."""
        if not self._depth or not self.to_read.acquire(blocking=False):
            return False
        is_held = self._depth > 0
        self.to_read.release()
        return is_held

    def after_release(self, action: Callable[[], object]) -> None:
        """Runs `action` on this thread, as soon as it does not hold the lock."""
        with self:
            self._postponed.append(action)
