"""The documents in which a server says what it serves: one per group and version, or all in one."""

from __future__ import annotations

from kvtest.api.frozen import Json
from kvtest.fakes.apiserver import statuses
from kvtest.fakes.apiserver.registry.resources import Resource
from kvtest.fakes.apiserver.registry.served import Registry


def api_version(group: str, version: str) -> str:
    return f"{group}/{version}" if group else version


def core_versions(address: str) -> Json:
    addresses = [{"clientCIDR": "0.0.0.0/0", "serverAddress": address}]
    return {"kind": "APIVersions", "versions": ["v1"], "serverAddressByClientCIDRs": addresses}


def group_list(registry: Registry) -> Json:
    groups = [_group(name, versions) for name, versions in registry.groups().items() if name]
    return {"kind": "APIGroupList", "apiVersion": "v1", "groups": groups}


def group(registry: Registry, name: str) -> Json:
    versions = registry.groups().get(name)
    if not versions:
        raise statuses.no_such_path()
    return {"kind": "APIGroup", "apiVersion": "v1", **_group(name, versions)}


def resource_list(registry: Registry, api_version: str) -> Json:
    if served := registry.aggregated.get(api_version):
        return served.resource_list
    entries = [entry for resource in registry.resources(api_version) for entry in resource.entries]
    if not entries:
        raise statuses.no_such_path()
    header = {"apiVersion": "v1"} if "/" in api_version else {}
    return {"kind": "APIResourceList", **header, "groupVersion": api_version, "resources": entries}


def aggregated(registry: Registry, version: str, *, core: bool) -> Json:
    """Everything under /api, or everything under /apis, as `apidiscovery.k8s.io` in `version`."""
    items = [
        {"metadata": {"name": name} if name else {}, "versions": [_version(registry, name, each) for each in versions]}
        for name, versions in registry.groups().items()
        if core == (not name)
    ]
    return {
        "kind": "APIGroupDiscoveryList",
        "apiVersion": f"apidiscovery.k8s.io/{version}",
        "metadata": {},
        "items": items,
    }


def _group(name: str, versions: list[str]) -> Json:
    listed = [{"groupVersion": f"{name}/{version}", "version": version} for version in versions]
    return {"name": name, "versions": listed, "preferredVersion": listed[0]}


def _version(registry: Registry, group: str, version: str) -> Json:
    if served := registry.aggregated.get(api_version(group, version)):
        resources = _regrouped(served.resource_list["resources"])
    else:
        resources = [_resource(resource) for resource in registry.resources(api_version(group, version))]
    return {"version": version, "resources": resources, "freshness": "Current"}


def _resource(resource: Resource) -> Json:
    own, *others = resource.entries
    subresources = [
        {
            "subresource": entry["name"].partition("/")[2],
            "responseKind": _kind(resource, entry),
            "verbs": entry["verbs"],
        }
        for entry in others
    ]
    optional = {"shortNames": own.get("shortNames"), "categories": own.get("categories"), "subresources": subresources}
    return {
        "resource": resource.plural,
        "responseKind": _kind(resource, own),
        "scope": "Namespaced" if resource.namespaced else "Cluster",
        "singularResource": own["singularName"],
        "verbs": own["verbs"],
        **{key: value for key, value in optional.items() if value},
    }


def _regrouped(entries: list[Json]) -> list[Json]:
    """What a server makes of an aggregated API's own list. A subresource's parent need not be in that."""
    resources: dict[str, Json] = {}
    for entry in sorted(entries, key=lambda entry: "/" in entry["name"]):
        plural, _, subresource = entry["name"].partition("/")
        nothing = {"group": "", "version": "", "kind": ""}
        served = {"responseKind": nothing | {"kind": entry["kind"]}, "verbs": entry["verbs"]}
        scope = "Namespaced" if entry["namespaced"] else "Cluster"
        blank = {"resource": plural, "responseKind": nothing, "scope": scope, "singularResource": "", "verbs": None}
        resource = resources.setdefault(plural, blank)
        if subresource:
            resource.setdefault("subresources", []).append({"subresource": subresource, **served})
        else:
            resource |= served
    return list(resources.values())


def _kind(resource: Resource, entry: Json) -> Json:
    """Built-in resources leave out a group and version that are their own."""
    group, version = (resource.group, resource.version) if resource.definition else ("", "")
    return {"group": entry.get("group", group), "version": entry.get("version", version), "kind": entry["kind"]}
