"""An applied configuration has to fit its schema before it can be merged. Unlike a create, it may hold nothing else."""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import Any

from kvtest.fakes.apiserver.ownership.structure import item_keys, item_step
from kvtest.schema import Schema
from kvtest.schema.fields import show
from kvtest.schema.values import go_dynamic_type, go_format


def misfits(value: Any, schema: Schema | None, path: str = "") -> Iterator[str]:
    if value is None or schema is None:
        return
    if schema.type == "object" and isinstance(value, dict):
        yield from _misfit_members(value, schema, path)
    elif schema.type == "array" and isinstance(value, list):
        yield from _misfit_items(value, schema, path)
    elif complaint := _wrong_type(value, schema.type):
        yield f"{path}: {complaint}"


def _misfit_members(value: dict[str, Any], schema: Schema, path: str) -> Iterator[str]:
    is_closed = bool(schema.properties) and not schema.preserves_unknown
    for key, child in value.items():
        if is_closed and schema.child(key) is None:
            yield f"{path}.{key}: field not declared in schema"
            return
        yield from misfits(child, schema.child(key), f"{path}.{key}")


def _misfit_items(value: list[Any], schema: Schema, path: str) -> Iterator[str]:
    seen = set()
    for index, item in enumerate(value):
        if schema.list_type == "atomic":
            yield from misfits(item, schema.items, f"{path}[{index}]")
            continue
        if complaint := _unidentifiable(item, schema):
            yield f"{path}: element {index}: {complaint}"
            return
        step = item_step(item, schema)
        if step in seen:
            yield f"{path}: duplicate entries for key {describe(step)}"
        seen.add(step)
        yield from misfits(item, schema.items, path + describe(step))


def _unidentifiable(item: Any, schema: Schema) -> str:
    if schema.list_type == "set":
        if item is None:
            return "associative list without keys has an element that's an explicit null"
        return "associative list without keys has an element that's a map type" if isinstance(item, dict) else ""
    if item is None:
        return "associative list with keys may not have a null element"
    if not isinstance(item, dict):
        return "associative list with keys may not have non-map elements"
    if not item_keys(item, schema):
        keys = " ".join(map(show, schema.map_keys))
        return (
            f"associative list with keys has an element that omits all key fields [{keys}] "
            "(and doesn't have default values for any key fields)"
        )
    return ""


def _wrong_type(value: Any, wanted: str) -> str:
    if wanted in ("object", "array"):
        return f"expected {'map' if wanted == 'object' else 'list'}, got &{{{go_format(value)}}}"
    if wanted == "string" and not isinstance(value, str):
        return f"expected string, got &value.valueUnstructured{{Value:{show(value)}}}"
    if wanted == "boolean" and not isinstance(value, bool):
        return f"expected boolean, got &{{{go_format(value)}}}"
    if wanted in ("integer", "number") and type(value) not in (int, float):
        return f"expected numeric (int or float), got {go_dynamic_type(value)}"
    return ""


def describe(step: str) -> str:
    """A step as messages show it: `.name`, `[name="main"]` or `[="value"]`."""
    sort, text = step[0], step[2:]
    if sort == "f":
        return f".{text}"
    if sort == "k":
        return f"[{','.join(f'{key}={show(value)}' for key, value in json.loads(text).items())}]"
    return f"[={text}]"
