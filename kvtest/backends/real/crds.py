"""A real server takes up a CRD some time after it has accepted it."""

from __future__ import annotations

from kvtest.api.core import CustomResourceDefinition
from kvtest.api.errors import NoSuchKind, Unavailable
from kvtest.api.frozen import Json
from kvtest.api.wire import Request
from kvtest.backends.real.polling import poll
from kvtest.runtime.client import Client


def changes_a_crd(request: Request) -> bool:
    return (
        request.resource == CustomResourceDefinition.KIND.resource
        and request.verb in ("create", "update", "patch")
        and not request.subresource
        and not request.params.get("dryRun")
    )


def await_served(admin: Client, name: str) -> CustomResourceDefinition | None:
    """Returns the CRD once discovery agrees with it; `None` if it has gone, or has names that the server refused."""
    crd: CustomResourceDefinition | None = None

    def is_decided() -> bool:
        nonlocal crd
        crd = admin.find(CustomResourceDefinition, name)
        if crd is None or crd.deleting or crd.status.condition("NamesAccepted").status == "False":
            crd = None
            return True
        return crd.status.is_true("Established") and _is_discovered(admin, crd.raw)

    poll(is_decided, f"the CRD {name} to be served")
    return crd


def await_unserved(admin: Client, crd: Json) -> None:
    spec = crd["spec"]
    versions = [f"{spec['group']}/{version['name']}" for version in spec["versions"]]
    poll(
        lambda: not any(spec["names"]["plural"] in _resources(admin, version) for version in versions),
        f"the CRD {crd['metadata']['name']} to be withdrawn",
    )


def _is_discovered(admin: Client, crd: Json) -> bool:
    spec, listed = crd["spec"], admin.transport.api_versions()
    plural = spec["names"]["plural"]
    for version in spec["versions"]:
        api_version = f"{spec['group']}/{version['name']}"
        resources = _resources(admin, api_version) if api_version in listed else []
        wanted = [plural, *(f"{plural}/{name}" for name in version.get("subresources", ()))]
        if sorted(name for name in resources if name.partition("/")[0] == plural) != sorted(wanted * version["served"]):
            return False
    return True


def _resources(admin: Client, api_version: str) -> list[str]:
    try:
        return [entry["name"] for entry in admin.transport.resources(api_version)["resources"]]
    except (NoSuchKind, Unavailable):
        return []
