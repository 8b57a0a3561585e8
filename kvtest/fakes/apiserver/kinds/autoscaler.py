"""HorizontalPodAutoscaler, in the form of `autoscaling/v2`."""

from __future__ import annotations

from kvtest.api.frozen import EMPTY, Json
from kvtest.fakes.apiserver.kinds.parts.cells import AGE, NAME, column, shown
from kvtest.fakes.apiserver.kinds.parts.defaults import Defaults, inside
from kvtest.fakes.apiserver.kinds.parts.kind import Kind
from kvtest.fakes.apiserver.kinds.parts.shapes import (
    POSITIVE,
    Problems,
    Record,
    Scope,
    always,
    counts,
    dig,
    each,
    holds,
    one_of,
    optional,
    required,
    section,
    text,
)
from kvtest.schema import names
from kvtest.schema.fields import Forbidden, Invalid, Required

_SOURCES = ("ContainerResource", "External", "Object", "Pods", "Resource")
_CPU = {"type": "Resource", "resource": {"name": "cpu", "target": {"type": "Utilization", "averageUtilization": 80}}}
_DOUBLING = {"type": "Percent", "value": 100, "periodSeconds": 15}
_BEHAVIOUR = Defaults(
    inside(
        "scaleUp",
        Defaults(
            stabilizationWindowSeconds=0,
            selectPolicy="Max",
            policies=[{"type": "Pods", "value": 4, "periodSeconds": 15}, _DOUBLING],
        ),
    ),
    inside("scaleDown", Defaults(selectPolicy="Max", policies=[_DOUBLING])),
)


def _source_key(metric: Json) -> str:
    kind: str = metric.get("type", "")
    return kind[:1].lower() + kind[1:]


def _metric(metric: Json, path: str, scope: Scope) -> Problems:
    if not metric.get("type"):
        yield Required(f"{path}.type", "must specify a metric source type")
    yield from one_of(*_SOURCES)(metric.get("type", ""), f"{path}.type", scope)
    if metric.get("type") not in _SOURCES:
        return
    key = _source_key(metric)
    if key not in metric:
        yield Required(f"{path}.{key}", "must populate information for the given metric source")
    else:
        yield from (_RESOURCE if key.lower().endswith("resource") else _CUSTOM)(metric[key], f"{path}.{key}", scope)


def _has_goal(target: Json, path: str, scope: Scope) -> Problems:
    if not target.keys() & {"averageUtilization", "averageValue"}:
        yield Required(f"{path}.averageUtilization", "must set either a target raw value or a target utilization")


def _scales_to_zero(spec: Json, path: str, scope: Scope) -> Problems:
    if spec["minReplicas"] == 0 and not any(each.get("type") in ("Object", "External") for each in spec["metrics"]):
        why = "must specify at least one Object or External metric to support scaling to zero replicas"
        yield Forbidden(f"{path}.metrics", why)


_TARGET = Record(
    required("type", why="must specify a metric target type"),
    always(
        "type",
        holds(
            lambda kind: kind in ("Utilization", "Value", "AverageValue"),
            "must be either Utilization, Value, or AverageValue",
        ),
    ),
    optional("averageUtilization", POSITIVE),
)
_RESOURCE = Record(required("name", why="must specify a resource name"), optional("target", _TARGET, _has_goal))
_CUSTOM = Record(section("metric", required("name", why="must specify a metric name")), optional("target", _TARGET))


def _range(spec: Json, path: str, scope: Scope) -> Problems:
    if spec.get("maxReplicas", 0) < spec["minReplicas"]:
        yield Invalid(
            f"{path}.maxReplicas", spec.get("maxReplicas", 0), "must be greater than or equal to `minReplicas`"
        )


def _level(reading: Json | None, key: str) -> str:
    value = (reading or EMPTY).get(key)
    if value is None:
        return "<unknown>"
    return f"{value}%" if key == "averageUtilization" else str(value)


def _targets(autoscaler: Json) -> str:
    readings, listed = dig(autoscaler, "status.currentMetrics", []), []
    for index, metric in enumerate(autoscaler["spec"]["metrics"]):
        source = metric[_source_key(metric)]
        key = next((key for key in ("averageValue", "averageUtilization") if key in source["target"]), "value")
        current = dig(readings[index], f"{_source_key(metric)}.current") if index < len(readings) else None
        name = f"{source['name']}: " if "name" in source else ""
        average = " (avg)" if key == "averageValue" and metric["type"] in ("External", "Object") else ""
        listed.append(f"{name}{_level(current, key)}/{_level(source['target'], key)}{average}")
    return ", ".join(listed[:2]) + (f" + {len(listed) - 2} more..." if len(listed) > 2 else "")


_SEGMENT = text(names.path_segment)
_WINDOW = Record(
    optional(
        "stabilizationWindowSeconds",
        holds(lambda seconds: seconds >= 0, "must be greater than or equal to zero"),
        holds(lambda seconds: seconds <= 3600, "must be less than or equal to 3600"),
    )
)


class HorizontalPodAutoscaler(Kind):
    defaults = Defaults(spec=Defaults(minReplicas=1, metrics=[_CPU], behavior=_BEHAVIOUR))
    initial_status = {"desiredReplicas": 0, "currentMetrics": None}
    shape = section(
        "spec",
        optional("minReplicas", holds(lambda count: count >= 1, "must be greater than or equal to 1")),
        always("maxReplicas", POSITIVE, zero=0),
        _range,
        section("scaleTargetRef", required("kind", _SEGMENT), required("name", _SEGMENT)),
        optional("metrics", each(_metric)),
        _scales_to_zero,
        section("behavior", optional("scaleUp", _WINDOW), optional("scaleDown", _WINDOW)),
    )
    status_shape = counts("currentReplicas", "desiredReplicas")
    columns = (
        NAME,
        column("Reference", lambda obj: "{kind}/{name}".format_map(obj["spec"]["scaleTargetRef"])),
        column("Targets", _targets),
        column("MinPods", lambda obj: str(obj["spec"]["minReplicas"])),
        shown("MaxPods", "spec.maxReplicas"),
        shown("Replicas", "status.currentReplicas", 0),
        AGE,
    )
