"""The door for states that no single call can produce: a status, a deletionTimestamp, a web of UIDs.

It uses ordinary calls, so it works on a real server too. That server chooses its own UIDs, so those that the test made
up are translated wherever they appear: in owners, in labels, in a status, as keys or as values.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from kvtest.api.admission import Review, Webhook
from kvtest.api.diffs import contains, merged
from kvtest.api.errors import Conflict
from kvtest.api.frozen import Json, thaw
from kvtest.api.objects import Object, view_of
from kvtest.api.wire import Caller
from kvtest.runtime.client import Client, Transport

SEEDER = Caller("seed")
HOLD = "kvtest.io/seeded"
"""Keeps an object that is seeded as deleting from vanishing, if nothing else would."""

_SERVER_FIELDS = dict.fromkeys(
    ("uid", "resourceVersion", "generation", "creationTimestamp", "deletionTimestamp", "deletionGracePeriodSeconds")
)


def sparing_the_seeder(webhook: Webhook) -> Webhook:
    def review(request: Review) -> None:
        if request.username != SEEDER.username:
            webhook.review(request)

    return replace(webhook, review=review)


def as_manifest(obj: Object) -> Object:
    """Without what the server chose, so that it can be created."""
    return view_of(thaw(merged(obj.raw, {"metadata": _SERVER_FIELDS | {"managedFields": None}})))


class Seeder:
    def __init__(self, transport: Transport, namespace: str) -> None:
        self._client = Client(transport, SEEDER)
        self._namespace = namespace
        self._uids: dict[str, str] = {}

    def seed(self, objects: Sequence[Object]) -> list[Object]:
        """Returns the objects as stored, in the order given."""
        created = {id(obj): self._create(obj) for obj in _referents_first(objects)}
        return [self._complete(obj, created[id(obj)]) for obj in objects]

    def seed_missing(self, objects: Sequence[Object]) -> None:
        self.seed([obj for obj in objects if not self._client.find(self._view(obj), self.translate(obj).key)])

    def translate(self, obj: Object) -> Object:
        """The object in this cluster's terms: with the server's UIDs, and in the test's namespace if it names none."""
        translated = view_of(self.translate_json(obj.raw))
        if not translated.namespace and self._client.kind_of(obj).namespaced:
            translated.metadata.namespace = self._namespace
        return translated

    def translate_json(self, value: Any) -> Any:
        if not self._uids:
            return thaw(value)
        if isinstance(value, dict):
            return {self._uids.get(name, name): self.translate_json(item) for name, item in value.items()}
        if isinstance(value, list):
            return [self.translate_json(item) for item in value]
        return self._uids.get(value, value) if isinstance(value, str) else value

    def _view(self, obj: Object) -> type[Object]:
        return self._client.resolve(obj.kind, obj.api_version)

    def _create(self, obj: Object) -> Object:
        fresh = as_manifest(self.translate(obj))
        if obj.deleting and not obj.metadata.finalizers and not _lingers(obj):
            fresh.metadata.finalizers = [HOLD]
        stored = self._client.create(fresh)
        if obj.uid:
            self._uids[obj.uid] = stored.uid
        if obj.deleting:  # before the status is written: a finished pod would go at once
            self._client.delete(stored, grace_period=30 if _lingers(obj) else None)
            return self._client.get(self._view(obj), stored.key)
        return stored

    def _complete(self, obj: Object, stored: Object) -> Object:
        """Writes the status, and any reference to an object that did not exist yet."""
        wanted = self.translate(obj)
        references = {
            name: value
            for name, value in wanted.metadata.raw.items()
            if name in ("labels", "annotations", "ownerReferences") and value
        }
        if not contains(stored.metadata.raw, references):
            stored = self._client.patch(stored, {"metadata": references})
        status = wanted.raw.get("status")
        return self._write_status(stored, status) if status and not contains(stored.raw, {"status": status}) else stored

    def _write_status(self, stored: Object, status: Json) -> Object:
        kind = self._client.kind_of(stored)
        served = {entry["name"] for entry in self._client.transport.resources(kind.api_version)["resources"]}
        subresource = "status" if f"{kind.resource}/status" in served else ""
        while True:
            whole = view_of({**stored.raw, "status": {**stored.raw.get("status", {}), **status}})
            try:
                return self._client.update(whole, subresource=subresource)
            except Conflict:  # on a real server, a running controller may have got there first
                stored = self._client.get(self._view(stored), stored.key)


def _lingers(obj: Object) -> bool:
    """A bound pod outlasts its deletion by itself, until its kubelet confirms."""
    return obj.kind == "Pod" and bool(obj.raw.get("spec", {}).get("nodeName"))


def _referents_first(objects: Sequence[Object]) -> list[Object]:
    """The order given, but each object after its namespace and those whose UIDs it mentions outside its status."""
    if len(objects) == 1:
        return list(objects)
    by_uid = {obj.uid: obj for obj in objects if obj.uid}
    ordered: dict[int, Object] = {}
    seen: set[int] = set()

    def visit(obj: Object) -> None:
        if id(obj) not in seen:
            seen.add(id(obj))
            for text in _strings([obj.raw.get("metadata"), obj.raw.get("spec")]):
                if text in by_uid:
                    visit(by_uid[text])
            ordered[id(obj)] = obj

    for obj in sorted(objects, key=lambda obj: obj.kind != "Namespace"):
        visit(obj)
    return list(ordered.values())


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)
