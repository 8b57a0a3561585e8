"""Makes a controller of a plain function that uses the official client.

- Each call that it makes during a sync is the actor's, through whichever client of this cluster.
- `ApiException` requeues its key with back-off, and a returned number after that many seconds.
- kvtest does the watching, as an administrator. A ServiceAccount limits only the function's own calls.
- An async function has one event loop, and one call at a time. On the fake, that loop keeps the cluster's time.
"""

from __future__ import annotations

import json
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from datetime import timedelta
from functools import partial
from typing import Any

from kvtest.api.core import CustomResourceDefinition
from kvtest.api.errors import ApiError, NotSupported, UsageError
from kvtest.api.frozen import EMPTY, Json
from kvtest.api.objects import Kind, KindName, Object, join_key, split_key, view_class
from kvtest.api.wire import Caller, Request, Response
from kvtest.clients.identity import Identity, calling_as
from kvtest.operators import LOOKOUT, name_of
from kvtest.operators.event_loop import EventLoop
from kvtest.operators.host import Host
from kvtest.operators.parameters import Filled, Occasion
from kvtest.runtime.controller import Actor, Context, Controller

_UNWATCHED = ("events", "endpoints")
"""A function that records an event must not wake itself, and a real server warns of each look at Endpoints."""


@dataclass(frozen=True)
class _Recipe:
    host: Host
    function: Filled
    caller: Caller
    process: str


def actor_for_function(
    host: Host,
    function: Callable[..., object],
    /,
    user: str,
    *,
    name: str = "",
    watch: KindName | None = None,
    owns: KindName | Sequence[KindName] = (),
    **given: object,
) -> Actor:
    def resolve(kind: KindName) -> type[Object]:
        return host.admin.resolve(kind) if isinstance(kind, str) else kind

    if owns and watch is None:
        raise UsageError("owns= needs watch=, the kind of the owners")
    if not isinstance(watch, str | type | None):
        raise UsageError(f'watch= takes the one kind that is reconciled, such as "Widget", not {watch!r}')
    name = name or name_of(function, "reconcile")
    watched = resolve(watch) if watch else None
    filled = Filled(function, watched.KIND if watched else None, given)
    caller = Caller(name, user, ()) if user else Caller(name)
    recipe = _Recipe(host, filled, caller, name if watched else LOOKOUT + name)
    if watched is None:
        return Actor(name, partial(_ForNamespace, recipe), process=recipe.process)
    owned = [resolve(kind) for kind in ([owns] if isinstance(owns, str | type) else owns)]
    return Actor(name, partial(_ForEachObject, recipe, watched, owned))


class _Calling(Controller):
    workers = 1  # the function may well not be safe for threads

    def __init__(self, recipe: _Recipe, context: Context) -> None:
        super().__init__(context)
        self._function = recipe.function
        self._identity = Identity(recipe.host.endpoint, recipe.host.endpoint.api_client_as(recipe.caller, self._send))
        self._run = partial(EventLoop().call, self._function) if self._function.is_async else self._function
        self._sync_later: Callable[[str], None] | None = None
        if self._function.is_async and "virtual-clock" in recipe.host.offers:
            from kvtest.operators.virtual.calls import SyncThread

            thread = SyncThread(recipe.host, recipe.caller, recipe.process, self.queue, super().process)
            self._sync_later = thread.sync_later
        elif self._function.is_async:
            self._identity = self._identity._replace(kubeconfig=recipe.host.endpoint.kubeconfig_as(recipe.caller))

    def process(self, key: str) -> Exception | None:
        __tracebackhide__ = True
        return self._sync_later(key) if self._sync_later else super().process(key)

    def _call(self, key: str, namespace: str, name: str = "", obj: Json = EMPTY) -> None:
        __tracebackhide__ = True
        occasion = Occasion(self._identity.api_client, namespace, name, obj)
        try:
            with nullcontext() if self._sync_later else calling_as(self._identity):  # that thread has an identity
                outcome = self._run(occasion)
        except Exception as refusal:
            if not _is_refusal(refusal):
                raise
            raise _translated(refusal) from refusal
        seconds = outcome.total_seconds() if isinstance(outcome, timedelta) else outcome
        if isinstance(seconds, int | float) and not isinstance(seconds, bool) and seconds > 0:
            self.queue.add_after(key, seconds)

    def _send(self, request: Request) -> Response:
        with calling_as(None):  # other actors, webhooks and the test itself may run inside this call
            return self.client.send(request)


class _ForEachObject(_Calling):
    def __init__(self, recipe: _Recipe, kind: type[Object], owned: Sequence[type[Object]], context: Context) -> None:
        super().__init__(recipe, context)
        self._kind = kind.KIND
        self._objects = self.watch(kind)
        self._objects.on_change(self.enqueue)
        for children in map(self.watch, owned):
            children.on_change(self._enqueue_owners)
            children.subscribe(on_update=lambda old, _: self._enqueue_owners(old))

    def sync(self, key: str) -> None:
        __tracebackhide__ = True
        obj = self._objects.get(key)
        if obj is None and self._function.needs_object:
            return
        try:
            self._call(key, *split_key(key), obj.raw if obj else EMPTY)
        except ApiError as error:
            if obj is not None or error.code != 404:  # reading what has gone will never succeed
                raise

    def _enqueue_owners(self, child: Object) -> None:
        for owner in child.metadata.owner_references:
            if (_group(owner.api_version), owner.kind) == (_group(self._kind.api_version), self._kind.name):
                self.queue.add(join_key(child.namespace if self._kind.namespaced else "", owner.name))


class _ForNamespace(_Calling):
    def __init__(self, recipe: _Recipe, context: Context) -> None:
        super().__init__(recipe, context)
        self._namespace = recipe.host.namespace
        self._followed: set[tuple[str, str]] = set()
        self._definitions_changed = False
        self.watch(CustomResourceDefinition).on_change(self._saw_definition)
        self._follow_every_kind()
        self.queue.add(self._namespace)

    def sync(self, key: str) -> None:
        __tracebackhide__ = True
        if self._definitions_changed:
            self._definitions_changed = False
            self._follow_every_kind()
        self._call(key, key)

    def _saw_definition(self, _: Object) -> None:
        self._definitions_changed = True
        self.queue.add(self._namespace)

    def _saw(self, obj: Object) -> None:
        if obj.namespace == self._namespace:
            self.queue.add(self._namespace)

    def _follow_every_kind(self) -> None:
        """Not through `watch`, which would hold up every sync for a kind that has stopped being served."""
        for api_version in self.client.transport.api_versions():
            for entry in self._resources(api_version):
                resource = (_group(api_version), entry["name"])
                if _is_worth_watching(entry) and resource not in self._followed:
                    self._followed.add(resource)
                    kind = view_class(Kind(api_version, entry["kind"], entry["name"]))
                    self._caches.informer(kind).on_change(self._saw)

    def _resources(self, api_version: str) -> Any:
        try:
            return self.client.transport.resources(api_version)["resources"]
        except ApiError:  # an aggregated API whose server is down
            return ()


def _is_worth_watching(entry: Json) -> bool:
    return bool(entry["namespaced"]) and "watch" in (entry["verbs"] or ()) and entry["name"] not in _UNWATCHED


def _group(api_version: str) -> str:
    return api_version.rpartition("/")[0]


def _is_refusal(error: Exception) -> bool:
    """From the official client, or one of its asyncio forms."""
    return any(cls.__name__ == "ApiException" and cls.__module__.startswith("kubernetes") for cls in type(error).mro())


def _translated(refusal: Any) -> Exception:
    try:
        message = json.loads(refusal.body)["message"]
    except (ValueError, TypeError, KeyError):
        message = str(refusal.body or refusal.reason).strip()
    return NotSupported(message) if refusal.status == 501 else ApiError(message, code=refusal.status or 500)
