"""A pod's requests and limits: their defaults, their validation, and the quality of service that follows."""

from __future__ import annotations

from fractions import Fraction

from kvtest.api.frozen import EMPTY, Json
from kvtest.api.syntax.quantity import parse_quantity
from kvtest.fakes.apiserver.kinds.parts.resources import (
    amount,
    container_resource_name,
    is_huge_pages,
    is_native,
    resource_name,
)
from kvtest.fakes.apiserver.kinds.parts.shapes import Problems, Scope, dig
from kvtest.fakes.apiserver.kinds.pod import totals
from kvtest.schema import names
from kvtest.schema.fields import Duplicate, Forbidden, Invalid, NotFound, NotSupported, Required


def _running(spec: Json) -> list[Json]:
    return [*(spec.get("containers") or ()), *spec.get("initContainers", ())]


def default_requests(spec: Json) -> None:
    """What is limited but not requested is requested in full. Pods get this, and templates do not."""
    for container in _running(spec):
        resources = container.get("resources", EMPTY)
        if limits := resources.get("limits"):
            resources["requests"] = limits | resources.get("requests", {})


def default_pod_requests(spec: Json) -> None:
    if limits := dig(spec, "resources.limits"):
        requests = {
            name: value
            for name, value in (limits | totals.of_containers(spec, "requests")).items()
            if totals.is_pod_level(name)
        }
        if requests := requests | spec["resources"].get("requests", {}):
            spec["resources"]["requests"] = requests


def qos_class(spec: Json) -> str:
    holders = [spec] if "resources" in spec else _running(spec)
    asks, exact = False, True
    for holder in holders:
        resources = holder.get("resources")
        if not resources:
            exact = False
            continue
        for name in ("cpu", "memory"):
            request = parse_quantity(resources.get("requests", EMPTY).get(name, "0"))
            limit = parse_quantity(resources.get("limits", EMPTY).get(name, "0"))
            asks = asks or request > 0 or limit > 0
            exact = exact and request == limit > 0
    if not asks:
        return "BestEffort"
    return "Guaranteed" if exact else "Burstable"


def _entry(name: str, quantity: str, path: str) -> Problems:
    yield from names.check(container_resource_name, name, path)
    yield from amount(name, quantity, path)


def _whole_pages(name: str, quantity: str, path: str) -> Problems:
    try:
        page = parse_quantity(name.removeprefix("hugepages-"))
    except ValueError:
        page = Fraction(0)
    if page <= 0 or page.denominator != 1 or parse_quantity(quantity) % page:
        yield Invalid(path, quantity, f"{quantity} is not positive integer multiple of {name}")


def requirements(resources: Json, path: str, scope: Scope) -> Problems:
    if not resources:
        return
    limits, requests = resources.get("limits", EMPTY), resources.get("requests", EMPTY)
    for name, limit in limits.items():
        yield from _entry(name, limit, f"{path}.limits[{name}]")
        if is_huge_pages(name):
            yield from _whole_pages(name, limit, f"{path}.limits[{name}]")
    for name, request in requests.items():
        yield from _entry(name, request, f"{path}.requests[{name}]")
        limit, overcommits = limits.get(name), is_native(name) and not is_huge_pages(name)
        if limit is None:
            if not overcommits:
                yield Required(f"{path}.limits", "Limit must be set for non overcommitable resources")
        elif request != limit and not overcommits and parse_quantity(request) != parse_quantity(limit):
            yield Invalid(f"{path}.requests", request, f"must be equal to {name} limit of {limit}")
        elif request != limit and parse_quantity(request) > parse_quantity(limit):
            yield Invalid(f"{path}.requests", request, f"must be less than or equal to {name} limit of {limit}")
        if is_huge_pages(name):
            yield from _whole_pages(name, request, f"{path}.requests[{name}]")
    named = limits.keys() | requests.keys()
    if any(map(is_huge_pages, named)) and not named & {"cpu", "memory"}:
        yield Forbidden(path, "HugePages require cpu or memory")
    if "claims" in resources:
        yield from _claims(resources["claims"], f"{path}.claims", scope)


def _claims(claims: list[Json], path: str, scope: Scope) -> Problems:
    known = sorted({each["name"] for each in scope.pod.get("resourceClaims", ()) if each.get("name")})
    choices = f": {', '.join(known)}" if known else " which is empty"
    seen = set()
    for index, claim in enumerate(claims):
        here, name = f"{path}[{index}]", claim.get("name", "")
        identity = f"{name}/{claim['request']}" if "request" in claim else name
        if not name:
            yield Required(here)
            continue
        if identity in seen:
            yield Duplicate(here, identity)
        seen.add(identity)
        if "request" in claim:
            yield from names.check(names.dns_label, claim["request"], f"{here}.request")
        if name not in known:
            yield NotFound(here, name)._replace(detail=f"must be one of the names in pod.spec.resourceClaims{choices}")


def pod_requirements(resources: Json, path: str, scope: Scope) -> Problems:
    """The rule for the requests and limits of the pod as a whole."""
    if dig(scope.pod, "os.name") == "windows":
        yield Forbidden(path, "may not be set for a windows pod")
        return
    if "claims" in resources:
        yield Forbidden(f"{path}.claims", "claims may not be set for Resources at pod-level")
    for bound in ("limits", "requests"):
        for name in resources.get(bound, ()):
            if not totals.is_pod_level(name) and not resource_name(name):
                yield NotSupported(f"{path}.{bound}[{name}]", name, ("cpu", "hugepages-", "memory"))
    for problem in requirements(resources, path, scope):
        if problem.detail != "must be a standard resource for containers":
            yield problem
    requests, limits = resources.get("requests", EMPTY), resources.get("limits", EMPTY)
    for name, total in totals.of_containers(scope.pod, "requests").items():
        if name in requests and parse_quantity(requests[name]) < parse_quantity(total):
            why = f"must be greater than or equal to aggregate container requests of {total}"
            yield Invalid(f"{path}.requests[{name}]", requests[name], why)
    for index, container in enumerate(scope.pod.get("containers") or ()):
        for name, limit in dig(container, "resources.limits", EMPTY).items():
            if name in limits and parse_quantity(limit) > parse_quantity(limits[name]):
                why = f"must be less than or equal to pod limits of {limits[name]}"
                yield Invalid(f"{path}.containers[{index}][{name}].limits", limit, why)
