"""Controllers on kvtest's runtime, as processes of the loop. A step is one sync, and a feed fills one informer."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

from kvtest.api.errors import ApiError, Expired, NoSuchKind, UsageError
from kvtest.api.frozen import Json
from kvtest.api.wire import Caller, EventType, Request, Verb, WatchEvent
from kvtest.fakes.loop.critical_sections import is_in_critical_section
from kvtest.fakes.loop.feed import Feed
from kvtest.fakes.loop.process import Process, Runner, Timer
from kvtest.fakes.loop.scheduler import Loop
from kvtest.fakes.transports.in_process import InProcess
from kvtest.runtime.client import Client
from kvtest.runtime.controller import Actor, Caches, Context
from kvtest.runtime.informer import Informer
from kvtest.runtime.intercept import Intercepted
from kvtest.runtime.recorder import ApiRecorder


def start_controllers(loop: Loop, actors: Sequence[Actor], stale: Mapping[str, str] | None = None) -> None:
    """All are built before any cache is filled, so that each hears of every object."""
    with loop.turn:
        added = [(_process_for(loop, actor).add(actor), actor) for actor in actors]
        for process, actor in added:
            process.feed_new_caches(actor, stale or {})


def _process_for(loop: Loop, actor: Actor) -> ControllerProcess:
    loop.check_unused(actor.name)
    process = loop.processes.setdefault(actor.process_name, ControllerProcess(loop, actor.process_name))
    if not isinstance(process, ControllerProcess):
        raise UsageError(f"{actor.name} cannot join the process {process.name!r}, which runs no controllers")
    return process


class ControllerProcess(Process):
    """Controllers that share their caches."""

    opens_watches_at_will = False

    def __init__(self, loop: Loop, name: str) -> None:
        super().__init__(name)
        self._loop = loop
        self._caches = Caches()
        self._actors: list[Actor] = []

    def add(self, actor: Actor) -> ControllerProcess:
        loop = self._loop
        direct, dice, clock = InProcess(loop.server), loop.dice_for(actor.name), loop.clock.calendar
        caller = actor.caller()
        client = Client(Intercepted(direct, partial(loop.call, self)), caller)
        recorder = ApiRecorder(Client(direct, caller), actor.component or actor.name, clock, dice)
        loop.add(_ControllerRunner(loop, self, actor, Context(client, self._caches, recorder, clock, dice)))
        self._actors.append(actor)
        return self

    def feed_new_caches(self, actor: Actor, stale: Mapping[str, str]) -> None:
        for informer in self._caches.informers[len(self.feeds) :]:
            feed = _InformerFeed(self._loop, actor.caller(self.name), informer)
            self.add_feed(feed)
            feed.relist(as_of=stale.get(feed.kind.name, ""))
            if feed.kind.name in stale:
                self._loop.delays.lag(feed)

    def start_again(self, stale: Mapping[str, str]) -> None:
        start_controllers(self._loop, self._actors, stale)
        self._loop.process(self.name).kinds_watched |= self.kinds_watched  # some are opened only on demand

    def resync(self) -> None:
        for informer in self._caches.informers:
            informer.resync()


class _ControllerRunner(Runner):
    def __init__(self, loop: Loop, process: ControllerProcess, actor: Actor, context: Context) -> None:
        super().__init__(actor.name, process, is_under_test=actor.role == "controller")
        self._loop = loop
        self._controller = actor.build(context)
        self._queue = self._controller.queue
        self.may_have_work = self._queue.ready
        self.workers = self._controller.workers
        self._feed_new_caches = partial(process.feed_new_caches, actor, {})
        self._errors: dict[str, Exception] = {}
        """By key, where the last sync ended in one."""

    def is_runnable(self) -> bool:
        return bool(self._queue.ready) and all(informer.has_synced for informer in self._controller.watched)

    def step(self) -> str:
        __tracebackhide__ = True
        key = self._queue.pop()
        try:
            error = self._controller.process(key)
        except Exception as bug:
            bug.add_note(f"Raised by {self.name} while syncing {key}.")
            raise
        if self.process.alive:
            self._feed_new_caches()  # those that it opened during the sync
        if error:
            self._errors[key] = error
            self._loop.on_error(self.name, f"will retry {key}: {error}")
        else:
            self._errors.pop(key, None)
        return key

    def can_be_overlapped(self) -> bool:
        return not is_in_critical_section(_ControllerRunner.step.__code__)

    def backlog(self) -> int:
        return len(self._queue.ready)

    def next_due(self) -> float | None:
        return self._queue.next_due()

    def fire_timers(self) -> None:
        self._queue.release_due()

    def busy(self, *, paused: bool) -> Iterator[str]:
        if self._queue.ready:
            yield f"{self.name} {'is paused, and ' if paused else ''}has queued {', '.join(self._queue.ready)}"
        for key, due in self._queue.delayed.items():
            why = f" after: {self._errors[key]}" if key in self._errors else ""
            yield f"{self.name} will sync {key} again in {due - self._loop.clock.now():.4g}s{why}"

    def timers(self) -> Iterable[Timer]:
        return [Timer(key, due, self._queue.reason_for_delay(key)) for key, due in self._queue.delayed.items()]

    def failing(self) -> Iterable[str]:
        return self._errors

    def retry(self, work: str) -> None:
        self._queue.add(work)


class _InformerFeed(Feed):
    def __init__(self, loop: Loop, caller: Caller, informer: Informer[Any]) -> None:
        super().__init__(caller.name, informer.kind.KIND)
        self._loop = loop
        self._caller = caller
        self._informer = informer
        self._stop: Callable[[], None] | None = None

    def deliver_one(self) -> None:
        self._informer.deliver(self.pending.popleft())

    def relist(self, as_of: str = "") -> None:
        """Lists, then watches. `as_of` lists an earlier resourceVersion, as a lagging API server would."""
        self._loop.delays.hid_an_object |= not self._pending_uids("ADDED").isdisjoint(self._pending_uids("DELETED"))
        self.disconnect()
        server, informer = self._loop.server, self._informer
        stale = {"resourceVersion": as_of, "resourceVersionMatch": "Exact"} if as_of else {}
        try:
            listed = server.handle(self._request("list", stale)).body
            since = {"resourceVersion": listed["metadata"]["resourceVersion"]}
            self._stop = server.watch(self._request("watch", since), self._receive)
        except Expired:  # no server remembers that far back
            self.relist()
            return
        except ApiError as error:
            self.error = error
            if isinstance(error, NoSuchKind) and informer.has_synced:
                informer.replace([])  # the objects went with their CRD
            return
        self.error = None
        type_meta = {"apiVersion": self.kind.api_version, "kind": self.kind.name}
        informer.replace(informer.kind(type_meta | item) for item in listed["items"])

    def disconnect(self) -> None:
        if self._stop:
            self._stop()
        self._stop = None
        self.pending.clear()

    def redate(self, moved: Callable[[Json], Json]) -> None:
        super().redate(moved)
        for obj in self._informer.list():
            self._informer.put(type(obj)(moved(obj.raw)))

    def _pending_uids(self, change: EventType) -> set[str]:
        return {event.object["metadata"]["uid"] for event in self.pending.copy() if event.type == change}

    def _receive(self, event: WatchEvent) -> None:
        if event.type in ("ADDED", "MODIFIED", "DELETED"):
            self.pending.append(event)
            self._loop.wake(self)

    def _request(self, verb: Verb, params: dict[str, str]) -> Request:
        selector = {"labelSelector": self._informer.labels} if self._informer.labels else {}
        return Request(self._caller, verb, self.kind.api_version, self.kind.resource, params=params | selector)
