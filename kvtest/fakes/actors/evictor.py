"""What `kubectl drain` does after the cordon: evicts each pod, and tries again for as long as it is refused."""

from __future__ import annotations

from dataclasses import dataclass

from kvtest.api.core import Pod
from kvtest.api.errors import ApiError, NotFound
from kvtest.runtime import Context, Controller
from kvtest.runtime.clock import steady


@dataclass
class Eviction:
    pod: Pod
    refusal: str = ""
    next_try: float = 0.0
    wanted: bool = True


class Evictor(Controller):
    def __init__(self, context: Context, evictions: dict[str, Eviction], *, retry_seconds: float) -> None:
        super().__init__(context)
        self._evictions = evictions
        self._retry_seconds = retry_seconds
        for key in evictions:
            self.queue.add(key)

    def sync(self, key: str) -> None:
        eviction = self._evictions[key]
        if eviction.wanted and eviction.next_try <= steady(self.clock).now():
            self._try(eviction)
        if eviction.wanted:
            self.queue.add_at_steady(key, eviction.next_try)

    def _try(self, eviction: Eviction) -> None:
        try:
            if self.client.get(Pod, eviction.pod.key).uid == eviction.pod.uid:
                self.client.evict(eviction.pod)
        except NotFound:
            pass
        except ApiError as refusal:
            causes = (refusal.details or {}).get("causes", ())
            eviction.refusal = " ".join([refusal.message, *(cause.get("message", "") for cause in causes)])
            eviction.next_try = steady(self.clock).now() + self._retry_seconds
            return
        eviction.wanted, eviction.refusal = False, ""
