"""How a waiting test and the actors' threads keep pace with each other.

- A waiter looks again at once after a write of ours, and shortly after a cache's event or a sync. Most of those only
  echo a write, so they are taken together. While nothing happens, it looks ever more rarely.
- While a test waits, an actor's write is held until the test has looked at the writes before it. So, as on the fake,
  a wait sees the short-lived states that our actors pass through.
"""

from __future__ import annotations

import threading
import time
from collections.abc import Generator

_SHORTEST_PAUSE = 0.015
_LONGEST_PAUSE = 0.1
_LONGEST_HOLD = 0.5  # a probe may itself be waiting for the actor


class Progress:
    def __init__(self) -> None:
        self.changes = 0
        self._writes = 0
        self._writes_seen: dict[threading.Thread, int] = {}
        lock = threading.Lock()
        self._changed = threading.Condition(lock)
        self._written = threading.Condition(lock)
        self._looked = threading.Condition(lock)

    def changed(self, *, by_write: bool = False) -> None:
        with self._changed:
            self.changes += 1
            self._changed.notify_all()
            if by_write:
                self._writes += 1
                self._written.notify_all()

    def let_waiters_look(self) -> None:
        with self._looked:
            writes, me = self._writes, threading.current_thread()
            self._looked.wait_for(
                lambda: all(seen >= writes for waiter, seen in self._writes_seen.items() if waiter is not me),
                _LONGEST_HOLD,
            )

    def moments(self, seconds: float) -> Generator[None, None, None]:
        """Yields whenever it is worth looking: at once, and for the last time when `seconds` are up."""
        deadline, pause = time.monotonic() + seconds, _SHORTEST_PAUSE
        me = threading.current_thread()
        with self._looked:
            self._writes_seen[me] = self._writes
        try:
            while True:
                changes, writes, last = self.changes, self._writes, time.monotonic() >= deadline
                yield
                if last:
                    return
                with self._changed:
                    self._writes_seen[me] = writes
                    self._looked.notify_all()
                    quiet = self._rest(changes, writes, min(pause, deadline - time.monotonic()))
                pause = min(1.5 * pause, _LONGEST_PAUSE) if quiet else _SHORTEST_PAUSE
        finally:
            with self._looked:
                self._writes_seen.pop(me, None)
                self._looked.notify_all()

    def _rest(self, changes: int, writes: int, seconds: float) -> bool:
        """Whether nothing has happened since those counts were taken. The caller holds the lock."""
        self._written.wait_for(lambda: self._writes != writes, min(seconds, _SHORTEST_PAUSE))
        return not self._changed.wait_for(lambda: self.changes != changes, seconds - _SHORTEST_PAUSE)
