"""Requests and replies as data: the one language of clients, transports and the fake server."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, TypeAlias

from kvtest.api.frozen import Json

Verb: TypeAlias = Literal["get", "list", "watch", "create", "update", "patch", "delete", "deletecollection"]
PatchType: TypeAlias = Literal["merge", "json", "strategic", "apply"]
EventType: TypeAlias = Literal["ADDED", "MODIFIED", "DELETED", "BOOKMARK", "ERROR"]

PATCH_MEDIA_TYPES: Mapping[PatchType, str] = {
    "json": "application/json-patch+json",
    "merge": "application/merge-patch+json",
    "strategic": "application/strategic-merge-patch+json",
    "apply": "application/apply-patch+yaml",
}


@dataclass(frozen=True, slots=True)
class Caller:
    """Who sends a request. `name` is its user agent and field manager; it authenticates as `user`, or else `name`."""

    name: str
    user: str = ""
    groups: tuple[str, ...] = ("system:masters",)

    @property
    def username(self) -> str:
        return self.user or self.name


@dataclass(slots=True)
class Request:
    """One call on a resource. Whoever receives it neither changes `body` nor keeps its editable parts."""

    caller: Caller
    verb: Verb
    api_version: str
    resource: str
    namespace: str = ""
    name: str = ""
    subresource: str = ""
    body: Any = None
    patch_type: PatchType = "merge"
    params: Mapping[str, str] = field(default_factory=dict)
    """Query parameters, spelt as in the URL: `labelSelector`, `resourceVersion`, `dryRun` and so on."""

    @property
    def is_write(self) -> bool:
        return self.verb not in ("get", "list", "watch")

    @property
    def path(self) -> str:
        root = "apis" if "/" in self.api_version else "api"
        scope = ("namespaces", self.namespace) if self.namespace else ()
        parts = (root, self.api_version, *scope, self.resource, self.name, self.subresource)
        return "/" + "/".join(part for part in parts if part)


class Response(NamedTuple):
    """A success. Refusals are raised, as `ApiError`. The body may be frozen."""

    code: int
    body: Json
    warnings: tuple[str, ...] = ()


class WatchEvent(NamedTuple):
    type: EventType
    object: Json
