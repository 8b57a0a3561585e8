"""The patch that `kubectl apply` sends: all that is wanted, and removals for what only the last apply had."""

from __future__ import annotations

from typing import Any

from kvtest.api.frozen import EMPTY, Json
from kvtest.schema import Schema


def apply_patch(last: Json, wanted: Json, schema: Schema | None) -> Json:
    """A strategic merge patch for a built-in kind's `schema`, and a plain merge patch without one."""
    patch = dict(wanted)
    for name in last:
        patch.setdefault(name, None)
    for name, value in wanted.items():
        field, earlier = schema.child(name) if schema else None, last.get(name)
        if isinstance(value, dict):
            patch[name] = _nested(earlier, value, field)
        elif isinstance(value, list) and field and "merge" in field.patch_strategy:
            patch |= _merging_list(name, earlier if isinstance(earlier, list) else [], value, field)
    return patch


def _nested(last: Any, wanted: Json, schema: Schema | None, holder: Schema | None = None) -> Json:
    patch = apply_patch(last if isinstance(last, dict) else EMPTY, wanted, schema)
    strategy = holder or schema
    if strategy and "retainKeys" in strategy.patch_strategy and wanted and last != wanted:
        # One of several alternatives: the defaults that the server gave the former choice must go with it.
        patch["$retainKeys"] = sorted(name for name, value in wanted.items() if value is not None)
    return patch


def _merging_list(name: str, last: list[Any], wanted: list[Any], schema: Schema) -> Json:
    key = schema.merge_key
    if not key:
        dropped = [item for item in last if item not in wanted]
        return {f"$deleteFromPrimitiveList/{name}": dropped} if dropped else {}
    if not all(isinstance(item, dict) and isinstance(item.get(key), str | int) for item in (*last, *wanted)):
        return {}  # the server will say what is wrong with it
    before, after = ({item[key]: item for item in items} for items in (last, wanted))
    if len(after) < len(wanted):  # such as one port for both TCP and UDP, which merging would make one
        return {name: [*wanted, {"$patch": "replace"}]}
    kept = [_nested(before.get(identity), item, schema.items, schema) for identity, item in after.items()]
    removed = [{key: identity, "$patch": "delete"} for identity in before if identity not in after]
    order = {f"$setElementOrder/{name}": [{key: identity} for identity in after]} if after else {}
    return {name: kept + removed} | order
