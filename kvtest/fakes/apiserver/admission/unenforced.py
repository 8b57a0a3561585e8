"""Objects that a real server acts on, and that this one only stores. The write that makes one so earns a warning."""

from __future__ import annotations

from kvtest.api.frozen import Json
from kvtest.fakes.apiserver.registry.resources import Resource

_CONSEQUENCES = {
    ("admissionregistration.k8s.io", "validatingadmissionpolicies"): "its rules are not evaluated",
    ("admissionregistration.k8s.io", "validatingadmissionpolicybindings"): "its policy is not evaluated",
    ("apiregistration.k8s.io", "apiservices"): "no request is passed on to its service",
    ("flowcontrol.apiserver.k8s.io", "flowschemas"): "no request is throttled",
    ("flowcontrol.apiserver.k8s.io", "prioritylevelconfigurations"): "no request is throttled",
}


def warnings(resource: Resource, obj: Json, old: Json | None) -> list[str]:
    warning = _warning(resource, obj)
    return [warning] if warning and not (old and _warning(resource, old)) else []


def _warning(resource: Resource, obj: Json) -> str | None:
    if consequence := _CONSEQUENCES.get(resource.table):
        return f"kvtest stores this {resource.kind} but does not enforce it: {consequence}"
    return None
