"""Objects that a real server acts on, and that this one only stores. The write that makes one so earns a warning."""

from __future__ import annotations

from kvtest.api.frozen import EMPTY, Json
from kvtest.fakes.apiserver.registry.resources import Resource

_CONSEQUENCES = {
    ("", "resourcequotas"): "nothing is counted against it",
    ("", "limitranges"): "its defaults and limits are not applied",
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
    if resource.table == ("", "namespaces"):
        level = obj["metadata"].get("labels", EMPTY).get("pod-security.kubernetes.io/enforce", "privileged")
        if level != "privileged":
            return "kvtest stores this Namespace's pod security level but does not enforce it: any pod is admitted"
    return None
