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
from kvtest.api.wire import Caller, Request, Response
from kvtest.cluster.backend import Backend
from kvtest.cluster.seeding import Seeder
from kvtest.fakes.loop.clock import VirtualClock
from kvtest.fakes.recorder import FakeRecorder
from kvtest.fakes.stores import FakeCaches
from kvtest.runtime.client import Client
from kvtest.runtime.controller import Context, Controller
from kvtest.runtime.intercept import Intercepted, Send
from kvtest.tables.case import NOW, CacheChange, Case
from kvtest.tables.writes import MadeWrite

_STALE_VERSION = "1"


class Stage:
    def __init__(self, backend: Backend, case: Case, build: Callable[[Context], Controller]) -> None:
        self.seeder = Seeder(backend.transport, backend.namespace)
        self.clock = VirtualClock()
        self.recorder = FakeRecorder()
        self.writes: list[MadeWrite] = []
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

    def key(self, obj: Object | str) -> str:
        return obj if isinstance(obj, str) else self.seeder.translate(obj).key

    def deliver(self, change: CacheChange) -> None:
        obj = self._in_cache.get(id(change.obj)) or self._cache_copy(change.obj, version="2")
        if change.how == "changed":
            self._caches.change(obj)
        else:
            self._caches.fill(obj)
            self._caches.delete(obj, missed=change.how == "missed")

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
            return send(request)
        kind = self._backend.admin.resolve(request.resource, request.api_version).KIND.name
        before = self._current(request) if request.verb in ("update", "patch") else None
        try:
            response = send(request)
        except ApiError as error:
            self.writes.append(MadeWrite(request, kind, before, {}, error.code))
            raise
        self.writes.append(MadeWrite(request, kind, before, response.body))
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
