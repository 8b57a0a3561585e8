"""Sets a row up: its objects in the server, its caches filled, and a controller whose writes are recorded."""

from __future__ import annotations

import random
import uuid
from collections.abc import Callable
from contextlib import suppress

from kvtest.api.core import Namespace
from kvtest.api.errors import AlreadyExists, ApiError, NotFound
from kvtest.api.frozen import Json
from kvtest.api.objects import Object
from kvtest.api.syntax.times import format_time
from kvtest.api.wire import Caller, Request, Response
from kvtest.cluster.backend import Backend
from kvtest.cluster.objects.seeding import Seeder
from kvtest.fakes.loop.clock import VirtualClock
from kvtest.fakes.recorder import FakeRecorder
from kvtest.fakes.stores import FakeCaches
from kvtest.runtime.client import Client
from kvtest.runtime.controller import Context, Controller
from kvtest.runtime.intercept import Intercepted, Send
from kvtest.tables.case import NOW, CacheChange, Case, Step
from kvtest.tables.writes import MadeWrite

_STALE_VERSION = "1"


class Stage:
    def __init__(self, backend: Backend, case: Case, build: Callable[[Context], Controller]) -> None:
        self.seeder = Seeder(backend.transport, backend.namespace)
        self.clock = VirtualClock()
        self.recorder = FakeRecorder()
        self.writes: list[MadeWrite] = []
        self.reads: list[Request] = []
        self._ignore = case.ignore
        self._backend = backend
        self._caches = FakeCaches()
        self._stored = self._seed(case)
        self._in_cache = {id(obj): self._cache_copy(obj, self._stored[_identity(obj)]) for obj in case.given}
        self._in_cache |= {id(obj): self._cache_copy(obj) for obj in case.cached}

        transport = Intercepted(Intercepted(backend.transport, self._record), backend.call_faults.intercept)
        client = Client(transport, Caller("controller"))
        self.controller = build(Context(client, self._caches, self.recorder, self.clock, random.Random(backend.seed)))
        if self._caches.informers:  # a controller may read everything live
            self._caches.fill(*self._in_cache.values())
        self._not_the_rows = (
            self._on_the_server().keys() - map(_identity, self._stored.values()) if case.then else set()
        )

    def begin(self, step: Step) -> None:
        """Lets time pass and the caches catch up, and forgets what the last sync did."""
        self.clock.move_to(self.clock.now() + step.after)
        if not step.stale:
            self._catch_up()
        queue = self.controller.queue
        for key in list(queue.delayed):
            queue.cancel_delayed(key)
        while queue.ready:
            queue.done(queue.pop())
        self.recorder.clear()
        self.writes, self.reads, self._ignore = [], [], step.ignore

    def kind_of(self, request: Request) -> str:
        return self._backend.admin.resolve(request.resource, request.api_version).KIND.name

    def key(self, obj: Object | str) -> str:
        return obj if isinstance(obj, str) else self.seeder.translate(obj).key

    def deliver(self, change: CacheChange) -> None:
        obj = self._in_cache.get(id(change.obj)) or self._cache_copy(change.obj, version="2")
        if change.how == "changed":
            self._caches.change(obj)
        else:
            self._caches.fill(obj)
            self._caches.delete(obj, missed=change.how == "missed")

    def _on_the_server(self) -> dict[tuple[str, str], Object]:
        kinds = dict.fromkeys(informer.kind for informer in self._caches.informers)
        return {_identity(obj): obj for kind in kinds for obj in self._backend.admin.list(kind)}

    def _catch_up(self) -> None:
        cached = {_identity(obj): obj for informer in self._caches.informers for obj in informer.list()}
        for identity, stored in self._on_the_server().items():
            old = cached.pop(identity, None)
            if identity in self._not_the_rows and old is None:
                continue
            new = stored.copy()
            is_same = old is not None and old.uid == new.uid
            born = old.metadata.creation_timestamp if old and is_same else format_time(self.clock.now())
            new.metadata.creation_timestamp = born
            if old is None or old.raw != new.raw:
                self._caches.change(new)
        for gone in cached.values():
            self._caches.delete(gone)

    def _seed(self, case: Case) -> dict[tuple[str, str], Object]:
        objects = [*case.given, *case.live]
        listed = {obj.name for obj in objects if obj.kind == "Namespace"}
        for name in sorted({obj.namespace for obj in objects} - {"", self._backend.namespace} - listed):
            with suppress(AlreadyExists):
                self._backend.admin.create(Namespace(metadata={"name": name}))
        return dict(zip(map(_identity, objects), self.seeder.seed(objects), strict=True))

    def _cache_copy(self, obj: Object, stored: Object | None = None, version: str = _STALE_VERSION) -> Object:
        copy = stored.copy() if stored else self.seeder.translate(obj)
        copy.metadata.creation_timestamp = obj.metadata.creation_timestamp or NOW
        copy.metadata.resource_version = copy.metadata.resource_version or version
        if not copy.uid:
            namesake = self._stored.get(_identity(obj))
            copy.metadata.uid = namesake.uid if namesake else str(uuid.uuid5(uuid.NAMESPACE_URL, str(obj)))
        return copy

    def _record(self, request: Request, send: Send) -> Response:
        if not request.is_write:
            self.reads.append(request)
            return send(request)
        kind = self.kind_of(request)
        before = self._current(request) if request.verb in ("update", "patch") else None
        try:
            response = send(request)
        except ApiError as error:
            self.writes.append(MadeWrite(request, kind, before, {}, error.code))
            raise
        self.writes.append(MadeWrite(request, kind, before, response.body, ignore=self._ignore))
        return response

    def _current(self, write: Request) -> Json | None:
        admin = self._backend.admin
        try:
            return admin.send(
                Request(admin.caller, "get", write.api_version, write.resource, write.namespace, write.name)
            ).body
        except NotFound:
            return None


def _identity(obj: Object) -> tuple[str, str]:
    return obj.kind, obj.key or str(id(obj))
