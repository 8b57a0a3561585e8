"""A rate-limited, delaying queue of keys, safe for threads.

- Keys come out in the order in which they were added, and a waiting key is held once.
- A key is never handed out twice at a time; one that is added while it runs, runs again.
- Of several delayed adds of one key, the earliest wins.
- A change of the clock's date fires no timer: `next_due` and `delayed` are in steady time.

It starts no timer of its own: whoever drives it asks for `next_due` and calls `release_due`, or blocks in `get`.
"""

from __future__ import annotations

import heapq
import itertools
import threading
from collections import deque

from kvtest.runtime.backoff import BackOff, RateLimiter
from kvtest.runtime.clock import Clock, date_offset, steady


class WorkQueue:
    def __init__(self, clock: Clock, back_off: BackOff | None = None) -> None:
        self._calendar = clock
        self._clock = steady(clock)
        self._limiter = RateLimiter(back_off or BackOff())
        self._lock = threading.RLock()
        self._changed = threading.Condition(self._lock)
        self._shut_down = False
        self.ready: deque[str] = deque()
        """Exactly the dirty keys that are not being processed. For drivers to read, not to change."""
        self._dirty: set[str] = set()
        self._processing: set[str] = set()
        self._due: dict[str, float] = {}
        self._reasons: dict[str, str] = {}
        self._timers: list[tuple[float, int, str]] = []  # a heap; entries that `_due` has superseded are skipped
        self._order = itertools.count()

    def add(self, key: str) -> None:
        with self._lock:
            if key not in self._dirty:
                self._dirty.add(key)
                if key not in self._processing:
                    self.ready.append(key)
                    self._changed.notify()

    def add_after(self, key: str, seconds: float) -> None:
        self.add_at_steady(key, self._clock.now() + seconds, reason="poll")

    def add_at(self, key: str, when: float) -> None:
        self.add_at_steady(key, when - date_offset(self._calendar))

    def add_at_steady(self, key: str, when: float, *, reason: str = "deadline") -> None:
        """For a time that was read from `steady(clock)`. The explorer judges a long wait by its `reason`."""
        with self._lock:
            if when <= self._clock.now():
                self.add(key)
            elif when < self._due.get(key, float("inf")):
                self._due[key] = when
                heapq.heappush(self._timers, (when, next(self._order), key))
                self._changed.notify()
            if self._due.get(key) == when:
                self._reasons[key] = reason

    def add_rate_limited(self, key: str) -> None:
        with self._lock:
            now = self._clock.now()
            self.add_at_steady(key, now + self._limiter.wait(key, now), reason="back-off")

    def cancel_delayed(self, key: str) -> None:
        """Withdraws the key's delayed add, if it has one."""
        with self._lock:
            self._due.pop(key, None)
            self._reasons.pop(key, None)

    def forget(self, key: str) -> None:
        """Resets the key's back-off."""
        with self._lock:
            self._limiter.forget(key)

    def pop(self) -> str:
        """Takes the first ready key, which the caller must hand back to `done`."""
        with self._lock:
            key = self.ready.popleft()
            self._dirty.remove(key)
            self._processing.add(key)
            return key

    def get(self) -> str | None:
        """Like `pop`, but waits in real time for a key. `None` once the queue is shut down."""
        with self._lock:
            while not self._shut_down:
                self.release_due()
                if self.ready:
                    self._changed.notify()  # another worker must take over watching the timers
                    return self.pop()
                due = self.next_due()
                self._changed.wait(None if due is None else due - self._clock.now())
            return None

    def done(self, key: str) -> None:
        with self._lock:
            self._processing.remove(key)
            if key in self._dirty:
                self.ready.append(key)
                self._changed.notify()

    def next_due(self) -> float | None:
        if not self._timers:  # most queues, most of the time: not worth the lock
            return None
        with self._lock:
            while self._timers:
                when, _, key = self._timers[0]
                if self._due.get(key) == when:
                    return when
                heapq.heappop(self._timers)
            return None

    def release_due(self) -> None:
        """Adds the delayed keys whose time has come."""
        with self._lock:
            while (due := self.next_due()) is not None and due <= self._clock.now():
                _, _, key = heapq.heappop(self._timers)
                del self._due[key], self._reasons[key]
                self.add(key)

    @property
    def delayed(self) -> dict[str, float]:
        """When each delayed key falls due."""
        with self._lock:
            return dict(self._due)

    def reason_for_delay(self, key: str) -> str:
        """For a key in `delayed`: `poll`, `deadline`, `back-off` or `expectation`."""
        return self._reasons[key]

    @property
    def idle(self) -> bool:
        """Nothing is ready or running. Delayed keys do not count."""
        with self._lock:
            return not self._dirty and not self._processing

    def shut_down(self) -> None:
        with self._lock:
            self._shut_down = True
            self._changed.notify_all()
