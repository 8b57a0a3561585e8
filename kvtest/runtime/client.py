"""A typed client over any transport.

Everything that it returns is read-only, like the objects in a cache: `copy()` before editing.
"""

from __future__ import annotations

import builtins
from collections.abc import Sequence
from typing import Any, Literal, Protocol

from kvtest.api.core import Pod
from kvtest.api.errors import NoSuchKind, NotFound, UsageError, did_you_mean
from kvtest.api.frozen import Json, freeze
from kvtest.api.objects import AnyObject, Kind, Object, declared_kind, split_key, view_class
from kvtest.api.wire import Caller, PatchType, Request, Response, Verb


class Transport(Protocol):
    """A way to reach one API server. Every failure, a lost connection included, is an `ApiError`."""

    def send(self, request: Request) -> Response: ...

    def api_versions(self) -> list[str]:
        """All served group-versions, each group's preferred one first."""

    def resources(self, api_version: str) -> Json:
        """That group-version's `APIResourceList`."""


class Client:
    def __init__(self, transport: Transport, caller: Caller) -> None:
        self.transport = transport
        self.caller = caller
        self._resolved: dict[tuple[str, str], type[Object]] = {}

    def get(self, kind: type[AnyObject], key: str) -> AnyObject:
        found = self._call("get", declared_kind(kind), *split_key(key))
        return kind(found)

    def find(self, kind: type[AnyObject], key: str) -> AnyObject | None:
        try:
            return self.get(kind, key)
        except NotFound:
            return None

    def list(
        self, kind: type[AnyObject], namespace: str = "", *, labels: str = "", fields: str = ""
    ) -> builtins.list[AnyObject]:
        """The matching objects, in one namespace or in all."""
        return self.snapshot(kind, namespace, labels=labels, fields=fields)[0]

    def snapshot(
        self, kind: type[AnyObject], namespace: str = "", *, labels: str = "", fields: str = "", page_size: int = 500
    ) -> tuple[builtins.list[AnyObject], str]:
        """A list, and the resourceVersion from which a watch continues it."""
        params = {"labelSelector": labels, "fieldSelector": fields, "limit": str(page_size)}
        served = declared_kind(kind)
        type_meta = {"apiVersion": served.api_version, "kind": served.name}  # built-in items come without it
        objects = []
        while True:
            page = self._call("list", served, namespace, params={k: v for k, v in params.items() if v})
            objects += [kind(item if "kind" in item else freeze(type_meta | item)) for item in page["items"] or ()]
            params["continue"] = page["metadata"].get("continue", "")
            if not params["continue"]:
                return objects, page["metadata"]["resourceVersion"]

    def create(self, obj: AnyObject) -> AnyObject:
        return type(obj)(self._call("create", self.kind_of(obj), obj.namespace, body=obj.raw))

    def update(self, obj: AnyObject, *, subresource: str = "") -> AnyObject:
        """Replaces the object, or raises `Conflict` if it has changed since `obj` was read."""
        _require_view(obj)
        return type(obj)(self._call_on(obj, "update", subresource, body=obj.raw))

    def update_status(self, obj: AnyObject) -> AnyObject:
        return self.update(obj, subresource="status")

    def patch(
        self,
        obj: AnyObject,
        patch: Json | Sequence[Json],
        *,
        subresource: str = "",
        strategic: bool = False,
        dry_run: bool = False,
    ) -> AnyObject:
        """Sends a dict as a merge patch, and a list of operations as a JSON patch."""
        style: PatchType = "strategic" if strategic else "merge" if isinstance(patch, dict) else "json"
        params = {"dryRun": "All"} if dry_run else {}
        return type(obj)(self._call_on(obj, "patch", subresource, body=patch, patch_type=style, params=params))

    def delete(
        self,
        obj: Object,
        *,
        if_unchanged: bool = False,
        grace_period: int | None = None,
        propagation: Literal["Background", "Foreground", "Orphan"] | None = None,
        missing_ok: bool = True,
    ) -> bool:
        """Deletes this very object, never a successor of the same name. False if it had gone already."""
        _require_view(obj)
        version = obj.metadata.resource_version if if_unchanged else ""
        preconditions = {name: value for name, value in (("uid", obj.uid), ("resourceVersion", version)) if value}
        options = {
            "preconditions": preconditions or None,
            "gracePeriodSeconds": grace_period,
            "propagationPolicy": propagation,
        }
        try:
            self._call_on(obj, "delete", body={name: value for name, value in options.items() if value is not None})
        except NotFound:
            if not missing_ok:
                raise
            return False
        return True

    def bind(self, pod: Pod, node: str) -> None:
        metadata = {"name": pod.name, "namespace": pod.namespace, "uid": pod.uid}
        binding = {"apiVersion": "v1", "kind": "Binding", "metadata": metadata}
        self._call_on(pod, "create", "binding", body=binding | {"target": {"kind": "Node", "name": node}})

    def evict(self, pod: Pod) -> None:
        metadata = {"name": pod.name, "namespace": pod.namespace}
        eviction = {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": metadata, "deleteOptions": {}}
        self._call_on(pod, "create", "eviction", body=eviction)

    def send(self, request: Request) -> Response:
        """Any request at all, for what the methods above do not cover."""
        return self.transport.send(request)

    def kind_of(self, obj: Object) -> Kind:
        _require_view(obj)
        return getattr(type(obj), "KIND", None) or self.resolve(obj.kind, obj.api_version).KIND

    def resolve(self, name: str, api_version: str = "") -> type[Object]:
        """The view for a kind, named as kubectl allows: `Pod`, `pods`, `po`, `plans.forklift.konveyor.io`."""
        if (name, api_version) not in self._resolved:
            self._resolved[name, api_version] = view_class(self._discover(name, api_version))
        return self._resolved[name, api_version]

    def _discover(self, name: str, api_version: str) -> Kind:
        wanted, _, group = name.lower().partition(".")
        for version in [api_version] if api_version else self.transport.api_versions():
            if group in ("", version.rpartition("/")[0]):
                for entry in self._served(version):
                    if wanted in (entry["kind"].lower(), entry["name"], *entry.get("shortNames", ())):
                        return Kind(version, entry["kind"], entry["name"], entry["namespaced"])
        raise NoSuchKind(self._no_such_kind(name, api_version))

    def _served(self, api_version: str) -> Sequence[Json]:
        """The entries of discovery, less those for subresources."""
        try:
            return [entry for entry in self.transport.resources(api_version)["resources"] if "/" not in entry["name"]]
        except NoSuchKind:
            return ()

    def _no_such_kind(self, name: str, api_version: str) -> str:
        served = [
            (each["kind"], version) for version in self.transport.api_versions() for each in self._served(version)
        ]
        problem = f"the server has no kind {name!r}" + (f" in {api_version}." if api_version else ".")
        if elsewhere := [version for kind, version in served if kind == name]:
            return f"{problem} It is served in {', '.join(elsewhere)}."
        return problem + (did_you_mean(name, (kind for kind, _ in served)) or " Is its CRD installed?")

    def _call_on(self, obj: Object, verb: Verb, subresource: str = "", **request: Any) -> Json:
        kind = self.kind_of(obj)
        if not obj.name:
            raise UsageError(f"cannot {verb} a {obj.kind} that has no name; pass the object that create returned")
        return self._call(verb, kind, obj.namespace, obj.name, subresource=subresource, **request)

    def _call(self, verb: Verb, kind: Kind, namespace: str = "", name: str = "", **request: Any) -> Json:
        namespace = namespace if kind.namespaced else ""
        response = self.transport.send(
            Request(self.caller, verb, kind.api_version, kind.resource, namespace, name, **request)
        )
        return freeze(response.body)


def _require_view(obj: object) -> None:
    if not isinstance(obj, Object):
        raise UsageError(f"expected a view, not {obj!r:.80}. Wrap a dict in one: client.resolve('Widget')(raw)")
