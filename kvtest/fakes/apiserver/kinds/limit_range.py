"""LimitRanges."""

from __future__ import annotations

from kvtest.api.frozen import EMPTY, Json
from kvtest.api.syntax.quantity import parse_quantity
from kvtest.fakes.apiserver.kinds.parts.defaults import Defaults
from kvtest.fakes.apiserver.kinds.parts.kind import Kind
from kvtest.fakes.apiserver.kinds.parts.resources import (
    container_resource_name,
    is_huge_pages,
    is_native,
    resource_name,
    round_up,
)
from kvtest.fakes.apiserver.kinds.parts.shapes import Problems, Scope, optional, section
from kvtest.schema import names
from kvtest.schema.fields import Duplicate, Forbidden, Invalid, Required

_RATIO = "maxLimitRequestRatio"
_LISTS = ("max", "min", "default", "defaultRequest", _RATIO)
# What may not exceed what, the field that is blamed and the value that is shown, and the words for the two.
_ORDER = (
    ("min", "max", "min", "min", "min", "max"),
    ("min", "defaultRequest", "defaultRequest", "defaultRequest", "min", "default request"),
    ("defaultRequest", "max", "defaultRequest", "defaultRequest", "default request", "max"),
    ("defaultRequest", "default", "defaultRequest", "defaultRequest", "default request", "default limit"),
    ("min", "default", "default", "min", "min", "default"),
    ("default", "max", "default", "max", "default", "max"),
)


def _container_limits(limit: Json) -> None:
    if limit.get("type") == "Container":
        default = limit.get("max", {}) | limit.get("default", {})
        request = limit.get("min", {}) | default | limit.get("defaultRequest", {})
        limit.update({key: value for key, value in (("default", default), ("defaultRequest", request)) if value})


def _type_name(name: str) -> tuple[str, ...]:
    is_known = "/" in name or name in ("Pod", "Container", "PersistentVolumeClaim")
    return names.qualified_name(name) or (() if is_known else ("must be a standard limit type or fully qualified",))


def _limits(limits: list[Json], path: str, scope: Scope) -> Problems:
    seen = set()
    for index, limit in enumerate(limits):
        kind, here = limit.get("type", ""), f"{path}[{index}]"
        yield from names.check(_type_name, kind, f"{here}.type")
        if kind in seen:
            yield Duplicate(f"{here}.type", kind)
        seen.add(kind)
        yield from _item(kind, {key: limit[key] for key in _LISTS if limit.get(key)}, here)


def _item(kind: str, lists: dict[str, Json], path: str) -> Problems:
    name_rule = container_resource_name if kind in ("Pod", "Container") else resource_name
    by_resource: dict[str, dict[str, str]] = {}
    for key, quantities in lists.items():
        if kind == "Pod" and key.startswith("default"):
            yield Forbidden(f"{path}.{key}", "may not be specified when `type` is 'Pod'")
            continue
        for name, quantity in quantities.items():
            yield from names.check(name_rule, name, f"{path}.{key}[{name}]")
            by_resource.setdefault(name, {})[key] = quantity
    if kind == "PersistentVolumeClaim" and {"min", "max"}.isdisjoint(by_resource.get("storage", EMPTY)):
        yield Required(
            f"{path}.limits", "either minimum or maximum storage value is required, but neither was provided"
        )
    for name, given in by_resource.items():
        yield from _consistent(name, given, path)


def _consistent(name: str, given: dict[str, str], path: str) -> Problems:
    value = {key: parse_quantity(quantity) for key, quantity in given.items()}
    for low, high, blamed, shown, lesser, greater in _ORDER:
        if low in value and high in value and value[low] > value[high]:
            detail = f"{lesser} value {given[low]} is greater than {greater} value {given[high]}"
            yield Invalid(f"{path}.{blamed}[{name}]", given[shown], detail)
    if ratio := given.get(_RATIO):
        if value[_RATIO] < 1:
            yield Invalid(f"{path}.{_RATIO}[{name}]", ratio, f"ratio {ratio} is less than 1")
        if value.get("min") and "max" in value and value[_RATIO] > (widest := value["max"] / value["min"]):
            detail = f"ratio {ratio} is greater than max/min = {float(widest):f}"
            yield Invalid(f"{path}.{_RATIO}[{name}]", ratio, detail)
    must_be_exact = (not is_native(name) or is_huge_pages(name)) and {"default", "defaultRequest"} <= value.keys()
    if must_be_exact and value["default"] != value["defaultRequest"]:
        request = given["defaultRequest"]
        detail = f"default value {given['default']} must equal to defaultRequest value {request} in {name}"
        yield Invalid(f"{path}.defaultRequest[{name}]", request, detail)


class LimitRange(Kind):
    create_on_update = True
    defaults = Defaults(spec=Defaults(limits=Defaults(_container_limits, **dict.fromkeys(_LISTS, round_up))))
    shape = section("spec", optional("limits", _limits))
