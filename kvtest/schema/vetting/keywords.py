"""Keywords that a CRD's schema may not use, or not together."""

from __future__ import annotations

from collections.abc import Iterator

from kvtest.api.frozen import Json
from kvtest.schema.fields import FieldError, Forbidden, Invalid, NotSupported, Required
from kvtest.schema.vetting.places import Place

LIST_TYPE, MAP_KEYS, MAP_TYPE = "x-kubernetes-list-type", "x-kubernetes-list-map-keys", "x-kubernetes-map-type"
PRESERVE, EMBEDDED = "x-kubernetes-preserve-unknown-fields", "x-kubernetes-embedded-resource"

_UNSUPPORTED = ("id", "additionalItems", "patternProperties", "definitions", "dependencies", "$ref")
_CHOICES = {
    "type": ("array", "boolean", "integer", "number", "object", "string"),
    MAP_TYPE: ("atomic", "granular"),
    LIST_TYPE: ("atomic", "set", "map"),
}


def defeats_structure(schema: Json) -> bool:
    """Whether the server gives up on this schema before it has asked whether it is structural."""
    unsupported = not schema.keys().isdisjoint((*_UNSUPPORTED, "$schema"))
    return unsupported or isinstance(schema.get("items"), list) or schema.get(PRESERVE) is False


def demand(schema: Json, keyword: str, wanted: str, path: str, reason: str) -> Iterator[FieldError]:
    """An error unless `keyword` has the value `wanted`."""
    if keyword not in schema:
        yield Required(f"{path}.{keyword}", f"must be {wanted} {reason}")
    elif schema[keyword] != wanted:
        yield Invalid(f"{path}.{keyword}", schema[keyword], f"must be {wanted} {reason}")


def check(place: Place) -> Iterator[FieldError]:
    schema, path = place.schema, place.path
    if "default" in schema or EMBEDDED in schema:
        yield from _check_in_metadata(place)
    for keyword in _UNSUPPORTED:
        if keyword in schema:
            yield Forbidden(f"{path}.{keyword}", f"{keyword} is not supported")
    if schema.get("type") == "null":
        yield Forbidden(f"{path}.type", "type cannot be set to null, use nullable as an alternative")
    if isinstance(schema.get("items"), list):
        yield Forbidden(f"{path}.items", "items must be a schema object and not an array")
    for keyword, choices in _CHOICES.items():
        if keyword in schema and schema[keyword] not in choices:
            yield NotSupported(f"{path}.{keyword}", schema[keyword], choices)
    if schema.get("uniqueItems"):
        reason = "uniqueItems cannot be set to true since the runtime complexity becomes quadratic"
        yield Forbidden(f"{path}.uniqueItems", reason)
    if "properties" in schema and schema.get("additionalProperties", True) is not True:
        yield Forbidden(f"{path}.additionalProperties", "additionalProperties and properties are mutual exclusive")
    if schema.get(PRESERVE) is False:
        yield Invalid(f"{path}.{PRESERVE}", False, "must be true or undefined")
    if MAP_TYPE in schema:
        yield from demand(schema, "type", "object", path, f"if {MAP_TYPE} is specified")
    if MAP_KEYS in schema:
        yield from demand(schema, LIST_TYPE, "map", path, f"if {MAP_KEYS} is non-empty")
    if LIST_TYPE in schema:
        yield from _check_list(schema, path)


def _check_in_metadata(place: Place) -> Iterator[FieldError]:
    field = place.resource_field
    if field is None:
        return
    if place.schema.get(EMBEDDED):
        yield Forbidden(f"{place.path}.{EMBEDDED}", "must not be used inside of resource meta")
    if "default" in place.schema:
        if place.step == "additionalProperties":
            reason = "must not be set inside additionalProperties applying to object metadata"
            yield Forbidden(f"{place.path}.default", reason)
        elif field.parent and field.parent.parent is None:
            yield Forbidden(f"{place.path}.default", f"must not be set in top-level {field.name}")


def _check_list(schema: Json, path: str) -> Iterator[FieldError]:
    list_type, items = schema[LIST_TYPE], schema.get("items")
    yield from demand(schema, "type", "array", path, f"if {LIST_TYPE} is specified")
    if list_type == "map":
        if MAP_KEYS not in schema:
            yield Required(f"{path}.{MAP_KEYS}", f"must not be empty if {LIST_TYPE} is map")
        if items is None:
            yield Required(f"{path}.items", f"must have a schema if {LIST_TYPE} is map")
    if list_type == "atomic" or not isinstance(items, dict):
        return
    if list_type == "map":
        yield from _check_keys(schema.get(MAP_KEYS, []), items, path)
    elif list_type == "set":
        reason = f"must be atomic as item of a list with {LIST_TYPE}=set"
        if items.get("type") == "array" and items.get(LIST_TYPE, "atomic") != "atomic":
            yield Invalid(f"{path}.items.{LIST_TYPE}", items[LIST_TYPE], reason)
        if items.get("type") == "object" and items.get(MAP_TYPE) != "atomic":
            yield Invalid(f"{path}.items.{MAP_TYPE}", None, reason)
    if items.get("nullable"):
        yield Forbidden(f"{path}.items.nullable", f"cannot be nullable when {LIST_TYPE} is {list_type}")


def _check_keys(keys: list[str], items: Json, path: str) -> Iterator[FieldError]:
    because = f"if parent array's {LIST_TYPE} is map"
    if items.get("type") != "object":
        yield Invalid(f"{path}.items.type", items.get("type", ""), f"must be object {because}")
        return
    if len(set(keys)) < len(keys):
        yield Invalid(f"{path}.{MAP_KEYS}", keys, "must not contain duplicate entries")
    for key in keys:
        schema, where = items.get("properties", {}).get(key), f"{path}.items.properties[{key}]"
        if schema is None:
            yield Invalid(f"{path}.{MAP_KEYS}", keys, "entries must all be names of item properties")
            continue
        if schema.get("type") in ("array", "object"):
            yield Invalid(f"{where}.type", "object", f"must be a scalar type {because}")
        listed = f"this property is in {MAP_KEYS}, so it"
        if key not in items.get("required", ()) and "default" not in schema:
            yield Required(f"{where}.default", f"{listed} must have a default or be a required property")
        if schema.get("nullable"):
            yield Forbidden(f"{where}.nullable", f"{listed} cannot be nullable")
