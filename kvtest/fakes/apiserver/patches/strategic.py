"""Strategic merge patch: a merge patch in which lists merge by key, and `$` directives say the rest."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import Any

from kvtest.api.errors import ApiError, BadRequest
from kvtest.api.frozen import Json
from kvtest.fakes.apiserver import statuses
from kvtest.fakes.apiserver.patches.merge import without_nulls
from kvtest.schema import Schema
from kvtest.schema.values import go_dynamic_type, go_format

_PATCH, _RETAIN, _ORDER, _DELETE = "$patch", "$retainKeys", "$setElementOrder", "$deleteFromPrimitiveList"


def strategic_patch(target: Json, patch: Json, schema: Schema | None) -> Json:
    if _PATCH in patch:
        return _obey(patch)
    merged = _retained(target, patch)
    orders = {_field_of(key, _ORDER): value for key, value in patch.items() if key.startswith(_ORDER)}
    for key, order in orders.items():
        _merge_in_order(merged, key, patch, order, _child(schema, key))
    for key, value in patch.items():
        if key.startswith(_DELETE):
            _delete_values(merged, _field_of(key, _DELETE), value)
        elif key != _RETAIN and key not in orders and not key.startswith(_ORDER):
            _merge_member(merged, key, value, schema)
    return merged


def _obey(patch: Json) -> Json:
    if patch[_PATCH] == "replace":
        return {key: value for key, value in patch.items() if key != _PATCH}
    if patch[_PATCH] == "delete":
        return {}
    raise _unknown_directive(patch)


def _retained(target: Json, patch: Json) -> Json:
    if _RETAIN not in patch:
        return dict(target)
    keep = patch[_RETAIN]
    if not isinstance(keep, list):
        raise BadRequest("invalid patch format of retainKeys")
    for key, value in patch.items():
        if value is not None and key not in keep and not key.startswith((_RETAIN, _ORDER, _DELETE)):
            raise BadRequest("invalid patch format of retainKeys")
    return {key: value for key, value in target.items() if key in keep}


def _merge_member(merged: Json, key: str, value: Any, schema: Schema | None) -> None:
    current = merged.get(key)
    if isinstance(current, dict) and isinstance(value, dict):
        child = _child(schema, key)
        replaces = child is not None and "replace" in child.patch_strategy
        merged[key] = value if replaces else strategic_patch(current, value, child)
    elif isinstance(current, list) and isinstance(value, list):
        merged[key] = _merge_list(current, value, _child(schema, key))
    elif value is None or _has_directive(value):
        merged.pop(key, None)
    else:
        merged[key] = _without_directives(without_nulls(value))


def _merge_list(current: list[Any], patch: list[Any], schema: Schema | None) -> list[Any]:
    if schema is None or "merge" not in schema.patch_strategy or not (current or patch):
        return patch
    identify = _identifier(schema, current, patch)
    if not schema.merge_key:
        return _arranged(list(dict.fromkeys(current + patch)), patch, current, identify)
    additions = [item for item in patch if _PATCH not in item]
    for item in patch:
        if item.get(_PATCH, "delete") not in ("delete", "replace"):
            raise _unknown_directive(item, in_list=True)
    deleted = {identify(item) for item in patch if item.get(_PATCH) == "delete"}
    if any(item.get(_PATCH) == "replace" for item in patch):
        return additions
    kept = [item for item in current if identify(item) not in deleted]
    merged, positions = list(kept), _positions(kept, identify)
    for item in additions:
        position = positions.setdefault(identify(item), len(merged))
        if position == len(merged):
            merged.append(item)
        else:
            merged[position] = strategic_patch(merged[position], item, schema.items)
    return _arranged(merged, additions, kept, identify)


def _merge_in_order(merged: Json, key: str, patch: Json, order: Any, schema: Schema | None) -> None:
    if not isinstance(order, list):
        raise statuses.unclassified(f"expected a []interface {{}}, but received a {go_dynamic_type(order)}")
    current, changes = merged.get(key) or [], patch.get(key, [])
    if not isinstance(current, list) or not isinstance(changes, list):
        raise statuses.unclassified(f"expected a slice for {key}")
    if not current and not changes:
        return
    identify = _identifier(schema, current, changes, order)
    wanted = iter([identify(item) for item in order])
    if order and not all(identify(item) in wanted for item in changes if not _has_directive(item)):
        raise statuses.unclassified(
            f"The order in patch list:\n{go_format(changes)}\n doesn't match {_ORDER} list:\n{go_format(order)}\n"
        )
    if key not in patch:
        items = current
    else:
        items = _merge_list(current, changes, schema) if current else _without_directives(changes)
    # On a real server, new items take over the slots that deleted ones leave at the end of the original list.
    before, after = _positions(current, identify), _positions(items, identify)
    kept = [item for item in current if identify(item) in after]
    added = [item for item in changes if identify(item) not in before and not _has_directive(item)]
    merged[key] = _arranged(items, order, [*kept, *added][: len(current)], identify)


def _arranged(
    items: list[Any], order: list[Any], original: list[Any], identify: Callable[[Any], Hashable]
) -> list[Any]:
    """The items that `order` names come in that order. Any other stays before the named ones that it was before."""
    rank, was_at = _positions(order, identify), _positions(original, identify)
    named = sorted((item for item in items if identify(item) in rank), key=lambda item: rank[identify(item)])
    others = [item for item in reversed(items) if identify(item) not in rank]
    arranged = []
    for item in named:
        while others and was_at.get(identify(others[-1]), len(original)) < was_at.get(identify(item), -1):
            arranged.append(others.pop())
        arranged.append(item)
    return arranged + others[::-1]


def _positions(items: list[Any], identify: Callable[[Any], Hashable]) -> dict[Hashable, int]:
    return {identify(item): position for position, item in reversed(list(enumerate(items)))}


def _identifier(schema: Schema | None, *lists: list[Any]) -> Callable[[Any], Hashable]:
    """What tells these items apart, once they have been found to be of one sort."""
    items = [item for each in lists for item in each]
    if isinstance(items[0], list):
        raise statuses.rejected()
    merge_key = schema.merge_key if schema else ""
    if any(isinstance(item, list) or isinstance(item, dict) != bool(merge_key) for item in items):
        raise statuses.unclassified(f"list element types are not identical: {go_format(list(lists))}")

    def identify(item: Any) -> Hashable:
        if not merge_key:
            return repr(item)
        if merge_key not in item:
            raise statuses.unclassified(f"map: {go_format(item)} does not contain declared merge key: {merge_key}")
        return repr(item[merge_key])

    return identify


def _delete_values(merged: Json, key: str, values: Any) -> None:
    if values is None:
        merged.pop(key, None)
    elif isinstance(merged.get(key), list) and isinstance(values, list):
        unwanted = set(map(repr, values))
        merged[key] = [item for item in merged[key] if repr(item) not in unwanted]


def _field_of(key: str, directive: str) -> str:
    if not key.startswith(f"{directive}/"):
        raise BadRequest(f"invalid patch format of {'setElementOrder' if directive == _ORDER else 'primitive'} list")
    return key.removeprefix(f"{directive}/")


def _child(schema: Schema | None, key: str) -> Schema | None:
    return schema.child(key) if schema else None


def _has_directive(value: Any) -> bool:
    return isinstance(value, dict) and _PATCH in value


def _without_directives(value: Any) -> Any:
    """With nothing there to merge into, whatever carries a directive is left out."""
    if isinstance(value, dict):
        return {key: _without_directives(child) for key, child in value.items() if not _has_directive(child)}
    if isinstance(value, list):
        return [_without_directives(item) for item in value if not _has_directive(item)]
    return value


def _unknown_directive(patch: Json, *, in_list: bool = False) -> ApiError:
    if in_list and patch[_PATCH] == "merge":
        return statuses.unclassified("merging lists cannot yet be specified in the patch")
    return statuses.unclassified(f"unknown patch type: {go_format(patch[_PATCH])} in map: {go_format(patch)}")
