"""Whether a schema is structural: every field has one type, which allOf, anyOf, oneOf and not only narrow."""

from __future__ import annotations

from collections.abc import Iterator

from kvtest.api.frozen import Json
from kvtest.schema.fields import FieldError, Forbidden, Invalid, Required
from kvtest.schema.patterns import PatternError, compile_pattern
from kvtest.schema.vetting.keywords import EMBEDDED, LIST_TYPE, MAP_KEYS, MAP_TYPE, PRESERVE, demand
from kvtest.schema.vetting.places import JUNCTIONS, Place

_INT_OR_STRING = "x-kubernetes-int-or-string"
_EITHER_TYPE = [{"type": "integer"}, {"type": "string"}]
_NOT_IN_JUNCTIONS = {
    **dict.fromkeys(("type", "title", "description", MAP_KEYS, "x-kubernetes-validations"), "empty"),
    **dict.fromkeys(("additionalProperties", "default", LIST_TYPE, MAP_TYPE), "undefined"),
    **dict.fromkeys(("nullable", PRESERVE, EMBEDDED, _INT_OR_STRING), "false"),
}
_LEVELS = {"": "at the root", "items": "for specified array items"}


def check(place: Place) -> Iterator[FieldError]:
    schema, path = place.schema, place.path
    if "pattern" in schema:
        try:
            compile_pattern(schema["pattern"])
        except PatternError as error:
            yield Invalid(
                f"{path}.pattern", schema["pattern"], f"must be a valid regular expression, but isn't: {error}"
            )
    if place.in_junction:
        yield from _check_in_junction(place)
        return
    if schema.get("type") == "array" and "items" not in schema:
        yield Required(f"{path}.items", "must be specified")
    if _INT_OR_STRING in schema:
        for keyword in schema.keys() & {PRESERVE, EMBEDDED}:
            yield Invalid(f"{path}.{keyword}", True, f"must be false if {_INT_OR_STRING} is true")
    if EMBEDDED in schema:
        yield from _check_embedded(schema, path)
    elif schema.keys().isdisjoint(("type", _INT_OR_STRING, PRESERVE)):
        yield Required(f"{path}.type", f"must not be empty {_LEVELS.get(place.step, 'for specified object fields')}")
    if place.parent is None:
        yield from _check_root(schema, path)
    if place.is_resource:
        for name, wanted in (("apiVersion", "string"), ("kind", "string"), ("metadata", "object")):
            found = schema.get("properties", {}).get(name, {"type": wanted}).get("type", "")
            if found != wanted:
                yield Invalid(f"{path}.properties[{name}].type", found, f"must be {wanted}")


def _check_embedded(schema: Json, path: str) -> Iterator[FieldError]:
    yield from demand(schema, "type", "object", path, f"if {EMBEDDED} is true")
    if "additionalProperties" in schema:
        yield Forbidden(f"{path}.additionalProperties", f"must not be used if {EMBEDDED} is set")
    if "properties" not in schema and PRESERVE not in schema:
        yield Required(f"{path}.properties", f"must not be empty if {EMBEDDED} is true without {PRESERVE}")


def _check_root(schema: Json, path: str) -> Iterator[FieldError]:
    if schema.get("type", "object") != "object":
        yield Invalid(f"{path}.type", schema["type"], "must be object at the root")
    if "additionalProperties" in schema:
        yield Forbidden(f"{path}.additionalProperties", "must not be used at the root")
    metadata = schema.get("properties", {}).get("metadata", {})
    if metadata.keys() - {"type", "default", "properties"} or metadata.get("properties", {}).keys() - {
        "name",
        "generateName",
    }:
        reason = "must not specify anything other than name and generateName, but metadata is implicitly specified"
        yield Forbidden(f"{path}.properties[metadata]", reason)
    yield from _check_declared(schema, path, schema, path)


def _check_declared(narrowing: Json, path: str, declared: Json | None, declared_path: str) -> Iterator[FieldError]:
    """Whatever a junction at the root speaks of must be declared outside it. The server checks no other junctions."""
    if declared is None:
        yield Required(declared_path, f"because it is defined in {path}")
        return
    for junction in JUNCTIONS:
        held = narrowing.get(junction, [])
        for step, child in [("", held)] if isinstance(held, dict) else [(f"[{i}]", c) for i, c in enumerate(held)]:
            yield from _check_declared(child, f"{path}.{junction}{step}", declared, declared_path)
    if narrowing is declared:
        return
    if "items" in narrowing:
        yield from _check_declared(narrowing["items"], f"{path}.items", declared.get("items"), f"{declared_path}.items")
    for name, child in narrowing.get("properties", {}).items():
        step = f".properties[{name}]"
        yield from _check_declared(child, path + step, declared.get("properties", {}).get(name), declared_path + step)


def _check_in_junction(place: Place) -> Iterator[FieldError]:
    if _spells_int_or_string(place) or place.step == "additionalProperties":
        return
    for keyword, wanted in _NOT_IN_JUNCTIONS.items():
        if keyword in place.schema and (keyword == "default" or place.schema[keyword] is not False):
            yield Forbidden(f"{place.path}.{keyword}", f"must be {wanted} to be structural")
    if place.name == "metadata":
        yield Forbidden(place.path, "must not be specified in a nested context")


def _spells_int_or_string(place: Place) -> bool:
    """The one use of `type` in a junction: this `anyOf`, by itself or first in an `allOf`."""
    holder = place.parent
    if holder is None or place.step != "anyOf" or holder.schema["anyOf"] != _EITHER_TYPE:
        return False
    return not holder.in_junction or (holder.path.endswith(".allOf[0]") and not (holder.parent or holder).in_junction)
