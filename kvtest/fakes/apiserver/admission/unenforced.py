"""Objects that a real server acts on, and that this one only stores. Creating one earns a warning."""

from __future__ import annotations

from kvtest.api.frozen import Json
from kvtest.fakes.apiserver.registry.resources import Resource

_CONSEQUENCES = {
    ("apiregistration.k8s.io", "apiservices"): "no request is passed on to its service",
    ("flowcontrol.apiserver.k8s.io", "flowschemas"): "no request is throttled",
    ("flowcontrol.apiserver.k8s.io", "prioritylevelconfigurations"): "no request is throttled",
}


def warnings(resource: Resource, obj: Json, old: Json | None) -> list[str]:
    consequence = _CONSEQUENCES.get(resource.table) if old is None else None
    return [f"kvtest stores this {resource.kind} but does not enforce it: {consequence}"] if consequence else []
