"""JSON values as the real server sees them, where Python sees them differently."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from kvtest.api.frozen import Json

MOST_BYTES = 3 * 1024 * 1024
MOST_DEPTH = 200
"""Deeper nesting is refused, well before any walk over it could exhaust Python's stack."""


def identical(left: Any, right: Any) -> bool:
    """Equality in which `true` is not `1`. Shared parts are not looked into."""
    return left is right or (left == right and _same_types(left, right))


def _same_types(left: Any, right: Any) -> bool:
    if isinstance(left, dict):
        members: Iterable[tuple[Any, Any]] = left.items()
    elif isinstance(left, list):
        members = enumerate(left)
    else:
        return isinstance(left, bool) == isinstance(right, bool)
    for key, value in members:
        if type(value) is not str and value is not right[key] and not _same_types(value, right[key]):
            return False
    return True


def go_type(value: Any) -> str:
    """What Go's decoder calls a value that it cannot use."""
    names = ((bool, "bool"), (str, "string"), (dict, "object"), (list, "array"), (type(None), "null"))
    return next((name for kind, name in names if isinstance(value, kind)), "number")


def go_dynamic_type(value: Any) -> str:
    """The Go type that holds a decoded value."""
    names = {bool: "bool", str: "string", int: "int64", float: "float64"}
    return names.get(type(value), "[]interface {}" if isinstance(value, list) else "map[string]interface {}")


def dig(obj: Json, path: str) -> Any:
    """The value at a dotted path, or None."""
    value: Any = obj
    for key in path.removeprefix(".").split("."):
        if not isinstance(value, dict):
            return None
        value = value.get(key)
    return value


def is_too_deep(value: Any) -> bool:
    level = [value] if isinstance(value, dict | list) else []
    for _ in range(MOST_DEPTH):
        if not level:
            return False
        children = (node.values() if isinstance(node, dict) else node for node in level)
        level = [child for each in children for child in each if isinstance(child, (dict, list))]
    return bool(level)


def go_format(value: Any) -> str:
    """As Go's `%v` prints it."""
    if isinstance(value, dict):
        return f"map[{' '.join(f'{key}:{go_format(value[key])}' for key in sorted(value))}]"
    if isinstance(value, list):
        return f"[{' '.join(map(go_format, value))}]"
    if isinstance(value, bool):
        return str(value).lower()
    return "<nil>" if value is None else str(value)
