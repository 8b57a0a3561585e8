"""Objects come as dicts, official client models or views."""

from __future__ import annotations

import re
from functools import cache
from typing import Any

from kvtest.api.errors import UsageError
from kvtest.api.frozen import Json, thaw
from kvtest.api.objects import Object, view_of
from kvtest.runtime.client import Client


def as_object(given: object, client: Client) -> Object:
    """A view of its own copy of the object. A declared view stays of its class."""
    if isinstance(given, Object):
        return given.copy()
    if isinstance(given, dict):
        raw = thaw(given)
    elif type(given).__module__.startswith("kubernetes"):
        raw = _from_model(given, client)
    else:
        raise UsageError(f"expected an object as a dict, a view or an official client model, not {given!r:.80}")
    if missing := [name for name in ("apiVersion", "kind") if not raw.get(name)]:
        raise UsageError(f"the object has no {' and no '.join(missing)}: {raw!r:.120}")
    if not isinstance(raw.setdefault("metadata", {}), dict):
        raise UsageError(f"the metadata of a {raw['kind']} must be a mapping, not {raw['metadata']!r:.80}")
    return view_of(raw)


def _from_model(model: object, client: Client) -> Json:
    """Models rarely carry their kind, so it is read from the class: `V1Pod`, `EventsV1Event`."""
    raw: Json = _serialiser().sanitize_for_serialization(model)
    named = re.fullmatch(r"(\w*?)V(\d+(?:(?:alpha|beta)\d+)?)(\w+)", type(model).__name__)
    if named and not (raw.get("apiVersion") and raw.get("kind")):
        group, version, kind = named.groups()
        api_version = client.resolve("Event.events.k8s.io" if group == "Events" else kind).KIND.api_version
        raw |= {"apiVersion": re.sub(r"[^/]+$", f"v{version}", api_version), "kind": kind}
    return raw


@cache
def _serialiser() -> Any:
    from kubernetes.client import ApiClient, Configuration

    return ApiClient(Configuration())
