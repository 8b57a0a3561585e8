"""Objects come as dicts, official client models or views."""

from __future__ import annotations

import os
import re
from functools import cache
from typing import Any

from kvtest.api.errors import UsageError
from kvtest.api.frozen import Json
from kvtest.api.objects import Object, view_of
from kvtest.api.views import View
from kvtest.runtime.client import Client

_SCALAR = str | int | None


def as_object(given: object, client: Client | None = None) -> Object:
    """A view of its own copy of the object. A declared view stays of its class. A client tells a model's kind."""
    if isinstance(given, Object):
        return given.copy()
    if not isinstance(given, dict) and not is_model(type(given)):
        hint = "; `apply` takes files, YAML and lists" if isinstance(given, str | list | os.PathLike) else ""
        raise UsageError(f"expected an object as a dict, a view or an official client model, not {given!r:.80}{hint}")
    raw: Json = as_json(given)
    if client and not (raw.get("apiVersion") and raw.get("kind")) and (view := view_for_model(type(given), client)):
        raw |= {"apiVersion": view.KIND.api_version, "kind": view.KIND.name}
    if missing := [name for name in ("apiVersion", "kind") if not raw.get(name)]:
        raise UsageError(f"the object has no {' and no '.join(missing)}: {raw!r:.120}")
    if not isinstance(raw.setdefault("metadata", {}), dict):
        raise UsageError(f"the metadata of a {raw['kind']} must be a mapping, not {raw['metadata']!r:.80}")
    return view_of(raw)


def as_view(given: object, source: str) -> Object:
    """For what the user's own code returns, where no server is at hand. `source` names that code."""
    try:
        return given if isinstance(given, Object) else as_object(given)
    except UsageError as error:
        raise UsageError(f"{source}: {error}") from None


def as_json(value: object) -> Any:
    """A deep copy in which views and models, at any depth, have become dicts."""
    if isinstance(value, dict):
        return {name: child if type(child) is str else as_json(child) for name, child in value.items()}
    if isinstance(value, (list, tuple)):
        return list(map(as_json, value))
    if isinstance(value, _SCALAR):
        return value
    if isinstance(value, View):
        return as_json(value.raw)
    return _serialiser().sanitize_for_serialization(value) if is_model(type(value)) else value


def is_model(kind: type) -> bool:
    return kind.__module__.startswith("kubernetes")


def view_for_model(model: type, client: Client) -> type[Object] | None:
    """Models rarely carry their kind, so it is read from the class: `V1Pod`, `EventsV1Event`."""
    named = re.fullmatch(r"(\w*?)V(\d+(?:(?:alpha|beta)\d+)?)(\w+)", model.__name__)
    if not named or not is_model(model):
        return None
    group, version, kind = named.groups()
    preferred = client.resolve("Event.events.k8s.io" if group == "Events" else kind).KIND.api_version
    return client.resolve(kind, re.sub(r"[^/]+$", f"v{version}", preferred))


@cache
def _serialiser() -> Any:
    from kubernetes.client import ApiClient, Configuration

    return ApiClient(Configuration())
