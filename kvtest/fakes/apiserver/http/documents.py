"""What the server answers at paths that name no resource: its version, its health, and discovery."""

from __future__ import annotations

from kvtest.api.errors import NotSupported
from kvtest.api.frozen import Json
from kvtest.fakes.apiserver import statuses
from kvtest.fakes.apiserver.http.negotiation import Form, negotiate
from kvtest.fakes.apiserver.registry import discovery
from kvtest.fakes.apiserver.registry.served import Registry

_HEALTH_PATHS = ("healthz", "livez", "readyz")
_UNMODELLED = ("metrics", "logs", "debug", "openid", ".well-known", "statusz", "flagz")


def is_health_check(path: list[str]) -> bool:
    return bool(path) and path[0] in _HEALTH_PATHS and path[1:] in ([], ["ping"], ["log"], ["etcd"])


def is_public(path: list[str]) -> bool:
    """Whether the default roles let somebody with no credentials read it."""
    return len(path) == 1 and path[0] in (*_HEALTH_PATHS, "version")


def document(registry: Registry, path: list[str], accept: str, address: str) -> tuple[Form, Json]:
    form = negotiate(accept, _aggregated_forms(registry.catalog.minor) if path in (["api"], ["apis"]) else ())
    if form.kind:
        return form, discovery.aggregated(registry, form.version, core=path == ["api"])
    match path:
        case []:
            return form, {"paths": _paths(registry)}
        case ["version"]:
            return form, registry.catalog.version
        case ["api"]:
            return form, discovery.core_versions(address)
        case ["apis"]:
            return form, discovery.group_list(registry)
        case ["apis", group]:
            return form, discovery.group(registry, group)
        case ["api", _] | ["apis", _, _]:
            return form, discovery.resource_list(registry, "/".join(path[1:]))
        case [first, *_] if first in _UNMODELLED:
            raise NotSupported(f"kvtest does not serve /{first}")
    raise statuses.no_such_path()


def _aggregated_forms(minor: int) -> list[tuple[str, str, str]]:
    versions = ["v2"] * (minor >= 30) + ["v2beta1"] * (minor < 33)
    return [("APIGroupDiscoveryList", "apidiscovery.k8s.io", version) for version in versions]


def _paths(registry: Registry) -> list[str]:
    paths = [
        "/api",
        "/api/v1",
        "/apis",
        "/openapi/v2",
        "/openapi/v3",
        "/version",
        *(f"/{path}" for path in _HEALTH_PATHS),
    ]
    for group, versions in registry.groups().items():
        if group:
            paths += [f"/apis/{group}", *(f"/apis/{group}/{version}" for version in versions)]
    return sorted(paths)
