"""When to ask a probe, so that a wait costs what the cluster's work costs, however many objects the probe reads.

- A probe that reads a few objects is asked after every step, and nothing else here applies to it.
- One that reads more is asked after each step that may have changed its answer: a write to what it listed, any write if
  it also read by other means, and any step of code under test.
- Asking after each change of N objects costs N². So past `_ALWAYS_SEEN` objects, and as many changes, it is asked once
  for every N / `_ALWAYS_SEEN` changes. If the wait then times out, the lists that it missed are shown to it after all.
  Its answers to those count only if it still refuses the lists that it did see.
- It is always asked before the clock moves, and before the wait ends.
- Asking or not makes no difference to what the actors do, nor to their order.
"""

from __future__ import annotations

import threading
from collections.abc import Callable

from kvtest.api.objects import Object
from kvtest.api.wire import Request, WatchEvent
from kvtest.cluster.backend import Backend
from kvtest.cluster.waiting.listing import Listing
from kvtest.runtime.client import Client

_FEW = 8
_ALWAYS_SEEN = 100


class Probing:
    """One wait on a fake cluster. `listed` stands in for the client's `list` while the probe runs."""

    def __init__(
        self, backend: Backend, client: Client, copy: Callable[[Object], Object], ask: Callable[[], bool]
    ) -> None:
        self._backend = backend
        self._loop = backend.loop
        self._server = backend.loop.server
        self._client = client
        self._copy = copy
        self._ask = ask
        self._asker: threading.Thread | None = None
        self._listings: dict[tuple[type[Object], str, str, str], Listing] = {}
        self._stops: list[Callable[[], None]] = []
        self._answer = False
        self._moment = self._events = self._changes = self._changes_unseen = 0
        self._marks: tuple[float, ...] = ()
        self._listed = self._other_reads = 0
        """What the probe read when it was last asked: objects from listings, and those that requests brought."""
        self._is_put_off = False
        self._missed: list[int] = []
        self._seen: list[int] = []
        """Both are moments at which a listing had changed."""

    @property
    def is_asking(self) -> bool:
        return self._asker is threading.current_thread()

    def holds(self) -> bool:
        """The probe's answer, or else its last one."""
        __tracebackhide__ = True
        if self._is_due():
            self._loop.is_look_put_off = self._is_put_off = False
            self._answer, self._changes_unseen = self._look(), 0
            self._marks = self._marks_now()
        else:
            self._loop.is_look_put_off = self._is_put_off = True
        self._moment += 1
        return self._answer

    def held_unseen(self) -> bool:
        """Whether it holds for one of the lists that it missed."""
        __tracebackhide__ = True
        # One that now takes a list that it refused goes by something else too, such as the clock, which has moved on.
        return self._held_at_any(self._missed) and not self._held_at_any(self._seen)

    def listed(self, kind: type[Object], namespace: str, labels: str, fields: str) -> list[Object]:
        query = (kind, namespace, labels, fields)
        listing = self._listings.get(query)
        if listing is None or listing.is_broken or not self._can_follow(kind):
            found, version = self._client.snapshot(kind, namespace, labels=labels, fields=fields)
            if len(found) <= _FEW or not self._can_follow(kind):
                self._other_reads += max(len(found) - 1, 0)
                return [self._copy(obj) for obj in found]
            listing = self._listings[query] = Listing(kind, found, self._copy)
            self._follow(listing, kind, namespace, labelSelector=labels, fieldSelector=fields, resourceVersion=version)
            self._missed.clear()
            self._seen.clear()
        views = listing.at(self._moment)
        self._listed += len(views)
        return views

    def close(self) -> None:
        self._loop.is_look_put_off = False
        for stop in self._stops:
            stop()

    def _is_due(self) -> bool:
        size, is_idle = self._listed + self._other_reads, self._is_put_off and not self._loop.is_look_put_off
        if size <= _FEW or is_idle or self._backend.waiter.in_real_time or self._loop.clock.now() != self._marks[0]:
            return True
        if self._marks == (marks := self._marks_now()):
            return False
        self._marks = marks
        self._changes += 1
        self._changes_unseen += 1
        is_due = self._changes <= _ALWAYS_SEEN or self._changes_unseen * _ALWAYS_SEEN >= size
        if not self._other_reads:
            (self._seen if is_due else self._missed).append(self._moment)
        return is_due

    def _held_at_any(self, moments: list[int]) -> bool:
        __tracebackhide__ = True
        for listing in self._listings.values() if moments else ():
            listing.rewind()
        for moment in moments.copy():
            self._moment = moment
            if self._look() and not self._other_reads:
                return True
        return False

    def _marks_now(self) -> tuple[float, ...]:
        """The time, and counts that rise with whatever may change the answer."""
        writes = self._server.revision if self._other_reads else self._events
        return self._loop.clock.now(), writes, self._loop.steps_under_test

    def _look(self) -> bool:
        __tracebackhide__ = True
        self._listed = self._other_reads = 0
        self._asker, requests = threading.current_thread(), self._server.requests_made
        try:
            return self._ask()
        finally:
            self._asker = None
            self._other_reads += self._server.requests_made - requests

    def _can_follow(self, view: type[Object]) -> bool:
        """Whether a list is no more than a read of the store, which nobody would notice the lack of."""
        kind, registry = view.KIND, self._server.registry
        if self._backend.waiter.in_real_time or self._backend.call_faults.awaits(self._client.caller.name):
            return False
        return kind.api_version not in registry.aggregated and not (
            registry.find(kind.api_version, kind.resource).calls_webhook
        )

    def _follow(self, listing: Listing, view: type[Object], namespace: str, **params: str) -> None:
        def receive(event: WatchEvent) -> None:
            self._events += 1
            listing.record(self._moment, event)

        kind = view.KIND
        place = (kind.api_version, kind.resource, namespace if kind.namespaced else "")
        self._stops.append(self._server.watch(Request(self._client.caller, "watch", *place, params=params), receive))
