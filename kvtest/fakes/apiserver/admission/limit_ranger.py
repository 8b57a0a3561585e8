"""LimitRanger: a namespace's LimitRanges give containers their defaults, and hold pods and claims within bounds."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from kvtest.api.admission import Operation
from kvtest.api.frozen import EMPTY, Json, thaw
from kvtest.api.syntax.quantity import parse_quantity
from kvtest.fakes.apiserver.admission.neighbours import in_namespace
from kvtest.fakes.apiserver.kinds.parts.admission import denial
from kvtest.fakes.apiserver.kinds.parts.rules import editable
from kvtest.fakes.apiserver.kinds.parts.shapes import dig
from kvtest.fakes.apiserver.kinds.pod import totals
from kvtest.fakes.apiserver.requests.calls import Call
from kvtest.schema.fields import summary

_PODS, _CLAIMS, _RANGES = ("", "pods"), ("", "persistentvolumeclaims"), ("", "limitranges")


def mutate(call: Call, operation: Operation, draft: Json, old: Json | None) -> Json:
    if not call.state.store.has_any(_RANGES) or call.resource.table != _PODS:
        return draft
    for limits in _ranges(call, operation, old):
        draft["spec"] = thaw(draft["spec"])
        if filled := list(_fill_in(draft["spec"], limits)):
            note = f"LimitRanger plugin set: {'; '.join(filled)}"
            editable(draft, "metadata", "annotations")["kubernetes.io/limit-ranger"] = note
    return draft


def validate(call: Call, operation: Operation, obj: Json, old: Json | None) -> None:
    if not call.state.store.has_any(_RANGES):
        return
    for limits in _ranges(call, operation, old):
        judge = _judge_pod if call.resource.table == _PODS else _judge_claim
        if complaints := [complaint for limit in limits for complaint in judge(obj["spec"], limit)]:
            raise denial(call.resource.plural, obj, summary(complaints))


def _ranges(call: Call, operation: Operation, old: Json | None) -> Sequence[Sequence[Json]]:
    """The limits of each LimitRange that has a say. A pod's resources change only through `resize`."""
    table, subresource = call.resource.table, call.request.subresource
    if table == _PODS:
        is_subject = (operation, subresource) in (("CREATE", ""), ("UPDATE", "resize"))
    else:
        is_subject = table == _CLAIMS and operation != "DELETE" and not subresource
    if not is_subject or (old and "deletionTimestamp" in old["metadata"]):
        return ()
    return [dig(each, "spec.limits", ()) for each in in_namespace(call, call.request.namespace, *_RANGES)]


def _fill_in(spec: Json, limits: Sequence[Json]) -> Iterator[str]:
    """Says what it has set."""
    defaults = next((limit for limit in limits if limit["type"] == "Container"), EMPTY)
    for key, noun in (("containers", "container"), ("initContainers", "init container")):
        for container in spec.get(key) or ():
            for bound, source in (("request", "defaultRequest"), ("limit", "default")):
                given = dig(container, f"resources.{bound}s", EMPTY)
                if missing := {name: value for name, value in defaults.get(source, EMPTY).items() if name not in given}:
                    editable(container, "resources", f"{bound}s").update(missing)
                    yield f"{', '.join(sorted(missing))} {bound} for {noun} {container.get('name', '')}"


def _judge_pod(spec: Json, limit: Json) -> Iterator[str]:
    if limit["type"] == "Pod":
        yield from _judge(limit, totals.of_pod(spec, "requests"), totals.of_pod(spec, "limits"))
    elif limit["type"] == "Container":
        for container in (*spec["containers"], *spec.get("initContainers", ())):
            resources = container.get("resources", EMPTY)
            yield from _judge(limit, resources.get("requests", EMPTY), resources.get("limits", EMPTY))


def _judge_claim(spec: Json, limit: Json) -> Iterator[str]:
    if limit["type"] == "PersistentVolumeClaim":
        requests = dig(spec, "resources.requests", EMPTY)
        yield from _beyond(limit, "min", request=requests)
        yield from _beyond(limit, "max", request=requests)


def _judge(limit: Json, requests: Json, limits: Json) -> Iterator[str]:
    yield from _beyond(limit, "min", request=requests, limit=limits)
    yield from _beyond(limit, "max", limit=limits, request=requests)
    for name, most in limit.get("maxLimitRequestRatio", EMPTY).items():
        rule = f"{name} max limit to request ratio per {limit['type']} is {most}"
        asked, allowed = parse_quantity(requests.get(name, 0)), parse_quantity(limits.get(name, 0))
        if not asked or not allowed:
            lacking = "limit" if asked else "request"
            yield f"{rule}, but no {lacking} is specified or {lacking} is 0"
        elif allowed / asked > parse_quantity(most):
            yield f"{rule}, but provided ratio is {float(allowed / asked):f}"


def _beyond(item: Json, end: str, /, **given: Json) -> Iterator[str]:
    """Holds all that is `given` to the `min` or the `max` of a LimitRange's item. The first must be specified."""
    needed, sign = next(iter(given)), 1 if end == "max" else -1
    for name, bound in item.get(end, EMPTY).items():
        rule = f"{end}imum {name} usage per {item['type']} is {bound}"
        if name not in given[needed]:
            yield f"{rule}.  No {needed} is specified"
            continue
        for noun, quantities in given.items():
            if name in quantities and sign * (parse_quantity(quantities[name]) - parse_quantity(bound)) > 0:
                yield f"{rule}, but {noun} is {quantities[name]}"
                break
