"""A request on its way through the pipeline, and the state that it works on."""

from __future__ import annotations

import random
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from kvtest.api.admission import Webhook
from kvtest.api.frozen import Json
from kvtest.api.syntax.times import format_time
from kvtest.api.wire import Caller, Request, Response, Verb
from kvtest.fakes.apiserver import statuses
from kvtest.fakes.apiserver.flags import DEFAULT_FLAGS, Flags
from kvtest.fakes.apiserver.kinds.parts.rules import WriteContext
from kvtest.fakes.apiserver.ownership import Writer
from kvtest.fakes.apiserver.registry.converted_resources import ConvertedResource
from kvtest.fakes.apiserver.registry.resources import Resource
from kvtest.fakes.apiserver.registry.served import Registry
from kvtest.fakes.apiserver.storage.drafts import with_metadata
from kvtest.fakes.apiserver.storage.lock import StoreLock
from kvtest.fakes.apiserver.storage.store import Change, ObjectStore, key_of
from kvtest.fakes.apiserver.storage.watches import Watches
from kvtest.fakes.apiserver.webhooks.client import WebhookClient

SERVER = Caller("kube-apiserver", "system:apiserver")
"""The server's own identity, for what it does unasked."""

CRDS = ("apiextensions.k8s.io", "customresourcedefinitions")


class Commit(NamedTuple):
    """One stored change. `old` is None for a create, and `new` for a removal."""

    caller: Caller
    verb: Verb
    subresource: str
    old: Json | None
    new: Json | None
    time: float
    warnings: tuple[str, ...] = ()


@dataclass(slots=True)
class State:
    registry: Registry
    store: ObjectStore
    now: Callable[[], float]
    random: random.Random
    announce: Callable[[Commit], None]
    flags: Flags = DEFAULT_FLAGS
    lock: StoreLock = field(default_factory=StoreLock)
    """Guards the store, the registry, the watches and `unsettled`."""
    watches: Watches = field(default_factory=Watches)
    webhooks: Mapping[tuple[str, str], tuple[Webhook, ...]] = field(default_factory=dict)
    """By group and plural. It is replaced and never edited, so a call goes by those that there were when it began."""
    webhook_client: WebhookClient = field(default_factory=WebhookClient)
    unsettled: dict[str, None] = field(default_factory=dict)
    """The names of the CRDs that the server's own controllers have to look at."""
    check_grant: Callable[[Request, Json, Json | None], None] | None = None
    check_create: Callable[[Request], None] | None = None
    """Raises if the caller of an update or an apply may not create the object."""
    allows: Callable[[Caller, Json], bool] = lambda user, question: True
    """Whether a user may do what the spec of a SubjectAccessReview describes."""
    draw_apart: frozenset[str] = frozenset()
    """The callers whose objects get their UIDs from elsewhere than `random`, and so change nobody else's."""
    redated: Callable[[Json], Json] | None = None
    """What the change of date did to each stored object, if there has been one."""


class Call:
    __slots__ = ("context", "request", "resource", "state", "webhooks")

    def __init__(self, state: State, request: Request, resource: Resource | None = None) -> None:
        self.state = state
        self.request = request
        self.webhooks = state.webhooks
        self.resource = resource or state.registry.find(request.api_version, request.resource)
        caller = request.caller.name
        self.context = WriteContext(
            state.registry.catalog.minor,
            state.now(),
            random.Random(f"{caller}/{state.store.revision}") if caller in state.draw_apart else state.random,
            state.store,
            request.caller,
            request.api_version,
            request.subresource,
            dry_run="dryRun" in request.params,
            flags=state.flags,
        )

    def but(self, **changes: Any) -> Call:
        """A call that this one makes in turn, as part of the same dry run and with the same warnings."""
        call = Call(self.state, replace(self.request, **changes), None if "resource" in changes else self.resource)
        call.context.dry_run, call.context.warnings = self.context.dry_run, self.context.warnings
        call.webhooks = self.webhooks
        return call

    @property
    def time(self) -> str:
        return format_time(self.context.now)

    @property
    def writer(self) -> Writer:
        request, resource = self.request, self.resource
        manager = request.params.get("fieldManager") or request.caller.name
        ignored = resource.unownable(request.subresource)
        time = "" if request.subresource == "scale" else self.time
        versions = resource.siblings if isinstance(resource, ConvertedResource) else None
        return Writer(manager, resource.api_version, request.subresource, time, resource.type.schema, ignored, versions)

    @property
    def warnings(self) -> tuple[str, ...]:
        if not self.resource.warning and not self.context.warnings:
            return ()
        return tuple(dict.fromkeys(filter(None, (self.resource.warning, *self.context.warnings))))

    def find(self) -> Json | None:
        """The stored object that the request names."""
        return self.state.store.get(*self.resource.table, self.request.namespace, self.request.name)

    def require(self) -> Json:
        stored = self.find()
        if stored is None:
            raise statuses.not_found(self.resource, self.request.name)
        return stored

    def commit(self, old: Json | None, new: Json | None) -> Json:
        """Store a change to a frozen object and tell everybody. Returns the object's last state, at its new version.

        The caller holds the lock, and has seen under it that `old` is what is stored.
        """
        last = new or old
        assert last is not None
        if self.context.dry_run:
            return last
        state, resource = self.state, self.resource
        store, metadata = state.store, last["metadata"]
        revision = store.revision + 1
        last = with_metadata(last, resourceVersion=str(revision))
        change = Change(revision, key_of(metadata.get("namespace", ""), metadata["name"]), old, new and last)
        store.table(*resource.table).record(change)
        if old and (claims := resource.rules.claims(old)):
            store.release(claims)
        if new and (claims := resource.rules.claims(last)):
            store.hold(claims, last)
        store.revision = revision  # last, so that whoever reads it without the lock also sees the change
        if resource.table == CRDS:
            state.unsettled[metadata["name"]] = None
        elif resource.definition and not new:
            state.unsettled[resource.definition] = None
        state.watches.publish(resource.table, change)
        request, now = self.request, state.now()
        state.announce(Commit(request.caller, request.verb, request.subresource, old, change.new, now, self.warnings))
        return last

    def reply(self, code: int, body: Json) -> Response:
        return Response(code, body, self.warnings)
