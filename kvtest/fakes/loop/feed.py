"""One watch of a process. Its events wait here until the loop delivers them, which is how a cache can lag."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable

from kvtest.api.errors import ApiError
from kvtest.api.frozen import Json
from kvtest.api.objects import Kind
from kvtest.api.wire import WatchEvent


class Feed(ABC):
    is_explorable = True

    def __init__(self, process: str, kind: Kind) -> None:
        self.process = process
        self.kind = kind
        self.pending: deque[WatchEvent] = deque()
        self.error: ApiError | None = None
        """Why it is not connected: the kind is not served yet, or the caller may not list it."""

    @abstractmethod
    def deliver_one(self) -> None: ...

    @abstractmethod
    def relist(self) -> None:
        """The pending events are lost, and the process lists the kind again."""

    def mend(self) -> None:
        """Its kind's CRD has changed, or else it has an `error` that a change of roles may have cured."""
        self.relist()

    @abstractmethod
    def disconnect(self) -> None: ...

    def redate(self, moved: Callable[[Json], Json]) -> None:
        """The cluster's date has changed, and with it the timestamps of all objects. The process is not told."""
        for _ in range(len(self.pending)):
            event = self.pending.popleft()
            self.pending.append(event._replace(object=moved(event.object)))

    def __str__(self) -> str:
        return f"{self.process}'s {self.kind.name} cache"


def is_same_resource(one: Kind, other: Kind) -> bool:
    """In whichever version of their group."""
    return one.resource == other.resource and one.api_version.rpartition("/")[0] == other.api_version.rpartition("/")[0]
