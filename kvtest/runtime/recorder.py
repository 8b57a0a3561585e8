"""Events about objects, for people to read. Recording is best effort: it never fails a sync."""

from __future__ import annotations

import logging
import random
import threading
from abc import ABC, abstractmethod
from contextlib import suppress

from kvtest.api.core import Event, ObjectReference
from kvtest.api.errors import ApiError, NotFound
from kvtest.api.objects import Object
from kvtest.api.syntax.times import format_time
from kvtest.runtime.client import Client
from kvtest.runtime.clock import Clock

REMEMBERED = 4096
_log = logging.getLogger(__name__)


class Recorder(ABC):
    def normal(self, obj: Object, reason: str, message: str) -> None:
        self.record(obj, "Normal", reason, message)

    def warning(self, obj: Object, reason: str, message: str) -> None:
        self.record(obj, "Warning", reason, message)

    @abstractmethod
    def record(self, obj: Object, type: str, reason: str, message: str) -> None: ...


def event_about(obj: Object, type: str, reason: str, message: str) -> Event:
    subject = ObjectReference(
        api_version=obj.api_version, kind=obj.kind, namespace=obj.namespace, name=obj.name, uid=obj.uid
    )
    return Event(involved_object=subject, type=type, reason=reason, message=message, count=1)


class ApiRecorder(Recorder):
    """Writes Event objects. A repeat raises the count of the first instead of adding another."""

    def __init__(self, client: Client, component: str, clock: Clock, random: random.Random) -> None:
        self._client = client
        self._component = component
        self._clock = clock
        self._random = random
        self._lock = threading.Lock()
        self._recent: dict[tuple[str, ...], tuple[str, str, int]] = {}
        """The namespace, name and count of each, which is far less to keep than the Event."""

    def record(self, obj: Object, type: str, reason: str, message: str) -> None:
        self.write(event_about(obj, type, reason, message))

    def write(self, event: Event) -> None:
        about = event.involved_object
        identity = (about.kind, about.namespace, about.name, about.uid, event.type, event.reason, event.message)
        with self._lock:
            earlier = self._recent.pop(identity, None)
        try:
            written = self._store(event, earlier)
        except ApiError as error:
            _log.info("dropped the event %s on %s %s: %s", event.reason, about.kind, about.name, error)
            return
        with self._lock:
            self._recent[identity] = written.namespace, written.name, written.count
            if len(self._recent) > REMEMBERED:
                del self._recent[next(iter(self._recent))]

    def _store(self, event: Event, earlier: tuple[str, str, int] | None) -> Event:
        now = format_time(self._clock.now())
        if earlier:
            namespace, name, count = earlier
            with suppress(NotFound):  # events expire
                first = Event(metadata={"namespace": namespace, "name": name})
                return self._client.patch(first, {"count": count + event.count, "lastTimestamp": now})
        subject = event.involved_object
        event.metadata.name = f"{subject.name[:236]}.{self._random.getrandbits(64):016x}"
        event.metadata.namespace = subject.namespace or "default"
        event.source.component = self._component
        event.first_timestamp = event.last_timestamp = now
        return self._client.create(event)
