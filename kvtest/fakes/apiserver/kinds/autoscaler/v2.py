"""HorizontalPodAutoscaler, in the form of `autoscaling/v2`."""

from __future__ import annotations

from kvtest.api.frozen import EMPTY, Json
from kvtest.api.syntax.quantity import parse_quantity
from kvtest.fakes.apiserver.kinds.autoscaler.v1 import drop_annotations
from kvtest.fakes.apiserver.kinds.parts.cells import AGE, NAME, column, shown
from kvtest.fakes.apiserver.kinds.parts.defaults import NOT_YET, Defaults, inside
from kvtest.fakes.apiserver.kinds.parts.kind import Kind
from kvtest.fakes.apiserver.kinds.parts.resources import container_resource_name
from kvtest.fakes.apiserver.kinds.parts.shapes import (
    DNS_LABEL,
    PATH_SEGMENT,
    POSITIVE,
    Problems,
    Record,
    Rule,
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
    since,
    text,
)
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
    given, wanted = [key for key in _SOURCE_RULES if key in metric], _source_key(metric)
    for key in given[:1]:
        yield from _SOURCE_RULES[key](metric[key], f"{path}.{key}", scope)
    if metric.get("type") in _SOURCES and wanted not in given:
        yield Required(f"{path}.{wanted}", "must populate information for the given metric source")
    for key in given if len(given) > 1 else ():
        if key != wanted:
            yield Forbidden(f"{path}.{key}", "must populate the given metric source only")


def _goal(*keys: str, none: str, both: tuple[str, str] | None = None) -> Rule:
    """The rule for a target that needs one of `keys`. `both` is the field to blame for having two, and why."""

    def check(target: Json, path: str, scope: Scope) -> Problems:
        yield from _TARGET(target, path, scope)
        if not (given := target.keys() & keys):
            yield Required(f"{path}.{keys[0]}", none)
        elif both and len(given) > 1:
            yield Forbidden(f"{path}.{both[0]}", both[1])

    return check


def _api_version(reference: Json, path: str, scope: Scope) -> Problems:
    version, is_target = reference.get("apiVersion", ""), path.endswith("scaleTargetRef")
    if version.count("/") > 1:
        yield Invalid(f"{path}.apiVersion", version, f"unexpected GroupVersion string: {version}")
    elif is_target and not version.rpartition("/")[0] and reference.get("kind") != "ReplicationController":
        yield Invalid(f"{path}.apiVersion", version, "apiVersion must specify API group")


def _scales_to_zero(spec: Json, path: str, scope: Scope) -> Problems:
    if spec["minReplicas"] == 0 and not any(each.get("type") in ("Object", "External") for each in spec["metrics"]):
        why = "must specify at least one Object or External metric to support scaling to zero replicas"
        yield Forbidden(f"{path}.metrics", why)


_POSITIVE_AMOUNT = holds(lambda quantity: parse_quantity(quantity) > 0, "must be positive")
_TARGET = Record(
    required("type", why="must specify a metric target type"),
    always(
        "type",
        holds(
            lambda kind: kind in ("Utilization", "Value", "AverageValue"),
            "must be either Utilization, Value, or AverageValue",
        ),
    ),
    optional("value", _POSITIVE_AMOUNT),
    optional("averageValue", _POSITIVE_AMOUNT),
    optional("averageUtilization", POSITIVE),
)
_REFERENCE = Record(required("kind", PATH_SEGMENT), required("name", PATH_SEGMENT), since(34, _api_version))
_METRIC_NAME = section("metric", required("name", PATH_SEGMENT, why="must specify a metric name"))
_USAGE = _goal(
    "averageUtilization",
    "averageValue",
    none="must set either a target raw value or a target utilization",
    both=("averageValue", "may not set both a target raw value and a target utilization"),
)
_EXTERNAL_LEVEL = _goal(
    "averageValue",
    "value",
    none="must set either a target value for metric or a per-pod target",
    both=("value", "may not set both a target value for metric and a per-pod target"),
)
_SOURCE_RULES = {
    "object": Record(
        optional("describedObject", _REFERENCE),
        _METRIC_NAME,
        optional("target", _goal("averageValue", "value", none="must set either a target value or averageValue")),
    ),
    "external": Record(_METRIC_NAME, optional("target", _EXTERNAL_LEVEL)),
    "pods": Record(
        _METRIC_NAME, optional("target", _goal("averageValue", none="must specify a positive target averageValue"))
    ),
    "resource": Record(required("name", why="must specify a resource name"), optional("target", _USAGE)),
    "containerResource": Record(
        required("name", text(container_resource_name), why="must specify a resource name"),
        required("container", DNS_LABEL, why="must specify a container"),
        optional("target", _USAGE),
    ),
}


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


_ABOVE_ZERO = holds(lambda number: number > 0, "must be greater than zero")
_POLICY = Record(
    always("type", one_of("Percent", "Pods")),
    always("value", _ABOVE_ZERO, zero=0),
    always(
        "periodSeconds",
        _ABOVE_ZERO,
        holds(lambda seconds: seconds <= 1800, "must be less than or equal to 1800"),
        zero=0,
    ),
)
_SCALING = Record(
    optional(
        "stabilizationWindowSeconds",
        holds(lambda seconds: seconds >= 0, "must be greater than or equal to zero"),
        holds(lambda seconds: seconds <= 3600, "must be less than or equal to 3600"),
    ),
    optional("selectPolicy", one_of("Disabled", "Max", "Min")),
    required("policies", each(_POLICY), why="must specify at least one Policy"),
)


class HorizontalPodAutoscaler(Kind):
    defaults_metadata = True
    gates = {"spec": {"behavior": {"scaleUp": {"tolerance": NOT_YET}, "scaleDown": {"tolerance": NOT_YET}}}}
    defaults = Defaults(drop_annotations, spec=Defaults(minReplicas=1, metrics=[_CPU], behavior=_BEHAVIOUR))
    initial_status = {"desiredReplicas": 0, "currentMetrics": None}
    shape = section(
        "spec",
        optional("minReplicas", holds(lambda count: count >= 1, "must be greater than or equal to 1")),
        always("maxReplicas", POSITIVE, zero=0),
        _range,
        optional("scaleTargetRef", _REFERENCE),
        optional("metrics", each(_metric)),
        _scales_to_zero,
        section("behavior", optional("scaleUp", _SCALING), optional("scaleDown", _SCALING)),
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
