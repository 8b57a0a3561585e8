"""Conversion to and from `autoscaling/v1`, which carries in annotations whatever it has no field for."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from typing import Any

from kvtest.api.frozen import EMPTY, Json
from kvtest.fakes.apiserver.kinds.parts.shapes import dig, without
from kvtest.schema import DecodeError, catalog

_PREFIX = "autoscaling.alpha.kubernetes.io/"
_ANNOTATIONS = [_PREFIX + key for key in ("metrics", "behavior", "current-metrics", "conditions")]
_RESOURCE = {"name": "name", "{}AverageUtilization": "{}.averageUtilization", "{}AverageValue": "{}.averageValue"}
# For each source of a metric, its fields in v1 and their paths in v2. The gap is for "target" or "current".
_FIELDS = {
    "object": {
        "target": "describedObject",
        "metricName": "metric.name",
        "{}Value": "{}.value",
        "selector": "metric.selector",
        "averageValue": "{}.averageValue",
    },
    "pods": {"metricName": "metric.name", "{}AverageValue": "{}.averageValue", "selector": "metric.selector"},
    "resource": _RESOURCE,
    "containerResource": _RESOURCE | {"container": "container"},
    "external": {
        "metricName": "metric.name",
        "metricSelector": "metric.selector",
        "{}Value": "{}.value",
        "{}AverageValue": "{}.averageValue",
    },
}
_ZERO_IF_UNSET = (
    ("object", "targetValue"),
    *((source, "currentValue") for source in ("object", "external")),
    *((source, "currentAverageValue") for source in ("pods", "resource", "containerResource")),
)


def drop_annotations(autoscaler: Json) -> None:
    if kept := without(autoscaler["metadata"].pop("annotations", EMPTY), *_ANNOTATIONS):
        autoscaler["metadata"]["annotations"] = kept


def to_v2(obj: Json) -> Json:
    spec, status, metadata = dict(obj["spec"]), dict(obj.get("status", {})), dict(obj["metadata"])

    def carried(key: str, section: str, field: str, convert: Callable[[Any], Any]) -> Any:
        """None for an annotation that is absent or garbled."""
        if (text := metadata.get("annotations", EMPTY).get(_PREFIX + key)) is None:
            return None
        with suppress(DecodeError, ValueError, TypeError, AttributeError, RecursionError):
            autoscaler = catalog("1.34").type("autoscaling/v2", "HorizontalPodAutoscaler")
            return autoscaler.decode({section: {field: convert(json.loads(text))}}).object[section].get(field)

    spec["metrics"] = list(carried("metrics", "spec", "metrics", partial(_all_in_v2, "target")) or ())
    if (target := spec.pop("targetCPUUtilizationPercentage", None)) is not None:
        spec["metrics"].append(_cpu_metric("target", {"type": "Utilization", "averageUtilization": target}))
    spec["behavior"] = carried("behavior", "spec", "behavior", _uncapitalised) or None
    if (current := status.pop("currentCPUUtilizationPercentage", None)) is not None:
        status["currentMetrics"] = [_cpu_metric("current", {"averageUtilization": current})]
    if readings := carried("current-metrics", "status", "currentMetrics", partial(_all_in_v2, "current")):
        status["currentMetrics"] = readings
    status["conditions"] = carried("conditions", "status", "conditions", list)
    converted = {**obj, "metadata": metadata, "spec": spec, "status": status}
    drop_annotations(converted)
    return converted


def to_v1(obj: Json) -> Json:
    spec, status = obj["spec"], obj["status"]
    metrics, readings = spec.get("metrics") or (), status.get("currentMetrics") or ()
    carried = (
        [_in_v1(each, "target") for each in metrics if _cpu_use([each], "target") is None],
        "behavior" in spec and {key: _scaling(spec["behavior"].get(f"s{key[1:]}")) for key in ("ScaleUp", "ScaleDown")},
        [_in_v1(each, "current") for each in readings],
        status.get("conditions"),
    )
    annotations = {
        key: json.dumps(value, separators=(",", ":")) for key, value in zip(_ANNOTATIONS, carried, strict=True) if value
    }
    return {
        **obj,
        "metadata": {**obj["metadata"], "annotations": {**obj["metadata"].get("annotations", EMPTY), **annotations}},
        "spec": {**spec, "targetCPUUtilizationPercentage": _cpu_use(metrics, "target")},
        "status": {**status, "currentCPUUtilizationPercentage": _cpu_use(readings, "current")},
    }


def _in_v1(metric: Json, role: str) -> Json:
    converted = {"type": metric.get("type", "")}
    for source in metric.keys() & _FIELDS:
        found = {key.format(role): dig(metric[source], path.format(role)) for key, path in _FIELDS[source].items()}
        converted[source] = {
            key: "0" if value is None else value
            for key, value in found.items()
            if value is not None or (source, key) in _ZERO_IF_UNSET
        }
    return converted


def _all_in_v2(role: str, metrics: list[Json]) -> list[Json]:
    return [_in_v2(metric, role) for metric in metrics]


def _in_v2(metric: Json, role: str) -> Json:
    converted = {"type": metric.get("type", "")}
    for source in metric.keys() & _FIELDS:
        fields = converted[source] = {role: {}}
        for key, path in _FIELDS[source].items():
            if (value := metric[source].get(key.format(role))) is not None:
                parent, _, name = path.format(role).rpartition(".")
                (fields.setdefault(parent, {}) if parent else fields)[name] = value
        if role == "target":
            target = fields[role]
            if target.get("value") == "0" and "averageValue" in target:
                del target["value"]
            is_average = "averageValue" in target
            target["type"] = (
                "Utilization" if "averageUtilization" in target else "AverageValue" if is_average else "Value"
            )
    return converted


def _scaling(rules: Json | None) -> Json | None:
    """The annotation has the server's own names for the fields."""
    return rules and {
        "StabilizationWindowSeconds": rules.get("stabilizationWindowSeconds"),
        "SelectPolicy": rules.get("selectPolicy"),
        "Policies": [
            {"Type": each.get("type"), "Value": each.get("value"), "PeriodSeconds": each.get("periodSeconds")}
            for each in rules.get("policies", ())
        ],
        "Tolerance": None,
    }


def _uncapitalised(value: Json) -> Json:
    def inner(child: Any) -> Any:
        if isinstance(child, list):
            return list(map(_uncapitalised, child))
        return _uncapitalised(child) if isinstance(child, dict) else child

    return {key[:1].lower() + key[1:]: inner(child) for key, child in value.items()}


def _cpu_metric(role: str, amount: Json) -> Json:
    return {"type": "Resource", "resource": {"name": "cpu", role: amount}}


def _cpu_use(metrics: Iterable[Json], role: str) -> int | None:
    uses = (dig(each, f"resource.{role}.averageUtilization") for each in metrics if dig(each, "resource.name") == "cpu")
    return next((use for use in uses if use is not None), None)
