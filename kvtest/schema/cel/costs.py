"""The worst that one call can cost, in the units in which the server budgets rules, and how large its result can be."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from kvtest.schema.cel.signatures import OPAQUE, Signature
from kvtest.schema.cel.types import UNBOUNDED, Type

LIST, MAP = 10, 30
"""Making a literal."""

_FIXED_SIZE = ("int", "uint", "double", "bool", "timestamp", "duration", *OPAQUE.values())
_SEARCHES = ("isSorted", "sum", "min", "max", "indexOf", "lastIndexOf")
_PARSERS = ("ip", "isIP", "cidr", "isCIDR", "quantity", "isQuantity", "semver", "isSemver", "format")
_REWRITES = ("lowerAscii", "upperAscii", "substring", "trim", "url")
_LONGEST_FORMAT_PATTERN = 128


class Estimate(NamedTuple):
    cost: int
    size: int | None = None


def size_of(value: Type) -> int:
    if value.size is not None:
        return value.size
    if value.name == "optional_type":
        value = value.parameters[0]
    return 1 if value.name in _FIXED_SIZE else UNBOUNDED


def estimate(name: str, overload: Signature, arguments: Sequence[Type]) -> Estimate:
    """For one overload of `name`, leaving out what the arguments themselves cost."""
    parameters = overload.parameters
    sizes = [size_of(argument) for argument in arguments]
    first = parameters[0].name if parameters else ""
    if name in ("_&&_", "_||_", "_?_:_"):
        return Estimate(0)
    if name == "matches" and not overload.is_method:  # the server has a price only for the method
        return Estimate(1)
    if name == "dyn":
        return Estimate(1, sizes[0])
    if name in ("_==_", "_!=_"):
        return Estimate(_scan(min(sizes)))
    if name == "@in" and parameters[1].name == "list":
        return Estimate(sizes[1])
    if name.startswith("sets."):
        return Estimate(1 + sizes[0] * sizes[1] * (2 if name == "sets.equivalent" else 1))
    if name == "validate":
        return Estimate(_scan(sizes[1]) * _LONGEST_FORMAT_PATTERN // 4)
    if name in ("containsIP", "containsCIDR"):
        comparison = 4 if name == "containsIP" else 7
        return Estimate(comparison + (_scan(sizes[1]) if parameters[1].name == "string" else 0))
    if first == "list":
        return _on_list(name, arguments, sizes)
    return _on_text(name, first, sizes) if first in ("string", "bytes") else Estimate(1)


def _on_list(name: str, arguments: Sequence[Type], sizes: list[int]) -> Estimate:
    item = arguments[0].parameters[0] if arguments[0].parameters else arguments[0]
    if name == "_+_":
        return Estimate(1, sum(sizes))
    if name in _SEARCHES:
        return Estimate(sizes[0] * (1 + (_scan(size_of(item)) if item.name in ("string", "bytes") else 0)))
    if name == "join":
        size = sizes[0] * size_of(item) + max(sizes[0] - 1, 0) * sum(sizes[1:])
        return Estimate(_scan(size), size)
    return Estimate(1)


def _on_text(name: str, kind: str, sizes: list[int]) -> Estimate:
    text = sizes[0]
    if name == "_+_":
        return Estimate(_scan(sum(sizes)), sum(sizes))
    if name in ("_<_", "_<=_", "_>_", "_>=_"):
        return Estimate(_scan(min(sizes)))
    if name in ("matches", "find", "findAll"):
        return Estimate(_scan(text + 1) * -(-sizes[1] // 4), None if name == "matches" else text)
    if name == "contains":
        return Estimate(_scan(text) * _scan(sizes[1]))
    if name in ("startsWith", "endsWith"):
        return Estimate(_scan(sizes[1]))
    if name in _SEARCHES or name in _PARSERS:
        return Estimate(_scan(text))
    if name in _REWRITES or (name, kind) == ("string", "bytes"):
        return Estimate(_scan(text), text)
    if (name, kind) == ("bytes", "string"):
        return Estimate(_scan(text), 4 * text)
    if name == "strings.quote":
        return Estimate(_scan(text), 2 * text + 2)
    if name == "replace":
        return Estimate(_scan(2 * text), text if sizes[2] <= sizes[1] else -(-text // max(sizes[1], 1)) * sizes[2])
    if name in ("split", "ip.isCanonical"):
        return Estimate(_scan(2 * text), text if name == "split" else None)
    return Estimate(1)


def _scan(size: int) -> int:
    return -(-size // 10)
