"""Which objects a quota with scopes is about. Only pods and claims are ever in a scope."""

from __future__ import annotations

from kvtest.api.frozen import EMPTY, Json
from kvtest.api.syntax.selectors import Requirement
from kvtest.fakes.apiserver.admission.quota.usage import CLAIMS, PODS, Table
from kvtest.fakes.apiserver.kinds.parts.shapes import dig
from kvtest.fakes.apiserver.kinds.pod.compute import qos_class

_ATTRIBUTES_CLASSES = (
    "spec.volumeAttributesClassName",
    "status.currentVolumeAttributesClassName",
    "status.modifyVolumeStatus.targetVolumeAttributesClassName",
)
CHANGEABLE = ("spec.activeDeadlineSeconds", *_ATTRIBUTES_CLASSES)
"""The fields that decide a scope, and that an update may change."""


def covers(quota: Json, table: Table, obj: Json) -> bool:
    plain = [{"scopeName": name, "operator": "Exists"} for name in dig(quota, "spec.scopes", ())]
    scopes = [*plain, *dig(quota, "spec.scopeSelector.matchExpressions", ())]
    if table == PODS:
        return all(_has_pod(scope, obj["spec"]) for scope in scopes)
    return all(table == CLAIMS and _has_claim(scope, obj) for scope in scopes)


def _has_pod(scope: Json, spec: Json) -> bool:
    name: str = scope["scopeName"]
    match name:
        case "Terminating" | "NotTerminating":
            return ("activeDeadlineSeconds" in spec) == (name == "Terminating")
        case "BestEffort" | "NotBestEffort":
            return (qos_class(spec) == "BestEffort") == (name == "BestEffort")
        case "PriorityClass":
            return _selects(scope, spec.get("priorityClassName"))
        case "CrossNamespacePodAffinity":
            return any("namespaces" in term or "namespaceSelector" in term for term in _affinity_terms(spec))
    return False


def _has_claim(scope: Json, claim: Json) -> bool:
    classes = [name for path in _ATTRIBUTES_CLASSES if (name := dig(claim, path))] or [None]
    return scope["scopeName"] == "VolumeAttributesClass" and any(_selects(scope, name) for name in classes)


def _selects(scope: Json, class_name: str | None) -> bool:
    requirement = Requirement("class", scope["operator"], tuple(scope.get("values", ())))
    return requirement.matches({"class": class_name} if class_name else EMPTY)


def _affinity_terms(spec: Json) -> list[Json]:
    terms: list[Json] = []
    for affinity in (dig(spec, f"affinity.{key}", EMPTY) for key in ("podAffinity", "podAntiAffinity")):
        terms += affinity.get("requiredDuringSchedulingIgnoredDuringExecution", ())
        terms += [
            each["podAffinityTerm"] for each in affinity.get("preferredDuringSchedulingIgnoredDuringExecution", ())
        ]
    return terms
