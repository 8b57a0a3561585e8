"""Which kinds the garbage collector must watch. A cache for every served kind would cost more than most tests do."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Protocol

from kvtest.api.core import CustomResourceDefinition
from kvtest.api.errors import NoSuchKind
from kvtest.api.frozen import Json
from kvtest.api.objects import Kind
from kvtest.fakes.apiserver import ApiServer, Commit
from kvtest.runtime import Client, Controller

ORPHAN, FOREGROUND = "orphan", "foregroundDeletion"
NEW_KINDS = "kinds"
"""Queued for the garbage collector when there may be more kinds to watch."""

_DISCOVERY_LAG_SECONDS = 1


class WatchedKinds(Protocol):
    def report_to(self, collector: Controller) -> None: ...

    def kinds(self, client: Client) -> list[tuple[str, str]]:
        """The name and API version of at least each kind whose objects have owners, or wait for the collector."""


class StoredKinds:
    """Observes what the fake server stores, and so names no kind needlessly."""

    def __init__(self, server: ApiServer) -> None:
        self._kinds: dict[tuple[str, str], None] = {}
        self._enqueue: Callable[[str], None] = lambda _: None
        self._unseen: dict[str, list[Callable[[], None]]] = {"Service": [], "CronJob": []}
        for obj in server.observe(self._saw):
            if "ownerReferences" in (own := obj["metadata"]) or "finalizers" in own or obj["kind"] in self._unseen:
                self._note(obj)

    def report_to(self, collector: Controller) -> None:
        self._enqueue = collector.queue.add
        if self._kinds:
            self._enqueue(NEW_KINDS)

    def kinds(self, client: Client) -> list[tuple[str, str]]:
        return list(self._kinds)

    def when_first_seen(self, kind: str, wake: Callable[[], None]) -> None:
        """For a Service other than the server's own, or a CronJob. At once, if there has been one."""
        waiting = self._unseen.get(kind)
        if waiting is None:
            wake()
        else:
            waiting.append(wake)

    def _saw(self, commit: Commit) -> None:
        if commit.new:
            self._note(commit.new)

    def _note(self, obj: Json) -> None:
        if obj["kind"] in self._unseen and not _is_the_servers_own(obj):
            for wake in self._unseen.pop(obj["kind"]):
                wake()
        finalizers = obj["metadata"].get("finalizers", ())
        if "ownerReferences" in obj["metadata"] or ORPHAN in finalizers or FOREGROUND in finalizers:
            kind = (obj["kind"], obj["apiVersion"])
            if kind not in self._kinds:
                self._kinds[kind] = None
                self._enqueue(NEW_KINDS)


def _is_the_servers_own(obj: Json) -> bool:
    return (obj["kind"], obj["metadata"].get("namespace"), obj["metadata"]["name"]) == (
        "Service",
        "default",
        "kubernetes",
    )


class ServedKinds:
    """For a real server: every kind that it serves."""

    def report_to(self, collector: Controller) -> None:
        def look_again(_: object) -> None:
            collector.queue.add(NEW_KINDS)
            collector.queue.add_after(NEW_KINDS, _DISCOVERY_LAG_SECONDS)

        collector.watch(CustomResourceDefinition).on_change(look_again)
        collector.queue.add(NEW_KINDS)

    def kinds(self, client: Client) -> list[tuple[str, str]]:
        return [(kind.name, kind.api_version) for kind in deletable_kinds(client) if kind.resource != "events"]


def group_kind(name: str, api_version: str) -> str:
    """Such as `Pod` or `Deployment.apps`: what all versions of a kind have in common."""
    group = api_version.rpartition("/")[0]
    return f"{name}.{group}" if group else name


def deletable_kinds(client: Client) -> Iterator[Kind]:
    """Each in its preferred version."""
    seen = {"Event.events.k8s.io"}  # another view of the core group's
    for api_version in client.transport.api_versions():
        with suppress(NoSuchKind):
            for entry in client.transport.resources(api_version)["resources"]:
                identity = group_kind(entry["kind"], api_version)
                if identity not in seen and {"delete", "list", "watch"}.issubset(entry["verbs"] or ()):
                    seen.add(identity)
                    yield Kind(api_version, entry["kind"], entry["name"], entry["namespaced"])
