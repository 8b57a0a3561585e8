"""Lists of resources, such as a container's limits or a node's capacity."""

from __future__ import annotations

import math
from fractions import Fraction
from functools import lru_cache

from kvtest.api.frozen import Json
from kvtest.api.syntax.quantity import format_quantity, notation_of, parse_quantity
from kvtest.fakes.apiserver.kinds.parts.shapes import Problems, Scope
from kvtest.schema import names
from kvtest.schema.fields import Invalid, quote

COMPUTE = ("cpu", "memory", "ephemeral-storage")
COUNTED = (
    *("pods", "resourcequotas", "services", "replicationcontrollers", "secrets", "configmaps"),
    *("persistentvolumeclaims", "services.nodeports", "services.loadbalancers"),
)
QUOTA = (
    *COMPUTE,
    *COUNTED,
    *(f"{bound}.{name}" for bound in ("requests", "limits") for name in COMPUTE),
    "requests.storage",
)


def is_native(name: str) -> bool:
    return "/" not in name or "kubernetes.io/" in name


def is_extended(name: str) -> bool:
    return not (is_native(name) or name.startswith("requests.") or names.qualified_name(f"requests.{name}"))


def is_huge_pages(name: str) -> bool:
    return name.startswith("hugepages-")


@lru_cache(maxsize=256)
def resource_name(name: str) -> tuple[str, ...]:
    if complaints := names.qualified_name(name):
        return complaints
    if "/" in name or name in (*QUOTA, "storage") or is_huge_pages(name.removeprefix("requests.")):
        return ()
    return ("must be a standard resource type or fully qualified",)


@lru_cache(maxsize=256)
def container_resource_name(name: str) -> tuple[str, ...]:
    complaints = resource_name(name)
    if "/" not in name and name not in COMPUTE and not is_huge_pages(name):
        return (*complaints, "must be a standard resource for containers")
    if not is_native(name) and not is_extended(name):
        return (*complaints, "doesn't follow extended resource name standard")
    return complaints


def amount(name: str, quantity: str, path: str) -> Problems:
    value = parse_quantity(quantity)
    if value.numerator < 0:
        yield Invalid(path, quantity, "must be greater than or equal to 0")
    if value.denominator != 1 and (name in COUNTED or is_extended(name)):
        yield Invalid(path, quantity, "must be an integer")


def positive_amount(quantity: str, path: str, scope: Scope) -> Problems:
    if parse_quantity(quantity) <= 0:
        yield Invalid(path, quantity, "must be greater than zero")


def round_up(resources: Json) -> None:
    """Nothing finer than a thousandth is kept."""
    for name, quantity in resources.items():
        value = parse_quantity(quantity)
        if 1000 % value.denominator:
            thousandths = math.ceil(abs(value) * 1000) * (1 if value > 0 else -1)
            resources[name] = format_quantity(Fraction(thousandths, 1000), notation_of(quantity))


def fractional_bytes(quantity: str | None, path: str) -> list[str]:
    if quantity is None or parse_quantity(quantity).denominator == 1:
        return []
    return [f"{path}: fractional byte value {quote(quantity)} is invalid, must be an integer"]
