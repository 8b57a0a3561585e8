"""Comparing and combining JSON, field by field."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

from kvtest.api.frozen import Json


class Difference(NamedTuple):
    """One field that differs. `None` stands for absent."""

    path: tuple[str | int, ...]
    old: Any
    new: Any

    @property
    def field(self) -> str:
        """The path as people write it: `metadata.labels[kubevirt.io/nodeName]`."""
        steps = (f".{step}" if str(step).isidentifier() else f"[{step}]" for step in self.path)
        return "".join(steps).removeprefix(".")


def differences(old: Any, new: Any, path: tuple[str | int, ...] = ()) -> Iterator[Difference]:
    """The innermost fields that differ. Conditions are paired by their type, and other lists by position."""
    if old is new or old == new:
        return
    old_fields, new_fields = _fields(old), _fields(new)
    if old_fields is None or new_fields is None or not (old_fields or new_fields):
        yield Difference(path, old, new)
    elif isinstance(old, list) and not is_conditions(old) and len(old_fields) != len(new_fields):
        yield Difference(path, old, new)
    else:
        for step in old_fields | new_fields:
            yield from differences(old_fields.get(step), new_fields.get(step), (*path, step))


def contains(whole: Any, part: Any) -> bool:
    """Whether `whole` has every field of `part`. Each item of a list needs a match of its own; `None` is absent."""
    if isinstance(part, dict) and isinstance(whole, dict | None):
        return all(contains((whole or {}).get(name), value) for name, value in part.items())
    if isinstance(part, list) and isinstance(whole, list | None):
        return _each_has_its_own(part, whole or []) if part else not whole
    return bool(part == whole)


def _each_has_its_own(wanted: list[Any], items: list[Any]) -> bool:
    """A bipartite matching: an earlier choice gives way if it has another."""
    if len(wanted) > len(items):
        return False
    taken_by: dict[int, int] = {}

    def place(which: int, tried: set[int]) -> bool:
        for at in sorted(range(len(items)), key=taken_by.__contains__):
            if at not in tried and contains(items[at], wanted[which]):
                tried.add(at)
                if at not in taken_by or place(taken_by[at], tried):
                    taken_by[at] = which
                    return True
        return False

    return all(place(which, set()) for which in range(len(wanted)))


def merged(base: Json, overrides: Json) -> Json:
    """`base` with a merge patch applied: dicts merge, `None` removes, and anything else replaces."""
    result = dict(base)
    for name, value in overrides.items():
        if value is None:
            result.pop(name, None)
        elif isinstance(value, dict):
            result[name] = merged(old if isinstance(old := result.get(name), dict) else {}, value)
        else:
            result[name] = value
    return result


def is_conditions(value: object) -> bool:
    items = value if isinstance(value, list) else []
    return bool(items) and all(isinstance(item, dict) and "type" in item and "status" in item for item in items)


def _fields(value: Any) -> dict[Any, Any] | None:
    if value is None or isinstance(value, dict):
        return value or {}
    if is_conditions(value):
        return {condition["type"]: condition for condition in value}
    if isinstance(value, list) and all(isinstance(item, dict) for item in value):
        return dict(enumerate(value))
    return None
