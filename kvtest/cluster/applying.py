"""Applying manifests."""

from __future__ import annotations

from typing import Any

from kvtest.api.errors import AlreadyExists
from kvtest.api.objects import Object
from kvtest.cluster.conversion import as_object
from kvtest.runtime.client import Client


def apply(client: Client, source: Any, namespace: str) -> list[Object]:
    applied = []
    for given in source if isinstance(source, list | tuple) else [source]:
        obj = as_object(given, client)
        if client.kind_of(obj).namespaced and not obj.namespace:
            obj.metadata.namespace = namespace
        try:
            applied.append(client.create(obj))
        except AlreadyExists:
            applied.append(client.patch(obj, obj.raw))
    return applied
