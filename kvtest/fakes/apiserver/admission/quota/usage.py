"""What an object costs, under the names that a quota can limit. Admission and the quota controller share it."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TypeAlias

from kvtest.api.frozen import EMPTY, Json
from kvtest.api.syntax.quantity import add_quantities, format_quantity, notation_of, parse_quantity
from kvtest.api.syntax.times import parse_time
from kvtest.fakes.apiserver.kinds.parts.resources import COMPUTE, is_extended, is_huge_pages
from kvtest.fakes.apiserver.kinds.parts.shapes import dig
from kvtest.fakes.apiserver.kinds.pod import totals

Usage: TypeAlias = dict[str, str]
Table: TypeAlias = tuple[str, str]

PODS, SERVICES, CLAIMS = ("", "pods"), ("", "services"), ("", "persistentvolumeclaims")
_DEVICE_CLAIMS = ("resource.k8s.io", "resourceclaims")
_COUNTED_BY_PLURAL = ("configmaps", "persistentvolumeclaims", "replicationcontrollers", "resourcequotas", "secrets")
_BY_STORAGE_CLASS = ".storageclass.storage.k8s.io/"
_BY_DEVICE_CLASS = ".deviceclass.resource.k8s.io/devices"
_ALL_DEVICES = 32  # the most that one claim can be given


def table_limited_by(name: str) -> Table | None:
    """The group and resource whose objects count towards `name`, if any do."""
    if name.startswith("count/"):
        plural, _, group = name.removeprefix("count/").partition(".")
        return None if plural == "events" and group in ("", "events.k8s.io") else (group, plural)
    if name in _COUNTED_BY_PLURAL:
        return "", name
    if name in ("services", "services.nodeports", "services.loadbalancers"):
        return SERVICES
    if name.rpartition(_BY_STORAGE_CLASS)[2] in ("requests.storage", "persistentvolumeclaims"):
        return CLAIMS
    if name.endswith(_BY_DEVICE_CLASS):
        return _DEVICE_CLAIMS
    requested = name.removeprefix("requests.")
    is_compute = requested in COMPUTE or name.removeprefix("limits.") in COMPUTE or is_huge_pages(requested)
    return PODS if name == "pods" or is_compute or (name != requested and is_extended(requested)) else None


def usage_of(table: Table, obj: Json, now: float) -> Usage:
    group, plural = table
    usage = {f"count/{plural}.{group}".removesuffix("."): "1"}
    if not group and plural in _COUNTED_BY_PLURAL:
        usage[plural] = "1"
    if table == PODS and _is_over(obj, now):
        return usage
    return usage | _MEASURES[table](obj) if table in _MEASURES else usage


def _is_over(pod: Json, now: float) -> bool:
    """A pod that is stuck terminating gets a second grace period, and then holds up no other."""
    metadata = pod["metadata"]
    if dig(pod, "status.phase") in ("Succeeded", "Failed"):
        return True
    deadline = metadata.get("deletionTimestamp")
    return bool(deadline and now > parse_time(deadline) + metadata.get("deletionGracePeriodSeconds", 0))


def _of_pod(pod: Json) -> Usage:
    spec = _as_allocated(pod)
    requests, limits = totals.of_pod(spec, "requests"), totals.of_pod(spec, "limits")
    for name, overhead in spec.get("overhead", EMPTY).items():
        requests[name] = add_quantities(requests.get(name, "0"), overhead)
        if name in limits:
            limits[name] = add_quantities(limits[name], overhead)
    usage = {"pods": "1"} | {f"limits.{name}": limits[name] for name in COMPUTE if name in limits}
    for name, quantity in requests.items():
        if name in COMPUTE or is_huge_pages(name):
            usage[name] = usage[f"requests.{name}"] = quantity
        elif is_extended(name):
            usage[f"requests.{name}"] = quantity
    return usage


def _as_allocated(pod: Json) -> Json:
    """The spec, in which a container that has yet to shrink counts at the size that it still has."""
    actual = {each["name"]: each.get("resources", EMPTY) for each in dig(pod, "status.containerStatuses", ())}

    def resized(container: Json) -> Json:
        wanted, had = container.get("resources", EMPTY), actual.get(container["name"], EMPTY)
        bounds = {key: _larger(wanted.get(key, EMPTY), had.get(key, EMPTY)) for key in ("requests", "limits")}
        return {"resources": bounds}

    spec: Json = pod["spec"]
    return {**spec, "containers": list(map(resized, spec["containers"]))} if any(actual.values()) else spec


def _larger(first: Json, second: Json) -> Usage:
    return {name: max(first.get(name, "0"), second.get(name, "0"), key=parse_quantity) for name in {**first, **second}}


def _of_service(service: Json) -> Usage:
    spec = service["spec"]
    ports = spec.get("ports", ()) if spec["type"] in ("NodePort", "LoadBalancer") else ()
    if spec.get("allocateLoadBalancerNodePorts") is False:
        ports = [port for port in ports if "nodePort" in port]
    balancers = int(spec["type"] == "LoadBalancer")
    return {"services": "1", "services.nodeports": str(len(ports)), "services.loadbalancers": str(balancers)}


def _of_claim(claim: Json) -> Usage:
    size = _larger(dig(claim, "spec.resources.requests", EMPTY), dig(claim, "status.allocatedResources", EMPTY))
    usage = {"persistentvolumeclaims": "1"}
    if storage := size.get("storage"):
        usage["requests.storage"] = format_quantity(math.ceil(parse_quantity(storage)), notation_of(storage))
    annotations = claim["metadata"].get("annotations", EMPTY)
    if name := annotations.get("volume.beta.kubernetes.io/storage-class", dig(claim, "spec.storageClassName")):
        usage |= {f"{name}{_BY_STORAGE_CLASS}{key}": value for key, value in usage.items()}
    return usage


def _of_device_claim(claim: Json) -> Usage:
    """A request with alternatives is charged for each class that it might get."""
    usage: Usage = {}
    for request in dig(claim, "spec.devices.requests", ()):
        most: Usage = {}
        for choice in request.get("firstAvailable") or [request.get("exactly", request)]:
            count = _ALL_DEVICES if choice.get("allocationMode") == "All" else choice.get("count", 1)
            most = _larger(most, {choice.get("deviceClassName", "") + _BY_DEVICE_CLASS: str(count)})
        usage |= {name: add_quantities(usage.get(name, "0"), count) for name, count in most.items()}
    return usage


_MEASURES: dict[Table, Callable[[Json], Usage]] = {
    PODS: _of_pod,
    SERVICES: _of_service,
    CLAIMS: _of_claim,
    _DEVICE_CLAIMS: _of_device_claim,
}
