"""How a value divides into separately owned fields. With no schema, mappings divide and lists do not."""

from __future__ import annotations

import json
from functools import lru_cache
from typing import Any, TypeAlias

from kvtest.api.errors import ApiError
from kvtest.api.frozen import EMPTY, FrozenDict, Json
from kvtest.fakes.apiserver.ownership.fieldsets import SELF, member
from kvtest.schema import Schema
from kvtest.schema.paths import ABSENT
from kvtest.schema.values import identical

Parts: TypeAlias = dict[str, tuple[Any, Schema | None]]

_to_json = json.JSONEncoder(separators=(",", ":"), sort_keys=True, ensure_ascii=False).encode
_AS_GO_ESCAPES = {ord(character): f"\\u{ord(character):04x}" for character in "<>&\u2028\u2029"}


def _encode(value: Any) -> str:
    return _to_json(value).translate(_AS_GO_ESCAPES)


def is_divisible(value: Any, schema: Schema | None) -> bool:
    if isinstance(value, dict):
        return schema is None or schema.map_type != "atomic"
    return isinstance(value, list) and schema is not None and schema.list_type != "atomic"


def parts(value: Any, schema: Schema | None) -> Parts:
    """The children of a divisible value and their schemas, by step."""
    if isinstance(value, dict):
        return {f"f:{key}": (child, schema and schema.child(key)) for key, child in value.items()}
    assert schema is not None
    return {item_step(item, schema): (item, schema.items) for item in value}


class Keyless(ApiError):
    """An item of a keyed list has none of its keys, so nobody can be said to own it."""


def _tracked(value: Any, schema: Schema | None) -> Parts:
    """Like `parts`, but items that share a key are together one indivisible value."""
    found = parts(value, schema)
    if "k:{}" in found:
        raise Keyless("associative list with keys has an element that omits all key fields")
    if len(found) < len(value) and schema is not None:
        groups: dict[str, list[Any]] = {}
        for item in value:
            groups.setdefault(item_step(item, schema), []).append(item)
        found |= {step: (items, None) for step, items in groups.items() if len(items) > 1}
    return found


def item_step(item: Any, schema: Schema) -> str:
    if schema.list_type == "set" or not isinstance(item, dict):
        return f"v:{_encode(item)}"
    keys = item_keys(item, schema)
    try:
        return _key_step(*keys.items())
    except TypeError:  # a key that is no scalar: validation has yet to refuse it
        return f"k:{_encode(keys)}"


def item_keys(item: Json, schema: Schema) -> Json:
    keys = {}
    for key in schema.map_keys:
        if key in item:
            keys[key] = item[key]
        elif schema.items and (field := schema.items.child(key)) and field.default is not None:
            keys[key] = field.default
    return keys


@lru_cache(maxsize=1024)
def _key_step(*keys: tuple[str, Any]) -> str:
    return f"k:{_encode(dict(keys))}"


def is_declared(step: str, schema: Schema | None) -> bool:
    """Whether a step names a field of a struct, as opposed to an entry of a map or list."""
    return schema is not None and step.startswith("f:") and step[2:] in schema.properties


def compare(old: Any, new: Any, schema: Schema | None) -> tuple[Json, Json]:
    """Within two divisible values, the fields that were added or changed, and those that were removed."""
    if not old:
        return _children(new, schema) if new else EMPTY, EMPTY
    if isinstance(old, dict) and isinstance(new, dict):
        before, after = _unequal_parts(old, new, schema)
    else:
        before, after = _tracked(old, schema), _tracked(new, schema) if new else {}
    changed, removed = {}, {}
    for step in before:
        if step not in after:
            removed[step] = _everything(*before[step])
    for step, (value, child) in after.items():
        if step not in before:
            changed[step] = _everything(value, child)
            continue
        previous = before[step][0]
        if previous is value or (previous == value and identical(previous, value)):
            continue
        was = previous if is_divisible(previous, child) else None
        now = value if is_divisible(value, child) else None
        changed_below, removed_below = compare(was, now, child) if was or now else (EMPTY, EMPTY)
        if was is not previous or now is not value or not (was or now):
            changed[step] = member(changed_below)
        elif changed_below:
            changed[step] = changed_below
        if removed_below:
            removed[step] = removed_below
    return FrozenDict(changed), FrozenDict(removed) if removed else EMPTY


def _unequal_parts(old: Json, new: Json, schema: Schema | None) -> tuple[Parts, Parts]:
    """The `parts` of two mappings, less those that they share. Most fields of an update are the stored ones."""
    before, after = {}, {}
    for key, value in new.items():
        if (previous := old.get(key, ABSENT)) is not value:
            step, child = f"f:{key}", schema and schema.child(key)
            after[step] = value, child
            if previous is not ABSENT:
                before[step] = previous, child
    for key in old:
        if key not in new:
            before[f"f:{key}"] = old[key], schema and schema.child(key)
    return before, after


def _everything(value: Any, schema: Schema | None) -> Json:
    if not value or not is_divisible(value, schema):
        return EMPTY
    return _children(value, schema, {SELF: EMPTY})


def _children(value: Any, schema: Schema | None, own: Json = EMPTY) -> Json:
    """Every field within a divisible value, after those in `own`."""
    fields = {**own}
    if isinstance(value, dict):  # spelt out, because every create spends its time here
        for key, child in value.items():
            is_leaf = type(child) is str or not child
            fields[f"f:{key}"] = EMPTY if is_leaf else _everything(child, schema and schema.child(key))
    else:
        for step, part in _tracked(value, schema).items():
            fields[step] = _everything(*part)
    return FrozenDict(fields)


def mentioned(config: Any, schema: Schema | None) -> Json:
    """The fields that applying a divisible value lays claim to. A struct is claimed only if it is given empty."""
    fields = {}
    for step, (value, child) in parts(config, schema).items():
        divisible = is_divisible(value, child)
        below = mentioned(value, child) if divisible else EMPTY
        if not is_declared(step, schema) or not divisible or value == {}:
            fields[step] = member(below)
        elif below:
            fields[step] = below
    return FrozenDict(fields)
