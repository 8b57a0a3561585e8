"""JSON patches that change a field only if it still is what the sender read."""

from __future__ import annotations

from kvtest.api.frozen import Json
from kvtest.api.objects import Object


def still(path: str, value: object) -> Json:
    """An operation that fails the whole patch, with 422, unless the field has this value; `None` stands for absent."""
    return {"op": "test", "path": path, "value": value}


def swap(path: str, old: Object, new: Object) -> list[Json]:
    """The operations that take one field from its value in `old` to that in `new`; none if they are equal."""
    before, after = _value_at(path, old.raw), _value_at(path, new.raw)
    if before == after:
        return []
    if after is None:
        return [still(path, before), {"op": "remove", "path": path}]
    return [still(path, before), {"op": "add" if before is None else "replace", "path": path, "value": after}]


def _value_at(path: str, value: object) -> object:
    for token in path.split("/")[1:]:
        value = value.get(token.replace("~1", "/").replace("~0", "~")) if isinstance(value, dict) else None
    return value
