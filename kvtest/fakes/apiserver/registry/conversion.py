"""Built-in resources that are served in two shapes and stored in one."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial
from typing import NamedTuple

from kvtest.api.frozen import Json


class Conversion(NamedTuple):
    stored_version: str
    to_stored: Callable[[Json], Json] = dict
    from_stored: Callable[[Json], Json] = dict
    selectable: Mapping[str, str] | None = None
    """The fields that a selector may name, each with its name in the stored shape."""


def _renamed(names: Mapping[str, str], obj: Json) -> Json:
    return {names.get(key, key): value for key, value in obj.items()}


_EVENT_FIELDS = {
    "regarding": "involvedObject",
    "note": "message",
    "reportingController": "reportingComponent",
    "deprecatedSource": "source",
    "deprecatedFirstTimestamp": "firstTimestamp",
    "deprecatedLastTimestamp": "lastTimestamp",
    "deprecatedCount": "count",
}
_REFERENCE_FIELDS = ("kind", "namespace", "name", "uid", "apiVersion", "resourceVersion", "fieldPath")
_EVENT_SELECTABLE = {"reason": "reason", "type": "type", "reportingController": "reportingComponent"}
_EVENT_SELECTABLE |= {f"regarding.{field}": f"involvedObject.{field}" for field in _REFERENCE_FIELDS}


def _autoscaler_to_v2(obj: Json) -> Json:
    spec, status = dict(obj["spec"]), dict(obj.get("status", {}))
    if (target := spec.pop("targetCPUUtilizationPercentage", None)) is not None:
        spec["metrics"] = [_cpu_metric("target", {"type": "Utilization", "averageUtilization": target})]
    if (current := status.pop("currentCPUUtilizationPercentage", None)) is not None:
        status["currentMetrics"] = [_cpu_metric("current", {"averageUtilization": current})]
    return {**obj, "spec": spec, "status": status}


def _autoscaler_to_v1(obj: Json) -> Json:
    spec = {**obj["spec"], "targetCPUUtilizationPercentage": _cpu_use(obj["spec"].get("metrics"), "target")}
    current = _cpu_use(obj["status"].get("currentMetrics"), "current")
    return {**obj, "spec": spec, "status": {**obj["status"], "currentCPUUtilizationPercentage": current}}


def _cpu_metric(role: str, amount: Json) -> Json:
    return {"type": "Resource", "resource": {"name": "cpu", role: amount}}


def _cpu_use(metrics: list[Json] | None, role: str) -> int | None:
    resources = (metric.get("resource", {}) for metric in metrics or ())
    return next((each[role].get("averageUtilization") for each in resources if each.get("name") == "cpu"), None)


CONVERSIONS: Mapping[tuple[str, str], Conversion] = {
    ("events.k8s.io/v1", "events"): Conversion(
        "v1",
        partial(_renamed, _EVENT_FIELDS),
        partial(_renamed, {stored: served for served, stored in _EVENT_FIELDS.items()}),
        _EVENT_SELECTABLE,
    ),
    ("autoscaling/v1", "horizontalpodautoscalers"): Conversion("autoscaling/v2", _autoscaler_to_v2, _autoscaler_to_v1),
    ("flowcontrol.apiserver.k8s.io/v1beta3", "flowschemas"): Conversion("flowcontrol.apiserver.k8s.io/v1"),
    ("flowcontrol.apiserver.k8s.io/v1beta3", "prioritylevelconfigurations"): Conversion(
        "flowcontrol.apiserver.k8s.io/v1"
    ),
}
