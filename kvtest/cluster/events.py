"""The Event objects on a cluster, whoever recorded them."""

from __future__ import annotations

from collections.abc import Iterator

from kvtest.api.core import Event
from kvtest.api.objects import Object
from kvtest.api.spelling import Suggesting
from kvtest.cluster.backend import Backend
from kvtest.fakes.recorder import EventLog

_DELIVERY_SECONDS = 10


class ClusterEvents(EventLog, Suggesting):
    """Events are best effort: a crash or a lost reply drops or repeats them. So explored runs check none."""

    def __init__(self, backend: Backend) -> None:
        self._backend = backend

    def __iter__(self) -> Iterator[Event]:
        namespace = "" if "fake-server" in self._backend.offers else self._backend.namespace
        events = self._backend.admin.list(Event, namespace)
        return iter(sorted(events, key=lambda event: int(event.metadata.resource_version)))

    def __bool__(self) -> bool:
        return any(self)

    def expect(self, what: str, *, on: Object | None = None, message: str = "") -> None:
        __tracebackhide__ = True
        if not self._backend.waiter.in_real_time:
            self._backend.waiter.settle()
        else:
            self._backend.waiter.wait_until(lambda: bool(self.find(what, on=on, message=message)), _DELIVERY_SECONDS)
        if not self._backend.is_disturbed:
            super().expect(what, on=on, message=message)

    def expect_none(self, what: str, *, on: Object | None = None, message: str = "") -> None:
        __tracebackhide__ = True
        self._backend.waiter.settle()
        if not self._backend.is_disturbed:
            super().expect_none(what, on=on, message=message)

    def _warn(self, text: str) -> None:
        self._backend.doubts.warn(text)
