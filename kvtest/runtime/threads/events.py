"""Events in production, with client-go's limits.

- Recording never waits for the server. One thread writes the events, in order.
- An object gets a burst of events of each type from each recorder, and after that one at each refill.
- A repeat that was over that limit still counts, in the next one that is written.
- What does not fit in the queue is dropped. Closing writes the rest, unless the server takes too long.
"""

from __future__ import annotations

import logging
import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, partial
from queue import SimpleQueue

from kvtest.api.objects import Object
from kvtest.runtime.clock import Clock
from kvtest.runtime.recorder import REMEMBERED, ApiRecorder, Recorder, event_about

_BURST = 25
_REFILL_SECONDS = 300
_QUEUED = 1000
_FLUSH_SECONDS = 10  # a pod has 30 to stop in
_log = logging.getLogger(__name__)


class EventQueue:
    def __init__(self) -> None:
        self._writes: SimpleQueue[Callable[[], None] | None] = SimpleQueue()
        self._abandoned = False
        self._thread = threading.Thread(target=self._run, name="events", daemon=True)
        self._thread.start()

    def offer(self, write: Callable[[], None]) -> bool:
        has_room = self._writes.qsize() < _QUEUED
        if has_room:
            self._writes.put(write)
        return has_room

    def close(self) -> None:
        self._writes.put(None)
        self._thread.join(_FLUSH_SECONDS)
        if self._thread.is_alive():
            self._abandoned = True
            _log.warning("dropped the events that could not be written within %g seconds", _FLUSH_SECONDS)

    def _run(self) -> None:
        while (write := self._writes.get()) and not self._abandoned:
            try:
                write()
            except Exception:
                _log.exception("dropped an event")


@dataclass
class _Bucket:
    tokens: float = _BURST
    refilled: float = 0.0

    def take(self, now: float) -> bool:
        self.tokens = min(_BURST, self.tokens + max(0, now - self.refilled) / _REFILL_SECONDS)
        self.refilled = now
        if self.tokens < 1:
            return False
        self.tokens -= 1
        return True


@dataclass
class _Tally:
    unwritten: int = 0


class QueuedRecorder(Recorder):
    def __init__(self, writer: ApiRecorder, queue: EventQueue, clock: Clock) -> None:
        self._writer = writer
        self._queue = queue
        self._clock = clock
        self._lock = threading.Lock()
        self._bucket_of = lru_cache(REMEMBERED)(lambda *_: _Bucket())
        self._tally_of = lru_cache(REMEMBERED)(lambda *_: _Tally())

    def record(self, obj: Object, type: str, reason: str, message: str) -> None:
        subject = (obj.kind, obj.key, obj.uid, type)
        with self._lock:
            tally = self._tally_of(*subject, reason, message)
            tally.unwritten += 1
            if not self._bucket_of(*subject).take(self._clock.now()):
                _log.debug("held back the event %s on %s, which has had too many", reason, obj)
                return
            event = event_about(obj, type, reason, message)
            event.count = tally.unwritten
            if self._queue.offer(partial(self._writer.write, event)):
                tally.unwritten = 0
            else:
                _log.warning("dropped the event %s on %s: %d are waiting to be written", reason, obj, _QUEUED)
