"""The OpenAPI documents of what a server serves just now. Built-in kinds have no descriptions in them."""

from __future__ import annotations

import json

from kvtest.api.errors import NotSupported
from kvtest.fakes.apiserver import statuses
from kvtest.fakes.apiserver.http.openapi import v2, v3
from kvtest.fakes.apiserver.registry import discovery
from kvtest.fakes.apiserver.registry.served import Registry


def document(registry: Registry, path: list[str], accept: str) -> tuple[str, bytes]:
    """The content type and the body at a path below /openapi."""
    served = {
        v3.root(api_version): api_version
        for group, versions in registry.groups().items()
        for api_version in (discovery.api_version(group, version) for version in versions)
        if api_version not in registry.aggregated
    }
    wants_protobuf = "protobuf" in accept.partition(",")[0]
    if path == ["v2"]:
        body = v2.document(registry.catalog, [v3.document(registry, api_version) for api_version in served.values()])
        if wants_protobuf:
            return v2.PROTOBUF, v2.to_protobuf(body)
    elif path == ["v3"]:
        body = {"paths": {root: {"serverRelativeURL": f"/openapi/v3/{root}"} for root in served}}
    elif path[:1] == ["v3"] and (api_version := served.get("/".join(path[1:]))):
        if wants_protobuf and "json" not in accept:
            raise NotSupported("kvtest serves OpenAPI v3 as JSON only, not as protobuf")
        body = v3.document(registry, api_version)
    else:
        raise statuses.no_such_path()
    return "application/json", json.dumps(body, separators=(",", ":")).encode()
