"""Objects that a real server acts on, and that this one only stores. Creating one earns a warning."""

from __future__ import annotations

from collections.abc import Iterator

from kvtest.api.frozen import EMPTY, Json
from kvtest.fakes.apiserver.resources import Resource
from kvtest.fakes.apiserver.values import dig

_WEBHOOKS = "no webhook is called; register a Python function as admission instead"
_CONSEQUENCES = {
    ("", "resourcequotas"): "nothing is counted against it",
    ("", "limitranges"): "its defaults and limits are not applied",
    ("admissionregistration.k8s.io", "mutatingwebhookconfigurations"): _WEBHOOKS,
    ("admissionregistration.k8s.io", "validatingwebhookconfigurations"): _WEBHOOKS,
    ("admissionregistration.k8s.io", "validatingadmissionpolicies"): "its rules are not evaluated",
    ("admissionregistration.k8s.io", "validatingadmissionpolicybindings"): "its policy is not evaluated",
    ("apiregistration.k8s.io", "apiservices"): "no request is passed on to its service",
    ("flowcontrol.apiserver.k8s.io", "flowschemas"): "no request is throttled",
    ("flowcontrol.apiserver.k8s.io", "prioritylevelconfigurations"): "no request is throttled",
}


def warnings(resource: Resource, obj: Json) -> Iterator[str]:
    if consequence := _CONSEQUENCES.get(resource.table):
        yield f"kvtest stores this {resource.kind} but does not enforce it: {consequence}"
    elif resource.kind == "CustomResourceDefinition" and dig(obj, "spec.conversion.strategy") == "Webhook":
        yield "kvtest does not call this CRD's conversion webhook: only its storage version can be used"
    elif resource.table == ("", "namespaces"):
        level = obj["metadata"].get("labels", EMPTY).get("pod-security.kubernetes.io/enforce", "privileged")
        if level != "privileged":
            yield "kvtest stores this Namespace's pod security level but does not enforce it: any pod is admitted"
